/** The keys of a US keyboard, row by row. */
const LATIN = "qwertyuiop[]asdfghjkl;'zxcvbnm,.";

/** What those keys type on other layouts, with a space where that is no letter. */
const LAYOUTS = [
  "йцукенгшщзхъфывапролджэячсмитьбю", // Russian
  "           ї і        є         ", // Ukrainian, where it differs
  " ςερτυθιοπ  ασδφγηξκλ  ζχψωβνμ  ", // Greek
  "  קראטוןםפ  שדגכעיחלךף זסבהנמצתץ", // Hebrew
];

const LAST_LATIN_CODE = 0x24f;

/**
 * Shortcuts have Latin names, so a key of another script counts as the Latin one in its place.
 * `reported` is that key's code, from a terminal that tells. A Latin layout such as Dvorak keeps its
 * own places.
 */
export function onLatinLayout(code: number, reported?: number): number {
  if (code <= LAST_LATIN_CODE) return code;
  if (reported) return reported;

  const letter = String.fromCodePoint(code);
  const place = LAYOUTS.map((keys) => keys.indexOf(letter)).find((index) => index >= 0);
  return place === undefined ? code : LATIN.charCodeAt(place);
}

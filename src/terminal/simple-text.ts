// Characters that never join another, and whose width is known. Most rows hold nothing else, and
// so need neither the segmenter nor Unicode's tables, which are slow to load and to ask.

const NARROW = [
  " -~", // ASCII
  "\u00a0-\u00ac\u00ae-\u02ff", // Latin, without the soft hyphen
  "\u0391-\u03a1\u03a3-\u0482", // Greek and Cyrillic
  "\u2010-\u2027\u203a", // Punctuation
  "\u2190-\u2193", // Arrows
  "\u2500-\u25fc\u2713\u2717", // Lines, blocks, shapes, the tick and the cross
  "\u2800-\u28ff", // Braille, for the spinner
].join("");

const WIDE = [
  "\u3001-\u3029\uff01-\uff60", // Full-width punctuation and letters
  "\u3041-\u3096\u30a1-\u30ff", // Kana
  "\u4e00-\u9fff", // Han
  "\uac00-\ud7a3", // Hangul
].join("");

const SIMPLE_TEXT = new RegExp(`^[\x1b${NARROW}${WIDE}]*$`);
const NARROW_TEXT = new RegExp(`^[${NARROW}]*$`);
const WIDE_RUNS = new RegExp(`[${WIDE}]+`, "g");

/** Whether each UTF-16 unit is a grapheme. */
export function isSimple(text: string): boolean {
  return SIMPLE_TEXT.test(text);
}

export function isNarrow(text: string): boolean {
  return NARROW_TEXT.test(text);
}

/** The width of unstyled text, or `undefined` if it has other characters. */
export function simpleWidth(text: string): number | undefined {
  if (isNarrow(text)) return text.length;

  const rest = text.replace(WIDE_RUNS, "");
  return isNarrow(rest) ? 2 * text.length - rest.length : undefined;
}

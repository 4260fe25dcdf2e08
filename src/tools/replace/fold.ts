// Searches a file's bytes, held as one character each, while tolerating small differences.

export interface Span {
  start: number;
  end: number;
}

const TYPOGRAPHIC_FORMS = {
  "'": "‘’‚‛",
  '"': "“”„‟",
  "-": "‐‑‒–—―−",
  " ": "\u00a0\u2002\u2003\u2009\u202f\u3000",
};

/** From the bytes of a typographic character to the plain one that it looks like. */
const LOOKALIKES = new Map<string, string>();
for (const [plain, forms] of Object.entries(TYPOGRAPHIC_FORMS)) {
  for (const form of forms) LOOKALIKES.set(asBytes(form), plain);
}

const BLANKS_AND_LINE_END = /(?:(?<![ \t])[ \t]+)?\r?\n/.source;
const TRAILING_BLANKS = /(?<![ \t])[ \t]+\r?\n/.source;

/** What may differ between an edit's old text and the file. Each includes the one before it. */
export const TOLERANCES = {
  lineEnds: /\r\n/g,
  /** Trailing blanks, and typographic quotes, dashes and spaces. */
  typography: new RegExp([TRAILING_BLANKS, "\r\n", ...LOOKALIKES.keys()].join("|"), "g"),
  indentation: new RegExp([`${BLANKS_AND_LINE_END}[ \t]*`, ...LOOKALIKES.keys()].join("|"), "g"),
};

/** One character for each byte, so that searching and splicing cannot disturb any encoding. */
export function asBytes(text: string): string {
  return Buffer.from(text).toString("latin1");
}

export function asText(bytes: string): string {
  return Buffer.from(bytes, "latin1").toString();
}

/** Every place that `wanted` matches, in order. Only the first two may overlap. */
export function findAll(content: string, wanted: string, tolerance: RegExp): Span[] {
  const folded = fold(content, tolerance);
  const needle = fold(wanted, tolerance);
  if (!needle) return [];

  const unfoldStart = unfolder(content, tolerance);
  const unfoldEnd = unfolder(content, tolerance);
  const spans: Span[] = [];
  for (const at of positionsOf(needle, folded)) {
    spans.push({ start: unfoldStart(at), end: unfoldEnd(at + needle.length) });
  }
  return spans;
}

function positionsOf(needle: string, text: string): number[] {
  const positions: number[] = [];
  for (let at = text.indexOf(needle); at >= 0; at = text.indexOf(needle, at + needle.length)) {
    positions.push(at);
  }

  // A match that overlaps the only other one still makes it ambiguous.
  const [first] = positions;
  if (first === undefined || positions.length > 1) return positions;
  const overlapping = text.indexOf(needle, first + 1);
  return overlapping < 0 ? positions : [first, overlapping];
}

/** Puts one plain character in place of each thing that is tolerated. */
function fold(text: string, tolerance: RegExp): string {
  return text.replace(tolerance, (token) => LOOKALIKES.get(token) ?? "\n");
}

/** Tells where positions in the folded text lie in the original, when asked in rising order. */
function unfolder(original: string, tolerance: RegExp): (position: number) => number {
  const tokens = original.matchAll(tolerance);
  let token = tokens.next().value;
  let shift = 0;

  return (position) => {
    while (token && token.index - shift < position) {
      shift += token[0].length - 1;
      token = tokens.next().value;
    }
    return position + shift;
  };
}

export function lineAt(content: string, position: number): number {
  let line = 1;
  for (let at = content.indexOf("\n"); at >= 0 && at < position; line++) {
    at = content.indexOf("\n", at + 1);
  }
  return line;
}

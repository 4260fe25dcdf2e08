import { isUtf8 } from "node:buffer";

export interface Edit {
  oldText: string;
  newText: string;
}

interface Span {
  start: number;
  end: number;
}

interface Replacement extends Span {
  /** What an error calls the edit. */
  name: string;
  text: string;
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

const CRLF = /\r\n/g;
const TRAILING_BLANKS = /(?<![ \t])[ \t]+\r?\n/;
const NOT_ASCII = /[^\0-\x7f]/;

/**
 * What may differ between an edit's old text and the file: first only line ends, and then trailing
 * blanks and typographic quotes, dashes and spaces too.
 */
const TOLERANCES = [
  CRLF,
  new RegExp([TRAILING_BLANKS.source, CRLF.source, ...LOOKALIKES.keys()].join("|"), "g"),
];

/** Applies every edit, each matched against the original, or throws the reason to apply none. */
export function applyEdits(original: Buffer, edits: readonly Edit[]): Buffer {
  const content = original.toString("latin1");

  const replacements = edits.map(({ oldText, newText }, index): Replacement => {
    requireSameEncoding(original, newText);
    const name = edits.length > 1 ? `edits[${index}].oldText` : "oldText";
    const span = locate(content, oldText, name);
    return { ...span, name, text: asBytes(withoutByteOrderMark(newText)) };
  });

  const result = splice(content, replacements);
  if (result === content) throw new Error("the new text is the same as the old");
  return Buffer.from(result, "latin1");
}

/** One character for each byte, so that searching and splicing cannot disturb any encoding. */
function asBytes(text: string): string {
  return Buffer.from(text).toString("latin1");
}

function withoutByteOrderMark(text: string): string {
  return text.replace(/^\ufeff/, "");
}

function requireSameEncoding(original: Buffer, newText: string): void {
  if (NOT_ASCII.test(newText) && !isUtf8(original)) {
    throw new Error(
      "the file is not UTF-8, so only ASCII can be added to it safely. Convert it with iconv first",
    );
  }
}

/** The one place that `oldText` matches, under the strictest tolerance that finds any. */
function locate(content: string, oldText: string, name: string): Span {
  if (!oldText) throw new Error(`${name} is empty. Use write to create a file`);

  const wanted = asBytes(withoutByteOrderMark(oldText));
  for (const tolerance of TOLERANCES) {
    const folded = fold(content, tolerance);
    const needle = fold(wanted, tolerance);
    const first = folded.indexOf(needle);
    if (first < 0) continue;

    const second = folded.indexOf(needle, first + 1);
    if (second >= 0) {
      const lines = `lines ${lineAt(folded, first)} and ${lineAt(folded, second)}`;
      throw new Error(
        `${name} occurs more than once (${lines}). Add nearby text to make it unique`,
      );
    }
    return {
      start: unfold(content, tolerance, first),
      end: unfold(content, tolerance, first + needle.length),
    };
  }

  if (oldText.includes("\ufffd")) {
    throw new Error(`${name} covers bytes that are not UTF-8. Match only the text around them`);
  }
  throw new Error(
    `${name} was not found. Read the file, and copy the text exactly, with its indentation`,
  );
}

/** Puts one plain character in place of each thing that is tolerated. */
function fold(text: string, tolerance: RegExp): string {
  return text.replace(tolerance, (token) => LOOKALIKES.get(token) ?? "\n");
}

/** Where a position in the folded text lies in the original. */
function unfold(original: string, tolerance: RegExp, position: number): number {
  let shift = 0;
  for (const match of original.matchAll(tolerance)) {
    if (match.index - shift >= position) break;
    shift += match[0].length - 1;
  }
  return position + shift;
}

function lineAt(text: string, position: number): number {
  return text.slice(0, position).split("\n").length;
}

function splice(content: string, replacements: Replacement[]): string {
  let result = "";
  let position = 0;
  for (const replacement of replacements.toSorted((a, b) => a.start - b.start)) {
    const { start, end, name } = replacement;
    if (start < position) throw new Error(`${name} overlaps another edit. Merge the two`);

    result += content.slice(position, start) + withLineEnds(replacement, content);
    position = end;
  }
  return result + content.slice(position);
}

/** New lines end as the lines that they replace did, or else as the line that they are in. */
function withLineEnds({ text, start, end }: Replacement, content: string): string {
  if (text.includes("\r")) return text;

  const replacedEnds = content.slice(start, end).match(/\r?\n/g) ?? [];
  const usualEnd = replacedEnds.at(-1) ?? lineEndNear(content, start);

  const remainingEnds = replacedEnds.values();
  return text.replaceAll("\n", () => remainingEnds.next().value ?? usualEnd);
}

/** How the line at a position ends, or the line before it when that is the last and has no end. */
function lineEndNear(content: string, position: number): string {
  let newline = content.indexOf("\n", position);
  if (newline < 0) newline = content.lastIndexOf("\n");
  return content[newline - 1] === "\r" ? "\r\n" : "\n";
}

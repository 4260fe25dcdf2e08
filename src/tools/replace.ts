import { isUtf8 } from "node:buffer";

export interface Edit {
  oldText: string;
  newText: string;
}

/** One character for each byte, so that searching and splicing cannot disturb any encoding. */
const asBytes = (text: string): string => Buffer.from(text).toString("latin1");

const LOOKALIKES = new Map(
  Object.entries({
    "'": "‘’‚‛",
    '"': "“”„‟",
    "-": "‐‑‒–—―−",
    " ": "\u00a0\u2002\u2003\u2009\u202f\u3000",
  }).flatMap(([plain, others]) => [...others].map((other) => [asBytes(other), plain])),
);

/** First only line ends may differ. Then trailing blanks and typographic quotes, dashes and spaces may too. */
const TOLERANCES = [
  /\r\n/g,
  new RegExp(`(?<![ \\t])[ \\t]+\\r?\\n|\\r\\n|${[...LOOKALIKES.keys()].join("|")}`, "g"),
];

const plain = (token: string): string => LOOKALIKES.get(token) ?? "\n";

/** Where a position in the folded text lies in the original. */
function unfold(original: string, tolerance: RegExp, position: number): number {
  let shift = 0;
  for (const { index, 0: token } of original.matchAll(tolerance)) {
    if (index - shift >= position) break;
    shift += token.length - 1;
  }
  return position + shift;
}

function locate(content: string, oldText: string, name: string): { start: number; end: number } {
  if (!oldText) throw new Error(`${name} is empty. Use write to create a file`);
  for (const tolerance of TOLERANCES) {
    const folded = content.replace(tolerance, plain);
    const needle = asBytes(oldText.replace(/^\ufeff/, "")).replace(tolerance, plain);
    const at = folded.indexOf(needle);
    if (at < 0) continue;
    const again = folded.indexOf(needle, at + 1);
    if (again < 0)
      return {
        start: unfold(content, tolerance, at),
        end: unfold(content, tolerance, at + needle.length),
      };
    const [first, second] = [at, again].map(
      (position) => folded.slice(0, position).split("\n").length,
    );
    throw new Error(
      `${name} occurs more than once (lines ${first} and ${second}). Add nearby text to make it unique`,
    );
  }
  if (oldText.includes("\ufffd"))
    throw new Error(`${name} covers bytes that are not UTF-8. Match only the text around them`);
  throw new Error(
    `${name} was not found. Read the file, and copy the text exactly, with its indentation`,
  );
}

/** New lines end as the lines that they replace did, or else as the line that they are in. */
function withLineEnds(text: string, content: string, start: number, end: number): string {
  if (text.includes("\r")) return text;
  const ends = content.slice(start, end).match(/\r?\n/g) ?? [];
  const nearest = content.includes("\n", start)
    ? content.indexOf("\n", start)
    : content.lastIndexOf("\n");
  const usual = ends.at(-1) ?? (content[nearest - 1] === "\r" ? "\r\n" : "\n");
  let count = 0;
  return text.replaceAll("\n", () => ends[count++] ?? usual);
}

/** Applies every edit, each matched against the original, or throws the reason for applying none. */
export function applyEdits(original: Buffer, edits: readonly Edit[]): Buffer {
  const content = original.toString("latin1");
  const spans = edits.map(({ oldText, newText }, index) => {
    const name = edits.length > 1 ? `edits[${index}].oldText` : "oldText";
    if (/[^\0-\x7f]/.test(newText) && !isUtf8(original))
      throw new Error(
        "the file is not UTF-8, so only ASCII can be added to it safely. Convert it with iconv first",
      );
    return {
      ...locate(content, oldText, name),
      name,
      text: asBytes(newText.replace(/^\ufeff/, "")),
    };
  });
  let result = "";
  let position = 0;
  for (const { start, end, name, text } of spans.sort((a, b) => a.start - b.start)) {
    if (start < position) throw new Error(`${name} overlaps another edit. Merge the two`);
    result += content.slice(position, start) + withLineEnds(text, content, start, end);
    position = end;
  }
  result += content.slice(position);
  if (result === content) throw new Error("the new text is the same as the old");
  return Buffer.from(result, "latin1");
}

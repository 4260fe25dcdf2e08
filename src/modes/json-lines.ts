import { isRecord } from "../support/schema.ts";

const LINE_FEED = 0x0a;

/** One record as one line. U+2028 and U+2029 are escaped, as some line readers break at them. */
export function toJsonLine(record: unknown): string {
  const escaped = (separator: string): string => `\\u${separator.charCodeAt(0).toString(16)}`;
  return `${stringify(record).replace(/[\u2028\u2029]/g, escaped)}\n`;
}

/** A session's tree nests as deep as the session is long, deeper than `JSON.stringify` can go. */
function stringify(record: unknown): string {
  try {
    return JSON.stringify(record);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    return stringifyDeep(record);
  }
}

/** Finished text, or a value that has yet to be written. */
type Piece = string | { value: unknown };

function stringifyDeep(root: unknown): string {
  const written: string[] = [];
  const pending: Piece[] = [{ value: root }];

  for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
    if (typeof next === "string") written.push(next);
    else for (const piece of piecesOf(next.value).reverse()) pending.push(piece);
  }
  return written.join("");
}

function piecesOf(value: unknown): Piece[] {
  const commaBefore = (index: number): string => (index > 0 ? "," : "");

  if (Array.isArray(value)) {
    const items = value.flatMap((item, index) => [commaBefore(index), { value: item }]);
    return ["[", ...items, "]"];
  }
  if (!isRecord(value) || "toJSON" in value) return [JSON.stringify(value) ?? "null"];

  const fields = Object.entries(value)
    .filter(([, item]) => item !== undefined)
    .flatMap(([key, item], index) => [
      `${commaBefore(index)}${JSON.stringify(key)}:`,
      { value: item },
    ]);
  return ["{", ...fields, "}"];
}

/**
 * Yields each line of a byte stream, split on LF alone. A line over `limit` bytes is dropped as it
 * arrives, and yields `null`.
 */
export async function* readLines(
  input: AsyncIterable<Buffer>,
  limit: number,
): AsyncGenerator<string | null> {
  let pieces: Buffer[] = [];
  let size = 0;

  function finish(): string | null {
    const line = size > limit ? null : new TextDecoder().decode(Buffer.concat(pieces));
    pieces = [];
    size = 0;
    return line;
  }

  for await (const chunk of input) {
    for (let start = 0; start < chunk.length; ) {
      const found = chunk.indexOf(LINE_FEED, start);
      const end = found < 0 ? chunk.length : found;
      size += end - start;
      if (size > limit) pieces = [];
      else pieces.push(chunk.subarray(start, end));

      if (found >= 0) yield finish();
      start = end + 1;
    }
  }
  if (size > 0) yield finish();
}

import { setImmediate as nextTurn } from "node:timers/promises";
import type { ToolResult } from "../protocol/tool.ts";
import { textResult } from "./result.ts";
import {
  countNewlines,
  DEFAULT_MAX_BYTES,
  NEWLINE_BYTE,
  type TruncationResult,
  truncateHead,
} from "./truncate.ts";

export interface ExcerptDetails {
  truncation?: TruncationResult;
  lines?: { from: number; to: number; total: number };
}

interface Scan {
  /** From the first wanted line on. */
  text: string;
  totalLines: number;
  totalBytes: number;
}

/** How much to read before other work gets a turn. */
export const CHUNK_BYTES = 2 ** 20;
/** A little more than can be shown, so that a text that is too long is seen to be. */
const KEPT_BYTES = DEFAULT_MAX_BYTES + 8;
/** A character is at most four bytes. */
const LONG_LINE_CHARACTERS = DEFAULT_MAX_BYTES / 4;

/** As many of a text's lines as are wanted and can be shown, and how to get the next ones. */
export async function excerpt(
  chunks: Iterable<Buffer>,
  from: number,
  limit: number | undefined,
  signal: AbortSignal | undefined,
): Promise<ToolResult<ExcerptDetails>> {
  const { text, totalLines, totalBytes } = await scan(chunks, from, signal);
  if (totalLines === 0) return textResult("", {}, ["The file is empty."]);
  if (from > totalLines) throw new Error(`offset ${from} is past its last line, ${totalLines}`);

  const stopsEarly = limit !== undefined && from + limit <= totalLines;
  const wanted = stopsEarly ? firstLines(text, limit) : text;
  const truncation = { ...truncateHead(wanted), totalLines, totalBytes };
  const to = from + Math.max(truncation.outputLines, 1) - 1;

  const details: ExcerptDetails = {};
  if (truncation.truncated) details.truncation = truncation;
  details.lines = { from, to, total: totalLines };

  let shown = truncation.content;
  const notes: string[] = [];
  if (truncation.firstLineExceedsLimit) {
    shown = wanted.slice(0, LONG_LINE_CHARACTERS);
    notes.push(`Line ${from} is over 50KB, so this is only its start. Use bash for the rest.`);
  }
  if (to < totalLines) {
    notes.push(`Lines ${from}-${to} of ${totalLines}. Continue with offset=${to + 1}.`);
  }
  return textResult(shown, details, notes);
}

function firstLines(text: string, count: number): string {
  return `${text.split("\n", count).join("\n")}\n`;
}

/** Keeps the text that starts at a line, in bounded memory, and counts the rest. */
async function scan(
  chunks: Iterable<Buffer>,
  from: number,
  signal: AbortSignal | undefined,
): Promise<Scan> {
  const linesToSkip = from - 1;
  let kept = Buffer.alloc(0);
  let newlines = 0;
  let totalBytes = 0;
  let endsInMidLine = false;

  for (const chunk of chunks) {
    let start = 0;
    while (newlines < linesToSkip) {
      const lineEnd = chunk.indexOf(NEWLINE_BYTE, start);
      if (lineEnd < 0) break;
      start = lineEnd + 1;
      newlines++;
    }

    const rest = chunk.subarray(start);
    const room = KEPT_BYTES - kept.length;
    if (newlines >= linesToSkip && room > 0) kept = Buffer.concat([kept, rest.subarray(0, room)]);

    newlines += countNewlines(rest);
    totalBytes += chunk.length;
    endsInMidLine = chunk.at(-1) !== NEWLINE_BYTE;
    if (totalBytes > CHUNK_BYTES) await nextTurn(undefined, { signal });
  }

  const totalLines = newlines + Number(endsInMidLine);
  return { text: new TextDecoder().decode(kept), totalLines, totalBytes };
}

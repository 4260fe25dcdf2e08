export const DEFAULT_MAX_LINES = 2000;
export const DEFAULT_MAX_BYTES = 50 * 1024;
export const NEWLINE_BYTE = 0x0a;

export interface TruncationOptions {
  maxLines?: number;
  maxBytes?: number;
}

export interface TruncationResult extends Required<TruncationOptions> {
  content: string;
  truncated: boolean;
  truncatedBy: "lines" | "bytes" | null;
  totalLines: number;
  totalBytes: number;
  outputLines: number;
  outputBytes: number;
  lastLinePartial: boolean;
  firstLineExceedsLimit: boolean;
}

export function formatSize(bytes: number): string {
  if (bytes < 1024) return `${bytes}B`;
  if (bytes < 2 ** 20) return `${(bytes / 1024).toFixed(1)}KB`;
  return `${(bytes / 2 ** 20).toFixed(1)}MB`;
}

/** Keeps the first whole lines that fit. */
export function truncateHead(text: string, options: TruncationOptions = {}): TruncationResult {
  const lines = splitLines(text);
  const whole = measure(text, lines, options);
  if (!isOverLimit(whole)) return whole;

  const kept = linesThatFit(lines, whole);
  return { ...cutTo(kept, whole), firstLineExceedsLimit: kept.length === 0 };
}

/** Keeps the last lines that fit, or the end of the last line when even that is too long. */
export function truncateTail(text: string, options: TruncationOptions = {}): TruncationResult {
  const lines = splitLines(text);
  const whole = measure(text, lines, options);
  if (!isOverLimit(whole)) return whole;

  const kept = linesThatFit(lines.toReversed(), whole).reverse();
  if (kept.length > 0) return cutTo(kept, whole);

  const endOfLastLine = lastBytes(lines.at(-1) ?? "", whole.maxBytes);
  return { ...cutTo([endOfLastLine], whole), lastLinePartial: true };
}

function splitLines(text: string): string[] {
  if (!text) return [];
  return text.replace(/\n$/, "").split("\n");
}

/** The result for a text that is kept whole. */
function measure(text: string, lines: string[], options: TruncationOptions): TruncationResult {
  const { maxLines = DEFAULT_MAX_LINES, maxBytes = DEFAULT_MAX_BYTES } = options;
  const totalBytes = Buffer.byteLength(text);
  return {
    content: text,
    truncated: false,
    truncatedBy: null,
    totalLines: lines.length,
    totalBytes,
    outputLines: lines.length,
    outputBytes: totalBytes,
    lastLinePartial: false,
    firstLineExceedsLimit: false,
    maxLines,
    maxBytes,
  };
}

function isOverLimit({ totalLines, totalBytes, maxLines, maxBytes }: TruncationResult): boolean {
  return totalLines > maxLines || totalBytes > maxBytes;
}

function linesThatFit(lines: string[], limits: Required<TruncationOptions>): string[] {
  const kept: string[] = [];
  let size = -1; // The first line has no newline before it.
  for (const line of lines) {
    size += Buffer.byteLength(line) + 1;
    if (kept.length === limits.maxLines || size > limits.maxBytes) break;
    kept.push(line);
  }
  return kept;
}

function cutTo(kept: string[], whole: TruncationResult): TruncationResult {
  const content = kept.join("\n");
  return {
    ...whole,
    content,
    truncated: true,
    truncatedBy: kept.length === whole.maxLines ? "lines" : "bytes",
    outputLines: kept.length,
    outputBytes: Buffer.byteLength(content),
  };
}

/** The end of a line, without what is left of a character that the cut went through. */
function lastBytes(line: string, count: number): string {
  const end = Buffer.from(line).subarray(-count).toString();
  return end.replace(/^\ufffd+/, "");
}

export function truncateLine(
  line: string,
  maxCharacters = 500,
): { text: string; wasTruncated: boolean } {
  if (line.length > maxCharacters) {
    const start = line.slice(0, maxCharacters).toWellFormed();
    return { text: `${start}… [cut]`, wasTruncated: true };
  }
  return { text: line, wasTruncated: false };
}

export function countNewlines(bytes: Buffer): number {
  let count = 0;
  let position = bytes.indexOf(NEWLINE_BYTE);
  while (position >= 0) {
    count++;
    position = bytes.indexOf(NEWLINE_BYTE, position + 1);
  }
  return count;
}

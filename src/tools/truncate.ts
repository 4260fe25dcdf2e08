export const DEFAULT_MAX_LINES = 2000;
export const DEFAULT_MAX_BYTES = 50 * 1024;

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
  return bytes < 2 ** 20 ? `${(bytes / 1024).toFixed(1)}KB` : `${(bytes / 2 ** 20).toFixed(1)}MB`;
}

function truncate(
  text: string,
  end: "head" | "tail",
  options: TruncationOptions,
): TruncationResult {
  const { maxLines = DEFAULT_MAX_LINES, maxBytes = DEFAULT_MAX_BYTES } = options;
  const lines = text ? text.replace(/\n$/, "").split("\n") : [];
  const totalBytes = Buffer.byteLength(text);
  const truncated = lines.length > maxLines || totalBytes > maxBytes;
  const kept: string[] = [];
  let size = -1;
  for (const line of end === "head" ? lines : lines.toReversed()) {
    size += Buffer.byteLength(line) + 1;
    if (kept.length === maxLines || size > maxBytes) break;
    kept.push(line);
  }
  const isTooLong = truncated && kept.length === 0;
  if (isTooLong && end === "tail") kept.push(lastBytes(lines.at(-1) ?? "", maxBytes));
  const content = truncated ? (end === "head" ? kept : kept.reverse()).join("\n") : text;
  return {
    content,
    truncated,
    truncatedBy: truncated ? (kept.length === maxLines ? "lines" : "bytes") : null,
    totalLines: lines.length,
    totalBytes,
    outputLines: kept.length,
    outputBytes: Buffer.byteLength(content),
    lastLinePartial: isTooLong && end === "tail",
    firstLineExceedsLimit: isTooLong && end === "head",
    maxLines,
    maxBytes,
  };
}

const lastBytes = (line: string, count: number): string =>
  Buffer.from(line)
    .subarray(-count)
    .toString()
    .replace(/^\ufffd+/, "");

/** Keeps the first whole lines that fit. */
export function truncateHead(text: string, options: TruncationOptions = {}): TruncationResult {
  return truncate(text, "head", options);
}

/** Keeps the last lines that fit, or the end of the last line when even that is too long. */
export function truncateTail(text: string, options: TruncationOptions = {}): TruncationResult {
  return truncate(text, "tail", options);
}

export function truncateLine(
  line: string,
  maxCharacters = 500,
): { text: string; wasTruncated: boolean } {
  const wasTruncated = line.length > maxCharacters;
  return {
    text: wasTruncated ? `${line.slice(0, maxCharacters).toWellFormed()}… [cut]` : line,
    wasTruncated,
  };
}

export function countNewlines(bytes: Buffer): number {
  let count = 0;
  for (let at = bytes.indexOf(0x0a); at >= 0; at = bytes.indexOf(0x0a, at + 1)) count++;
  return count;
}

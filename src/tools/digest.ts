import { Tidier } from "./tidy.ts";
import { DEFAULT_MAX_BYTES, DEFAULT_MAX_LINES, truncateHead } from "./truncate.ts";

/** The start has the first error, and the end has the verdict and most of what led to it. */
const SHARE_OF_START = 1 / 4;
const GAP = "[… The middle of the output is left out …]";
/** A cut moves to a line end, unless that would cost more characters than this. */
const LONGEST_DROPPED_PART = 1000;

export interface DigestedOutput {
  text: string;
  /** The middle is left out. */
  isCut: boolean;
  /** It was cut, or lines were folded or drawn over, so only the log has everything. */
  isShortened: boolean;
}

interface Room {
  lines: number;
  bytes: number;
}

/** What the model reads of a command's output: tidied, and only the two ends if it is long. */
export class Digest {
  private readonly tidier = new Tidier((text) => this.keep(text));
  /** Set aside once `kept` no longer reaches back to it. */
  private start: string | undefined;
  private kept = "";

  add(text: string): void {
    this.tidier.add(text);
  }

  read(): DigestedOutput {
    const text = this.kept + this.tidier.unsettled();
    const isCut = this.start !== undefined || truncateHead(text).truncated;
    if (!isCut) return { text, isCut, isShortened: this.tidier.hasDropped };

    const start = startOf(this.start ?? text, roomFor(SHARE_OF_START));
    const end = endOf(text, roomFor(1 - SHARE_OF_START));
    return { text: `${start}\n${GAP}\n${end}`, isCut, isShortened: true };
  }

  /** At most this many of the last lines, and few enough characters for a short message. */
  lastLines(lines: number): string {
    return endOf(this.kept + this.tidier.unsettled(), { lines, bytes: lines * 200 });
  }

  private keep(text: string): void {
    this.kept += text;
    if (this.kept.length < 4 * DEFAULT_MAX_BYTES) return;

    this.start ??= this.kept.slice(0, DEFAULT_MAX_BYTES);
    this.kept = this.kept.slice(-DEFAULT_MAX_BYTES);
  }
}

function roomFor(share: number): Room {
  return { lines: DEFAULT_MAX_LINES * share, bytes: DEFAULT_MAX_BYTES * share };
}

function startOf(text: string, room: Room): string {
  const part = Buffer.from(text).subarray(0, room.bytes).toString();
  const lines = part.replace(/\ufffd$/, "").split("\n");

  const broken = lines.at(-1) ?? "";
  if (broken.length <= LONGEST_DROPPED_PART) lines.pop();
  return lines.slice(0, room.lines).join("\n");
}

function endOf(text: string, room: Room): string {
  const bytes = Buffer.from(text.replace(/\n$/, ""));
  const lines = bytes.subarray(-room.bytes).toString().split("\n");

  if (bytes.length > room.bytes) {
    const broken = lines.shift() ?? "";
    if (broken.length > LONGEST_DROPPED_PART) lines.unshift(broken.replace(/^\ufffd+/, ""));
  }
  return lines.slice(-room.lines).join("\n");
}

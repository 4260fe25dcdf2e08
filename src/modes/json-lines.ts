import type { Writable } from "node:stream";
import { isRecord } from "../support/schema.ts";

const BATCH_CHARACTERS = 64 * 1024;

/** One record as one line. U+2028 and U+2029 are escaped, because some line readers break at them. */
export function toJsonLine(record: unknown): string {
  return `${stringify(record).replace(/[\u2028\u2029]/g, (separator) => `\\u${separator.charCodeAt(0).toString(16)}`)}\n`;
}

/** A session's tree nests as deep as the session is long, which is more than `JSON.stringify` can recurse. */
function stringify(record: unknown): string {
  try {
    return JSON.stringify(record);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    return stringifyDeep(record);
  }
}

function stringifyDeep(root: unknown): string {
  const parts: string[] = [];
  const pending: (string | { value: unknown })[] = [{ value: root }];
  for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
    if (typeof next === "string") parts.push(next);
    else if (Array.isArray(next.value)) {
      pending.push("]");
      for (const [index, value] of [...next.value.entries()].reverse())
        pending.push({ value }, index > 0 ? "," : "");
      pending.push("[");
    } else if (isRecord(next.value) && !("toJSON" in next.value)) {
      const fields = Object.entries(next.value).filter(([, value]) => value !== undefined);
      pending.push("}");
      for (const [index, [key, value]] of [...fields.entries()].reverse())
        pending.push({ value }, `${index > 0 ? "," : ""}${JSON.stringify(key)}:`);
      pending.push("{");
    } else parts.push(JSON.stringify(next.value) ?? "null");
  }
  return parts.join("");
}

/** Yields each line of a byte stream, split on LF alone. A line over `limit` bytes is dropped as it arrives, and yields `null`. */
export async function* readLines(
  input: AsyncIterable<Buffer>,
  limit: number,
): AsyncGenerator<string | null> {
  let pieces: Buffer[] = [];
  let size = 0;
  const finish = (): string | null => {
    const line = size > limit ? null : new TextDecoder().decode(Buffer.concat(pieces));
    pieces = [];
    size = 0;
    return line;
  };
  for await (const chunk of input) {
    for (let start = 0; start < chunk.length; ) {
      const found = chunk.indexOf(0x0a, start);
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

/** Writes to a stream in batches, and tells its producer when to wait. */
export class Output {
  /** Resolves when the reader has gone away. */
  readonly closed: Promise<void>;
  private batch = "";
  private isClosed = false;
  private draining: Promise<void> | undefined;
  private readonly send: Writable["write"];

  constructor(private readonly stream: Writable) {
    this.send = stream.write.bind(stream);
    this.closed = new Promise((resolve) => {
      stream.on("error", () => {
        this.isClosed = true;
        resolve();
      });
    });
  }

  write(text: string): void {
    if (!this.batch) setImmediate(() => this.flush());
    this.batch += text;
    if (this.batch.length >= BATCH_CHARACTERS) this.flush();
  }

  /** A promise for as long as the reader is behind. */
  readonly backpressure = (): Promise<void> | undefined => this.draining;

  /** Resolves once everything has been handed to the system. */
  async finish(): Promise<void> {
    this.flush();
    if (!this.isClosed) await new Promise((resolve) => this.send("", resolve));
  }

  private flush(): void {
    const { batch } = this;
    this.batch = "";
    if (!batch || this.isClosed || this.send(batch)) return;
    this.draining ??= new Promise((resolve) => {
      const resume = (): void => {
        this.stream.off("drain", resume).off("error", resume);
        this.draining = undefined;
        resolve();
      };
      this.stream.on("drain", resume).on("error", resume);
    });
  }
}

let claimed: Output | undefined;

/** Keeps stdout for ourselves: whatever else this process prints from now on, an extension above all, goes to stderr. */
export function claimStdout(): { output: Output; release(): void } {
  claimed ??= new Output(process.stdout);
  process.stdout.write = process.stderr.write.bind(process.stderr) as typeof process.stdout.write;
  const release = (): void => {
    Reflect.deleteProperty(process.stdout, "write");
  };
  return { output: claimed, release };
}

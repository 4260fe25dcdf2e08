import type { Writable } from "node:stream";
import { errorCode, errorText } from "../support/errors.ts";

const READER_LEFT = ["EPIPE", "ECONNRESET"];
const BATCH_CHARACTERS = 64 * 1024;

/** Writes to a stream in batches, and tells its producer when to wait. */
export class Output {
  /** Resolves when the reader has gone away, or a write has failed. */
  readonly closed: Promise<void>;
  /** Why output was lost, unless it is only that the reader has had enough. */
  failure: string | undefined;
  private batch = "";
  private isClosed = false;
  private draining: Promise<void> | undefined;
  private readonly send: Writable["write"];

  constructor(private readonly stream: Writable) {
    this.send = stream.write.bind(stream);
    this.closed = new Promise((resolve) => {
      stream.on("error", (error) => {
        this.close(error);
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
    if (this.isClosed) return;

    const error = await new Promise((resolve) => this.send("", resolve));
    if (error) this.close(error);
  }

  private close(error: unknown): void {
    if (!this.isClosed && !READER_LEFT.includes(errorCode(error) ?? "")) {
      this.failure = `The output could not be written to stdout: ${errorText(error)}.`;
    }
    this.isClosed = true;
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

/** Keeps stdout for ourselves. Whatever else prints, such as an extension, goes to stderr. */
export function claimStdout(): { output: Output; release(): void } {
  claimed ??= new Output(process.stdout);
  process.stdout.write = process.stderr.write.bind(process.stderr) as typeof process.stdout.write;

  const release = (): void => {
    Reflect.deleteProperty(process.stdout, "write");
  };
  return { output: claimed, release };
}

import { randomBytes } from "node:crypto";
import fs from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { stripVTControlCharacters } from "node:util";
import { errorText } from "../support/errors.ts";
import {
  countNewlines,
  DEFAULT_MAX_BYTES,
  DEFAULT_MAX_LINES,
  NEWLINE_BYTE,
  type TruncationResult,
  truncateTail,
} from "./truncate.ts";

const KEPT_BYTES = 2 * DEFAULT_MAX_BYTES;
const FILE_LIMIT = 2 ** 30;

/**
 * A command's output: the tail in memory, and all of it in a file once there is more than can be
 * shown.
 */
export class CommandOutput {
  fullOutputPath: string | undefined;
  fullOutputError: string | undefined;
  private tail: Buffer[] = [];
  private tailBytes = 0;
  private totalBytes = 0;
  private newlines = 0;
  private descriptor: number | undefined;
  private isClosed = false;

  add(chunk: Buffer): void {
    this.tail.push(chunk);
    this.tailBytes += chunk.length;
    this.totalBytes += chunk.length;
    this.newlines += countNewlines(chunk);

    const isTooMuch = this.totalBytes > DEFAULT_MAX_BYTES || this.newlines >= DEFAULT_MAX_LINES;
    if (isTooMuch || this.fullOutputPath) this.save(chunk);
    if (this.tailBytes >= 2 * KEPT_BYTES) this.shortenTail();
  }

  /** What there is so far, without colour codes. */
  snapshot(): TruncationResult {
    const bytes = Buffer.concat(this.tail);
    const shown = truncateTail(stripVTControlCharacters(bytes.toString()));
    const endsInMidLine = bytes.length > 0 && bytes.at(-1) !== NEWLINE_BYTE;
    return {
      ...shown,
      truncated: shown.truncated || this.totalBytes > bytes.length,
      totalLines: this.newlines + Number(endsInMidLine),
      totalBytes: this.totalBytes,
    };
  }

  /** Makes sure that there is a file, however little has been printed. */
  keepLog(): void {
    if (!this.fullOutputPath) this.save(Buffer.alloc(0));
    if (this.isClosed) this.close();
  }

  close(): void {
    this.isClosed = true;
    if (this.descriptor !== undefined) fs.closeSync(this.descriptor);
    this.descriptor = undefined;
  }

  private shortenTail(): void {
    this.tail = [Buffer.concat(this.tail).subarray(-KEPT_BYTES)];
    this.tailBytes = KEPT_BYTES;
  }

  private save(chunk: Buffer): void {
    if (this.fullOutputError) return;
    try {
      if (this.totalBytes > FILE_LIMIT) throw new Error("it is over 1GB");
      if (this.descriptor === undefined) this.startFile();
      else fs.writeFileSync(this.descriptor, chunk);
    } catch (error) {
      this.discardFile();
      this.fullOutputError = errorText(error);
    }
  }

  /** Until now, the tail has held all of the output. */
  private startFile(): void {
    const name = `pink-output-${randomBytes(8).toString("hex")}.log`;
    this.fullOutputPath ??= path.join(tmpdir(), name);
    this.descriptor = fs.openSync(this.fullOutputPath, "wx", 0o600);
    fs.writeFileSync(this.descriptor, Buffer.concat(this.tail));
  }

  private discardFile(): void {
    this.close();
    if (this.fullOutputPath) fs.rmSync(this.fullOutputPath, { force: true });
    this.fullOutputPath = undefined;
  }
}

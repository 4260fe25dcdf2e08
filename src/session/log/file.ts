import fs from "node:fs";
import { errorCode, errorText } from "../../support/errors.ts";
import { writeFileAtomic } from "../../support/files.ts";
import { MESSAGE_MARKER, NEWLINE_BYTE, type StoredSession } from "./read.ts";

const RETRY_MS = 2000;

/** What a log file needs from the session that it stores. */
interface LogOwner {
  /** The header and every entry. */
  records(): readonly object[];
  /** Gives the session a new identity, and returns the path for it. */
  moveAside(): string;
  report(level: "info" | "warning", message: string): void;
}

/**
 * Appends entries to one session file. What cannot be written now is kept, and written as soon as
 * it can be.
 */
export class LogFile {
  private pending = "";
  /** How long the file is as far as we know; `undefined` until it has been written whole. */
  private size: number | undefined;
  private endsInNewline: boolean;
  private outdated: boolean;
  private retry: NodeJS.Timeout | undefined;

  constructor(
    public path: string,
    private readonly owner: LogOwner,
    stored?: StoredSession,
  ) {
    this.size = stored?.size;
    this.endsInNewline = stored?.endsInNewline ?? true;
    this.outdated = stored?.outdated ?? false;
  }

  get isStarted(): boolean {
    return this.size !== undefined || this.retry !== undefined;
  }

  get isBehind(): boolean {
    return this.retry !== undefined;
  }

  /** `durable` waits for the disk itself, which costs milliseconds. */
  append(line: string, durable: boolean): void {
    this.pending += line;
    this.save(durable);
  }

  save(durable = true): void {
    const wasBehind = this.isBehind;
    clearTimeout(this.retry);

    try {
      this.write(durable);
      this.pending = "";
      this.retry = undefined;
      if (wasBehind) this.owner.report("info", `The session is saved again, in ${this.path}.`);
    } catch (error) {
      this.retry = setTimeout(() => this.save(), RETRY_MS).unref();
      if (!wasBehind) this.reportUnsaved(error);
    }
  }

  private reportUnsaved(error: unknown): void {
    const cause = errorCode(error) === "ENOSPC" ? "the disk is full" : errorText(error);
    const outlook = "Saving catches up once that is put right, as long as pink is running.";
    this.owner.report("warning", `The session is not saved to ${this.path}: ${cause}. ${outlook}`);
  }

  private write(durable: boolean): void {
    const actualSize = fs.statSync(this.path, { throwIfNoEntry: false })?.size;
    if (actualSize === undefined) return this.writeWhole();
    if (this.hasOtherConversation(actualSize)) return this.leave();

    const canAppend = this.size !== undefined && !this.outdated;
    if (canAppend) return this.writePending(actualSize, durable);

    if (actualSize > 0) writeFileAtomic(`${this.path}.bak`, fs.readFileSync(this.path), 0o600);
    this.writeWhole();
  }

  private writeWhole(): void {
    const bytes = serializeSession(this.owner.records());
    writeFileAtomic(this.path, bytes, 0o600);
    this.size = bytes.length;
    this.endsInNewline = true;
    this.outdated = false;
  }

  private writePending(from: number, durable: boolean): void {
    const bytes = Buffer.from(this.endsInNewline ? this.pending : `\n${this.pending}`);
    try {
      fs.appendFileSync(this.path, bytes, { flush: durable });
    } catch (error) {
      // A full disk takes part of a line; without that part the next try starts clean.
      fs.truncateSync(this.path, from);
      throw error;
    }
    this.size = from + bytes.length;
    this.endsInNewline = true;
  }

  /** A rename or a label from elsewhere is harmless; messages and torn lines are not. */
  private hasOtherConversation(actualSize: number): boolean {
    const knownSize = this.size ?? 0;
    if (actualSize === knownSize) return false;
    if (actualSize < knownSize) return true;

    const bytes = fs.readFileSync(this.path);
    return bytes.includes(MESSAGE_MARKER, knownSize) || bytes.at(-1) !== NEWLINE_BYTE;
  }

  /**
   * Two writers on one file would bury each other's branch, so the later one goes on in a file of
   * its own.
   */
  private leave(): void {
    const sharedPath = this.path;
    this.path = this.owner.moveAside();
    this.size = undefined;

    this.owner.report(
      "warning",
      `Another process has written to ${sharedPath}. ` +
        `Both conversations are kept: this one continues in ${this.path}.`,
    );
    this.writeWhole();
  }
}

export function serializeSession(records: readonly object[]): Buffer {
  return Buffer.concat(records.map((record) => Buffer.from(`${JSON.stringify(record)}\n`)));
}

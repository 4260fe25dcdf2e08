import { isUtf8 } from "node:buffer";
import fs from "node:fs";
import path from "node:path";
import { isInside } from "../../builtins/permissions/patterns.ts";
import type { EditorFiles } from "../../protocol/tool.ts";
import { digest } from "../../support/digest.ts";
import { errorText } from "../../support/errors.ts";
import { replaceFile } from "../../tools/store.ts";
import type { Channel } from "./channel.ts";

/** A larger file is read and written on disk alone. */
const SIZE_LIMIT = 4 * 2 ** 20;
const BYTE_ORDER_MARK = "\uFEFF";

/** The project's text files, as the editor has them. */
export class Buffers implements EditorFiles {
  /** For each file, the latest text that both the editor and the disk had. */
  private readonly agreed = new Map<string, string>();

  constructor(
    private readonly channel: Channel,
    private readonly cwd: string,
  ) {}

  async unsaved(file: string, signal?: AbortSignal): Promise<Buffer | undefined> {
    if (!this.isOffered("readTextFile", file)) return undefined;

    const { sessionId } = this.channel;
    const asked = this.channel.request("fs/read_text_file", { sessionId, path: file }, signal);
    // Editors refuse files that they do not hold, and for those the disk is right.
    const text = (await asked.catch(() => undefined))?.content;
    if (typeof text !== "string") return undefined;

    const saved = savedText(file);
    const stamp = digest(plain(text));
    if (plain(text) === plain(saved ?? "")) this.agreed.set(file, stamp);

    // Text that was on disk before is not the user's: the editor has yet to notice a change.
    if (stamp === this.agreed.get(file)) return undefined;
    return Buffer.from(inStyleOf(saved, text));
  }

  async write(file: string, content: Buffer, signal?: AbortSignal): Promise<void> {
    const goesByEditor = this.isOffered("writeTextFile", file) && isEditable(content);
    if (!goesByEditor) return replaceFile(file, content);

    const before = savedText(file);
    const text = content.toString();
    // An editor keeps a file's mark by itself, and would take another for text.
    const sent = before?.startsWith(BYTE_ORDER_MARK) ? withoutMark(text) : text;
    await this.send(file, sent, signal);
    this.agreed.set(file, digest(plain(text)));

    // Commands and undo look at the disk. What an editor has formatted on saving is left alone.
    const saved = savedText(file);
    const isUnsaved = saved === before || plain(saved ?? "") === plain(text);
    if (isUnsaved && saved !== text) replaceFile(file, content);
  }

  /** Saves what the user has typed, so that a change builds on it and undo returns to it. */
  async save(file: string, signal?: AbortSignal): Promise<void> {
    const content = await this.unsaved(file, signal);
    if (!content) return;

    // If the editor will not write the file, it will not take the change either, and that says why.
    await this.write(file, content, signal).catch(() => {});
  }

  private async send(file: string, content: string, signal?: AbortSignal): Promise<void> {
    const { sessionId } = this.channel;
    if (fs.existsSync(file)) fs.accessSync(file, fs.constants.W_OK);
    else fs.mkdirSync(path.dirname(file), { recursive: true });

    try {
      await this.channel.request("fs/write_text_file", { sessionId, path: file, content }, signal);
    } catch (error) {
      throw new Error(`the editor did not write it (${errorText(error)})`);
    }
  }

  /** Editors serve only their project's files. */
  private isOffered(access: "readTextFile" | "writeTextFile", file: string): boolean {
    if (!this.channel.editor.capabilities.fs?.[access] || !isInside(file, this.cwd)) return false;
    return !fs.existsSync(file) || savedText(file) !== undefined;
  }
}

/** What is on disk, unless it is missing, or is not text that the protocol can carry. */
export function savedText(file: string): string | undefined {
  try {
    const stat = fs.statSync(file);
    if (!stat.isFile() || stat.size > SIZE_LIMIT) return undefined;

    const bytes = fs.readFileSync(file);
    return isEditable(bytes) ? bytes.toString() : undefined;
  } catch {
    return undefined;
  }
}

function isEditable(bytes: Buffer): boolean {
  return bytes.length <= SIZE_LIMIT && isUtf8(bytes) && !bytes.includes(0);
}

function withoutMark(text: string): string {
  return text.startsWith(BYTE_ORDER_MARK) ? text.slice(1) : text;
}

/** Editors drop the mark and the carriage returns, and some the last line end. */
function plain(text: string): string {
  return withoutMark(text).replaceAll("\r\n", "\n").replace(/\n$/, "");
}

/** An editor's text, with the mark and the line ends of the saved file. */
function inStyleOf(saved: string | undefined, text: string): string {
  const mark = saved?.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : "";
  const body = withoutMark(text);
  return mark + (saved?.includes("\r\n") ? body.replace(/\r?\n/g, "\r\n") : body);
}

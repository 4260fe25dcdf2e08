import fs from "node:fs";
import path from "node:path";
import type { EditorFiles } from "../protocol/tool.ts";
import { errorCode, errorText } from "../support/errors.ts";
import { writeFileAtomic, writeScratchFile } from "../support/files.ts";
import { requireRegularFile } from "./files.ts";

/** How a rename fails when the file is a mount, or its folder cannot be written. */
const CANNOT_RENAME = new Set(["EBUSY", "EXDEV", "EACCES", "EPERM", "EROFS"]);

/** A tool's write: through the editor, when pink runs in one. */
export async function storeFile(
  file: string,
  content: Buffer,
  editor: EditorFiles | undefined,
  signal: AbortSignal | undefined,
): Promise<void> {
  if (editor) await editor.write(file, content, signal);
  else replaceFile(file, content);
}

/** Replaces a file's content, or leaves it as it was. */
export function replaceFile(file: string, content: Uint8Array): void {
  if (!fs.existsSync(file)) return writeFileAtomic(file, content);

  const stat = requireRegularFile(file);
  fs.accessSync(file, fs.constants.W_OK);
  if (isHarmedByRename(stat)) return overwriteInPlace(file, content);

  try {
    writeFileAtomic(file, content);
  } catch (error) {
    if (!forbidsRename(error)) throw error;
    overwriteInPlace(file, content);
  }
}

export function forbidsRename(error: unknown): boolean {
  return CANNOT_RENAME.has(errorCode(error) ?? "");
}

/** A rename parts a file from its other names, and from an owner that only root can give back. */
function isHarmedByRename({ nlink, uid }: fs.Stats): boolean {
  const user = process.getuid?.() ?? uid;
  return nlink > 1 || (user !== 0 && user !== uid);
}

/** The file grows first, so a full disk shows before any old byte is touched. */
export function overwriteInPlace(file: string, content: Uint8Array): void {
  const original = fs.readFileSync(file);
  const descriptor = fs.openSync(file, "r+");
  try {
    writeAt(descriptor, content.subarray(original.length), original.length);
    writeAt(descriptor, content.subarray(0, original.length), 0);
    fs.ftruncateSync(descriptor, content.length);
  } catch (error) {
    restore(file, descriptor, original, error);
    throw error;
  } finally {
    fs.closeSync(descriptor);
  }
}

function writeAt(descriptor: number, bytes: Uint8Array, position: number): void {
  let written = 0;
  while (written < bytes.length) {
    written += fs.writeSync(descriptor, bytes, written, bytes.length - written, position + written);
  }
  fs.fsyncSync(descriptor);
}

/** A file system that copies on write needs room even for this, so a copy is the last resort. */
function restore(file: string, descriptor: number, original: Buffer, cause: unknown): void {
  try {
    fs.ftruncateSync(descriptor, original.length);
    writeAt(descriptor, original, 0);
  } catch {
    if (fs.readFileSync(file).equals(original)) return;

    const copy = writeScratchFile(path.basename(file), original);
    throw new Error(`${errorText(cause)}. It is partly written, and its old content is in ${copy}`);
  }
}

// A file's name is bytes, which need not be UTF-8. Here such a byte is held as a lone surrogate,
// which survives JSON and is no part of any real text.
import { isUtf8 } from "node:buffer";
import fs from "node:fs";
import { errorCode } from "../../../support/errors.ts";

const ESCAPE = 0xdc00;
const ESCAPED_BYTE = /([\udc80-\udcff])/u;

export function nameFrom(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  return String.fromCharCode(...[...bytes].map((byte) => (byte < 0x80 ? byte : ESCAPE + byte)));
}

/** A path as the file system knows it. */
export function onDisk(file: string): string | Buffer {
  if (file.isWellFormed()) return file;

  const pieces = file.split(ESCAPED_BYTE).map((piece) => {
    return ESCAPED_BYTE.test(piece) ? Buffer.of(piece.charCodeAt(0) - ESCAPE) : Buffer.from(piece);
  });
  return Buffer.concat(pieces);
}

export function namesIn(folder: string): string[] {
  const names = fs.readdirSync(onDisk(folder));
  if (!names.some((name) => name.includes("\ufffd"))) return names;
  return fs.readdirSync(onDisk(folder), "buffer").map(nameFrom);
}

/** `undefined` when nothing is there. Does not follow a link. */
export function statOf(file: string): fs.Stats | undefined {
  try {
    return fs.lstatSync(onDisk(file), { throwIfNoEntry: false });
  } catch (error) {
    if (errorCode(error) === "ENOTDIR") return undefined;
    throw error;
  }
}

export function isInside(file: string, folder: string): boolean {
  return file.startsWith(`${folder}/`);
}

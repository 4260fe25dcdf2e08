import fs from "node:fs";
import { nameFrom, onDisk, statOf } from "./names.ts";
import { type Content, hashBytes, hashOf, type PackWriter } from "./packs.ts";

export interface FileVersion {
  kind: "file";
  mode: number;
  content: Content;
}

export interface LinkVersion {
  kind: "link";
  target: string;
}

/** What is at a path. Of an `other`, such as a socket or a very large file, there is no copy. */
export type Version =
  FileVersion | LinkVersion | { kind: "folder"; mode: number } | { kind: "other"; stamp: string };

/** The bits that a folder needs while things are put into it. */
export const OWNER_ACCESS = 0o700;

/** How far a file's time may lag behind the clock, on a file system with fine and coarse times. */
const LAG_MS = { fine: 20, coarse: 2000 };
const READ_FLAGS = fs.constants.O_RDONLY | fs.constants.O_NOFOLLOW | fs.constants.O_NONBLOCK;

/** `undefined` stands for nothing being there. */
export function isSame(one: Version | undefined, other: Version | undefined): boolean {
  return keyOf(one) === keyOf(other);
}

function keyOf(version: Version | undefined): string {
  switch (version?.kind) {
    case undefined:
      return "";
    case "file":
      return `file ${version.mode} ${hashOf(version.content)}`;
    case "link":
      return `link ${version.target}`;
    case "folder":
      return `folder ${version.mode}`;
    case "other":
      return `other ${version.stamp}`;
  }
}

export function contentOf(version: Version | undefined): Content | undefined {
  return version?.kind === "file" ? version.content : undefined;
}

export function modeOf(stat: fs.Stats): number {
  return stat.mode & 0o7777;
}

/** Starts with the time of the last write. */
export function stampOf({ mtimeMs, ctimeMs, size, ino }: fs.Stats): string {
  // A template would keep its seven pieces apart in memory, for each file of the project.
  return [mtimeMs, ctimeMs, size, ino].join(" ");
}

export function writeTimeOf(stamp: string): number {
  return Number.parseFloat(stamp);
}

export function wasWrittenBefore(stamp: string, clockTime: number): boolean {
  return isBefore(writeTimeOf(stamp), clockTime);
}

/** Whether a time from the file system is surely earlier than a reading of the clock. */
export function isBefore(fileTime: number, clockTime: number): boolean {
  const lag = fileTime % 1000 === 0 ? LAG_MS.coarse : LAG_MS.fine;
  return fileTime < clockTime - lag;
}

/** Never waits, even if a pipe has taken the file's place. */
export function readBytes(file: string): Buffer {
  const descriptor = fs.openSync(onDisk(file), READ_FLAGS);
  try {
    return fs.readFileSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

/** Spares a file of known size a `stat` and a buffer of its own. The result may share `buffer`. */
export function readBytesInto(buffer: Buffer, file: string, size: number): Buffer {
  if (size >= buffer.length) return readBytes(file);

  const descriptor = fs.openSync(onDisk(file), READ_FLAGS);
  try {
    const hasThatSize = fs.readSync(descriptor, buffer, 0, size + 1, 0) === size;
    return hasThatSize ? buffer.subarray(0, size) : fs.readFileSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

export function linkAt(file: string): LinkVersion {
  return { kind: "link", target: nameFrom(fs.readlinkSync(onDisk(file), "buffer")) };
}

/** What is at a path now. With a `pack`, a file is also copied, unless it is like `earlier`. */
export function observe(file: string, pack?: PackWriter, earlier?: Version): Version | undefined {
  const stat = statOf(file);
  if (!stat) return undefined;
  if (stat.isDirectory()) return { kind: "folder", mode: modeOf(stat) };
  if (stat.isSymbolicLink()) return linkAt(file);
  if (!stat.isFile()) return { kind: "other", stamp: stampOf(stat) };

  const bytes = readBytes(file);
  const content = pack ? pack.add(bytes, contentOf(earlier)) : hashBytes(bytes);
  return { kind: "file", mode: modeOf(stat), content };
}

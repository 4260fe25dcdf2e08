import fs from "node:fs";
import { errorCode, errorText } from "../support/errors.ts";
import { realTarget } from "../support/files.ts";
import { resolvePath } from "../support/paths.ts";
import { namesLike, spelledAsOnDisk } from "./names.ts";
import { formatSize } from "./truncate.ts";

/** How much of a file's start decides what kind of file it is. */
export const SNIFFED_BYTES = 8192;

const UTF16_MARK = /^(\xff\xfe|\xfe\xff)/;

const CAUSES = new Map([
  ["ENOENT", "there is no such file. Check the path"],
  ["ENOTDIR", "a part of the path is a file, not a directory"],
  ["EACCES", "permission is denied"],
  ["ENOSPC", "the disk is full"],
  ["EROFS", "the file system is read-only"],
]);

/** The file that a model means by a path. */
export function toolPath(cwd: string, typed: string): string {
  return spelledAsOnDisk(resolvePath(cwd, withoutMention(cwd, typed)));
}

/**
 * Models copy the `@` of a mention into paths, so it is dropped unless the name really starts
 * with one.
 */
function withoutMention(cwd: string, typed: string): string {
  if (!typed.startsWith("@")) return typed;

  const [firstName = ""] = typed.split("/");
  const isLiteral = fs.existsSync(resolvePath(cwd, firstName));
  return isLiteral ? typed : typed.slice(1);
}

/**
 * A call's path, for its effects. A tool that replaces ours inherits them, and may have no `path`
 * argument: it is then taken to touch the working directory.
 */
export function touchedPaths(cwd: string, { path }: { path?: unknown }): string[] {
  return [toolPath(cwd, String(path ?? "."))];
}

/** Throws for anything that reading could wait on, or that has no content. */
export function requireRegularFile(file: string): fs.Stats {
  const stat = fs.statSync(file);
  if (!stat.isFile()) throw new Error(`it is a ${irregularKind(stat)}, not a regular file`);
  return stat;
}

function irregularKind(stat: fs.Stats): string {
  if (stat.isDirectory()) return "directory";
  if (stat.isFIFO()) return "named pipe";
  if (stat.isSocket()) return "socket";
  return "device";
}

/** Throws when the start of a file shows that it is not text that the tools can work on. */
export function requireText(start: Buffer, size: number): void {
  if (UTF16_MARK.test(start.toString("latin1", 0, 2))) {
    throw new Error("it is UTF-16 text. Convert it with iconv");
  }
  if (start.subarray(0, SNIFFED_BYTES).includes(0)) {
    throw new Error(`it is a binary file of ${formatSize(size)}`);
  }
}

/** For each busy file, the end of the work that was queued last. These never reject. */
const queueEnds = new Map<string, Promise<void>>();

/** Runs work on one file, by whatever name, in the order in which it was asked for. */
export async function withFileMutationQueue<T>(file: string, work: () => Promise<T>): Promise<T> {
  const realFile = realTarget(file);
  const earlierWork = queueEnds.get(realFile) ?? Promise.resolve();
  const result = earlierWork.then(work);

  function forgetIfLast(): void {
    if (queueEnds.get(realFile) === end) queueEnds.delete(realFile);
  }
  const end = result.then(forgetIfLast, forgetIfLast);
  queueEnds.set(realFile, end);
  return result;
}

/** Queues a tool's work on a file, and words its failure. */
export function onFile<T>(
  verb: string,
  cwd: string,
  typed: string,
  work: (file: string) => Promise<T>,
): Promise<T> {
  const file = toolPath(cwd, typed);
  return withFileMutationQueue(file, () => work(file)).catch((error: unknown) => {
    throw new Error(`Cannot ${verb} ${typed}: ${causeOf(error, file)}.`);
  });
}

function causeOf(error: unknown, file: string): string {
  const code = errorCode(error) ?? "";
  const similar = code === "ENOENT" ? namesLike(file) : [];
  if (similar.length > 0) return `there is no such file. Similar names: ${similar.join(", ")}`;
  return CAUSES.get(code) ?? errorText(error);
}

import fs from "node:fs";
import type { ToolContext } from "../protocol/tool.ts";
import { digest } from "../support/digest.ts";
import { errorCode, errorText } from "../support/errors.ts";
import { realTarget, writeFileAtomic } from "../support/files.ts";
import { resolvePath } from "../support/paths.ts";
import { isRecord } from "../support/schema.ts";

const HASHED_BYTES = 4 * 2 ** 20;
const CAUSES: Record<string, string> = {
  ENOENT: "there is no such file. Check the path",
  ENOTDIR: "a part of the path is a file, not a directory",
  EACCES: "permission is denied",
  ENOSPC: "the disk is full",
  EROFS: "the file system is read-only",
};

/** Models copy the `@` of a mention into paths, so it is dropped unless the name really starts with one. */
export function toolPath(cwd: string, typed: string): string {
  const literal = resolvePath(cwd, typed);
  const isMention =
    typed.startsWith("@") && !fs.existsSync(resolvePath(cwd, typed.split("/")[0] ?? ""));
  return isMention ? resolvePath(cwd, typed.slice(1)) : literal;
}

/** Throws for anything that reading could wait on, or that has no content. */
export function requireRegularFile(file: string): fs.Stats {
  const stat = fs.statSync(file);
  if (stat.isFile()) return stat;
  const kind = stat.isDirectory()
    ? "directory"
    : stat.isFIFO()
      ? "named pipe"
      : stat.isSocket()
        ? "socket"
        : "device";
  throw new Error(`it is a ${kind}, not a regular file`);
}

const queues = new Map<string, Promise<unknown>>();

/** Runs work on one file, by whatever name, in the order in which it was asked for. */
export async function withFileMutationQueue<T>(file: string, work: () => Promise<T>): Promise<T> {
  const key = realTarget(file);
  const result = (queues.get(key) ?? Promise.resolve()).then(work);
  const over: Promise<unknown> = result
    .catch(() => {})
    .then(() => queues.get(key) === over && queues.delete(key));
  queues.set(key, over);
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
    throw new Error(
      `Cannot ${verb} ${typed}: ${CAUSES[errorCode(error) ?? ""] ?? errorText(error)}.`,
    );
  });
}

/** Replaces a file's content, or leaves it as it was. */
export function replaceFile(file: string, content: Uint8Array): void {
  const isLinked = fs.existsSync(file) && requireRegularFile(file).nlink > 1;
  if (fs.existsSync(file)) fs.accessSync(file, fs.constants.W_OK);
  if (!isLinked) return writeFileAtomic(file, content);
  // A rename would part the file from its other names.
  const original = fs.readFileSync(file);
  try {
    fs.writeFileSync(file, content, { flush: true });
  } catch (error) {
    fs.writeFileSync(file, original);
    throw error;
  }
}

/** A version of a file that the model has seen. It goes into the result's details, so it outlasts a restart. */
export interface Sighting {
  file: string;
  stamp: string;
}

function stampOf(file: string): string {
  const { size, mtimeMs } = fs.statSync(file);
  if (size > HASHED_BYTES) return `${size}:${mtimeMs}`;
  return digest(fs.readFileSync(file), 16);
}

/** What the model knows of each file. */
export class SeenFiles {
  private readonly stamps = new Map<string, string>();

  note(file: string): Sighting {
    const sighting = { file: realTarget(file), stamp: stampOf(file) };
    this.stamps.set(sighting.file, sighting.stamp);
    return sighting;
  }

  state(file: string, context: ToolContext | undefined): "unseen" | "current" | "changed" {
    if (!fs.existsSync(file)) return "unseen";
    const real = realTarget(file);
    const known = this.stamps.get(real) ?? loggedStamp(real, context);
    return known === undefined ? "unseen" : known === stampOf(file) ? "current" : "changed";
  }
}

function loggedStamp(file: string, context: ToolContext | undefined): string | undefined {
  for (const entry of context?.sessionManager?.getBranch().reverse() ?? []) {
    const details =
      entry.type === "message" && entry.message.role === "toolResult" && entry.message.details;
    if (isRecord(details) && isRecord(details.seen) && details.seen.file === file)
      return String(details.seen.stamp);
  }
  return undefined;
}

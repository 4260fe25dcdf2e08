import { randomBytes } from "node:crypto";
import fs from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { errorCode, isMissingFile } from "./errors.ts";

/** For a file that holds credentials: only its owner can read it. */
export const PRIVATE_FILE_MODE = 0o600;
const PRIVATE_DIRECTORY_MODE = 0o700;
const TYPED_TEXT_LIMIT_MB = 8;

/** A text file without its byte-order mark, or `undefined` when there is no such file. */
export function readTextFile(file: string): string | undefined {
  try {
    return new TextDecoder().decode(fs.readFileSync(file));
  } catch (error) {
    if (isMissingFile(error)) return undefined;
    throw error;
  }
}

/** The real location of a path, following symlinks, even when its last parts do not exist yet. */
export function realTarget(file: string): string {
  try {
    return fs.realpathSync.native(file);
  } catch (error) {
    if (errorCode(error) !== "ENOENT") throw error;
  }

  const directory = realTarget(path.dirname(file));
  const target = path.join(directory, path.basename(file));
  const isDanglingLink = fs.lstatSync(target, { throwIfNoEntry: false })?.isSymbolicLink();
  if (!isDanglingLink) return target;
  return realTarget(path.resolve(directory, fs.readlinkSync(target)));
}

/**
 * Replaces a file whole or not at all, creating its folders. Symlinks survive, and so does the
 * file's mode unless `mode` is given.
 */
export function writeFileAtomic(file: string, data: string | Uint8Array, mode?: number): void {
  const target = realTarget(file);
  const existing = fs.statSync(target, { throwIfNoEntry: false });
  const fileMode = mode ?? existing?.mode;

  const directory = path.dirname(target);
  const directoryMode = mode === PRIVATE_FILE_MODE ? PRIVATE_DIRECTORY_MODE : undefined;
  fs.mkdirSync(directory, { recursive: true, mode: directoryMode });

  const temporary = path.join(directory, `.pink-${randomBytes(6).toString("hex")}.tmp`);
  const isRoot = process.getuid?.() === 0;
  try {
    fs.writeFileSync(temporary, data, { flush: true, flag: "wx", mode: fileMode });
    if (existing && isRoot) fs.chownSync(temporary, existing.uid, existing.gid);
    if (fileMode !== undefined) fs.chmodSync(temporary, fileMode);
    fs.renameSync(temporary, target);
  } catch (error) {
    fs.rmSync(temporary, { force: true });
    throw error;
  }
}

/**
 * Node ignores SIGXFSZ, so that a write past `ulimit -f` just fails. The exit hook that comes with
 * the lock library ends the process at that signal, unless something else listens for it.
 */
function surviveSizeLimit(): void {
  if (!process.listeners("SIGXFSZ").includes(ignoreSignal)) process.on("SIGXFSZ", ignoreSignal);
}

function ignoreSignal(): void {}

/** Runs `work` under the lock that pi takes for the same file. */
export async function withFileLock<T>(file: string, work: () => T | Promise<T>): Promise<T> {
  const { default: lockfile } = await import("proper-lockfile");
  surviveSizeLimit();
  fs.mkdirSync(path.dirname(file), { recursive: true, mode: PRIVATE_DIRECTORY_MODE });
  const release = await lockfile.lock(file, {
    realpath: false,
    retries: { retries: 60, factor: 1.3, minTimeout: 10, maxTimeout: 500, randomize: true },
    // Writes are atomic, so a lock lost to a long pause is no reason to end the process.
    onCompromised() {},
  });

  try {
    return await work();
  } finally {
    await release().catch(() => {});
  }
}

/**
 * A file that a person wrote, such as instructions or a skill. Throws the reason when it cannot be
 * that.
 */
export function readTypedText(file: string): string {
  const stat = fs.statSync(file);
  if (!stat.isFile()) throw new Error("it is not a regular file");
  if (stat.size > TYPED_TEXT_LIMIT_MB * 2 ** 20) {
    throw new Error(`it is over ${TYPED_TEXT_LIMIT_MB} MB. Shorten it`);
  }

  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(fs.readFileSync(file));
  } catch (error) {
    if (error instanceof TypeError) throw new Error("it is not UTF-8 text. Save it as UTF-8");
    throw error;
  }
}

/** Saves data in a private temporary folder of its own, and returns the file's path. */
export function writeScratchFile(name: string, data: string | Uint8Array): string {
  const directory = fs.mkdtempSync(path.join(tmpdir(), "pink-"));
  const file = path.join(directory, name);
  fs.writeFileSync(file, data);
  return file;
}

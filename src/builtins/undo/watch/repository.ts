// Undo never runs git in the user's repositories. It only reads their reflogs, to tell of commits.
import path from "node:path";
import { statOf } from "../store/names.ts";
import { readBytes } from "../store/versions.ts";

const REFLOG_LINE = /^\w+ (\w{7})\w* .*?\t(.*)$/gm;

/** In a worktree or a submodule, `.git` is a file that names the directory. */
export function gitDirectoryOf(folder: string): string {
  const entry = `${folder}/.git`;
  if (!statOf(entry)?.isFile()) return entry;

  const [, named] = /^gitdir: (.*)/.exec(readBytes(entry).toString()) ?? [];
  return named ? path.resolve(folder, named.trim()) : entry;
}

export function reflogSize(folder: string): number {
  return statOf(`${gitDirectoryOf(folder)}/logs/HEAD`)?.size ?? 0;
}

/** Each move of HEAD since the reflog had a size, such as `1a2b3c4 commit: Fix it`. */
export function reflogSince(folder: string, size: number): string[] {
  if (reflogSize(folder) <= size) return [];

  const added = readBytes(`${gitDirectoryOf(folder)}/logs/HEAD`)
    .subarray(size)
    .toString();
  const moves = [...added.matchAll(REFLOG_LINE)].map(([, id, what]) => `${id} ${what}`);
  // `git stash` leaves this line, and moves nothing.
  return moves.filter((move) => !move.endsWith("reset: moving to HEAD"));
}

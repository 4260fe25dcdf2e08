import fs from "node:fs";
import path from "node:path";
import { readTextFile } from "../../../support/files.ts";
import { ancestors } from "../../../support/paths.ts";

const SHORT_HASH_LENGTH = 7;

function findGitFolder(cwd: string): string | undefined {
  const marker = ancestors(cwd)
    .map((folder) => path.join(folder, ".git"))
    .find(fs.existsSync);
  if (!marker || !fs.statSync(marker).isFile()) return marker;

  // In a worktree or a submodule, .git is a file that names the real folder.
  const named = readTextFile(marker)?.replace("gitdir:", "").trim();
  if (!named) return marker;
  return path.resolve(path.dirname(marker), named);
}

/** The branch's name, or the start of the commit's hash when there is no branch. */
function readBranch(gitFolder: string): string | undefined {
  const head = readTextFile(path.join(gitFolder, "HEAD"))?.trim();
  if (head?.startsWith("ref: ")) return head.replace(/^ref: (refs\/heads\/)?/, "");
  return head?.slice(0, SHORT_HASH_LENGTH);
}

/**
 * Tells `onChange` the git branch of a folder, now and whenever it changes. Returns a function that
 * stops that.
 */
export function watchBranch(
  cwd: string,
  onChange: (branch: string | undefined) => void,
): () => void {
  onChange(undefined);
  try {
    const gitFolder = findGitFolder(cwd);
    if (!gitFolder) return () => {};

    onChange(readBranch(gitFolder));
    const watcher = fs.watch(gitFolder, { persistent: false }, (_, name) => {
      if (name === "HEAD") onChange(readBranch(gitFolder));
    });
    watcher.on("error", () => {});
    return () => watcher.close();
  } catch {
    // The branch is only an ornament.
    return () => {};
  }
}

import fs from "node:fs";
import path from "node:path";
import { readTextFile } from "../../../support/files.ts";
import { ancestors } from "../../../support/paths.ts";

/** Tells `onChange` the git branch of a folder, now and whenever it changes. Returns a function that stops that. */
export function watchBranch(
  cwd: string,
  onChange: (branch: string | undefined) => void,
): () => void {
  onChange(undefined);
  const marker = ancestors(cwd)
    .map((folder) => path.join(folder, ".git"))
    .find(fs.existsSync);
  if (!marker) return () => {};
  try {
    // In a worktree or a submodule, .git is a file that names the real folder.
    const named =
      fs.statSync(marker).isFile() && readTextFile(marker)?.replace("gitdir:", "").trim();
    const folder = named ? path.resolve(path.dirname(marker), named) : marker;
    const read = (): void => {
      const head = readTextFile(path.join(folder, "HEAD"))?.trim();
      onChange(
        head?.startsWith("ref: ") ? head.replace(/^ref: (refs\/heads\/)?/, "") : head?.slice(0, 7),
      );
    };
    read();
    const watcher = fs.watch(folder, { persistent: false }, (_, name) => name === "HEAD" && read());
    watcher.on("error", () => {});
    return () => watcher.close();
  } catch {
    // The branch is only an ornament.
    return () => {};
  }
}

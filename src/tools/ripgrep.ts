import { createInterface } from "node:readline";
import { killGroup, spawnGroup } from "../support/processes.ts";

/** Hidden files count, `.git` does not, and .gitignore applies outside a repository too. */
const ALWAYS = [
  "--no-config",
  "--hidden",
  "--no-require-git",
  "--glob=!.git",
  "--no-messages",
  "--path-separator=/",
];

/** Yields ripgrep's output line by line. It is stopped when the caller has had enough. */
export async function* ripgrep(
  args: string[],
  cwd: string,
  signal?: AbortSignal,
): AsyncGenerator<string> {
  const { rgPath } = await import("@vscode/ripgrep");
  const child = spawnGroup(rgPath, [...ALWAYS, ...args], {
    cwd,
    signal,
    stdio: ["ignore", "pipe", "pipe"],
  });
  const failure = new Promise<string>((resolve) => {
    let said = "";
    child.stderr.on("data", (text) => {
      said += text;
    });
    child
      .on("error", (error) => resolve(error.message))
      .on("close", (code) => resolve(code === 2 ? said.trim() : ""));
  });
  try {
    yield* createInterface({ input: child.stdout, crlfDelay: Number.POSITIVE_INFINITY });
    if (await failure) throw new Error(await failure);
  } finally {
    killGroup(child.pid);
  }
}

/** A test for paths. ripgrep's own globs would bring ignored files back, so this is applied to its output. */
export async function globMatcher(glob: string): Promise<(file: string) => boolean> {
  const { default: picomatch } = await import("picomatch");
  return picomatch(`**/${glob.replace(/^(\.\/|\*\*\/)/, "")}`, { dot: true });
}

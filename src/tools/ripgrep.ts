import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { createInterface } from "node:readline";
import { killGroup, spawnGroup } from "../support/processes.ts";

/** Hidden files count, `.git` does not, and .gitignore applies outside a repository too. */
const COMMON_FLAGS = [
  "--no-config",
  "--hidden",
  "--no-require-git",
  "--glob=!.git",
  "--no-messages",
  "--path-separator=/",
];

/** A status of 1 says only that nothing matched. */
const ERROR_STATUS = 2;

/** Yields ripgrep's output line by line. It is stopped when the caller has had enough. */
export async function* ripgrep(
  args: string[],
  cwd: string,
  signal?: AbortSignal,
): AsyncGenerator<string> {
  const { rgPath } = await import("@vscode/ripgrep");
  const child = spawnGroup(rgPath, [...COMMON_FLAGS, ...args], {
    cwd,
    signal,
    stdio: ["ignore", "pipe", "pipe"],
  });
  const ending = failureOf(child);

  try {
    yield* createInterface({ input: child.stdout, crlfDelay: Number.POSITIVE_INFINITY });
    const failure = await ending;
    if (failure) throw new Error(failure);
  } finally {
    killGroup(child.pid);
  }
}

/** What went wrong, once ripgrep has ended. Empty when nothing did. */
function failureOf(child: ChildProcessWithoutNullStreams): Promise<string> {
  let stderr = "";
  child.stderr.on("data", (text) => {
    stderr += text;
  });

  return new Promise((resolve) => {
    child.on("error", (error) => resolve(error.message));
    child.on("close", (status) => resolve(status === ERROR_STATUS ? stderr.trim() : ""));
  });
}

/**
 * A test for paths, at any depth. ripgrep's own globs would bring ignored files back, so this is
 * applied to its output.
 */
export async function globMatcher(glob: string): Promise<(file: string) => boolean> {
  const { default: picomatch } = await import("picomatch");
  const unanchored = glob.replace(/^(\.\/|\*\*\/)/, "");
  return picomatch(`**/${unanchored}`, { dot: true });
}

import { type ChildProcessWithoutNullStreams, type SpawnOptions, spawn } from "node:child_process";
import { onExit } from "signal-exit";
import { withDeadline } from "./abort.ts";
import { errorCode, errorText } from "./errors.ts";

const groups = new Set<number>();
let isWatching = false;

function signalGroup(id: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(process.platform === "win32" ? id : -id, signal);
  } catch {
    return false;
  }
}

/** Ends a process that `spawnGroup` started, with everything that it started. */
export function killGroup(id: number | undefined): void {
  if (id !== undefined && groups.delete(id)) signalGroup(id, "SIGKILL");
}

/** Runs `cleanUp` however this process ends, short of SIGKILL. Returns a function that cancels that. */
export function atExit(cleanUp: () => void): () => void {
  return onExit(() => void cleanUp());
}

/** Starts a process in a group of its own, which does not outlive this one. */
export function spawnGroup(
  command: string,
  args: readonly string[],
  options: SpawnOptions,
): ChildProcessWithoutNullStreams {
  if (!isWatching) atExit(() => groups.forEach(killGroup));
  isWatching = true;
  const child = spawn(command, args, {
    detached: process.platform !== "win32",
    windowsHide: true,
    ...options,
  });
  if (child.pid) groups.add(child.pid);
  // The id of a group that has ended may go to a stranger.
  child.once("exit", () => {
    for (const id of groups) if (!signalGroup(id, 0)) groups.delete(id);
  });
  return child as ChildProcessWithoutNullStreams;
}

export interface ExecOptions {
  cwd?: string;
  env?: NodeJS.ProcessEnv;
  input?: string | Buffer;
  signal?: AbortSignal;
  /** Milliseconds. */
  timeout?: number;
  /** Bytes kept of each stream. */
  maxBuffer?: number;
  encoding?: BufferEncoding;
}

export interface ExecResult {
  stdout: string;
  stderr: string;
  /** 127 when there is no such program. */
  code: number;
  killed: boolean;
  truncated: boolean;
}

/** Runs a program, with no shell in between. Never rejects. */
export function execCommand(
  command: string,
  args: readonly string[],
  options: ExecOptions = {},
): Promise<ExecResult> {
  const { cwd, env, input, timeout, maxBuffer = 64 * 2 ** 20, encoding } = options;
  const signal = withDeadline(options.signal, timeout);
  const child = spawnGroup(command, args, {
    cwd,
    env,
    stdio: [input === undefined ? "ignore" : "pipe", "pipe", "pipe"],
  });
  const kill = (): void => killGroup(child.pid);
  let truncated = false;
  const [stdout, stderr] = [child.stdout, child.stderr].map((stream) => {
    const chunks: Buffer[] = [];
    let size = 0;
    stream?.on("data", (chunk: Buffer) => {
      if (size < maxBuffer) chunks.push(chunk.subarray(0, maxBuffer - size));
      size += chunk.length;
      truncated ||= size > maxBuffer;
    });
    return () => Buffer.concat(chunks).toString(encoding);
  }) as [() => string, () => string];
  if (signal.aborted) kill();
  signal.addEventListener("abort", kill);
  child.stdin?.on("error", () => {}).end(input);
  return new Promise<Pick<ExecResult, "code" | "stderr">>((resolve) => {
    child.on("error", (error) =>
      resolve({ code: errorCode(error) === "ENOENT" ? 127 : 1, stderr: errorText(error) }),
    );
    child.on("close", (code) => resolve({ code: code ?? 1, stderr: stderr() }));
  }).then((outcome) => {
    signal.release();
    signal.removeEventListener("abort", kill);
    return { ...outcome, stdout: stdout(), killed: signal.aborted, truncated };
  });
}

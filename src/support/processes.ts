import {
  type ChildProcess,
  type ChildProcessWithoutNullStreams,
  type SpawnOptions,
  spawn,
} from "node:child_process";
import type { Readable } from "node:stream";
import { onExit } from "signal-exit";
import { withDeadline } from "./abort.ts";
import { errorCode, errorText } from "./errors.ts";
import type { Scope } from "./scope.ts";

const DEFAULT_MAX_BUFFER = 64 * 2 ** 20;
const NO_SUCH_PROGRAM = 127;

/** The groups that we started and that may still run, each with a way to leave its owner. */
const groups = new Map<number, (() => void) | undefined>();
let killsGroupsAtExit = false;

/** Returns whether the group exists. The signal 0 only asks that. */
function signalGroup(id: number, signal: NodeJS.Signals | 0): boolean {
  // A negative id stands for a whole group, which Windows lacks.
  const target = process.platform === "win32" ? id : -id;
  try {
    return process.kill(target, signal);
  } catch {
    return false;
  }
}

/** The id of a group that has ended may go to a stranger. */
function forgetEndedGroups(): void {
  for (const id of groups.keys()) {
    if (!signalGroup(id, 0)) forgetGroup(id);
  }
}

function forgetGroup(id: number): void {
  const leaveOwner = groups.get(id);
  groups.delete(id);
  leaveOwner?.();
}

/** Ends a process that `spawnGroup` started, with everything that it started. */
export function killGroup(id: number | undefined): void {
  if (id === undefined || !groups.has(id)) return;
  forgetGroup(id);
  signalGroup(id, "SIGKILL");
}

/**
 * Runs `cleanUp` however this process ends, short of SIGKILL. Returns a function that cancels that.
 */
export function atExit(cleanUp: () => void): () => void {
  // A handler that returned `true` would keep a signal from ending the process.
  return onExit(() => void cleanUp());
}

/** Starts a process in a group of its own, which outlives neither this one nor its `owner`. */
export function spawnGroup(
  command: string,
  args: readonly string[],
  { owner, ...options }: SpawnOptions & { owner?: Scope },
): ChildProcessWithoutNullStreams {
  if (!killsGroupsAtExit) {
    atExit(() => [...groups.keys()].forEach(killGroup));
    killsGroupsAtExit = true;
  }

  const child = spawn(command, args, {
    detached: process.platform !== "win32",
    windowsHide: true,
    ...options,
  });
  if (child.pid) keepGroup(child.pid, owner);
  child.once("exit", forgetEndedGroups);
  return child as ChildProcessWithoutNullStreams;
}

function keepGroup(id: number, owner: Scope | undefined): void {
  // An owner that has closed ends the group at once, so the group must be known first.
  groups.set(id, undefined);
  const leaveOwner = owner?.add(() => killGroup(id));
  if (groups.has(id)) groups.set(id, leaveOwner);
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

/** Keeps the first `limit` bytes of a stream. */
class Capture {
  private readonly chunks: Buffer[] = [];
  private size = 0;

  constructor(
    stream: Readable | null,
    private readonly limit: number,
  ) {
    stream?.on("data", (chunk: Buffer) => {
      const room = limit - this.size;
      if (room > 0) this.chunks.push(chunk.subarray(0, room));
      this.size += chunk.length;
    });
  }

  get isTruncated(): boolean {
    return this.size > this.limit;
  }

  text(encoding: BufferEncoding | undefined): string {
    return Buffer.concat(this.chunks).toString(encoding);
  }
}

/** How a process ended. `failure` says why it could not run. */
function endingOf(child: ChildProcess): Promise<{ code: number; failure?: string }> {
  return new Promise((resolve) => {
    child.on("close", (code) => resolve({ code: code ?? 1 }));
    child.on("error", (error) => {
      const code = errorCode(error) === "ENOENT" ? NO_SUCH_PROGRAM : 1;
      resolve({ code, failure: errorText(error) });
    });
  });
}

/** Runs a program, with no shell in between. Never rejects. */
export function execCommand(
  command: string,
  args: readonly string[],
  options: ExecOptions = {},
): Promise<ExecResult> {
  const { cwd, env, input, timeout, maxBuffer = DEFAULT_MAX_BUFFER, encoding } = options;
  const signal = withDeadline(options.signal, timeout);

  const stdin = input === undefined ? "ignore" : "pipe";
  const child = spawnGroup(command, args, { cwd, env, stdio: [stdin, "pipe", "pipe"] });
  const stdout = new Capture(child.stdout, maxBuffer);
  const stderr = new Capture(child.stderr, maxBuffer);

  const kill = (): void => killGroup(child.pid);
  if (signal.aborted) kill();
  signal.addEventListener("abort", kill);

  // A program may end without reading its input.
  child.stdin?.on("error", () => {});
  child.stdin?.end(input);

  return endingOf(child).then(({ code, failure }) => {
    signal.release();
    signal.removeEventListener("abort", kill);
    return {
      code,
      stderr: failure ?? stderr.text(encoding),
      stdout: stdout.text(encoding),
      killed: signal.aborted,
      truncated: stdout.isTruncated || stderr.isTruncated,
    };
  });
}

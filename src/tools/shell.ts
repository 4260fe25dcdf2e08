import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { existsSync } from "node:fs";
import type { Socket } from "node:net";
import { constants } from "node:os";
import { StringDecoder } from "node:string_decoder";
import type { BashResult } from "../protocol/messages.ts";
import { withDeadline } from "../support/abort.ts";
import { errorText } from "../support/errors.ts";
import { resolvePath } from "../support/paths.ts";
import { killGroup, spawnGroup } from "../support/processes.ts";
import type { Scope } from "../support/scope.ts";
import { CommandOutput } from "./output.ts";
import type { TruncationResult } from "./truncate.ts";

export interface ExecRequest {
  /** May return a promise, to hold the output back until it resolves. */
  onData(data: Buffer): unknown;
  /** Gets the id of the command's process, which leads a group of its own. */
  onStart?(pid: number): void;
  signal?: AbortSignal;
  /** Seconds. */
  timeout?: number;
  env?: NodeJS.ProcessEnv;
}

export interface ExecOutcome {
  exitCode: number | null;
  /** It failed, and the sandbox is the likely cause. */
  wasRefused?: boolean;
}

/** Where commands run. An extension may supply its own, for SSH or a container. */
export interface BashOperations {
  exec(command: string, cwd: string, request: ExecRequest): Promise<ExecOutcome>;
}

export interface ShellOptions extends Omit<ExecRequest, "onData"> {
  operations?: BashOperations;
  shellPath?: string;
  commandPrefix?: string;
  /** For a caller that wants to look at the output while the command runs. */
  output?: CommandOutput;
  onChunk?(text: string): Promise<void> | undefined;
}

export interface CommandOutcome {
  result: BashResult;
  truncation: TruncationResult;
  timedOut: boolean;
  wasRefused: boolean;
}

/** How long we listen to a background child that keeps the output open after the shell's exit. */
const LINGER_MS = 100;
/** Linux takes no longer argument. */
const COMMAND_LIMIT_KB = 127;
const SESSION_VARIABLES = /^PI_(SESSION_ID|SESSION_FILE|PROVIDER|MODEL|REASONING_LEVEL)$/;

/** Our environment, less what an outer agent's session put there. */
export function shellEnvironment(): NodeJS.ProcessEnv {
  const variables = Object.entries(process.env);
  return Object.fromEntries(variables.filter(([name]) => !SESSION_VARIABLES.test(name)));
}

/** Runs a command to its end, its timeout or an abort, keeping the output in bounded memory. */
export async function runCommand(
  command: string,
  cwd: string,
  options: ShellOptions,
): Promise<CommandOutcome> {
  const { commandPrefix, onChunk, onStart, timeout, env = shellEnvironment() } = options;
  const operations = options.operations ?? createLocalBashOperations(options);
  const script = commandPrefix ? `${commandPrefix}\n${command}` : command;

  const output = options.output ?? new CommandOutput();
  const decoder = new StringDecoder();
  function onData(data: Buffer): unknown {
    output.add(Buffer.from(data));
    return onChunk?.(decoder.write(data));
  }

  const signal = withDeadline(options.signal, (timeout ?? 0) * 1000);
  const { exitCode, wasRefused = false } = await operations
    .exec(script, cwd, { onData, onStart, signal, timeout, env })
    .catch((error: unknown): ExecOutcome => {
      if (!signal.aborted) throw error;
      return { exitCode: null };
    })
    .finally(() => {
      signal.release();
      output.close();
    });

  const cancelled = signal.aborted;
  const truncation = output.snapshot();
  const result: BashResult = {
    output: truncation.content,
    exitCode: cancelled ? undefined : (exitCode ?? undefined),
    cancelled,
    truncated: truncation.truncated,
  };
  if (truncation.truncated) {
    result.fullOutputPath = output.fullOutputPath;
    result.fullOutputError = output.fullOutputError;
  }
  return { result, truncation, wasRefused, timedOut: cancelled && !options.signal?.aborted };
}

interface LocalShellOptions {
  shellPath?: string;
  /** Whatever a command leaves running ends with this scope. */
  owner?: Scope;
}

export function shellProgram(shellPath = "bash"): string {
  return shellPath.startsWith("~") ? resolvePath(".", shellPath) : shellPath;
}

export function createLocalBashOperations(options: LocalShellOptions = {}): BashOperations {
  const shell = shellProgram(options.shellPath);

  return {
    async exec(command, cwd, request) {
      request.signal?.throwIfAborted();
      requireRunnable(command, cwd);

      const child = spawnGroup(shell, ["-c", command], {
        cwd,
        env: request.env,
        stdio: ["ignore", "pipe", "pipe"],
        owner: options.owner,
      });
      if (child.pid) request.onStart?.(child.pid);

      try {
        return await followToEnd(child, request);
      } catch (error) {
        throw new Error(`Cannot start ${shell} (${errorText(error)}). Set shellPath.`);
      }
    },
  };
}

export function requireRunnable(command: string, cwd: string): void {
  if (!existsSync(cwd)) throw new Error(`The working directory, ${cwd}, no longer exists.`);
  if (Buffer.byteLength(command) > COMMAND_LIMIT_KB * 1024) {
    throw new Error(`The command is over ${COMMAND_LIMIT_KB}KB. Write it to a file, and run that.`);
  }
}

/** Passes a shell's output on to its end, and kills it on an abort. Rejects if it cannot start. */
export function followToEnd(
  child: ChildProcessWithoutNullStreams,
  { onData, signal }: ExecRequest,
  kill = (): void => killGroup(child.pid),
): Promise<ExecOutcome> {
  const streams = [child.stdout, child.stderr] as Socket[];
  let hasExited = false;
  let lingerTimer: NodeJS.Timeout | undefined;

  for (const stream of streams) {
    stream.on("data", (data: Buffer) => {
      const ready = onData(data);
      if (!(ready instanceof Promise) || hasExited) return;
      stream.pause();
      void ready.then(() => stream.resume());
    });
  }

  signal?.addEventListener("abort", kill);

  return new Promise((resolve, reject) => {
    function finish(): void {
      clearTimeout(lingerTimer);
      signal?.removeEventListener("abort", kill);
      // A background child goes on writing, and must neither block nor keep us alive.
      for (const stream of streams) stream.removeAllListeners("data").resume().unref();
      resolve({ exitCode: exitStatusOf(child) });
    }

    child.on("error", reject);
    child.on("close", finish);
    child.on("exit", () => {
      hasExited = true;
      for (const stream of streams) stream.resume();
      // The extra turn lets what is already in the pipes arrive, however late the timer fires.
      lingerTimer = setTimeout(() => setImmediate(finish), LINGER_MS);
    });
  });
}

/** As a shell reports it: 128 and the signal's number, for a process that a signal ended. */
function exitStatusOf({ exitCode, signalCode }: ChildProcessWithoutNullStreams): number {
  return exitCode ?? 128 + constants.signals[signalCode ?? "SIGKILL"];
}

import { existsSync } from "node:fs";
import type { Socket } from "node:net";
import { constants } from "node:os";
import { StringDecoder } from "node:string_decoder";
import type { BashResult } from "../protocol/messages.ts";
import { withDeadline } from "../support/abort.ts";
import { errorText } from "../support/errors.ts";
import { resolvePath } from "../support/paths.ts";
import { killGroup, spawnGroup } from "../support/processes.ts";
import { CommandOutput } from "./output.ts";
import type { TruncationResult } from "./truncate.ts";

interface ExecRequest {
  /** May return a promise, to hold the output back until it resolves. */
  onData(data: Buffer): unknown;
  signal?: AbortSignal;
  /** Seconds. */
  timeout?: number;
  env?: NodeJS.ProcessEnv;
}

/** Where commands run. An extension may supply its own, for SSH or a container. */
export interface BashOperations {
  exec(command: string, cwd: string, request: ExecRequest): Promise<{ exitCode: number | null }>;
}

export interface ShellOptions extends Omit<ExecRequest, "onData"> {
  operations?: BashOperations;
  shellPath?: string;
  commandPrefix?: string;
  onChunk?(text: string, output: CommandOutput): Promise<void> | undefined;
}

/** How long after the shell's exit a background child may keep the output open before we stop listening. */
const LINGER_MS = 100;
/** Linux takes no longer argument. */
const COMMAND_LIMIT_KB = 127;
const SESSION_VARIABLES = /^PI_(SESSION_ID|SESSION_FILE|PROVIDER|MODEL|REASONING_LEVEL)$/;

/** Our environment, less what an outer agent's session put there. */
export function shellEnvironment(): NodeJS.ProcessEnv {
  return Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !SESSION_VARIABLES.test(name)),
  );
}

export function createLocalBashOperations({
  shellPath,
}: {
  shellPath?: string;
} = {}): BashOperations {
  const shell = shellPath?.startsWith("~") ? resolvePath(".", shellPath) : (shellPath ?? "bash");
  return {
    exec: (command, cwd, { onData, signal, env }) =>
      new Promise((resolve, reject) => {
        signal?.throwIfAborted();
        if (!existsSync(cwd)) throw new Error(`The working directory, ${cwd}, no longer exists.`);
        if (Buffer.byteLength(command) > COMMAND_LIMIT_KB * 1024)
          throw new Error(
            `The command is over ${COMMAND_LIMIT_KB}KB. Write it to a file, and run that.`,
          );
        const child = spawnGroup(shell, ["-c", command], {
          cwd,
          env,
          stdio: ["ignore", "pipe", "pipe"],
        });
        const streams = [child.stdout, child.stderr] as Socket[];
        const kill = (): void => killGroup(child.pid);
        let hasExited = false;
        let linger: NodeJS.Timeout | undefined;
        const finish = (): void => {
          clearTimeout(linger);
          signal?.removeEventListener("abort", kill);
          // A background child goes on writing, and must neither block nor keep us alive.
          for (const stream of streams) stream.removeAllListeners("data").resume().unref();
          resolve({
            exitCode: child.exitCode ?? 128 + constants.signals[child.signalCode ?? "SIGKILL"],
          });
        };
        for (const stream of streams) {
          stream.on("data", (data: Buffer) => {
            const waiting = onData(data);
            if (!(waiting instanceof Promise) || hasExited) return;
            stream.pause();
            void waiting.then(() => stream.resume());
          });
        }
        signal?.addEventListener("abort", kill);
        child.on("error", (error) =>
          reject(new Error(`Cannot start ${shell} (${errorText(error)}). Set shellPath.`)),
        );
        child.on("close", finish).on("exit", () => {
          hasExited = true;
          for (const stream of streams) stream.resume();
          // The extra turn lets what is already in the pipes arrive, however late the timer fires.
          linger = setTimeout(() => setImmediate(finish), LINGER_MS);
        });
      }),
  };
}

/** Runs a command to its end, its timeout or an abort, keeping the output in bounded memory. */
export async function runCommand(
  command: string,
  cwd: string,
  {
    operations,
    shellPath,
    commandPrefix,
    onChunk,
    signal: abort,
    timeout,
    env = shellEnvironment(),
  }: ShellOptions,
): Promise<{ result: BashResult; truncation: TruncationResult; timedOut: boolean }> {
  const output = new CommandOutput();
  const decoder = new StringDecoder();
  const signal = withDeadline(abort, (timeout ?? 0) * 1000);
  const onData = (data: Buffer): unknown => {
    output.add(Buffer.from(data));
    return onChunk?.(decoder.write(data), output);
  };
  const { exitCode } = await (operations ?? createLocalBashOperations({ shellPath }))
    .exec(commandPrefix ? `${commandPrefix}\n${command}` : command, cwd, {
      onData,
      signal,
      timeout,
      env,
    })
    .catch((error: unknown) => {
      if (!signal.aborted) throw error;
      return { exitCode: null };
    })
    .finally(() => {
      signal.release();
      output.close();
    });
  const truncation = output.snapshot();
  const { content, truncated } = truncation;
  const saved = truncated
    ? { fullOutputPath: output.fullOutputPath, fullOutputError: output.fullOutputError }
    : {};
  const cancelled = signal.aborted;
  const result = {
    output: content,
    exitCode: cancelled ? undefined : (exitCode ?? undefined),
    cancelled,
    truncated,
    ...saved,
  };
  return { result, truncation, timedOut: cancelled && !abort?.aborted };
}

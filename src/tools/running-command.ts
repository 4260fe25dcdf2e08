import { Digest } from "./digest.ts";
import { CommandOutput } from "./output.ts";
import { type CommandOutcome, runCommand, type ShellOptions } from "./shell.ts";

export interface Spawn {
  command: string;
  cwd: string;
  env: NodeJS.ProcessEnv;
}

type RunOptions = Omit<ShellOptions, "env" | "output" | "onStart" | "onChunk">;

/** One of the model's commands. It runs until it ends or is stopped, whoever is waiting for it. */
export class RunningCommand {
  readonly command: string;
  readonly timeout: number | undefined;
  readonly startedAt = Date.now();
  readonly digest = new Digest();
  readonly output = new CommandOutput();
  /** Rejects if the command could not start. */
  readonly ended: Promise<CommandOutcome>;
  /** Also the id of its process group. Unknown where an extension runs the commands. */
  pid: number | undefined;
  onOutput: (() => void) | undefined;
  private readonly controller = new AbortController();
  private readonly callerSignal: AbortSignal | undefined;

  constructor({ command, cwd, env }: Spawn, options: RunOptions) {
    this.command = command;
    this.timeout = options.timeout;
    this.callerSignal = options.signal;
    if (options.signal?.aborted) this.stop();
    options.signal?.addEventListener("abort", this.stop);

    this.ended = runCommand(command, cwd, {
      ...options,
      env,
      output: this.output,
      signal: this.controller.signal,
      onStart: (pid) => {
        this.pid = pid;
      },
      onChunk: (text) => {
        this.digest.add(text);
        this.onOutput?.();
      },
    }).finally(() => this.outliveCaller());
  }

  readonly stop = (): void => this.controller.abort();

  /** From now on, the signal that it was started with no longer stops it. */
  outliveCaller(): void {
    this.callerSignal?.removeEventListener("abort", this.stop);
  }
}

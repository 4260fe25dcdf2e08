import type { BashExecutionMessage, BashResult } from "../protocol/messages.ts";
import { type BashToolOptions, createBashTool } from "../tools/bash.ts";
import type { BashToolResult } from "../tools/bash-result.ts";
import { type BashOperations, createLocalBashOperations, runCommand } from "../tools/shell.ts";
import { BackgroundJobs, type BackgroundParts } from "./background-jobs.ts";
import type { Confinement } from "./confinement.ts";
import type { Events } from "./events.ts";
import type { FrontEnd } from "./front-end.ts";
import type { HookResult, Hooks } from "./hooks.ts";
import { whileAnnounced } from "./run/announce.ts";

export interface ModelCommandOptions {
  /** Seconds. */
  timeout?: number;
  signal?: AbortSignal;
}

export interface UserBashOptions {
  /** Keeps the command and its output from the model. */
  excludeFromContext?: boolean;
  /** Repeated in this command's `bash_execution_update` events. */
  id?: string;
  operations?: BashOperations;
}

interface UserCommand extends UserBashOptions {
  command: string;
  onChunk?(text: string): void;
}

interface JobParts extends BackgroundParts {
  cwd: string;
  hooks: Hooks;
  confinement: Confinement;
  events: Events;
  frontEnd: Pick<FrontEnd, "backpressure" | "dialogs">;
}

/** Owns the session's shell processes. None of them outlives it. */
export class Jobs {
  readonly background: BackgroundJobs;
  private readonly userCommands = new Set<AbortController>();

  constructor(private readonly parts: JobParts) {
    this.background = new BackgroundJobs(parts);
  }

  /**
   * Runs an extension's command as the model's are run: in the sandbox when that is on, and covered
   * by undo. No rule judges it, and it never becomes a job.
   */
  async runAsModel(command: string, options: ModelCommandOptions = {}): Promise<BashToolResult> {
    const { cwd, hooks, scope, settings } = this.parts;
    const { timeout, signal = scope.signal } = options;
    const bash = createBashTool(cwd, {
      operations: this.confinedShell(),
      commandPrefix: settings.current.shellCommandPrefix,
    });

    const input = { command, timeout };
    const facts = { toolName: bash.name, input, effects: bash.effects?.(input, cwd), signal };
    return whileAnnounced(hooks, facts, () =>
      bash.execute("", input, signal, undefined, undefined),
    );
  }

  /** What ties the `bash` tool to this session. */
  toolOptions(): BashToolOptions {
    const { confinement } = this.parts;
    return {
      operations: this.confinedShell(),
      jobs: this.background,
      wayOut: async (command, signal) =>
        (await confinement.mayRunOutside(command, signal)) ? this.openShell() : undefined,
    };
  }

  /** Runs a command for the user rather than the model, and adds it to the conversation. */
  async runForUser(wanted: UserCommand): Promise<BashResult> {
    const controller = new AbortController();
    this.userCommands.add(controller);
    try {
      return await this.runAndRecord(wanted, controller.signal);
    } finally {
      this.userCommands.delete(controller);
    }
  }

  get hasUserCommand(): boolean {
    return this.userCommands.size > 0;
  }

  /** Adds a command that was run for the user to the conversation. */
  record(command: string, result: BashResult, excludeFromContext = false): BashExecutionMessage {
    const timestamp = Date.now();
    const message = {
      role: "bashExecution" as const,
      command,
      ...result,
      excludeFromContext,
      timestamp,
    };
    this.parts.inbox.addAside(message);
    return message;
  }

  abortUserCommands(): void {
    for (const controller of this.userCommands) controller.abort();
  }

  /** Outside any sandbox. */
  private openShell(): BashOperations {
    const { settings, scope } = this.parts;
    return createLocalBashOperations({ shellPath: settings.current.shellPath, owner: scope });
  }

  private confinedShell(): BashOperations {
    return {
      exec: async (command, cwd, request) => {
        const shell = (await this.parts.confinement.sandbox()) ?? this.openShell();
        return shell.exec(command, cwd, request);
      },
    };
  }

  private async runAndRecord(wanted: UserCommand, signal: AbortSignal): Promise<BashResult> {
    const { events } = this.parts;
    const { command, excludeFromContext = false } = wanted;
    const taken = await this.offerToExtensions(command, excludeFromContext);
    const operations = taken.operations ?? wanted.operations;

    events.emit({ type: "bash_execution_start", command, excludeFromContext });
    let message: BashExecutionMessage | undefined;
    try {
      const result = taken.result ?? (await this.run({ ...wanted, operations }, signal));
      message = this.record(command, result, excludeFromContext);
      return result;
    } finally {
      events.emit({ type: "bash_execution_end", message });
    }
  }

  /** An extension may run the command itself, or say where it runs. */
  private async offerToExtensions(
    command: string,
    excludeFromContext: boolean,
  ): Promise<HookResult<"user_bash">> {
    const { hooks, cwd } = this.parts;
    const event = { type: "user_bash" as const, command, excludeFromContext, cwd };

    for await (const { result, operations } of hooks.results(event)) {
      if (result) return { result: { ...result, output: String(result.output ?? "") } };
      if (operations) return { operations };
    }
    return {};
  }

  private async run(wanted: UserCommand, signal: AbortSignal): Promise<BashResult> {
    const { cwd, settings, events, frontEnd } = this.parts;
    const onChunk = (delta: string): Promise<void> | undefined => {
      wanted.onChunk?.(delta);
      events.emit({ type: "bash_execution_update", id: wanted.id, delta });
      return frontEnd.backpressure();
    };

    const { result } = await runCommand(wanted.command, cwd, {
      signal,
      onChunk,
      operations: wanted.operations ?? this.openShell(),
      commandPrefix: settings.current.shellCommandPrefix,
    });
    return result;
  }
}

import { resolve } from "node:path";
import * as Type from "typebox/type";
import type { Job } from "../protocol/jobs.ts";
import type { Tool, ToolContext } from "../protocol/tool.ts";
import { withDeadline } from "../support/abort.ts";
import {
  type BashToolDetails,
  type BashToolResult,
  endedResult,
  jobResult,
} from "./bash-result.ts";
import { textResult } from "./result.ts";
import { RunningCommand, type Spawn } from "./running-command.ts";
import { type BashOperations, type ShellOptions, shellEnvironment } from "./shell.ts";
import { unattended } from "./unattended.ts";

const parameters = Type.Object({
  command: Type.String({ minLength: 1 }),
  timeout: Type.Optional(Type.Number({ description: "Seconds until it is killed" })),
  background: Type.Optional(Type.Boolean({ description: "For servers and watchers" })),
});

/** Takes over the commands that go on after their call has returned. */
export interface JobKeeper {
  /** How long a command with no timeout is waited for. 0 is for ever. */
  readonly waitSeconds: number;
  adopt(running: RunningCommand): Job;
}

export interface BashToolOptions
  extends Pick<ShellOptions, "operations" | "shellPath" | "commandPrefix"> {
  exposeSessionEnvironment?: boolean;
  spawnHook?(spawn: Spawn): Spawn;
  /** Without it, every command is waited for. */
  jobs?: JobKeeper;
  /** After the sandbox has refused a command: another place to run it, if the user agrees. */
  wayOut?(command: string, signal?: AbortSignal): Promise<BashOperations | undefined>;
}

interface Call {
  background?: boolean;
  onUpdate?(partial: BashToolResult): void;
}

interface Attempt {
  result: BashToolResult;
  wasRefused?: boolean;
}

const RAN_OUTSIDE = "[The sandbox stopped this command. The user let it run again, outside.]";

const UPDATE_MS = 100;
/** A command's first output is shown sooner than the rest. */
const EARLY_UPDATE_MS = UPDATE_MS / 4;
/** Long enough to see most servers start, or fail to. */
const BACKGROUND_WAIT_MS = 1000;

export function createBashTool(
  cwd: string,
  options: BashToolOptions = {},
): Tool<typeof parameters, BashToolDetails> {
  const { jobs } = options;

  return {
    name: "bash",
    label: "bash",
    description:
      "Run a bash command in the working directory, in a fresh shell with no input. " +
      "Output over 2000 lines or 50KB loses its middle.",
    promptSnippet: "run commands, and search with rg, find or ls",
    parameters,
    effects: ({ command }) => ({ runs: command, runsIn: resolve(cwd) }),
    async execute(_id, { command, timeout, background }, signal, onUpdate, context) {
      if (background && !jobs) {
        throw new Error("This shell has no background jobs. End the command with & instead.");
      }

      const wanted = { command, cwd, env: unattended(environmentFor(options, context)) };
      const spawn = options.spawnHook?.(wanted) ?? wanted;
      onUpdate?.({ content: [] });

      const runIn = (operations: BashOperations | undefined): Promise<Attempt> => {
        const running = new RunningCommand(spawn, { ...options, operations, timeout, signal });
        return attempt(running, jobs, { background, onUpdate });
      };

      const first = await runIn(options.operations);
      if (!first.wasRefused) return first.result;

      onUpdate?.(first.result);
      const outside = await options.wayOut?.(command, signal);
      if (!outside) return first.result;

      const { result } = await runIn(outside);
      return { ...result, content: [{ type: "text", text: RAN_OUTSIDE }, ...result.content] };
    },
  };
}

function environmentFor(
  options: BashToolOptions,
  context: ToolContext | undefined,
): NodeJS.ProcessEnv {
  if (!context || options.exposeSessionEnvironment === false) return shellEnvironment();

  const { sessionManager, model, thinkingLevel } = context;
  return {
    ...shellEnvironment(),
    PI_SESSION_ID: sessionManager.getSessionId(),
    PI_SESSION_FILE: sessionManager.getSessionFile(),
    PI_PROVIDER: model?.provider,
    PI_MODEL: model?.id,
    PI_REASONING_LEVEL: thinkingLevel,
  };
}

async function attempt(
  running: RunningCommand,
  jobs: JobKeeper | undefined,
  { background, onUpdate }: Call,
): Promise<Attempt> {
  const stopReporting = reportProgress(running, onUpdate);
  try {
    if (jobs && !(await endsWithin(running, waitMsFor(running, jobs, background)))) {
      return { result: jobResult(running, jobs.adopt(running)) };
    }

    const outcome = await running.ended;
    return { result: endedResult(running, outcome), wasRefused: outcome.wasRefused };
  } finally {
    stopReporting();
  }
}

/** 0 is for ever: a command with a timeout of its own is waited for until then. */
function waitMsFor({ timeout }: RunningCommand, jobs: JobKeeper, background = false): number {
  if (background) return BACKGROUND_WAIT_MS;
  return timeout && timeout > 0 ? 0 : jobs.waitSeconds * 1000;
}

function endsWithin(running: RunningCommand, ms: number): Promise<boolean> {
  const deadline = withDeadline(undefined, ms);
  return new Promise((resolve, reject) => {
    deadline.addEventListener("abort", () => resolve(false));
    running.ended.then(() => resolve(true), reject).finally(deadline.release);
  });
}

/** Sends one update for all the chunks that arrive close together. Returns a way to stop. */
function reportProgress(running: RunningCommand, onUpdate: Call["onUpdate"]): () => void {
  let timer: NodeJS.Timeout | undefined;

  function send(): void {
    timer = undefined;
    onUpdate?.(textResult(running.digest.read().text, {}));
  }

  running.onOutput = () => {
    const isEarly = Date.now() - running.startedAt < UPDATE_MS;
    timer ??= setTimeout(send, isEarly ? EARLY_UPDATE_MS : UPDATE_MS);
  };
  return () => {
    running.onOutput = undefined;
    clearTimeout(timer);
  };
}

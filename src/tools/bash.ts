import { resolve } from "node:path";
import * as Type from "typebox/type";
import type { Tool, ToolContext, ToolResult } from "../protocol/tool.ts";
import type { CommandOutput } from "./output.ts";
import { textResult } from "./result.ts";
import { type CommandOutcome, runCommand, type ShellOptions, shellEnvironment } from "./shell.ts";
import type { TruncationResult } from "./truncate.ts";

const parameters = Type.Object({
  command: Type.String({ minLength: 1 }),
  timeout: Type.Optional(Type.Number({ description: "Seconds; no limit by default" })),
});

interface Spawn {
  command: string;
  cwd: string;
  env: NodeJS.ProcessEnv;
}

export interface BashToolOptions
  extends Pick<ShellOptions, "operations" | "shellPath" | "commandPrefix"> {
  exposeSessionEnvironment?: boolean;
  spawnHook?(spawn: Spawn): Spawn;
}

export interface BashToolDetails {
  truncation?: TruncationResult;
  fullOutputPath?: string;
  fullOutputError?: string;
}

type BashToolResult = ToolResult<BashToolDetails>;

const UPDATE_MS = 100;
/** A command's first output is shown sooner than the rest. */
const EARLY_UPDATE_MS = UPDATE_MS / 4;

export function createBashTool(
  cwd: string,
  options: BashToolOptions = {},
): Tool<typeof parameters, BashToolDetails> {
  return {
    name: "bash",
    label: "bash",
    description:
      "Run a bash command in the working directory, in a fresh shell with no input. " +
      "Returns the last 2000 lines or 50KB of its output. Start a server with &.",
    promptSnippet: "run commands, and search with rg, find or ls",
    parameters,
    effects: ({ command }) => ({ runs: command, runsIn: resolve(cwd) }),
    async execute(_id, { command, timeout }, signal, onUpdate, context) {
      const wanted = { command, cwd, env: environmentFor(options, context) };
      const spawn = options.spawnHook?.(wanted) ?? wanted;

      const startedAt = performance.now();
      const progress = throttledProgress(startedAt, onUpdate);
      onUpdate?.({ content: [] });

      const outcome = await runCommand(spawn.command, spawn.cwd, {
        ...options,
        env: spawn.env,
        signal,
        timeout,
        onChunk: progress.onChunk,
      }).finally(progress.stop);
      return toToolResult(outcome, timeout, performance.now() - startedAt);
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

/** Reports the output so far, with one update for all the chunks that arrive close together. */
function throttledProgress(startedAt: number, onUpdate?: (partial: BashToolResult) => void) {
  let timer: NodeJS.Timeout | undefined;

  function send(output: CommandOutput): void {
    timer = undefined;
    onUpdate?.(textResult(output.snapshot().content, {}));
  }

  return {
    onChunk(_text: string, output: CommandOutput): undefined {
      if (timer) return;
      const isEarly = performance.now() - startedAt < UPDATE_MS;
      timer = setTimeout(() => send(output), isEarly ? EARLY_UPDATE_MS : UPDATE_MS);
    },
    stop: (): void => clearTimeout(timer),
  };
}

function toToolResult(
  outcome: CommandOutcome,
  timeout: number | undefined,
  elapsedMs: number,
): BashToolResult {
  const { output, exitCode, truncated, fullOutputPath, fullOutputError } = outcome.result;
  const failure = describeFailure(outcome, timeout);

  let details: BashToolDetails = {};
  const notes: string[] = [];
  if (truncated) {
    details = { truncation: outcome.truncation, fullOutputPath, fullOutputError };
    notes.push(describeTruncation(outcome));
  }
  if (failure) notes.push(failure);

  const text = output || failure ? output : "(no output)";
  return {
    ...textResult(text, details, notes),
    structuredContent: {
      output,
      truncated,
      exit_code: exitCode,
      wall_time_seconds: Math.round(elapsedMs) / 1000,
    },
    isError: failure !== undefined,
  };
}

function describeFailure(
  { result, timedOut }: CommandOutcome,
  timeout: number | undefined,
): string | undefined {
  if (timedOut) return `Timed out after ${timeout} s.`;
  if (result.cancelled) return "Aborted.";
  if (result.exitCode) return `Exit status ${result.exitCode}.`;
  return undefined;
}

function describeTruncation({ result, truncation }: CommandOutcome): string {
  const shown = `This is the end of ${truncation.totalLines} lines of output.`;
  if (result.fullOutputPath) return `${shown} All of it is in ${result.fullOutputPath}.`;
  return `${shown} The rest was not saved: ${result.fullOutputError}.`;
}

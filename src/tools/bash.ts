import * as Type from "typebox/type";
import type { Tool, ToolContext } from "../protocol/tool.ts";
import type { CommandOutput } from "./output.ts";
import { textResult } from "./result.ts";
import { runCommand, type ShellOptions, shellEnvironment } from "./shell.ts";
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

const UPDATE_MS = 100;

function sessionVariables({
  sessionManager,
  model,
  thinkingLevel,
}: ToolContext): NodeJS.ProcessEnv {
  return {
    PI_SESSION_ID: sessionManager.getSessionId(),
    PI_SESSION_FILE: sessionManager.getSessionFile(),
    PI_PROVIDER: model?.provider,
    PI_MODEL: model?.id,
    PI_REASONING_LEVEL: thinkingLevel,
  };
}

export function createBashTool(
  cwd: string,
  options: BashToolOptions = {},
): Tool<typeof parameters, BashToolDetails> {
  return {
    name: "bash",
    label: "bash",
    description:
      "Run a bash command in the working directory, in a fresh shell with no input. Returns the last 2000 lines or " +
      "50KB of its output. Start a server with &.",
    promptSnippet: "run commands, and search with rg, find or ls",
    parameters,
    async execute(_id, { command, timeout }, signal, onUpdate, context) {
      const exposed =
        context && options.exposeSessionEnvironment !== false && sessionVariables(context);
      const wanted = { command, cwd, env: { ...shellEnvironment(), ...exposed } };
      const spawn = options.spawnHook?.(wanted) ?? wanted;
      const startedAt = performance.now();
      let update: NodeJS.Timeout | undefined;
      const onChunk = (_: string, output: CommandOutput): undefined => {
        const send = (): void => {
          update = undefined;
          onUpdate?.(textResult(output.snapshot().content, {}));
        };
        update ??= setTimeout(
          send,
          performance.now() - startedAt < UPDATE_MS ? UPDATE_MS / 4 : UPDATE_MS,
        );
      };
      onUpdate?.({ content: [] });
      const running = runCommand(spawn.command, spawn.cwd, {
        ...options,
        env: spawn.env,
        signal,
        timeout,
        onChunk,
      });
      const { result, truncation, timedOut } = await running.finally(() => clearTimeout(update));
      const { output, exitCode, cancelled, truncated, fullOutputPath, fullOutputError } = result;
      const rest = fullOutputPath
        ? `All of it is in ${fullOutputPath}`
        : `The rest was not saved: ${fullOutputError}`;
      const trouble = timedOut
        ? `Timed out after ${timeout} s.`
        : cancelled
          ? "Aborted."
          : exitCode && `Exit status ${exitCode}.`;
      return {
        ...textResult(
          output || (trouble ? "" : "(no output)"),
          truncated ? { truncation, fullOutputPath, fullOutputError } : {},
          truncated && `This is the end of ${truncation.totalLines} lines of output. ${rest}.`,
          trouble,
        ),
        structuredContent: {
          output,
          truncated,
          exit_code: exitCode,
          wall_time_seconds: Math.round(performance.now() - startedAt) / 1000,
        },
        isError: Boolean(trouble),
      };
    },
  };
}

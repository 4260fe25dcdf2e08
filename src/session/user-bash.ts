import type { BashExecutionMessage, BashResult } from "../protocol/messages.ts";
import { type BashOperations, runCommand } from "../tools/shell.ts";
import type { SessionCore } from "./core.ts";

export interface UserBashOptions {
  /** Keeps the command and its output from the model. */
  excludeFromContext?: boolean;
  /** Repeated in this command's `bash_execution_update` events. */
  id?: string;
  operations?: BashOperations;
}

/** Runs a command for the user rather than the model, and adds it to the conversation. */
export async function runUserBash(
  core: SessionCore,
  command: string,
  options: UserBashOptions,
  signal: AbortSignal,
  onChunk?: (text: string) => void,
): Promise<BashResult> {
  const { excludeFromContext = false, id } = options;
  let { operations } = options;
  let result: BashResult | undefined;
  for await (const answer of core.extensionRunner.results({
    type: "user_bash",
    command,
    excludeFromContext,
    cwd: core.cwd,
  })) {
    result = answer.result && { ...answer.result, output: String(answer.result.output ?? "") };
    operations = answer.operations ?? operations;
    if (answer.result || answer.operations) break;
  }
  const { shellPath, shellCommandPrefix: commandPrefix } = core.settingsManager.current;
  const report = (delta: string): Promise<void> | undefined => {
    onChunk?.(delta);
    core.emit({ type: "bash_execution_update", id, delta });
    return core.backpressure();
  };
  core.emit({ type: "bash_execution_start", command, excludeFromContext });
  try {
    const shell = { signal, onChunk: report, operations, shellPath, commandPrefix };
    result ??= (await runCommand(command, core.cwd, shell)).result;
    const message: BashExecutionMessage = {
      role: "bashExecution",
      command,
      ...result,
      excludeFromContext,
      timestamp: Date.now(),
    };
    core.addAside(message);
    return result;
  } finally {
    core.emit({ type: "bash_execution_end" });
  }
}

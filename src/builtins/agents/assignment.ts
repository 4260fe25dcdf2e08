import type { ExtensionContext } from "../../extensions/context.ts";
import type { AgentSessionEvent, EventOf } from "../../protocol/events.ts";
import { modelKey } from "../../protocol/model.ts";
import type { ToolResult } from "../../protocol/tool.ts";
import type { AgentSession } from "../../session/agent-session.ts";
import { errorText } from "../../support/errors.ts";
import { inert } from "../../support/text.ts";
import { textResult } from "../../tools/result.ts";
import type { Definition } from "./definitions.ts";
import type { Equipment } from "./equipment.ts";
import type { Progress } from "./progress.ts";
import type { OpenLogs } from "./view.ts";
import { Worktree } from "./worktree.ts";

export interface Task {
  toolCallId: string;
  prompt: string;
  signal: AbortSignal | undefined;
  onUpdate: ((partial: ToolResult<Progress>) => void) | undefined;
}

interface AssignmentParts {
  task: Task;
  definition: Definition;
  equipment: Equipment;
  ctx: ExtensionContext;
  logs: OpenLogs;
  spentWorktrees: Worktree[];
}

const ROLE =
  "You are a sub-agent: another agent gave you this task, and will see only your last message. " +
  "Nobody can answer a question, and your background jobs end when you do. Finish the task, and " +
  "end with a full account of the result.";
const IN_WORKTREE =
  "You work in a git worktree of your own, at the last commit. Stay in the working directory, " +
  "even where the task names the project by another path. Your changes are committed for you.";
const ABORTED = "Aborted.";
const LONGEST_ACTIVITY = 200;

/** One call of the `agent` tool, from waiting for its turn to its result. */
export class Assignment {
  private readonly calledAt = Date.now();
  private readonly progress: Progress;
  private failure: string | undefined;

  constructor(private readonly parts: AssignmentParts) {
    const counts = { durationMs: 0, toolCalls: 0, tokens: 0, cost: 0 };
    this.progress = { agent: parts.definition.name, state: "waiting", ...counts };
    this.update({});
  }

  async carryOut(): Promise<ToolResult<Progress>> {
    const { task, definition, ctx } = this.parts;
    if (task.signal?.aborted) throw new Error(ABORTED);

    this.update({ state: "running", startedAt: Date.now(), activity: "starting" });
    const worktree = definition.isIsolated
      ? await Worktree.add(ctx.cwd, definition.name)
      : undefined;

    let child: AgentSession | undefined;
    try {
      child = await this.spawn(worktree);
      await this.prompt(child);
    } catch (error) {
      this.failure = errorText(error);
    }

    const answer = child?.getLastAssistantText();
    const jobsNote = child && (await stopJobs(child));
    const changesNote = await this.tidyUp(child, worktree);
    return this.resultOf(answer, [jobsNote, changesNote]);
  }

  private async spawn(worktree: Worktree | undefined): Promise<AgentSession> {
    const { task, definition, equipment, ctx, logs } = this.parts;
    const instructions = [ROLE, worktree && IN_WORKTREE, definition.instructions];
    const child = await ctx.spawnSession({
      ...(definition.model ? ctx.findModel(definition.model) : undefined),
      name: definition.name,
      toolCallId: task.toolCallId,
      instructions: instructions.filter(Boolean).join("\n\n"),
      cwd: worktree?.cwd,
      ...equipment,
    });

    // What another child has written meanwhile must be read before it is replaced.
    if (!worktree) child.toolbox.seen.waryFrom = this.calledAt;
    logs.set(task.toolCallId, child.sessionManager);
    this.progress.sessionFile = child.sessionFile;
    this.progress.model = child.model && modelKey(child.model);
    return child;
  }

  private async prompt(child: AgentSession): Promise<void> {
    const { prompt, signal } = this.parts.task;
    const abort = (): void => void child.abort();
    child.subscribe((event) => this.hear(event, child));

    signal?.addEventListener("abort", abort);
    try {
      await child.prompt(prompt, {
        expandPromptTemplates: false,
        // Until the run has started, there is nothing for an abort to stop.
        preflightResult: () => signal?.aborted && abort(),
      });
    } finally {
      signal?.removeEventListener("abort", abort);
    }
  }

  /** Ends the child. Returns where its changes are, if it had a worktree. */
  private async tidyUp(child?: AgentSession, worktree?: Worktree): Promise<string | undefined> {
    const { task, definition, ctx, logs } = this.parts;
    if (child?.sessionFile) logs.delete(task.toolCallId);

    const closing = await worktree?.close(child, task.prompt);
    await child?.shutdown();
    if (!worktree || !closing) return undefined;

    this.parts.spentWorktrees.push(worktree);
    const { account, branch, changedFiles } = closing;
    Object.assign(this.progress, { branch, changedFiles });

    // If the run ends here too, no answer will name the branch.
    if (branch && this.failure && !ctx.hasUI) {
      ctx.ui.notify(inert(`The agent ${definition.name} did not finish. ${account}`), "warning");
    }
    return account;
  }

  private hear(event: AgentSessionEvent, child: AgentSession): void {
    switch (event.type) {
      case "turn_start":
        this.update({ activity: "thinking" }, child);
        break;
      case "tool_execution_start":
        this.update({ activity: describe(event), toolCalls: this.progress.toolCalls + 1 }, child);
        break;
      case "compaction_start":
        this.update({ activity: "compacting" }, child);
        break;
      case "auto_retry_start":
        this.update({ activity: `retrying: ${event.errorMessage}` }, child);
        break;
      case "agent_settled":
        this.failure = event.aborted ? ABORTED : event.error;
        this.update({ activity: undefined }, child);
        break;
    }
  }

  private update(change: Partial<Progress>, child?: AgentSession): void {
    const { progress } = this;
    const stats = child?.getSessionStats();
    Object.assign(progress, change, stats && { tokens: stats.tokens.total, cost: stats.cost });
    if (progress.startedAt) progress.durationMs = Date.now() - progress.startedAt;

    const line = `${progress.agent}: ${progress.activity ?? progress.state}`;
    this.parts.task.onUpdate?.(textResult(line, { ...progress }));
  }

  private resultOf(
    answer: string | undefined,
    notes: (string | undefined)[],
  ): ToolResult<Progress> {
    const { failure, progress } = this;
    const paragraphs = failure
      ? [`The agent did not finish. ${failure}`, answer && `Its last words: ${answer}`]
      : [answer];

    const text = [...paragraphs, ...notes].filter(Boolean).join("\n\n") || "It gave no answer.";
    const details: Progress = { ...progress, state: failure ? "failed" : "done" };
    return { ...textResult(text, details), isError: failure !== undefined };
  }
}

/** Tells the parent of them, since the answer may speak of a server that is running. */
async function stopJobs(child: AgentSession): Promise<string | undefined> {
  const stopped = await child.backgroundJobs.stopAll();
  if (stopped.length === 0) return undefined;

  const commands = stopped.map(({ command }) => shortened(command));
  return ["Its background jobs were stopped:", ...commands].join("\n$ ");
}

function describe({ toolName, args }: EventOf<"tool_execution_start">): string {
  const subject = args.command ?? args.pattern ?? args.path;
  return shortened(typeof subject === "string" ? `${toolName} ${subject}` : toolName);
}

function shortened(line: string): string {
  return line.slice(0, LONGEST_ACTIVITY).toWellFormed();
}

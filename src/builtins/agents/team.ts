import pLimit, { type LimitFunction } from "p-limit";
import type { ExtensionAPI } from "../../extensions/api.ts";
import type { ExtensionContext } from "../../extensions/context.ts";
import type { ToolResult } from "../../protocol/tool.ts";
import { errorText } from "../../support/errors.ts";
import { inert } from "../../support/text.ts";
import { Assignment, type Task } from "./assignment.ts";
import { type Definition, GENERAL, loadDefinitions } from "./definitions.ts";
import { faultsOf, toolsFor } from "./equipment.ts";
import type { Progress } from "./progress.ts";
import type { OpenLogs } from "./view.ts";
import type { Worktree } from "./worktree.ts";

/** Claude Code's descriptions may hold pages of examples. */
const LONGEST_DESCRIPTION = 400;
const OTHER_NAMES = new Map([
  ["general-purpose", GENERAL],
  ["explore", "explorer"],
]);

/** A session's agents, and the limit on how many work at once. */
export class Team {
  private readonly definitions: Map<string, Definition>;
  private readonly inTurn: LimitFunction;
  private readonly spentWorktrees: Worktree[] = [];
  private removals = Promise.resolve();

  constructor(
    private readonly pi: ExtensionAPI,
    ctx: ExtensionContext,
    private readonly logs: OpenLogs,
  ) {
    const warn = (message: string): void => ctx.ui.notify(inert(message), "warning");
    this.definitions = loadDefinitions(ctx, warn);
    for (const definition of this.definitions.values()) faultsOf(definition, pi, ctx).forEach(warn);
    this.inTurn = pLimit(pi.getSettings().maxParallelAgents);

    // No sooner: a sandboxed command fails to start if a worktree goes while its mounts are made.
    pi.on("turn_end", () => this.removeWorktrees(warn));
    pi.on("agent_settled", () => this.removeWorktrees(warn));
  }

  /** For the tool's description. */
  roster(): string {
    const lines = [...this.definitions.values()].map(({ name, description }) => {
      const short = description.replace(/\s+/g, " ").slice(0, LONGEST_DESCRIPTION);
      return `- ${name}: ${short.toWellFormed()}`;
    });
    return lines.join("\n");
  }

  delegate(task: Task & { agent?: string }, ctx: ExtensionContext): Promise<ToolResult<Progress>> {
    const definition = this.find(task.agent ?? GENERAL);
    const equipment = toolsFor(definition, this.pi);
    const { logs, spentWorktrees } = this;
    const assignment = new Assignment({ task, definition, equipment, ctx, logs, spentWorktrees });
    return this.inTurn(() => assignment.carryOut());
  }

  private async removeWorktrees(warn: (message: string) => void): Promise<undefined> {
    for (const worktree of this.spentWorktrees.splice(0)) {
      this.removals = this.removals
        .then(() => worktree.remove())
        .catch((error: unknown) => warn(`A worktree was not removed: ${errorText(error)}`));
    }
    await this.removals;
  }

  private find(wanted: string): Definition {
    const lower = wanted.toLowerCase();
    const all = [...this.definitions.values()];
    const found =
      this.definitions.get(wanted) ??
      all.find(({ name }) => name.toLowerCase() === lower) ??
      this.definitions.get(OTHER_NAMES.get(lower) ?? "");
    if (found) return found;

    const names = all.map(({ name }) => name).join(", ");
    throw new Error(`There is no agent "${wanted}". The agents are: ${names}.`);
  }
}

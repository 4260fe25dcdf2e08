import path from "node:path";
import type { ExtensionAPI } from "../../extensions/api.ts";
import type { ExtensionCommandContext, ExtensionContext } from "../../extensions/context.ts";
import type { SessionEntry } from "../../protocol/entries.ts";
import type { HookResult, TreePreparation } from "../../session/hooks.ts";
import { errorText } from "../../support/errors.ts";
import { isRecord } from "../../support/schema.ts";
import { inert, plural } from "../../support/text.ts";
import { type Checked, check } from "./plan/check.ts";
import { isWorthNaming, type Move, type Plan } from "./plan/moves.ts";
import { isPrompt, lastPrompt, lastPromptKey, promptKeys } from "./prompts.ts";
import { DOUBTS, describeRestoration, isComplete, type Restoration } from "./report.ts";
import type { Workspace } from "./workspace.ts";

export type UndoResult = Restoration & { cancelled: boolean; text?: string };

/** What to do about files that are doubtful. */
export type OnConflict = "keep" | "overwrite" | "ask";

type Restore = () => Promise<Restoration>;

/** Marks where an undo arrived, and names the entry that redo returns to. */
const UNDONE = "pink.undo";
/** Keeps a place in the tree over a restart. */
const PLACE = "pink.place";
const TREE_CHOICES = {
  both: "Conversation and files",
  talk: "Conversation only",
  files: "Files only",
};
const CHOICES_IF_CHANGED = {
  keep: "Keep my changes, restore the rest",
  overwrite: "Overwrite my changes",
};
/** For files that the user may never have touched. */
const CHOICES_IF_UNSURE = {
  keep: "Keep these as they are, restore the rest",
  overwrite: "Overwrite or remove these too (/recover keeps a copy)",
};

const STAYED: UndoResult = {
  cancelled: true,
  restored: [],
  removed: [],
  conflicts: [],
  reasons: {},
  kept: 0,
  uncovered: [],
  commits: [],
  failures: [],
};

/** Moves the conversation and the files together. */
export class Travel {
  /** Set while a move of our own goes through the session's tree. */
  private ownMove: (() => Promise<HookResult<"session_before_tree">>) | undefined;
  private afterMove: Restore | undefined;

  constructor(
    private readonly pi: ExtensionAPI,
    private readonly ctx: ExtensionContext,
    private readonly workspace: Workspace,
  ) {}

  async undo(ctx: ExtensionCommandContext, onConflict: OnConflict): Promise<UndoResult> {
    const prompt = lastPrompt(ctx.sessionManager);
    if (!prompt) throw new Error("There is nothing to undo.");

    const restore = await this.prepare(await this.planTo(prompt.parentId), onConflict, "/undo");
    if (!restore) return STAYED;
    // Going to a prompt means going to just before it, so the way back must not end at one.
    this.pi.appendEntry(PLACE);
    return this.go(ctx, prompt.id, restore, UNDONE);
  }

  async redo(ctx: ExtensionCommandContext, onConflict: OnConflict): Promise<UndoResult> {
    const target = this.redoTarget();
    if (!target) throw new Error("There is nothing to redo.");

    const plan = { ...(await this.planTo(target.id)), uncovered: [], commits: [] };
    const restore = await this.prepare(plan, onConflict, "/redo");
    return restore ? this.go(ctx, target.id, restore, PLACE) : STAYED;
  }

  /** For any move in the tree. It runs after every other extension has had its say. */
  async beforeMove(preparation: TreePreparation): Promise<HookResult<"session_before_tree">> {
    this.afterMove = undefined;
    if (this.ownMove) return this.ownMove();
    if (!this.ctx.hasUI) return {};

    try {
      return await this.offerFiles(preparation);
    } catch (error) {
      this.ctx.ui.notify(inert(errorText(error)), "error");
      return { cancel: true };
    }
  }

  async finishMove(): Promise<void> {
    const restore = this.afterMove;
    this.afterMove = undefined;
    if (restore) this.tell(await restore());
    await this.workspace.recorder.skipAhead(lastPromptKey(this.ctx.sessionManager));
  }

  /** Settles conflicts, and returns the step that restores the files, unless the user backs out. */
  async prepare(plan: Plan, onConflict: OnConflict, by: string): Promise<Restore | undefined> {
    const { safe, conflicts } = check(plan.moves);
    const named = conflicts.filter(isWorthNaming);
    const decision = onConflict === "ask" ? await this.askAbout(named) : onConflict;
    if (!decision) return undefined;

    // A doubtful folder holds no data of its own, so it needs no question: it stays as it is.
    const chosen = decision === "overwrite" ? conflicts : [];
    return async () => {
      const { done, left } = await this.workspace.restore([...safe, ...chosen], by);
      return this.describe(plan, done, [...(decision === "keep" ? named : []), ...left]);
    };
  }

  private redoTarget(): SessionEntry | undefined {
    const log = this.ctx.sessionManager;
    const isMark = (entry: SessionEntry): boolean =>
      entry.type === "custom" && entry.customType === UNDONE;
    const last = log.getBranch().findLast((entry) => isPrompt(entry) || isMark(entry));
    if (last?.type !== "custom" || !isRecord(last.data)) return undefined;
    return log.getEntry(String(last.data.from));
  }

  /** What going from the leaf to another entry means for the files. */
  private planTo(leafId: string | null): Promise<Plan> {
    const log = this.ctx.sessionManager;
    const here = new Set(promptKeys(log.getBranch()));
    const there = new Set(promptKeys(log.getBranch(leafId)));

    const left = [...here].filter((key) => !there.has(key));
    const entered = [...there].filter((key) => !here.has(key));
    return this.workspace.plan(left, entered);
  }

  /** The files go first. If they fail, the conversation stays, and the same command can finish. */
  private async go(
    ctx: ExtensionCommandContext,
    targetId: string,
    restore: Restore,
    mark: string,
  ): Promise<UndoResult> {
    const from = ctx.sessionManager.getLeafId();
    let restoring: Promise<Restoration> | undefined;
    this.ownMove = () => {
      restoring = restore();
      return restoring.then(
        () => ({}),
        () => ({ cancel: true }),
      );
    };

    const { cancelled, editorText: text } = await ctx.navigateTree(targetId).finally(() => {
      this.ownMove = undefined;
    });
    const restoration = await restoring;
    if (cancelled || !restoration) return { ...STAYED, ...restoration };

    this.pi.appendEntry(mark, { from });
    return { cancelled, text, ...restoration };
  }

  private async offerFiles(
    preparation: TreePreparation,
  ): Promise<HookResult<"session_before_tree">> {
    const plan = await this.planTo(preparation.newLeafId);
    const names = plan.moves.filter(isWorthNaming).map(({ file }) => this.workspace.nameOf(file));
    if (names.length === 0) return {};

    const choice = await this.ctx.ui.select(
      `${plural(names.length, "file")} differed at that point. What should go back?`,
      Object.values(TREE_CHOICES),
      { preview: { kind: "text", text: names.join("\n") } },
    );
    if (choice === TREE_CHOICES.talk) return {};

    const restore = choice ? await this.prepare(plan, "ask", "/tree") : undefined;
    if (!restore) return { cancel: true };

    // A summary can still fail or be stopped, so then the files wait for it.
    if (choice === TREE_CHOICES.both && preparation.userWantsSummary) this.afterMove = restore;
    else this.tell(await restore());
    return { cancel: choice === TREE_CHOICES.files };
  }

  private async askAbout(
    conflicts: Checked["conflicts"],
  ): Promise<"keep" | "overwrite" | undefined> {
    if (conflicts.length === 0 || !this.ctx.hasUI) return "keep";

    const lines = conflicts.map(
      ({ file, doubt }) => `${this.workspace.nameOf(file)}: ${DOUBTS[doubt]}`,
    );
    const areAllChanged = conflicts.every(({ doubt }) => doubt === "changed");
    const choices = areAllChanged ? CHOICES_IF_CHANGED : CHOICES_IF_UNSURE;
    const choice = await this.ctx.ui.select(
      `${plural(conflicts.length, "file")} may hold work that is not the agent's`,
      Object.values(choices),
      { preview: { kind: "text", text: lines.join("\n") } },
    );
    if (!choice) return undefined;
    return choice === choices.overwrite ? "overwrite" : "keep";
  }

  private describe(plan: Plan, done: Move[], left: Move[]): Restoration {
    const { nameOf } = this.workspace;
    const parents = new Set(done.map(({ file }) => path.dirname(file)));
    const isLeaf = (move: Move): boolean => isWorthNaming(move) || !parents.has(move.file);
    const reasons = left.map(({ file, doubt = "changed" }) => [nameOf(file), doubt] as const);
    const leaves = done.filter(isLeaf);
    const labelOf = (move: Move): string => nameOf(move.file) + (isWorthNaming(move) ? "" : "/");

    return {
      restored: leaves.map(labelOf),
      removed: leaves.filter(({ to }) => !to).map(labelOf),
      conflicts: reasons.map(([name]) => name),
      reasons: Object.fromEntries(reasons),
      kept: done.filter(({ from }) => from && from.kind !== "folder").length,
      uncovered: plan.uncovered.map(nameOf),
      commits: plan.commits,
      failures: plan.failures,
    };
  }

  private tell(restoration: Restoration): void {
    const level = isComplete(restoration) ? "info" : "warning";
    this.ctx.ui.notify(describeRestoration(restoration), level);
  }
}

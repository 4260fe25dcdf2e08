import path from "node:path";
import type { ExtensionAPI } from "../../extensions/api.ts";
import type { ExtensionCommandContext, ExtensionContext } from "../../extensions/context.ts";
import type { SessionEntry } from "../../protocol/entries.ts";
import { isRecord } from "../../support/schema.ts";
import { plural } from "../../support/text.ts";
import { Checkpoints, type Move } from "./checkpoints.ts";
import { ShadowRepository } from "./shadow.ts";

export interface Restoration {
  restored: string[];
  /** Changed by someone else since, and left alone. */
  conflicts: string[];
}

export type UndoResult = Restoration & { cancelled: boolean; text?: string };

interface ChangedFile {
  path: string;
  status: "created" | "changed" | "deleted";
  diff: string;
  patch: string;
}

/** What to do about files that someone else has changed. */
export type OnConflict = "keep" | "overwrite" | "ask";

/** Marks where an undo arrived, and names the entry that redo returns to. It also keeps the place over a restart. */
const UNDONE = "pink.undo";
const PLACE = "pink.place";
const MOST_DIFFED_FILES = 200;

const isPrompt = (entry: SessionEntry): boolean =>
  entry.type === "message" && entry.message.role === "user";

/** Moves the conversation and the files together. */
export class Travel {
  readonly checkpoints: Checkpoints;
  /** True while a move of our own goes through the session's tree. */
  isMoving = false;

  constructor(
    private readonly pi: ExtensionAPI,
    private readonly ctx: ExtensionContext,
  ) {
    const log = ctx.sessionManager;
    const ours = (): string[] => {
      const sessionDir = log.getCustomSessionDir();
      return [
        ctx.agentDir,
        log.getSessionFile(),
        sessionDir === ctx.cwd ? undefined : sessionDir,
      ].flatMap((one) => one ?? []);
    };
    this.checkpoints = new Checkpoints(
      new ShadowRepository(ctx.cwd, ctx.agentDir, pi.getSettings().undo, ours),
    );
  }

  lastPrompt(): SessionEntry | undefined {
    const log = this.ctx.sessionManager;
    let entry = log.getLeafEntry();
    while (entry && !isPrompt(entry)) entry = log.getEntry(entry.parentId);
    return entry;
  }

  /** What going from the leaf to another entry means for the files. */
  planTo(leafId: string | null): Promise<Move[]> {
    const log = this.ctx.sessionManager;
    const [here, there] = [
      new Set(log.getBranch().filter(isPrompt)),
      new Set(log.getBranch(leafId).filter(isPrompt)),
    ];
    return this.checkpoints.plan(
      [...here].filter((one) => !there.has(one)),
      [...there].filter((one) => !here.has(one)),
    );
  }

  /** Settles conflicts, and returns the step that restores the files; `undefined` when the user backs out. */
  async prepare(
    moves: Move[],
    onConflict: OnConflict,
  ): Promise<(() => Promise<Restoration>) | undefined> {
    const { safe, conflicts } = await this.checkpoints.check(moves);
    let overwrite = onConflict === "overwrite";
    if (conflicts.length > 0 && onConflict === "ask" && this.ctx.hasUI) {
      const options = ["Keep my changes, restore the rest", "Overwrite my changes"];
      const preview = { kind: "text" as const, text: this.namesOf(conflicts).join("\n") };
      const choice = await this.ctx.ui.select(
        `${plural(conflicts.length, "file")} changed since the agent's run`,
        options,
        { preview },
      );
      if (!choice) return undefined;
      overwrite = choice === options[1];
    }
    const chosen = overwrite ? [...safe, ...conflicts] : safe;
    return async () => {
      await this.checkpoints.apply(chosen);
      return {
        restored: this.namesOf(chosen),
        conflicts: overwrite ? [] : this.namesOf(conflicts),
      };
    };
  }

  async undo(ctx: ExtensionCommandContext, onConflict: OnConflict): Promise<UndoResult> {
    const prompt = this.lastPrompt();
    if (!prompt) throw new Error("There is nothing to undo.");
    return this.go(ctx, prompt.id, await this.planTo(prompt.parentId), onConflict, UNDONE);
  }

  async redo(ctx: ExtensionCommandContext, onConflict: OnConflict): Promise<UndoResult> {
    const last = ctx.sessionManager
      .getBranch()
      .findLast(
        (entry) => isPrompt(entry) || (entry.type === "custom" && entry.customType === UNDONE),
      );
    const target =
      last?.type === "custom" && isRecord(last.data)
        ? ctx.sessionManager.getEntry(String(last.data.from))
        : undefined;
    if (!target) throw new Error("There is nothing to redo.");
    return this.go(ctx, target.id, await this.planTo(target.id), onConflict, PLACE);
  }

  /** What the prompts of this branch have changed. */
  async diff(): Promise<{ files: ChangedFile[] }> {
    const { diffTexts } = await import("../../tools/diff.ts");
    const { shadow } = this.checkpoints;
    const files: ChangedFile[] = [];
    for (const move of await this.checkpoints.plan(
      [],
      this.ctx.sessionManager.getBranch().filter(isPrompt),
    )) {
      const [name = ""] = this.namesOf([move]);
      const status = !move.from ? "created" : move.to ? "changed" : "deleted";
      const [before, after]: string[] =
        files.length < MOST_DIFFED_FILES
          ? await Promise.all([shadow.read(move.from), shadow.read(move.to)])
          : [];
      const isText =
        before !== undefined && after !== undefined && !(before + after).includes("\0");
      const { diff, patch } = isText
        ? diffTexts(name, before, after)
        : { diff: " (not shown)", patch: "" };
      files.push({ path: name, status, diff, patch });
    }
    return { files };
  }

  private async go(
    ctx: ExtensionCommandContext,
    targetId: string,
    moves: Move[],
    onConflict: OnConflict,
    mark: string,
  ): Promise<UndoResult> {
    const stayed = { cancelled: true, restored: [], conflicts: [] };
    const restore = await this.prepare(moves, onConflict);
    if (!restore) return stayed;
    // Going to a prompt means going to just before it, so the way back must not end at one.
    if (mark === UNDONE) this.pi.appendEntry(PLACE);
    const from = ctx.sessionManager.getLeafId();
    this.isMoving = true;
    const { cancelled, editorText: text } = await ctx.navigateTree(targetId).finally(() => {
      this.isMoving = false;
    });
    if (cancelled) return stayed;
    this.pi.appendEntry(mark, { from });
    return { cancelled, text, ...(await restore()) };
  }

  private namesOf(moves: Move[]): string[] {
    return moves.map(({ name }) =>
      path.relative(this.ctx.cwd, path.join(this.checkpoints.shadow.root, name)),
    );
  }
}

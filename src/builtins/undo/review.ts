import type { ExtensionAPI } from "../../extensions/api.ts";
import type { ExtensionContext } from "../../extensions/context.ts";
import { diffTexts } from "../../tools/diff.ts";
import { isWorthNaming, type Move, type Plan } from "./plan/moves.ts";
import { lastPromptKey, promptKeys } from "./prompts.ts";
import type { Gaps, Restoration } from "./report.ts";
import type { Version } from "./store/versions.ts";
import type { OnConflict, Travel } from "./travel.ts";
import type { Workspace } from "./workspace.ts";

/** The last prompt, or every prompt of the branch. */
export type Span = "prompt" | "branch";

export interface ChangedFile {
  path: string;
  status: "created" | "changed" | "deleted";
  added: number;
  removed: number;
  diff: string;
  patch: string;
}

export type Changes = Gaps & { files: ChangedFile[] };

const MOST_DIFFED_FILES = 200;

/** Shows what the agent has changed, and takes back single files. */
export class Review {
  constructor(
    private readonly pi: ExtensionAPI,
    private readonly ctx: ExtensionContext,
    private readonly workspace: Workspace,
    private readonly travel: Travel,
  ) {}

  /** `under` is a file or a folder, as typed. */
  async changes(span: Span, under?: string): Promise<Changes> {
    const plan = await this.workspace.plan([], this.keysOf(span));
    const isWanted = this.workspace.filterFor(under);
    const moves = plan.moves.filter((move) => isWorthNaming(move) && isWanted(move.file));

    return {
      files: moves.map((move, index) => this.describe(move, index < MOST_DIFFED_FILES)),
      uncovered: plan.uncovered.filter(isWanted).map(this.workspace.nameOf),
      commits: plan.commits,
      failures: plan.failures,
    };
  }

  /** The names of the files that some prompts have changed. */
  async namesChangedBy(keys: string[]): Promise<string[]> {
    const { moves } = await this.workspace.plan([], keys);
    return moves.filter(isWorthNaming).map(({ file }) => this.workspace.nameOf(file));
  }

  /** `undefined` when the user backs out. */
  async revert(span: Span, name: string, onConflict: OnConflict): Promise<Restoration | undefined> {
    const { moves } = await this.workspace.plan(this.keysOf(span), []);
    const isWanted = this.workspace.filterFor(name);
    const wanted = moves.filter(({ file }) => isWanted(file));
    const key = lastPromptKey(this.ctx.sessionManager);
    if (!key || wanted.length === 0) throw new Error(`The agent has not changed ${name}.`);

    const plan: Plan = { moves: wanted, uncovered: [], commits: [], failures: [] };
    const restore = await this.travel.prepare(plan, onConflict, "/diff");
    if (!restore) return undefined;

    // On record as one more edit, so that the file leaves the diff and a later undo still fits.
    const work = { writes: wanted.map(({ file }) => file), cwd: this.ctx.cwd, followsLinks: false };
    const finish = await this.workspace.recorder.begin(key, work);
    const restoration = await restore().finally(finish);
    this.tellModel(restoration.restored);
    return restoration;
  }

  private tellModel(names: string[]): void {
    if (names.length === 0) return;
    const content = `The user has reverted your changes to ${names.join(", ")}.`;
    this.pi.sendMessage({ customType: "pink.reverted", content }, { triggerTurn: false });
  }

  private keysOf(span: Span): string[] {
    const keys = promptKeys(this.ctx.sessionManager.getBranch());
    return span === "prompt" ? keys.slice(-1) : keys;
  }

  private describe({ file, from, to }: Move, isShown: boolean): ChangedFile {
    const name = this.workspace.nameOf(file);
    const facts = { path: name, status: statusOf(from, to), added: 0, removed: 0, patch: "" };
    const [before, after] = isShown ? [this.textOf(from), this.textOf(to)] : [];
    if (before === undefined || after === undefined) return { ...facts, diff: " (not shown)" };
    if (before === after) return { ...facts, diff: describeModes(from, to) };

    const { diff, patch } = diffTexts(name, before, after);
    const count = (mark: string): number =>
      diff.split("\n").filter((line) => line.startsWith(mark)).length;
    return { ...facts, diff, patch, added: count("+"), removed: count("-") };
  }

  /** `undefined` for what is not text. */
  private textOf(version: Version | undefined): string | undefined {
    if (version?.kind === "link") return `link to ${version.target.toWellFormed()}\n`;
    if (version?.kind === "other") return undefined;
    if (version?.kind !== "file") return "";

    const bytes = this.workspace.store.packs.read(version.content);
    return bytes.includes(0) ? undefined : bytes.toString();
  }
}

function statusOf(from: Version | undefined, to: Version | undefined): ChangedFile["status"] {
  if (!from) return "created";
  return to ? "changed" : "deleted";
}

function describeModes(from: Version | undefined, to: Version | undefined): string {
  if (from?.kind !== "file" || to?.kind !== "file") return " (empty)";
  return ` (mode ${from.mode.toString(8)} to ${to.mode.toString(8)})`;
}

import { errorText } from "../../../support/errors.ts";
import { type Change, isRunning, type Step } from "../store/journal.ts";
import { legacySteps } from "../store/legacy.ts";
import type { Store } from "../store/store.ts";
import { isSame, observe } from "../store/versions.ts";
import type { Camera } from "../watch/camera.ts";
import { compare } from "../watch/compare.ts";
import { namedBy } from "../watch/mentions.ts";
import { Losses } from "./losses.ts";

/** Why a file is not simply put back. */
export type Doubt = "changed" | "unsure" | "onlyCopy";

export interface Deed extends Change {
  start: number;
  end: number;
  doubt?: Doubt;
}

/** What one prompt did, as far as that can be told. */
export interface PromptHistory {
  steps: Step[];
  deeds: Deed[];
}

interface Project {
  root: string;
  /** Every session's steps. */
  all: Step[];
  losses: Losses;
}

/** How far back the making of a scratch file is looked for. */
const SCRATCH_LIFE_MS = 60 * 60 * 1000;

/** Reads prompts' steps, and judges each change: is it surely the agent's, and safe to remove? */
export class History {
  constructor(
    private readonly store: Store,
    private readonly camera: Camera,
  ) {}

  async of(keys: string[]): Promise<PromptHistory[]> {
    const prompts: Step[][] = [];
    for (const key of keys) prompts.push(await this.stepsOf(key));

    const own = prompts.flat();
    const earliest = own.reduce((time, { start }) => Math.min(time, start), Date.now());
    const needsOthers = own.some(({ kind, changes }) => kind !== "exact" && changes.length > 0);
    const all = needsOthers ? this.store.journal.since(earliest - SCRATCH_LIFE_MS) : [];
    const losses = new Losses(all, new Set(own.map(({ session }) => session)));

    return prompts.map((steps) => ({
      steps,
      deeds: steps.flatMap((step) => deedsOf(step, steps, { root: this.store.root, all, losses })),
    }));
  }

  private async stepsOf(key: string): Promise<Step[]> {
    const steps = await legacySteps(this.store, key);
    for (const step of this.store.journal.read(key)) {
      if (step.end !== undefined) steps.push(step);
      else if (!isRunning(step)) steps.push(await this.close(key, step));
    }
    return steps;
  }

  /** Nobody saw this step end, so whatever differs now may be its work, or anyone's. */
  private async close(key: string, step: Step): Promise<Step> {
    const closed = { ...step, kind: "background" as const, end: Date.now(), picture: undefined };
    try {
      Object.assign(closed, await this.differenceSince(step));
      this.store.journal.add(key, closed);
      return closed;
    } catch (error) {
      return { ...closed, changes: [], failure: errorText(error) };
    }
  }

  private async differenceSince({ picture, changes, start }: Step): Promise<Partial<Step>> {
    const { store, camera } = this;
    if (picture) {
      const before = camera.load(picture);
      return compare(store.root, before.root, (await camera.take({ with: before })).root, start);
    }

    const all = await store.packs.write((pack) =>
      changes.map(({ file, before }) => ({ file, before, after: observe(file, pack, before) })),
    );
    return { changes: all.filter(({ before, after }) => !isSame(before, after)) };
  }
}

function deedsOf(step: Step, ofPrompt: Step[], { root, all, losses }: Project): Deed[] {
  const { start, end = start } = step;
  if (step.kind === "exact") return step.changes.map((change) => ({ ...change, start, end }));
  if (step.changes.length === 0) return [];

  const rivals = all.filter(
    (other) => other.session !== step.session && overlaps(other, start, end),
  );
  const isRivalRunning = rivals.some((other) => other.end === undefined && other.kind !== "exact");
  const theirEdits = changesByFile(rivals.filter(({ kind }) => kind === "exact"));
  const theirOthers = changesByFile(rivals.filter(({ kind }) => kind === "command"));
  const mayHoldLostData = losses.follow(step, ofPrompt);
  // Sub-agents' calls overlap, so a command also sees what the others change.
  const beside = step.isBesideJob ? ofPrompt.filter((other) => overlaps(other, start, end)) : [];
  const namers = beside.map((other) => filesNamedBy(other, root));
  const isNamed = (file: string): boolean => namers.some((names) => names(file));

  function doubtAbout(change: Change): Doubt | undefined {
    const isShared = isRivalRunning || theirEdits.has(change.file) || theirOthers.has(change.file);
    if (step.kind === "background" || isShared) return "unsure";
    if (step.isBesideJob && !isNamed(change.file)) return "unsure";

    const isNewContent = change.after?.kind === "file" && !change.source;
    return losses.isBroughtIn(change) || (isNewContent && mayHoldLostData) ? "onlyCopy" : undefined;
  }

  return step.changes
    .filter((change) => !isExplainedBy(change, theirEdits.get(change.file)))
    .map((change) => ({ ...change, start, end, doubt: doubtAbout(change) }));
}

function filesNamedBy(
  { kind, command = "", changes }: Step,
  root: string,
): (file: string) => boolean {
  if (kind !== "exact") return namedBy(command, root);
  return (file) => changes.some((change) => change.file === file);
}

function overlaps(other: Step, start: number, end: number): boolean {
  if (other.start > end) return false;
  return other.end === undefined ? isRunning(other) || other.start >= start : other.end >= start;
}

function changesByFile(steps: Step[]): Map<string, Change[]> {
  const byFile = new Map<string, Change[]>();
  for (const step of steps.toSorted((one, other) => one.start - other.start)) {
    for (const change of step.changes) {
      byFile.set(change.file, [...(byFile.get(change.file) ?? []), change]);
    }
  }
  return byFile;
}

/** Whether another session's edits account for all of a change. */
function isExplainedBy(change: Change, edits: Change[] = []): boolean {
  let version = change.before;
  for (const { before, after } of edits) {
    if (!isSame(before, version)) return false;
    version = after;
  }
  return edits.length > 0 && isSame(version, change.after);
}

import path from "node:path";
import type { Change, Step, Uncovered } from "../store/journal.ts";
import { wasWrittenBefore, writeTimeOf } from "../store/versions.ts";

/** Tells which of the files that commands made may be all that is left of something. */
export class Losses {
  /** The stamps of the agent's scratch files. Losing one of those loses nothing of the user's. */
  private readonly scratch = new Set<string>();

  /** `steps` are the project's, and `sessions` those that count as the agent. */
  constructor(
    private readonly steps: Step[],
    sessions: Set<string>,
  ) {
    const others = steps.filter(({ session }) => !sessions.has(session));
    const theirs = new Set(others.flatMap(({ changes }) => changes.map(({ file }) => file)));

    const own = steps.filter(({ session }) => sessions.has(session));
    for (const step of own.sort((one, other) => one.start - other.start)) {
      for (const stamp of this.scratchMadeBy(step, theirs)) this.scratch.add(stamp);
    }
  }

  /** Whether a file came from a place that undo does not cover. A move keeps the time of writing. */
  isBroughtIn({ isBroughtIn, stamp }: Change): boolean {
    if (!isBroughtIn || !stamp) return Boolean(isBroughtIn);
    return ![...this.scratch].some((one) => writeTimeOf(one) === writeTimeOf(stamp));
  }

  /**
   * Whether something has been lost that a step's files may have been made from: in the rest of its
   * prompt, or at any later time if its command names that thing.
   */
  follow(step: Step, ofPrompt: Step[]): boolean {
    const lostIn = (steps: Step[]): Uncovered[] =>
      steps.filter(({ start }) => start >= step.start).flatMap((one) => this.lostBy(one));
    if (lostIn(ofPrompt).length > 0) return true;

    return lostIn(this.steps).some(({ file }) => step.command?.includes(path.basename(file)));
  }

  private lostBy({ uncovered = [] }: Step): Uncovered[] {
    return uncovered.filter(({ was = "", now }) => now === undefined && !this.scratch.has(was));
  }

  private scratchMadeBy(step: Step, theirs: Set<string>): string[] {
    if (step.kind === "exact") return step.changes.flatMap(({ stamp }) => stamp ?? []);
    // What arrives while something else is lost may be that very thing, under a new name.
    if (step.kind === "background" || this.lostBy(step).length > 0) return [];

    return (step.uncovered ?? []).flatMap(({ file, was, now }) => {
      if (now === undefined || theirs.has(file) || wasWrittenBefore(now, step.start)) return [];
      return was === undefined || this.scratch.has(was) ? [now] : [];
    });
  }
}

import { inert, plural } from "../../support/text.ts";
import type { Doubt } from "./plan/history.ts";

/** What a plan cannot cover, as the user is told it. */
export interface Gaps {
  /** Changed by the agent, but ignored, too large, outside the project or a repository. */
  uncovered: string[];
  /** Each move of a repository's HEAD, such as `1a2b3c4 commit: Fix it`. These stay. */
  commits: string[];
  /** Why some changes are not known at all. */
  failures: string[];
}

export interface Restoration extends Gaps {
  restored: string[];
  /** Those of `restored` that are gone now, as they did not exist at that point. */
  removed: string[];
  /** Left alone. */
  conflicts: string[];
  /** For each of the conflicts, why. */
  reasons: Record<string, Doubt>;
  /** How many files were removed or overwritten, and can be brought back. */
  kept: number;
}

export const DOUBTS: Record<Doubt, string> = {
  changed: "also changed by someone else",
  unsure: "perhaps not the agent's change",
  onlyCopy: "may be the only copy",
};

const NAMED = 8;

export function some(names: string[]): string {
  const rest = names.length > NAMED ? ` and ${names.length - NAMED} more` : "";
  return inert(names.slice(0, NAMED).join(", ")) + rest;
}

export function describeGaps({ uncovered, commits, failures }: Gaps): string[] {
  const lines = failures.map((failure) => `Some changes were not recorded: ${inert(failure)}.`);
  if (uncovered.length > 0) lines.push(`Not covered by undo: ${some(uncovered)}.`);
  if (commits.length > 0) lines.push(`Stays in git: ${some(commits)}.`);
  return lines;
}

function listing(verb: string, names: string[]): string[] {
  return names.length > 0 ? [`${verb} ${plural(names.length, "file")}: ${some(names)}.`] : [];
}

export function describeRestoration(result: Restoration): string {
  const { restored, removed, conflicts, reasons, kept } = result;
  const gone = new Set(removed);
  const present = restored.filter((name) => !gone.has(name));
  const lines = [...listing("Restored", present), ...listing("Removed", removed)];
  if (lines.length === 0) lines.push("No file was changed.");

  for (const [doubt, words] of Object.entries(DOUBTS)) {
    const names = conflicts.filter((name) => reasons[name] === doubt);
    if (names.length > 0) lines.push(`Left alone (${words}): ${some(names)}.`);
  }
  lines.push(...describeGaps(result));
  if (kept > 0) lines.push("/recover has what was replaced.");
  return lines.join("\n");
}

export function isComplete({ conflicts, uncovered, commits, failures }: Restoration): boolean {
  return [conflicts, uncovered, commits, failures].every((list) => list.length === 0);
}

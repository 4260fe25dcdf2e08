import type { SessionEntry } from "../protocol/entries.ts";
import type { UserMessage } from "../protocol/messages.ts";

/** Entries in order, each the parent of the next. */
export type Path = SessionEntry[];

/** A session as the page lays it out. Each map is keyed by an entry's id. */
export interface Tree {
  active: Path;
  /** Numbered from 1, in this order. */
  branches: Path[];
  labels: Map<string, string | undefined>;
  /** The numbers of the branches that leave there. `null` is the place before the first entry. */
  forks: Map<string | null, number[]>;
  /** How many prompts lead to an entry, itself included. */
  depths: Map<string | null, number>;
}

export function treeOf(entries: SessionEntry[], leafId: string | null): Tree {
  const { active, branches } = pathsOf(entries, leafId);
  return {
    active,
    branches,
    labels: labelsOf(entries),
    forks: forksOf(branches),
    depths: depthsOf(entries),
  };
}

export function promptOf(entry: SessionEntry): UserMessage | undefined {
  return entry.type === "message" && entry.message.role === "user" ? entry.message : undefined;
}

/** The id of a prompt on the page. The active path counts as branch 0. */
export function promptAnchor(entry: SessionEntry, branch: number, { depths }: Tree): string {
  const prompt = `prompt-${depths.get(entry.id)}`;
  return branch === 0 ? prompt : `branch-${branch}-${prompt}`;
}

function depthsOf(entries: SessionEntry[]): Tree["depths"] {
  const depths: Tree["depths"] = new Map();
  for (const entry of entries) {
    const before = depths.get(entry.parentId) ?? 0;
    depths.set(entry.id, promptOf(entry) ? before + 1 : before);
  }
  return depths;
}

/**
 * Splits the tree into unbroken paths: the active one, then each other from its tip back to where
 * it left.
 */
function pathsOf(
  entries: SessionEntry[],
  leafId: string | null,
): Pick<Tree, "active" | "branches"> {
  const unclaimed = new Map(entries.map((entry) => [entry.id, entry]));
  const active = claimPath(unclaimed, leafId);

  const branches: Path[] = [];
  for (const { id } of entries.toReversed()) {
    const path = claimPath(unclaimed, id);
    if (path.some(({ type }) => type === "message")) branches.push(path);
  }

  return { active, branches: branches.reverse() };
}

/** Takes an entry and its ancestors out of `unclaimed`, as far up as they are still there. */
function claimPath(unclaimed: Map<string, SessionEntry>, tipId: string | null): Path {
  const path: Path = [];
  let entry = unclaimed.get(tipId ?? "");
  while (entry) {
    path.push(entry);
    unclaimed.delete(entry.id);
    entry = unclaimed.get(entry.parentId ?? "");
  }
  return path.reverse();
}

function labelsOf(entries: SessionEntry[]): Tree["labels"] {
  const labelEntries = entries.filter((entry) => entry.type === "label");
  return new Map(labelEntries.map(({ targetId, label }) => [targetId, label]));
}

function forksOf(branches: Path[]): Tree["forks"] {
  const forks: Tree["forks"] = new Map();
  for (const [index, [first]] of branches.entries()) {
    if (!first) continue;
    const numbers = forks.get(first.parentId) ?? [];
    numbers.push(index + 1);
    forks.set(first.parentId, numbers);
  }
  return forks;
}

import { isInside, statOf } from "../store/names.ts";
import { isSame, type Version } from "../store/versions.ts";
import type { Deed, Doubt, PromptHistory } from "./history.ts";

/** What is to become of one path. `from` is what it should hold now. */
export interface Move {
  file: string;
  from?: Version;
  to?: Version;
  doubt?: Doubt;
  /** A covered place that held the content which this move removes. */
  source?: string;
}

export interface Plan {
  moves: Move[];
  /** What the prompts changed that no move covers. A folder's path ends in a slash. */
  uncovered: string[];
  commits: string[];
  /** Why some of the prompts' changes are not known at all. */
  failures: string[];
}

/** A folder is named only when nothing in it is. */
export function isWorthNaming({ from, to }: Move): boolean {
  return [from, to].some((version) => version && version.kind !== "folder");
}

/** What taking back the `left` prompts, and then doing the `entered` ones again, does to files. */
export function planMoves(left: PromptHistory[], entered: PromptHistory[]): Plan {
  const backward = left.toReversed().flatMap(({ deeds }) => movesOf(deeds).map(reversed));
  const forward = entered.flatMap(({ deeds }) => movesOf(deeds).map(withoutFearOfLoss));
  const all = chain([...backward, ...forward]).filter(({ from, to }) => !isSame(from, to));

  const steps = [...left, ...entered].flatMap((prompt) => prompt.steps);
  const uncovered = steps.flatMap((step) => step.uncovered?.map(({ file }) => file) ?? []);
  const repositories = all.filter(removesRepository).map(({ file }) => file);
  uncovered.push(...repositories.map((folder) => `${folder}/`));

  const moves: Move[] = [];
  for (const move of all) {
    const { file, to } = move;
    if (repositories.some((folder) => file === folder || isInside(file, folder))) continue;
    if (to?.kind === "other") uncovered.push(file);
    else moves.push(move);
  }

  return {
    moves: moves.sort((one, other) => (one.file < other.file ? -1 : 1)),
    uncovered: [...new Set(uncovered)].sort(),
    commits: steps.flatMap((step) => step.commits ?? []),
    failures: [...new Set(steps.flatMap((step) => step.failure ?? []))],
  };
}

/** One prompt's net change to each path. Steps that ran side by side have seen the same changes. */
function movesOf(deeds: Deed[]): Move[] {
  const moves = new Map<string, Move & { end: number }>();

  for (const deed of deeds.toSorted((one, other) => one.start - other.start)) {
    const { file, before, after, doubt, source, end } = deed;
    const earlier = moves.get(file);
    if (!earlier) {
      moves.set(file, { file, from: before, to: after, doubt, source, end });
      continue;
    }

    const isInterrupted = deed.start >= earlier.end && !isSame(earlier.to, before);
    earlier.doubt ??= isInterrupted ? "changed" : doubt;
    if (end >= earlier.end) Object.assign(earlier, { to: after, source, end });
  }

  const net = [...moves.values()];
  inheritDoubts(moves);
  return net.filter(({ from, to }) => !isSame(from, to));
}

/** Content that was doubtful at one place stays so when the agent moves it to another. */
function inheritDoubts(moves: Map<string, Move>): void {
  for (const move of moves.values()) {
    const atSource = move.source === undefined ? undefined : moves.get(move.source);
    move.doubt ??= atSource?.doubt;
  }
}

function reversed({ file, from, to, doubt, source }: Move): Move {
  return { file, from: to, to: from, doubt, source };
}

/** Doing a prompt again removes only what undo has just put back. */
function withoutFearOfLoss({ file, from, to, doubt }: Move): Move {
  return { file, from, to, doubt: doubt === "onlyCopy" ? undefined : doubt };
}

function chain(moves: Move[]): Move[] {
  const chained = new Map<string, Move>();
  for (const move of moves) {
    const earlier = chained.get(move.file);
    if (!earlier) {
      chained.set(move.file, move);
      continue;
    }

    const doubt = earlier.doubt ?? (isSame(earlier.to, move.from) ? move.doubt : "changed");
    chained.set(move.file, { ...earlier, to: move.to, doubt });
  }
  return [...chained.values()];
}

function removesRepository({ file, from, to }: Move): boolean {
  return from?.kind === "folder" && to?.kind !== "folder" && statOf(`${file}/.git`) !== undefined;
}

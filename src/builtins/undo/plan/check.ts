import path from "node:path";
import { isSame, OWNER_ACCESS, observe, type Version } from "../store/versions.ts";
import { lookAt } from "../watch/scan.ts";
import type { Doubt } from "./history.ts";
import type { Move } from "./moves.ts";

type Conflict = Move & { doubt: Doubt };

/** In both lists, `from` is what the path holds now. */
export interface Checked {
  safe: Move[];
  conflicts: Conflict[];
}

/** Sorts the moves that are still due into the safe ones, and those that need the user's word. */
export function check(moves: Move[]): Checked {
  const due = new Map<string, Move>();
  for (const move of moves) {
    const now = lookUp(move.file);
    if (isSame(now, move.to)) continue;

    const doubt = move.doubt ?? (isAsExpected(now, move) ? undefined : "changed");
    due.set(move.file, { ...move, from: now, doubt });
  }

  // Removing a file that was moved is safe only if it does get back to where it came from.
  for (const move of due.values()) {
    if (move.source && due.get(move.source)?.doubt) move.doubt ??= "onlyCopy";
  }

  const all = [...due.values()];
  return {
    safe: all.filter(({ doubt }) => !doubt),
    conflicts: all.filter((move): move is Conflict => move.doubt !== undefined),
  };
}

/** What is at a path, not counting what a link in one of its folders' places leads to. */
export function lookUp(file: string): Version | undefined {
  if (isBehindLink(file)) return undefined;
  try {
    return observe(file);
  } catch {
    return { kind: "other", stamp: "unreadable" };
  }
}

export function isBehindLink(file: string): boolean {
  for (let at = path.dirname(file); at !== path.dirname(at); at = path.dirname(at)) {
    if (lookAt(at)?.isSymbolicLink()) return true;
  }
  return false;
}

function isAsExpected(now: Version | undefined, { from, to }: Move): boolean {
  if (isSame(now, from)) return true;

  // A folder and a file cannot change places in one step, so an undo may have stopped in between.
  const changesKind = (from?.kind === "folder") !== (to?.kind === "folder");
  if (!now) return changesKind && from !== undefined;
  // It may also have stopped before it gave a folder its mode.
  return now.kind === "folder" && to?.kind === "folder" && now.mode === (to.mode | OWNER_ACCESS);
}

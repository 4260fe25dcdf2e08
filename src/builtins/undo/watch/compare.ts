import path from "node:path";
import type { Change, Uncovered } from "../store/journal.ts";
import { hashOf } from "../store/packs.ts";
import { contentOf, isSame, type Version, wasWrittenBefore } from "../store/versions.ts";
import { type Entry, entriesBelow, type Folder, type OtherEntry } from "./picture.ts";
import { reflogSince } from "./repository.ts";

export interface Difference {
  changes: Change[];
  uncovered: Uncovered[];
  commits: string[];
}

const UNKNOWN = "unknown";

/** What happened between two pictures. `start` is when the first one was taken. */
export function compare(root: string, before: Folder, after: Folder, start: number): Difference {
  const comparison = new Comparison(root, before, start);
  comparison.children(root, before, after);
  return comparison.found;
}

class Comparison {
  readonly found: Difference = { changes: [], uncovered: [], commits: [] };
  private placesByHash: Map<string, string> | undefined;

  constructor(
    private readonly root: string,
    private readonly earlierRoot: Folder,
    private readonly start: number,
  ) {}

  children(at: string, before: Entry | undefined, after: Entry | undefined): void {
    const old = before?.kind === "folder" ? before.entries : undefined;
    const now = after?.kind === "folder" ? after.entries : undefined;
    if (old === now) return;

    for (const name of new Set([...(old?.keys() ?? []), ...(now?.keys() ?? [])])) {
      this.entry(`${at}/${name}`, old?.get(name), now?.get(name));
    }
  }

  private entry(file: string, before: Entry | undefined, after: Entry | undefined): void {
    if (before === after) return;
    if (before?.kind === "other") return this.uncovered(file, before, after);
    if (after?.kind === "other" && !before) return this.uncovered(file, before, after);

    // A repository that has arrived is left in one piece.
    if (!before && after?.kind === "folder" && after.entries.has(".git")) {
      this.found.uncovered.push({ file: `${file}/`, now: UNKNOWN });
      return;
    }
    // A folder that can no longer be read may still hold all that it did.
    if (after?.kind === "other" && after.isFolder) {
      this.found.uncovered.push({ file: `${file}/`, was: UNKNOWN, now: after.stamp });
      return;
    }

    const change = { file, before: versionOf(before), after: versionOf(after) };
    if (!isSame(change.before, change.after)) {
      this.found.changes.push({ ...change, ...this.originOf(before, after) });
    }
    this.children(file, before, after);
  }

  /** One of the two is an `other`. */
  private uncovered(file: string, before: OtherEntry | undefined, after: Entry | undefined): void {
    if (after?.kind === "other" && after.why === "repository") {
      this.found.commits.push(...reflogSince(path.dirname(file), Number(before?.stamp ?? 0)));
      if (before) return;
    }
    if (before && after && "stamp" in after && after.stamp.startsWith(before.stamp)) return;

    const other = before ?? (after as OtherEntry);
    const name = other.isFolder ? `${file}/` : file;
    this.found.uncovered.push({ file: name, was: before?.stamp, now: stampAfter(before, after) });
  }

  /** A file that was last written before the step has been moved here, or copied with its times. */
  private originOf(
    before: Entry | undefined,
    after: Entry | undefined,
  ): Pick<Change, "isBroughtIn" | "source" | "stamp"> {
    if (after?.kind === "other") return { isBroughtIn: true };
    if (after?.kind !== "file") return {};

    const hash = hashOf(after.content);
    if (hash === hashOf(contentOf(before) ?? "")) return {};
    if (!wasWrittenBefore(after.stamp, this.start)) return {};

    const source = this.earlierPlaceOf(hash);
    return source ? { source } : { isBroughtIn: true, stamp: after.stamp };
  }

  private earlierPlaceOf(hash: string): string | undefined {
    if (!this.placesByHash) {
      this.placesByHash = new Map();
      for (const [file, entry] of entriesBelow(this.earlierRoot, this.root)) {
        if (entry.kind === "file") this.placesByHash.set(hashOf(entry.content), file);
      }
    }
    return this.placesByHash.get(hash);
  }
}

function stampAfter(before: OtherEntry | undefined, after: Entry | undefined): string | undefined {
  if (after?.kind === "other") return after.stamp;
  // Dependencies can be installed again, so removing them does not count as a loss.
  return after || before?.why === "dependencies" ? UNKNOWN : undefined;
}

function versionOf(entry: Entry | undefined): Version | undefined {
  switch (entry?.kind) {
    case "file":
      return { kind: "file", mode: entry.mode, content: entry.content };
    case "folder":
      return { kind: "folder", mode: entry.mode };
    case "other":
      return { kind: "other", stamp: entry.stamp };
    default:
      return entry;
  }
}

import type { SessionEntry } from "../../protocol/entries.ts";

/** How an entry's line begins, with its id and its parent's. */
const ENTRY_START = /\{"type":"\w+","id":"([^"]+)","parentId":(?:"([^"]+)"|null)/g;
const LINES_NAMED = 10;

/** Links entries across lost lines, so that the history on both sides of one stays connected. */
export class MendedTree {
  readonly entries: SessionEntry[] = [];
  /** From an id in the file to the id in the tree, which differs when the file repeats one. */
  private readonly ids = new Map<string, string>();
  /** From the id of a lost entry to its parent's, where the start of its line is left. */
  private readonly lostParents = new Map<string, string | null>();
  private readonly skippedLines: number[] = [];
  private readonly relinkedLines: number[] = [];

  add(entry: SessionEntry, lineNumber: number): void {
    entry.parentId = this.findParent(entry, lineNumber);

    const writtenId = entry.id;
    while (this.ids.has(entry.id)) entry.id += `-${lineNumber}`;
    this.ids.set(writtenId, entry.id);
    // Entries that were added after an earlier load know it by its new id.
    this.ids.set(entry.id, entry.id);

    this.entries.push(entry);
  }

  lose(line: string, lineNumber: number): void {
    const [start] = line.matchAll(ENTRY_START);
    const [, id, parentId = null] = start ?? [];
    if (id) this.lostParents.set(id, parentId);
    this.skippedLines.push(lineNumber);
  }

  warnings(file: string): string[] {
    const warnings: string[] = [];
    if (this.skippedLines.length > 0) {
      const place = nameLines(file, this.skippedLines);
      warnings.push(`${place}: damaged and skipped. The rest of the session is intact.`);
    }
    if (this.relinkedLines.length > 0) {
      const place = nameLines(file, this.relinkedLines);
      warnings.push(`${place}: the entry before it is missing, so it follows the line above.`);
    }
    return warnings;
  }

  private get lastId(): string | null {
    return this.entries.at(-1)?.id ?? null;
  }

  private findParent({ id, parentId, timestamp }: SessionEntry, lineNumber: number): string | null {
    if (parentId === null) return null;

    const knownId = this.ids.get(parentId);
    if (knownId !== undefined) return knownId;

    // After a damaged line, the warning about that one explains this too.
    if (this.skippedLines.length === 0) this.relinkedLines.push(lineNumber);
    if (typeof parentId !== "string" || parentId === id) return this.lastId;

    this.addStandIn(parentId, timestamp);
    return parentId;
  }

  /** An empty entry under a missing one's id, so that whatever points at that still works. */
  private addStandIn(id: string, timestamp: string): void {
    const parentId = this.parentOfLost(id);
    this.ids.set(id, id);
    this.entries.push({ type: "custom", customType: "pink.lost-line", id, parentId, timestamp });
  }

  private parentOfLost(id: string): string | null {
    const remembered = this.lostParents.get(id);
    if (remembered === null) return null;
    return this.ids.get(remembered ?? "") ?? this.lastId;
  }
}

/** A writer that does not look for a torn line appends its next entry to that same line. */
export function entryAfterTear(line: string): string | undefined {
  const lastStart = [...line.matchAll(ENTRY_START)].at(-1);
  if (!lastStart || lastStart.index === 0) return undefined;
  return line.slice(lastStart.index);
}

function nameLines(file: string, lineNumbers: number[]): string {
  const distinct = [...new Set(lineNumbers)];
  const named = distinct.slice(0, LINES_NAMED).map((lineNumber) => `line ${lineNumber}`);
  const place = [file, ...named].join(", ");
  if (distinct.length <= LINES_NAMED) return place;
  return `${place} and ${distinct.length - LINES_NAMED} more`;
}

import type { Choice } from "../../../components/selector.tsx";
import { accent, muted, theme } from "../../../components/theme.ts";
import type { TREE_FILTERS } from "../../../config/settings-schema.ts";
import type { SessionEntry } from "../../../protocol/entries.ts";
import type { SessionManager } from "../../../session/log/manager.ts";
import { oneLine } from "../../../terminal/text.ts";
import { type Gist, gistsOf, gistText } from "./gist.ts";
import { outline } from "./outline.ts";

export type Filter = (typeof TREE_FILTERS)[number];

/** A session's tree as rows: which entries are shown, and how. */
export class TreeView {
  showsTimes = false;
  /** Entries whose branches are hidden. */
  readonly folded = new Set<SessionEntry>();
  /** The rows that start a branch, as of the last call of `choices`. */
  private heads = new Set<SessionEntry>();
  private readonly gists: Map<SessionEntry, Gist>;
  private readonly activeBranch: Set<SessionEntry>;

  constructor(
    private readonly log: SessionManager,
    public filter: Filter,
  ) {
    this.gists = gistsOf(log.getEntries());
    this.activeBranch = new Set(log.getBranch());
  }

  isHead(entry: SessionEntry): boolean {
    return this.heads.has(entry);
  }

  textOf(entry: SessionEntry): string {
    return this.gistOf(entry).text;
  }

  /** The entry itself, or else the nearest one above it that is shown. By default, the leaf's. */
  standIn(id = this.log.getLeafId()): SessionEntry | undefined {
    return this.log.getBranch(id).findLast((entry) => this.isShown(entry));
  }

  choices(): Choice<SessionEntry>[] {
    const shown: SessionEntry[] = [];
    const standIns = new Map<string | null, SessionEntry | undefined>();
    for (const entry of this.gists.keys()) {
      const isShown = this.isShown(entry);
      if (isShown) shown.push(entry);
      standIns.set(entry.id, isShown ? entry : standIns.get(entry.parentId));
    }

    const rows = outline(shown, ({ parentId }) => standIns.get(parentId), { folded: this.folded });
    this.heads = new Set(rows.filter(({ isHead }) => isHead).map(({ item }) => item));

    const labelTimes = this.labelTimes();
    return rows.map(({ item: entry, lead }) => {
      const tag = this.tagOf(entry, labelTimes.get(entry.id));
      const label = muted(lead) + this.markOf(entry) + tag + gistText(this.gistOf(entry));
      return { value: entry, label };
    });
  }

  /** Every row's entry has one: only entries that were there at the start are listed. */
  private gistOf(entry: SessionEntry): Gist {
    return this.gists.get(entry) as Gist;
  }

  private isShown(entry: SessionEntry): boolean {
    if (this.filter === "labeled-only") return Boolean(this.log.getLabel(entry.id));

    const kind = this.gists.get(entry)?.kind;
    if (!kind) return false;
    switch (this.filter) {
      case "user-only":
        return kind === "user";
      case "no-tools":
        return kind !== "detail" && kind !== "tool";
      case "default":
        return kind !== "detail";
      case "all":
        return true;
    }
  }

  /** When each entry got its label, by the entry's id. Empty while times are not shown. */
  private labelTimes(): Map<string, string> {
    const times = new Map<string, string>();
    if (!this.showsTimes) return times;

    for (const entry of this.log.getEntries()) {
      if (entry.type === "label") times.set(entry.targetId, entry.timestamp);
    }
    return times;
  }

  private markOf(entry: SessionEntry): string {
    if (this.folded.has(entry)) return "▸ ";
    if (this.activeBranch.has(entry)) return accent("• ");
    return "  ";
  }

  private tagOf(entry: SessionEntry, labelledAt: string | undefined): string {
    const label = this.log.getLabel(entry.id);
    if (!label) return "";

    const time = labelledAt ? ` ${new Date(labelledAt).toLocaleString()}` : "";
    return theme.fg("warning", `[${oneLine(label)}${time}] `);
  }
}

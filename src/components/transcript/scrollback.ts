import { type Block, isProse } from "./blocks.ts";
import { needsGap, ProsePainter } from "./painter.tsx";
import { keyText } from "../../terminal/keybindings.ts";
import { muted } from "../theme.ts";
import type { Transcript } from "./transcript.ts";

/** Hands out each row of the transcript for the terminal's scrollback exactly once. */
export class Scrollback {
  private printed = 0;
  private previous: { block: Block; height: number } | undefined;
  /** For the block at `printed`, when some of its rows have gone out already. */
  private prose: { painter: ProsePainter; hasBegun: boolean } | undefined;
  private queued: string[] = [];

  constructor(private readonly transcript: Transcript) {}

  /** After the transcript was replaced: goes on with `heading`, and with only the last blocks, about `rows` of them. */
  restart(heading: readonly string[], width: number, rows: number, first = 0): void {
    const { finished, painter, isExpanded } = this.transcript;
    let from = finished.length;
    for (let left = rows; from > first && left > 0; from--) left -= painter.rows(finished[from - 1] as Block, width, isExpanded).length + 1;
    const earlier = muted(`… earlier messages: ${keyText("app.tools.expand")}`);
    this.queued.push(...heading, ...(from > first ? ["", `  ${earlier}`] : []));
    Object.assign(this, { printed: from, previous: undefined, prose: undefined });
  }

  /** The rows that have settled since the last call, and the last `liveRows` of those that may still change. */
  take(width: number, liveRows: number): { settled: string[]; live: string[] } {
    const { transcript } = this;
    const { painter, isExpanded } = transcript;
    const settled = [this.queued.splice(0)] as (readonly string[])[];
    for (let block = transcript.at(this.printed); block; block = transcript.at(++this.printed)) {
      const isOpen = this.printed >= transcript.finished.length;
      if (isOpen && painter.streams(block)) this.prose ??= { painter: new ProsePainter(), hasBegun: false };
      if (isOpen && !this.prose) break;
      const rows = this.prose && isProse(block) ? this.prose.painter.advance(block, width) : painter.rows(block, width, isExpanded);
      if (rows.length > 0 && !this.prose?.hasBegun && needsGap(this.previous, block)) settled.push([""]);
      if (rows.length > 0) this.previous = { block, height: rows.length };
      if (rows.length > 0 && this.prose) this.prose.hasBegun = true;
      settled.push(rows);
      if (isOpen) break;
      this.prose = undefined;
    }
    let { previous } = this;
    const live = transcript.open.flatMap((block, at) => {
      const prose = at === 0 ? this.prose : undefined;
      const rows = prose && isProse(block) ? prose.painter.preview(block, width, liveRows) : painter.rows(block, width, isExpanded);
      if (rows.length === 0) return [];
      const gap = !prose?.hasBegun && needsGap(previous, block) ? [""] : [];
      previous = { block, height: rows.length };
      return [...gap, ...rows];
    });
    return { settled: settled.flat(), live: liveRows > 0 ? live.slice(-liveRows) : [] };
  }
}

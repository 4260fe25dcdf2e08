import { keyText } from "../../terminal/keybindings.ts";
import { muted } from "../theme.ts";
import { type Block, isProse } from "./blocks.ts";
import { needsGap, ProsePainter } from "./painter.tsx";
import type { Transcript } from "./transcript.ts";

/** Hands out each row of the transcript for the terminal's scrollback exactly once. */
export class Scrollback {
  private printed = 0;
  private previous: { block: Block; height: number } | undefined;
  /** For the block at `printed`, when some of its rows have gone out already. */
  private prose: { painter: ProsePainter; hasBegun: boolean } | undefined;
  private queued: string[] = [];

  constructor(private readonly transcript: Transcript) {}

  /** Prints the transcript's first block, which is its heading, and then only about the last `rows` of it. */
  static fromEnd(transcript: Transcript, width: number, rows: number): Scrollback {
    const { finished, painter, isExpanded } = transcript;
    const rowsOf = (index: number): readonly string[] =>
      painter.rows(finished[index] as Block, width, isExpanded);
    let printed = finished.length;
    for (let left = rows; printed > 1 && left > 0; printed--)
      left -= rowsOf(printed - 1).length + 1;
    const earlier = muted(`  … earlier messages: ${keyText("app.tools.expand")}`);
    const queued = [
      ...(rowsOf(0).length > 0 ? ["", ...rowsOf(0)] : []),
      ...(printed > 1 ? ["", earlier] : []),
    ];
    const scrollback = new Scrollback(transcript);
    Object.assign(scrollback, { printed, queued });
    return scrollback;
  }

  /** The rows that have settled since the last call, and the last `liveRows` of those that may still change. */
  take(width: number, liveRows: number): { settled: string[]; live: string[] } {
    const { transcript } = this;
    const { painter, isExpanded } = transcript;
    const settled = [this.queued.splice(0)] as (readonly string[])[];
    for (let block = transcript.at(this.printed); block; block = transcript.at(++this.printed)) {
      const isOpen = this.printed >= transcript.finished.length;
      if (isOpen && painter.streams(block))
        this.prose ??= { painter: new ProsePainter(), hasBegun: false };
      if (isOpen && !this.prose) break;
      const rows =
        this.prose && isProse(block)
          ? this.prose.painter.advance(block, width)
          : painter.rows(block, width, isExpanded);
      if (rows.length > 0 && !this.prose?.hasBegun && needsGap(this.previous, block))
        settled.push([""]);
      if (rows.length > 0) this.previous = { block, height: rows.length };
      if (rows.length > 0 && this.prose) this.prose.hasBegun = true;
      settled.push(rows);
      if (isOpen) break;
      this.prose = undefined;
    }
    let { previous } = this;
    const live = transcript.open.flatMap((block, at) => {
      const prose = at === 0 ? this.prose : undefined;
      const rows =
        prose && isProse(block)
          ? prose.painter.preview(block, width, liveRows)
          : painter.rows(block, width, isExpanded);
      if (rows.length === 0) return [];
      const gap = !prose?.hasBegun && needsGap(previous, block) ? [""] : [];
      previous = { block, height: rows.length };
      return [...gap, ...rows];
    });
    return { settled: settled.flat(), live: liveRows > 0 ? live.slice(-liveRows) : [] };
  }
}

import { keyText } from "../../terminal/keybindings.ts";
import { fitted } from "../../terminal/text.ts";
import { muted } from "../theme.ts";
import { type Block, isProse } from "./blocks.ts";
import { type DrawnBlock, needsGap, ProsePainter } from "./painter.tsx";
import type { Transcript } from "./transcript.ts";

/** Hands out each row of the transcript for the terminal's scrollback exactly once. */
export class Scrollback {
  /** How many blocks have gone out whole. */
  private printed = 0;
  private previous: DrawnBlock | undefined;
  /** For the block at `printed`, when its rows go out as they settle. */
  private prose: { painter: ProsePainter; hasBegun: boolean } | undefined;
  /** Rows that go out before any block's. */
  private queued: string[] = [];

  constructor(private readonly transcript: Transcript) {}

  /**
   * Prints the transcript's first block, which is its heading, and then only about the last `rows`
   * of it.
   */
  static fromEnd(transcript: Transcript, width: number, rows: number): Scrollback {
    const { finished, painter, isExpanded } = transcript;
    const rowsOf = (index: number): readonly string[] =>
      painter.rows(finished[index] as Block, width, isExpanded);

    let first = finished.length;
    let room = rows;
    while (first > 1 && room > 0) {
      first--;
      room -= rowsOf(first).length + 1;
    }

    const queued: string[] = [];
    const heading = rowsOf(0);
    if (heading.length > 0) queued.push("", ...heading);
    if (first > 1) queued.push("", muted(`  … earlier messages: ${keyText("app.tools.expand")}`));

    const scrollback = new Scrollback(transcript);
    scrollback.printed = first;
    scrollback.queued = queued;
    return scrollback;
  }

  /**
   * The rows that have settled since the last call, and the last `liveRows` of those that may still
   * change.
   */
  take(width: number, liveRows: number): { settled: string[]; live: string[] } {
    const settled = this.takeSettled(width);
    if (liveRows <= 0) return { settled, live: [] };

    const latest = this.drawLive(width, liveRows).slice(-liveRows);
    return { settled, live: latest.flatMap((row) => fitted(row, width)).slice(-liveRows) };
  }

  private takeSettled(width: number): string[] {
    const { transcript } = this;
    const parts: (readonly string[])[] = [this.queued.splice(0)];

    for (const block of transcript.finished.slice(this.printed)) {
      parts.push(this.print(block, width));
      this.prose = undefined;
      this.printed++;
    }

    // Of the blocks that are still open, only the first can have settled rows, if it is prose.
    const open = transcript.at(this.printed);
    if (transcript.painter.streams(open)) {
      this.prose ??= { painter: new ProsePainter(), hasBegun: false };
    }
    if (open && this.prose) parts.push(this.print(open, width));

    return parts.flat();
  }

  /** The settled rows of the block at `printed` that have not gone out yet, after any gap. */
  private print(block: Block, width: number): readonly string[] {
    const { prose } = this;
    const { painter, isExpanded } = this.transcript;

    let rows: readonly string[];
    if (prose && isProse(block)) rows = prose.painter.advance(block, width);
    else rows = painter.rows(block, width, isExpanded);
    if (rows.length === 0) return rows;

    const hasGap = !prose?.hasBegun && needsGap(this.previous, block);
    this.previous = { block, height: rows.length };
    if (prose) prose.hasBegun = true;
    return hasGap ? ["", ...rows] : rows;
  }

  private drawLive(width: number, limit: number): string[] {
    const { open, painter, isExpanded } = this.transcript;
    const parts: (readonly string[])[] = [];
    let { previous } = this;

    for (const [index, block] of open.entries()) {
      const prose = index === 0 ? this.prose : undefined;
      let rows: readonly string[];
      if (prose && isProse(block)) rows = prose.painter.preview(block, width, limit);
      else rows = painter.rows(block, width, isExpanded);
      if (rows.length === 0) continue;

      if (!prose?.hasBegun && needsGap(previous, block)) parts.push([""]);
      parts.push(rows);
      previous = { block, height: rows.length };
    }
    return parts.flat();
  }
}

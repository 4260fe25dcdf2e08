import { keybindings } from "../../terminal/keybindings.ts";
import { wheelRows } from "../../terminal/keys.ts";
import { visibleWidth, wrap } from "../../terminal/text.ts";
import { type Block, isFinished } from "./blocks.ts";
import { needsGap, ProsePainter } from "./painter.tsx";
import type { Transcript } from "./transcript.ts";

export interface Place {
  block: number;
  row: number;
}

/** A window on the transcript. Its place is a block and a row in it, so only what is in view is ever drawn. */
export class Viewport {
  /** `undefined` follows the end. */
  top: Place | undefined;
  /** The blocks that are shown the other way from the rest. */
  readonly toggled = new Set<number>();
  private size = { width: 80, height: 24 };
  private streaming:
    | { key: string; painter: ProsePainter; rows: string[]; block?: Block; whole?: string[] }
    | undefined;

  constructor(
    readonly transcript: Transcript,
    private readonly isExpanded: () => boolean,
  ) {}

  get first(): Place {
    return this.top ?? this.lastPage();
  }

  expands(index: number): boolean {
    return this.isExpanded() !== this.toggled.has(index);
  }

  /** With the gap before it, if it has one. */
  rowsOf(index: number): readonly string[] {
    const { width } = this.size;
    const [before, block] = [
      index > 0 ? this.transcript.at(index - 1) : undefined,
      this.transcript.at(index),
    ];
    const own = block ? this.paint(block, index) : [];
    const height =
      before?.kind === "tool" && block?.kind === "tool" ? this.paint(before, index - 1).length : 1;
    const rows =
      block?.kind === "note"
        ? own.flatMap((row) => (visibleWidth(row) > width ? wrap(row, width, false) : row))
        : own;
    return block && rows.length > 0 && before && needsGap({ block: before, height }, block)
      ? ["", ...rows]
      : rows;
  }

  /** Exactly `height` rows, each with the index of its block. */
  view(width: number, height: number): { text: string; block: number }[] {
    this.size = { width, height };
    if (this.top) this.scroll(0);
    const shown: { text: string; block: number }[] = [];
    for (
      let { block, row } = this.first;
      block < this.transcript.length && shown.length < height;
      block++, row = 0
    ) {
      for (const text of this.rowsOf(block).slice(row, row + height - shown.length))
        shown.push({ text, block });
    }
    return [
      ...shown,
      ...Array.from({ length: height - shown.length }, () => ({ text: "", block: -1 })),
    ];
  }

  scroll(rows: number): void {
    let { block, row } = this.first;
    for (row += rows; row < 0 && block > 0; ) row += this.rowsOf(--block).length;
    for (; block < this.transcript.length && row >= this.rowsOf(block).length; block++)
      row -= this.rowsOf(block).length;
    const end = this.lastPage();
    row = Math.max(0, row);
    this.top =
      block > end.block || (block === end.block && row >= end.row) ? undefined : { block, row };
  }

  /** Moves for the keys that scroll, and says whether this was one. */
  handleInput(data: string): boolean {
    const page = Math.max(1, this.size.height - 2);
    const moves = {
      "tui.altScreen.pageUp": -page,
      "tui.altScreen.pageDown": page,
      "tui.altScreen.halfPageUp": -(page >> 1),
      "tui.altScreen.halfPageDown": page >> 1,
      "tui.altScreen.lineUp": -1,
      "tui.altScreen.lineDown": 1,
    };
    const rows = wheelRows(data) ?? keybindings.lookUp(data, moves);
    const jump = keybindings.lookUp(data, {
      "tui.altScreen.top": (): Place | undefined => ({ block: 0, row: 0 }),
      "tui.altScreen.bottom": () => undefined,
      "tui.altScreen.previousPrompt": () =>
        this.nextOf(-1, this.first.block, ({ kind }) => kind === "user") ?? { block: 0, row: 0 },
      "tui.altScreen.nextPrompt": () =>
        this.nextOf(1, this.first.block, ({ kind }) => kind === "user"),
    });
    if (rows !== undefined) this.scroll(rows);
    else if (jump) this.top = jump();
    return rows !== undefined || jump !== undefined;
  }

  nextOf(step: 1 | -1, from: number, isWanted: (block: Block) => boolean): Place | undefined {
    for (let block = from + step; block >= 0 && block < this.transcript.length; block += step) {
      if (isWanted(this.transcript.at(block) as Block)) return { block, row: 0 };
    }
    return undefined;
  }

  private lastPage(): Place {
    let [block, row] = [this.transcript.length, -this.size.height];
    while (row < 0 && block > 0) row += this.rowsOf(--block).length;
    return { block, row: Math.max(0, row) };
  }

  private paint(block: Block, index: number): readonly string[] {
    const { width, height } = this.size;
    const { painter } = this.transcript;
    if (isFinished(block) || !painter.streams(block, this.expands(index)))
      return painter.rows(block, width, this.expands(index));
    const key = `${index} ${width}`;
    if (this.streaming?.key !== key)
      this.streaming = { key, painter: new ProsePainter(), rows: [] };
    const own = this.streaming;
    if (own.block !== block) {
      own.rows = own.rows.concat(own.painter.advance(block, width));
      Object.assign(own, {
        block,
        whole: own.rows.concat(own.painter.preview(block, width, height)),
      });
    }
    return own.whole ?? [];
  }
}

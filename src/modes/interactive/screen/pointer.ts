import { accent } from "../../../components/theme.ts";
import {
  type Cell,
  copiedText,
  endsOf,
  highlighted,
  isSameRow,
  type SelectedRow,
  type Selection,
  selectedIn,
} from "../../../components/transcript/selection.ts";
import type { Place, Viewport } from "../../../components/transcript/viewport.ts";
import { keybindings } from "../../../terminal/keybindings.ts";
import type { MouseReport } from "../../../terminal/mouse.ts";

/** What is on the screen. Its first rows are the viewport's, unless an overlay covers them. */
interface Frame {
  rows: readonly string[];
  width: number;
  viewport: Viewport;
  isCovered: boolean;
}

export interface Scrollable {
  scroll(rows: number): void;
}

/** Stands in for a block, for the rows of the screen that are not the transcript's. */
const ON_SCREEN = Number.MAX_SAFE_INTEGER;
const UNITS = ["cell", "word", "row"] as const;
const NEXT_CLICK_WITHIN_MS = 400;
const EDGE_SCROLL_MS = 40;
const NOTICE_MS = 2000;
const WHEEL_WITH_ALT = 5;
/** A Mac speeds up the wheel itself. */
const USUAL_WHEEL_ROWS = process.platform === "darwin" && !process.env.SSH_CONNECTION ? 1 : 3;

/** The mouse in fullscreen mode: the wheel scrolls, and the left button selects. */
export class Pointer {
  wheelRows: number | "auto" = "auto";
  copiesOnRelease = true;
  onCopy: (text: string) => void = () => {};
  private frame: Frame | undefined;
  private selection: Selection | undefined;
  private click: { cell: Cell; at: number; count: number } | undefined;
  /** Where the pointer is while it drags. */
  private held: MouseReport | undefined;
  private edgeScroll: NodeJS.Timeout | undefined;
  /** Runs while the last row says that text was copied. */
  private notice: NodeJS.Timeout | undefined;

  constructor(private readonly drawSoon: () => void) {}

  /** Takes note of a frame, and gives its rows with the selection marked. */
  mark(frame: Frame): readonly string[] {
    // At another width the rows hold other text.
    if (frame.width !== this.frame?.width || frame.viewport !== this.frame.viewport) this.clear();
    this.frame = frame;
    if (this.held) this.extendTo(this.held);

    const { selection } = this;
    const rows = frame.rows.map((text, index) => {
      const selected = selection && selectedIn(text, this.placeOf(index), selection);
      return selected ? highlighted(selected) : text;
    });
    // A row of its own would move the text between one click and the next.
    return this.notice ? rows.with(-1, accent("  Copied")) : rows;
  }

  /** The wheel moves `scrolled`, or else the transcript. */
  handle(report: MouseReport, scrolled: Scrollable | undefined = this.frame?.viewport): void {
    switch (report.action) {
      case "press":
        return this.press(report);
      case "drag":
        return this.drag(report);
      case "release":
        return this.release();
      case "wheelUp":
        return scrolled?.scroll(-this.wheelStep(report));
      case "wheelDown":
        return scrolled?.scroll(this.wheelStep(report));
    }
  }

  /** Any key ends the selection. Says whether it was one that copies it first. */
  handleKey(data: string): boolean {
    if (!this.selection) return false;

    const asksForCopy = keybindings.lookUp(data, {
      "tui.input.copy": true,
      "app.message.copy": !this.copiesOnRelease,
    });
    const isCopied = asksForCopy === true && this.copy();
    this.clear();
    return isCopied;
  }

  clear(): void {
    this.letGo();
    this.selection = undefined;
    this.click = undefined;
  }

  private wheelStep({ hasAlt }: MouseReport): number {
    const rows = this.wheelRows === "auto" ? USUAL_WHEEL_ROWS : Math.round(this.wheelRows);
    return rows * (hasAlt ? WHEEL_WITH_ALT : 1);
  }

  private press(report: MouseReport): void {
    const { click } = this;
    const cell = this.cellOf(report);
    const at = performance.now();
    const isRepeat = click && at - click.at < NEXT_CLICK_WITHIN_MS && isSameCell(click.cell, cell);
    const count = isRepeat ? (click.count + 1) % UNITS.length : 0;

    this.clear();
    this.click = { cell, at, count };
    if (count > 0) this.extendTo(report);
  }

  private drag(report: MouseReport): void {
    this.held = report;
    this.extendTo(report);
    this.edgeScroll ??= setInterval(() => this.scrollAtEdge(), EDGE_SCROLL_MS).unref();
  }

  private release(): void {
    this.letGo();
    if (this.copiesOnRelease) this.copy();
  }

  private letGo(): void {
    clearInterval(this.edgeScroll);
    this.edgeScroll = undefined;
    this.held = undefined;
  }

  private extendTo(report: MouseReport): void {
    if (!this.click) return;
    const anchor = this.click.cell;
    const unit = UNITS[this.click.count] ?? "cell";

    // What starts in the transcript stays in it.
    const lastRow = this.transcriptRows.length - 1;
    const isBeyond = anchor.block !== ON_SCREEN && report.row > lastRow;
    const head = this.cellOf(isBeyond ? { row: lastRow, column: Infinity } : report);
    this.selection = { anchor, head, unit };
  }

  private scrollAtEdge(): void {
    const { frame, held, selection } = this;
    if (!frame || !held || !selection || selection.anchor.block === ON_SCREEN) return;

    const isAtTop = held.row === 0 && !isSameRow(selection.anchor, selection.head);
    const isBelow = held.row >= this.transcriptRows.length;
    if (!isAtTop && !isBelow) return;

    frame.viewport.scroll(isAtTop ? -1 : 1);
    this.drawSoon();
  }

  private get transcriptRows(): readonly Place[] {
    const { frame } = this;
    return frame && !frame.isCovered ? frame.viewport.inView : [];
  }

  private placeOf(screenRow: number): Place {
    const { block, row } = this.transcriptRows[screenRow] ?? { block: ON_SCREEN, row: screenRow };
    return { block, row };
  }

  private cellOf({ row, column }: Pick<MouseReport, "row" | "column">): Cell {
    return { ...this.placeOf(row), column };
  }

  /** Says whether there was anything to copy. */
  private copy(): boolean {
    const { frame, selection } = this;
    const text = frame && selection ? copiedText(selectedRows(frame, selection)) : "";
    if (!text) return false;

    this.onCopy(text);
    clearTimeout(this.notice);
    this.notice = setTimeout(() => {
      this.notice = undefined;
      this.drawSoon();
    }, NOTICE_MS).unref();
    return true;
  }
}

function isSameCell(cell: Cell, other: Cell): boolean {
  return isSameRow(cell, other) && cell.column === other.column;
}

/** Those that have scrolled out of view too. */
function selectedRows({ viewport, rows, isCovered }: Frame, selection: Selection): SelectedRow[] {
  const [first, last] = endsOf(selection);
  const within = (block: number, texts: readonly string[], from = 0): SelectedRow[] =>
    texts.flatMap((text, index) => selectedIn(text, { block, row: from + index }, selection) ?? []);

  const blockCount = Math.min(last.block + 1, viewport.transcript.length) - first.block;
  const blocks = Array.from({ length: blockCount }, (_, step) => first.block + step);
  const below = isCovered ? 0 : viewport.inView.length;
  return [
    ...blocks.flatMap((block) => within(block, viewport.rowsOf(block))),
    ...within(ON_SCREEN, rows.slice(below), below),
  ];
}

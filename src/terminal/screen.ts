import { CURSOR_MARKER, visibleWidth } from "./text.ts";

export interface Surface {
  readonly columns: number;
  readonly rows: number;
  write(data: string): void;
}

const CLEAR_ROW = "\x1b[2K";
/** Steps off the first column first: tmux copies a screen that is cleared from its corner into the scrollback. */
const CLEAR_BELOW = `\r${CLEAR_ROW}\x1b[C\x1b[J\r`;
const RESET = "\x1b[0m";

const up = (count: number): string => (count > 0 ? `\x1b[${count}A` : "");
const bare = (row: string): string => row.replace(CURSOR_MARKER, "");

function findCursor(rows: readonly string[]): { row: number; column: number } | undefined {
  const row = rows.findLastIndex((one) => one.includes(CURSOR_MARKER));
  return row < 0
    ? undefined
    : { row, column: visibleWidth(rows[row]?.split(CURSOR_MARKER)[0] ?? "") };
}

/** Puts rows on the terminal. Only changed rows are written, in one synchronized update, and scrollback is never erased. */
export class Screen {
  /**
   * xterm.js, the terminal of VS Code, rewraps from the bottom up. It moves the cursor down for every row gained, even
   * below the cursor, and skips the row that the cursor is on by then.
   */
  isXtermJs = false;
  private live: readonly string[] = [];
  private cursor = { row: 0, column: 0 };
  private size = "";
  /** What the alternate screen shows; `undefined` while the main one is in use. */
  private full: { rows: readonly string[]; size: string } | undefined;

  constructor(private readonly surface: Surface) {}

  /** `settled` rows go to the terminal's scrollback for good. `live` ones replace the last call's, and must fit on the screen. */
  draw(settled: readonly string[], live: readonly string[]): void {
    const { columns } = this.surface;
    let out = this.leaveFull();
    if (this.size !== this.currentSize()) out += this.erase();
    const previous = settled.length > 0 ? [] : this.live;
    if (
      !out &&
      previous.length === live.length &&
      live.every((row, at) => row === previous[at]) &&
      settled.length === 0
    )
      return;
    out += `\r${up(this.cursor.row)}`;
    for (const row of settled)
      out += `${CLEAR_ROW}${row}${RESET}${row.length > columns && visibleWidth(row) % columns ? "\x1b[K" : ""}\r\n`;
    // With wrapping off, a row whose width the terminal sees differently cannot shift the rest.
    out += `\x1b[?7l${live.map((row, at) => (row === previous[at] ? "" : CLEAR_ROW + bare(row) + RESET)).join("\r\n")}\x1b[?7h`;
    if (live.length === 0) out += CLEAR_BELOW;
    else if (settled.length + live.length < this.live.length) out += `\r\n${CLEAR_BELOW}${up(1)}`;
    const marked = findCursor(live);
    this.live = live;
    this.cursor = marked ?? { row: Math.max(0, live.length - 1), column: 0 };
    this.send(
      `${out}${up(live.length - 1 - this.cursor.row)}\x1b[${this.cursor.column + 1}G`,
      marked !== undefined,
    );
  }

  /** Fills the alternate screen. */
  drawFull(rows: readonly string[]): void {
    const entering = this.full ? "" : `${this.erase()}\x1b[?1049h`;
    const previous = this.full?.size === this.currentSize() ? this.full.rows : [];
    const changed = rows
      .map((row, at) =>
        row === previous[at] ? "" : `\x1b[${at + 1}H${CLEAR_ROW}${bare(row)}${RESET}`,
      )
      .join("");
    const cursor = findCursor(rows);
    this.full = { rows, size: this.currentSize() };
    if (changed)
      this.send(
        `${entering}\x1b[?7l${changed}\x1b[?7h${cursor ? `\x1b[${cursor.row + 1};${cursor.column + 1}H` : ""}`,
        cursor !== undefined,
      );
  }

  /** Leaves the terminal with only what was settled, and the cursor below that. */
  release(): void {
    this.send(this.leaveFull() + this.erase(), true);
  }

  private currentSize(): string {
    return `${this.surface.columns}x${this.surface.rows}`;
  }

  private leaveFull(): string {
    const out = this.full ? "\x1b[?1049l" : "";
    this.full = undefined;
    return out;
  }

  /** After a resize the terminal has rewrapped the live rows, so they take up more than they did. */
  private erase(): string {
    const { columns, rows } = this.surface;
    const { live, cursor } = this;
    const gain = (row: string): number => Math.max(0, Math.ceil(visibleWidth(row) / columns) - 1);
    const above = live.slice(0, cursor.row).reduce((sum, row) => sum + 1 + gain(row), 0);
    // A screen that gets shorter loses the rows below the cursor first.
    const lost = Math.max(0, Number(this.size.split("x")[1]) - rows);
    const below = live.slice(cursor.row, Math.max(0, live.length - lost));
    const drift = this.isXtermJs
      ? below.reduceRight((moved, row, at) => (at === moved ? moved : moved + gain(row)), 0)
      : Math.floor(cursor.column / columns);
    const out = live.length > 0 ? up(above + drift) + CLEAR_BELOW : "";
    this.live = [];
    this.cursor = { row: 0, column: 0 };
    this.size = this.currentSize();
    return out;
  }

  private send(out: string, showCursor: boolean): void {
    this.surface.write(`\x1b[?2026h\x1b[?25l${out}${showCursor ? "\x1b[?25h" : ""}\x1b[?2026l`);
  }
}

import { Graphics } from "./graphics.ts";
import { isNarrow } from "./simple-text.ts";
import { CURSOR_MARKER, graphemes, padToWidth, restyle, unstyled, visibleWidth } from "./text.ts";

export interface Surface {
  readonly columns: number;
  readonly rows: number;
  write(data: string): void;
}

interface Cursor {
  row: number;
  column: number;
}

interface Size {
  columns: number;
  rows: number;
}

export const ENTER_ALTERNATE = "\x1b[?1049h";
export const LEAVE_ALTERNATE = "\x1b[?1049l";

const BEGIN_UPDATE = "\x1b[?2026h";
const END_UPDATE = "\x1b[?2026l";
const HIDE_CURSOR = "\x1b[?25l";
const SHOW_CURSOR = "\x1b[?25h";
const RESET = "\x1b[0m";
const CLEAR_ROW = "\x1b[2K";
const CLEAR_REST_OF_ROW = "\x1b[K";
/**
 * Steps off the first column first: tmux copies a screen that is cleared from its corner into the
 * scrollback.
 */
const CLEAR_BELOW = `\r${CLEAR_ROW}\x1b[C\x1b[J\r`;

const up = (count: number): string => (count > 0 ? `\x1b[${count}A` : "");
const toRow = (row: number): string => `\x1b[${row + 1}H`;
const toColumn = (column: number): string => `\x1b[${column + 1}G`;
const toCell = ({ row, column }: Cursor): string => `\x1b[${row + 1};${column + 1}H`;

/** With wrapping off, a row whose width the terminal sees differently cannot shift the rest. */
const withoutWrapping = (output: string): string => `\x1b[?7l${output}\x1b[?7h`;

/** In these locales a terminal may draw lines and arrows two cells wide. */
const EAST_ASIAN = /^(ja|ko|zh)/.test(process.env.LC_ALL || process.env.LANG || "");

/**
 * A frame may reach a window that has just got narrower. If its rows wrap there, they lie as if
 * they had been drawn first and rewrapped, which is what `erase` counts on. Cut rows would make it
 * go too far up, into finished output.
 */
function wrappingIfSafe(row: string): string {
  const isWidthSure = !EAST_ASIAN && isNarrow(unstyled(row));
  return isWidthSure ? liveRow(row) : withoutWrapping(liveRow(row));
}

function liveRow(row: string): string {
  return CLEAR_ROW + row.replace(CURSOR_MARKER, "") + RESET;
}

function settledRow(row: string, columns: number): string {
  // A row that the terminal wraps runs on into rows that were not cleared.
  const endsMidRow = row.length > columns && visibleWidth(row) % columns !== 0;
  const clearRest = endsMidRow ? CLEAR_REST_OF_ROW : "";
  return `${CLEAR_ROW}${row}${RESET}${clearRest}\r\n`;
}

/** The cursor's cell in inverse, for when the terminal's own cursor is hidden. */
function withPaintedCursor(row: string): string {
  const [before = "", after] = row.split(CURSOR_MARKER);
  if (after === undefined) return row;

  const rest = padToWidth(after, 1);
  const [cell = ""] = graphemes(unstyled(rest));
  return before + restyle(rest, 0, cell.length, (text) => text && `\x1b[7m${text}\x1b[27m`);
}

function areSame(rows: readonly string[], others: readonly string[]): boolean {
  return rows.length === others.length && rows.every((row, index) => row === others[index]);
}

function findCursor(rows: readonly string[]): Cursor | undefined {
  const row = rows.findLastIndex((text) => text.includes(CURSOR_MARKER));
  if (row < 0) return undefined;

  const before = rows[row]?.split(CURSOR_MARKER)[0] ?? "";
  return { row, column: visibleWidth(before) };
}

/** How many more rows than one a row takes once the terminal has rewrapped it. */
function rowsGained(row: string, columns: number): number {
  return Math.max(0, Math.ceil(visibleWidth(row) / columns) - 1);
}

/**
 * Puts rows on the terminal. Only changed rows are written, in one synchronized update, and
 * scrollback is never erased.
 */
export class Screen {
  /**
   * xterm.js, the terminal of VS Code, rewraps from the bottom up. It moves the cursor down for
   * every row gained, even below the cursor, and skips the row that the cursor is on by then.
   */
  isXtermJs = false;
  /** The terminal's own cursor is then hidden, but still put in place for input methods. */
  paintsCursor = false;
  private readonly graphics = new Graphics((data) => this.surface.write(data));
  private live: readonly string[] = [];
  private cursor: Cursor = { row: 0, column: 0 };
  /** The terminal's size when the live rows were drawn. */
  private size: Size = { columns: 0, rows: 0 };
  /** What the alternate screen shows; `undefined` while the main one is in use. */
  private full: { rows: readonly string[]; size: Size } | undefined;

  constructor(private readonly surface: Surface) {}

  /**
   * `settled` rows go to the terminal's scrollback for good. `live` ones replace the last call's,
   * and must fit on the screen.
   */
  draw(settled: readonly string[], live: readonly string[]): void {
    let output = this.leaveFull();
    if (!this.hasSize(this.size)) output += this.erase();
    if (!output && settled.length === 0 && areSame(live, this.live)) return;

    output += this.overwrite(settled, live);

    const marked = findCursor(live);
    const lastRow = Math.max(0, live.length - 1);
    this.live = live;
    this.cursor = marked ?? { row: lastRow, column: 0 };
    output += up(lastRow - this.cursor.row) + toColumn(this.cursor.column);

    this.send(output, marked !== undefined && !this.paintsCursor);
  }

  /** Fills the alternate screen. */
  drawFull(rows: readonly string[]): void {
    const entering = this.full ? "" : this.erase() + ENTER_ALTERNATE;
    if (entering) this.graphics.switchScreens();
    const previous = this.full && this.hasSize(this.full.size) ? this.full.rows : [];
    this.full = { rows, size: this.currentSize() };

    let changes = "";
    for (const [index, row] of rows.entries()) {
      if (row !== previous[index]) changes += toRow(index) + liveRow(this.prepared(row));
    }
    if (!changes) return;

    const cursor = findCursor(rows);
    let output = entering + withoutWrapping(changes);
    if (cursor) output += toCell(cursor);
    this.send(output, cursor !== undefined && !this.paintsCursor);
  }

  /** Leaves the terminal with only what was settled, and the cursor below that. */
  release(): void {
    this.send(this.leaveFull() + this.erase(), true);
  }

  private currentSize(): Size {
    return { columns: this.surface.columns, rows: this.surface.rows };
  }

  private hasSize({ columns, rows }: Size): boolean {
    return columns === this.surface.columns && rows === this.surface.rows;
  }

  /** Writes over the last call's live rows, and ends on the last of the new ones. */
  private overwrite(settled: readonly string[], live: readonly string[]): string {
    let output = `\r${up(this.cursor.row)}`;
    for (const row of settled) output += this.settle(row);

    // Settled rows push the live ones down, so then none of those is where it was.
    const previous = settled.length > 0 ? [] : this.live;
    const changes = live.map((row, index) =>
      row === previous[index] ? "" : wrappingIfSafe(this.prepared(row)),
    );
    output += changes.join("\r\n");

    const hasShrunk = settled.length + live.length < this.live.length;
    if (live.length === 0) output += CLEAR_BELOW;
    else if (hasShrunk) output += `\r\n${CLEAR_BELOW}${up(1)}`;
    return output;
  }

  private settle(marked: string): string {
    const { row, below } = this.graphics.take(marked);
    const output = settledRow(row, this.surface.columns);
    if (!below) return output;

    const margin = /^ */.exec(row)?.[0];
    return `${output}${CLEAR_BELOW}${margin}${below()}\r\n`;
  }

  private prepared(marked: string): string {
    const { row } = this.graphics.take(marked);
    return this.paintsCursor ? withPaintedCursor(row) : row;
  }

  private leaveFull(): string {
    if (!this.full) return "";
    this.full = undefined;
    this.graphics.switchScreens();
    return LEAVE_ALTERNATE;
  }

  private erase(): string {
    let output = "";
    if (this.live.length > 0) output = up(this.rowsAboveCursor() + this.drift()) + CLEAR_BELOW;

    this.live = [];
    this.cursor = { row: 0, column: 0 };
    this.size = this.currentSize();
    return output;
  }

  /** After a resize the terminal has rewrapped the live rows, so they take up more than before. */
  private rowsAboveCursor(): number {
    const above = this.live.slice(0, this.cursor.row);
    return above.reduce((sum, row) => sum + 1 + rowsGained(row, this.surface.columns), 0);
  }

  /** How far rewrapping has moved the cursor down from the start of its own row. */
  private drift(): number {
    const { columns, rows } = this.surface;
    const { live, cursor } = this;
    if (!this.isXtermJs) return Math.floor(cursor.column / columns);

    // A screen that gets shorter loses the rows below the cursor first.
    const lost = Math.max(0, this.size.rows - rows);
    const fromCursor = live.slice(cursor.row, Math.max(0, live.length - lost));

    let moved = 0;
    for (let index = fromCursor.length - 1; index >= 0; index--) {
      const holdsCursor = index === moved;
      if (!holdsCursor) moved += rowsGained(fromCursor[index] ?? "", columns);
    }
    return moved;
  }

  private send(output: string, showsCursor: boolean): void {
    const cursor = showsCursor ? SHOW_CURSOR : "";
    this.surface.write(BEGIN_UPDATE + HIDE_CURSOR + output + cursor + END_UPDATE);
  }
}

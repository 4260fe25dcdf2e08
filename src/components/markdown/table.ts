import type { Tokens } from "marked";
import { visibleWidth, wrap } from "../../terminal/text.ts";
import { theme } from "../theme.ts";
import { styleInline } from "./inline.ts";

const NARROWEST_COLUMN = 6;
/** A bar, and a space on either side of the text. */
const CELL_FRAME = 3;

interface Column {
  /** The width of its widest cell. */
  wanted: number;
  width: number;
  side: Tokens.Table["align"][number] | undefined;
}

export function tableRows({ header, rows, align }: Tokens.Table, width: number): string[] {
  const titles = header.map((cell) => theme.bold(textOf(cell)));
  const body = rows.map((row) => row.map(textOf));

  const columns = titles.map((title, index): Column => {
    const wanted = widestCell(title, body, index);
    return { wanted, width: wanted, side: align[index] };
  });
  fit(columns, width - CELL_FRAME * columns.length - 1);

  if (body.length > 0 && columns.some(isCramped)) return asLists(titles, body, width);
  return asGrid(titles, body, columns);
}

function textOf({ tokens }: Tokens.TableCell): string {
  return styleInline(tokens).replace(/<br ?\/?>/g, "\n");
}

function widestCell(title: string, body: string[][], column: number): number {
  let widest = Math.max(1, visibleWidth(title));
  for (const row of body) widest = Math.max(widest, visibleWidth(row[column] ?? ""));
  return widest;
}

/** Narrow columns keep their width, and the wide ones share the rest. */
function fit(columns: Column[], room: number): void {
  const narrowestFirst = columns.toSorted((a, b) => a.wanted - b.wanted);
  let left = room;

  for (const [rank, column] of narrowestFirst.entries()) {
    const evenShare = Math.floor(left / (columns.length - rank));
    column.width = Math.min(column.wanted, evenShare);
    left -= column.width;
  }
}

function isCramped({ wanted, width }: Column): boolean {
  return width < Math.min(NARROWEST_COLUMN, wanted);
}

/** With too many columns for the screen, each row becomes a list. */
function asLists(titles: string[], body: string[][], width: number): string[] {
  return body.flatMap((cells, index) => {
    const rows = cells.flatMap((cell, column) => wrap(`${titles[column]}: ${cell}`, width));
    if (index > 0) rows.unshift("");
    return rows;
  });
}

function asGrid(titles: string[], body: string[][], columns: Column[]): string[] {
  const records = body.map((cells) => recordRows(cells, columns));
  const isAnyWrapped = records.some((rows) => rows.length > 1);
  const divider = rule("├┼┤", columns);

  const bodyRows = records.flatMap((rows, index) => {
    const isDivided = index === 0 || isAnyWrapped;
    return isDivided ? [divider, ...rows] : rows;
  });
  return [rule("┌┬┐", columns), ...recordRows(titles, columns), ...bodyRows, rule("└┴┘", columns)];
}

function border(text: string): string {
  return theme.fg("mdCodeBlockBorder", text);
}

function rule([left, junction, right]: string, columns: Column[]): string {
  const stretches = columns.map(({ width }) => "─".repeat(Math.max(0, width + 2)));
  return border(left + stretches.join(junction) + right);
}

/** One row of the table, in as many rows of the screen as its tallest cell takes. */
function recordRows(cells: string[], columns: Column[]): string[] {
  const wrapped = columns.map(({ width }, index) => wrap(cells[index] ?? "", width));
  const height = Math.max(...wrapped.map((rows) => rows.length));
  const bar = border("│");

  return Array.from({ length: height }, (_, row) => {
    const parts = columns.map((column, index) => aligned(wrapped[index]?.[row] ?? "", column));
    return `${bar} ${parts.join(` ${bar} `)} ${bar}`;
  });
}

function aligned(text: string, { width, side }: Column): string {
  const spare = Math.max(0, width - visibleWidth(text));

  let before = 0;
  if (side === "right") before = spare;
  if (side === "center") before = Math.floor(spare / 2);
  return " ".repeat(before) + text + " ".repeat(spare - before);
}

import { type Cells, lineEnd, lineStart, type Sheet, type Span, textStart } from "./sheet.ts";

/** What was last cut or yanked. */
export interface Register {
  cells: Cells;
  isLines?: boolean;
}

/** Leaves the cursor at the start of what was added. */
export function replaced(cells: Cells, { from, to }: Span, added: Cells = []): Sheet {
  return { cells: [...cells.slice(0, from), ...added, ...cells.slice(to)], at: from };
}

export function inserted(cells: Cells, at: number, added: Cells): Sheet {
  return replaced(cells, { from: at, to: at }, added);
}

export function removed(cells: Cells, span: Span): Sheet {
  if (!span.isLines) return replaced(cells, span);

  // The last line has no break after it, so it takes the one before.
  const { from, to } = span;
  const whole = to < cells.length ? { from, to: to + 1 } : { from: Math.max(0, from - 1), to };
  const rest = replaced(cells, whole);
  return { ...rest, at: textStart(rest.cells, rest.at) };
}

export function times(cells: Cells, count: number): Cells {
  return Array.from({ length: count }, () => cells).flat();
}

export function put({ cells, at }: Sheet, held: Register, isAfter: boolean, count: number): Sheet {
  if (!held.isLines) {
    const added = times(held.cells, count);
    const place = isAfter ? Math.min(at + 1, lineEnd(cells, at)) : at;
    const end = added.includes("\n") ? place : place + Math.max(0, added.length - 1);
    return { ...inserted(cells, place, added), at: end };
  }

  const line = isAfter ? ["\n", ...held.cells] : [...held.cells, "\n"];
  const place = isAfter ? lineEnd(cells, at) : lineStart(cells, at);
  const whole = inserted(cells, place, times(line, count)).cells;
  return { cells: whole, at: textStart(whole, isAfter ? place + 1 : place) };
}

export function joined(sheet: Sheet): Sheet {
  const { cells } = sheet;
  const from = lineEnd(cells, sheet.at);
  if (from === cells.length) return sheet;

  const to = textStart(cells, from + 1);
  const isBetweenWords = /\S/.test(cells[from - 1] ?? "") && /[^\s)]/.test(cells[to] ?? "");
  return replaced(cells, { from, to }, isBetweenWords ? [" "] : []);
}

export function otherCase(text: string): string {
  return text === text.toLowerCase() ? text.toUpperCase() : text.toLowerCase();
}

/** A folded paste keeps its name. */
export function withOtherCase(cells: Cells, span: Span): Sheet {
  const chosen = cells.slice(span.from, span.to);
  const turned = chosen.map((cell) => (cell.startsWith("[") ? cell : otherCase(cell)));
  return replaced(cells, span, turned);
}

/** Where each key that starts insert mode puts the cursor. */
export const OPENINGS = new Map<string, (sheet: Sheet) => Sheet>([
  ["i", (sheet) => sheet],
  ["a", ({ cells, at }) => ({ cells, at: Math.min(at + 1, lineEnd(cells, at)) })],
  ["I", ({ cells, at }) => ({ cells, at: textStart(cells, at) })],
  ["A", ({ cells, at }) => ({ cells, at: lineEnd(cells, at) })],
  ["O", ({ cells, at }) => inserted(cells, lineStart(cells, at), ["\n"])],
  [
    "o",
    ({ cells, at }) => {
      const end = lineEnd(cells, at);
      return { ...inserted(cells, end, ["\n"]), at: end + 1 };
    },
  ],
]);

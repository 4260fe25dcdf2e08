import { diffWordsWithSpace } from "diff";
import type { ReactNode } from "react";
import { displayable, wrap } from "../terminal/text.ts";
import { Rows } from "./render.tsx";
import { muted, theme } from "./theme.ts";

interface Line {
  mark: string;
  number: string;
  text: string;
}

const COLOURS: Record<string, string> = { "+": "toolDiffAdded", "-": "toolDiffRemoved" };
const LONGEST_COMPARED = 400;

export function diffTotals(diff: string): string {
  const [added, removed] = [/^\+/gm, /^-/gm].map((mark) => diff.match(mark)?.length ?? 0);
  return `${theme.fg("toolDiffAdded", `+${added}`)} ${theme.fg("toolDiffRemoved", `-${removed}`)}`;
}

/** Marks the words that differ, unless so little is shared that the marks would be noise. */
function markWords(old: Line, now: Line): void {
  if (old.text.length + now.text.length > 2 * LONGEST_COMPARED) return;
  const parts = diffWordsWithSpace(old.text, now.text);
  const shared = parts.reduce(
    (sum, { added, removed, value }) => sum + (added || removed ? 0 : value.trim().length),
    0,
  );
  if (shared < Math.max(old.text.trim().length, now.text.trim().length) / 3) return;
  old.text = parts
    .map(({ added, removed, value }) => (added ? "" : removed ? theme.inverse(value) : value))
    .join("");
  now.text = parts
    .map(({ added, removed, value }) => (removed ? "" : added ? theme.inverse(value) : value))
    .join("");
}

/** Draws the numbered diff that edit and write report. */
export function diffRows(diff: string, width: number): string[] {
  const lines = displayable(diff)
    .split("\n")
    .map((row): Line => {
      const [, mark = " ", number = "", text = row] = /^([ +-])( *\d+) (.*)$/s.exec(row) ?? [];
      return { mark, number, text };
    });
  for (const { index, 1: removed = "", 2: added = "" } of lines
    .map(({ mark }) => mark)
    .join("")
    .matchAll(/(-+)(\+*)/g)) {
    for (let at = index; at < index + Math.min(removed.length, added.length); at++)
      markWords(lines[at] as Line, lines[at + removed.length] as Line);
  }
  return lines.flatMap(({ mark, number, text }) => {
    if (!number) return wrap(muted(text.replace(/\.\.\.$/, "⋮").slice(1)), width);
    const paint = (part: string): string => theme.fg(COLOURS[mark] ?? "toolDiffContext", part);
    return wrap(paint(text), width - number.length - 3, false).map(
      (row, at) => `${muted(at ? " ".repeat(number.length) : number)} ${paint(mark)} ${row}`,
    );
  });
}

export function Diff({ diff, width }: { diff: string; width: number }): ReactNode {
  return <Rows rows={diffRows(diff, width)} />;
}

import { type Change, diffWordsWithSpace } from "diff";
import type { ReactNode } from "react";
import { displayable, wrap } from "../terminal/text.ts";
import { Rows } from "./render.tsx";
import { muted, theme } from "./theme.ts";

interface Line {
  /** `+`, `-` or a space. */
  mark: string;
  /** Empty for a line that stands for those left out. */
  number: string;
  text: string;
}

const NUMBERED_LINE = /^([ +-])( *\d+) (.*)$/s;
/** In the lines' marks: some that were removed, and any that took their place. */
const REPLACEMENT = /(-+)(\+*)/g;
const COLOURS = new Map([
  ["+", "toolDiffAdded"],
  ["-", "toolDiffRemoved"],
]);
const LONGEST_COMPARED = 400;

export function diffTotals(diff: string): string {
  const added = diff.match(/^\+/gm)?.length ?? 0;
  const removed = diff.match(/^-/gm)?.length ?? 0;
  return `${theme.fg("toolDiffAdded", `+${added}`)} ${theme.fg("toolDiffRemoved", `-${removed}`)}`;
}

/** Draws the numbered diff that edit and write report. */
export function diffRows(diff: string, width: number): string[] {
  const lines = displayable(diff).split("\n").map(parseLine);
  markReplacements(lines);
  return lines.flatMap((line) => lineRows(line, width));
}

export function Diff({ diff, width }: { diff: string; width: number }): ReactNode {
  return <Rows rows={diffRows(diff, width)} />;
}

function parseLine(source: string): Line {
  const [, mark = " ", number = "", text = source] = NUMBERED_LINE.exec(source) ?? [];
  return { mark, number, text };
}

/** Pairs each removed line with the one that was added in its place. */
function markReplacements(lines: Line[]): void {
  const marks = lines.map(({ mark }) => mark).join("");

  for (const match of marks.matchAll(REPLACEMENT)) {
    const [, removed = "", added = ""] = match;
    const end = match.index + Math.min(removed.length, added.length);
    for (let index = match.index; index < end; index++) {
      markWords(lines[index] as Line, lines[index + removed.length] as Line);
    }
  }
}

/** Marks the words that differ, unless so little is shared that the marks would be noise. */
function markWords(before: Line, after: Line): void {
  if (before.text.length + after.text.length > 2 * LONGEST_COMPARED) return;

  const parts = diffWordsWithSpace(before.text, after.text);
  const shared = parts.filter(isShared).reduce((sum, { value }) => sum + value.trim().length, 0);
  const longest = Math.max(before.text.trim().length, after.text.trim().length);
  if (shared < longest / 3) return;

  before.text = markedText(parts.filter(({ added }) => !added));
  after.text = markedText(parts.filter(({ removed }) => !removed));
}

function isShared({ added, removed }: Change): boolean {
  return !added && !removed;
}

function markedText(parts: Change[]): string {
  return parts.map((part) => (isShared(part) ? part.value : theme.inverse(part.value))).join("");
}

function lineRows({ mark, number, text }: Line, width: number): string[] {
  if (!number) return wrap(muted(text.replace(/\.\.\.$/, "⋮").slice(1)), width);

  const colour = COLOURS.get(mark) ?? "toolDiffContext";
  const rows = wrap(theme.fg(colour, text), width - number.length - 3, false);
  return rows.map((row, index) => {
    const label = index === 0 ? number : " ".repeat(number.length);
    return `${muted(label)} ${theme.fg(colour, mark)} ${row}`;
  });
}

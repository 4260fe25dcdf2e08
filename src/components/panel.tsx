import { Box, Text } from "ink";
import type { ReactNode } from "react";
import { truncateToWidth, visibleWidth, wrap } from "../terminal/text.ts";
import { Gutter, Rows } from "./render.tsx";
import { accent, muted, theme } from "./theme.ts";

export interface PanelProps {
  title: string;
  /** Shown at the right of the title, such as a position in a list. */
  aside?: string;
  /** The last ones go first when they do not fit. */
  hints: string[];
  hintRows?: number;
  width: number;
  children?: ReactNode;
}

export function hintRowsOf(hints: string[], width: number, limit: number): string[] {
  const rows = [""];
  for (const hint of hints) {
    const joined = [rows.at(-1), hint].filter(Boolean).join(" · ");
    if (visibleWidth(joined) <= width - 2) rows[rows.length - 1] = joined;
    else if (rows.length < limit) rows.push(truncateToWidth(hint, width - 2));
  }
  return rows.filter(Boolean).map(muted);
}

/** The title sits in the rule when it fits there, and below it when it does not. */
export function titleRows(title: string, aside: string, width: number): string[] {
  const line = (count: number): string => theme.fg("borderAccent", "─".repeat(Math.max(0, count)));
  const right = aside && ` ${muted(aside)} ${line(1)}`;
  const spare = width - visibleWidth(title + right) - 3;
  if (spare >= 0 && !title.includes("\n"))
    return [`${line(1)} ${theme.bold(accent(title))} ${line(spare)}${right}`];
  return [
    line(width - visibleWidth(right)) + right,
    ...wrap(theme.bold(title), width - 2).map((row) => `  ${row}`),
  ];
}

/** The frame of whatever takes the editor's place. */
export function Panel({
  title,
  aside = "",
  hints,
  hintRows = 1,
  width,
  children,
}: PanelProps): ReactNode {
  return (
    <Box flexDirection="column">
      <Rows rows={titleRows(title, aside, width)} />
      {children}
      <Gutter>
        <Text>{hintRowsOf(hints, width, hintRows).join("\n")}</Text>
      </Gutter>
    </Box>
  );
}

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

/** Fills at most `limit` rows. */
export function hintRowsOf(hints: string[], width: number, limit: number): string[] {
  const room = width - 2;
  const rows = [""];

  for (const hint of hints) {
    const joined = [rows.at(-1), hint].filter(Boolean).join(" · ");
    if (visibleWidth(joined) <= room) rows[rows.length - 1] = joined;
    else if (rows.length < limit) rows.push(truncateToWidth(hint, room));
  }
  return rows.filter(Boolean).map(muted);
}

function rule(length: number): string {
  return theme.fg("borderAccent", "─".repeat(Math.max(0, length)));
}

/** The title sits in the rule when it fits there, and below it when it does not. */
export function titleRows(title: string, aside: string, width: number): string[] {
  let right = "";
  if (aside) right = ` ${muted(aside)} ${rule(1)}`;

  const spare = width - visibleWidth(title + right) - 3;
  const fitsInRule = spare >= 0 && !title.includes("\n");
  if (fitsInRule) return [`${rule(1)} ${theme.bold(accent(title))} ${rule(spare)}${right}`];

  const below = wrap(theme.bold(title), width - 2).map((row) => `  ${row}`);
  return [rule(width - visibleWidth(right)) + right, ...below];
}

/** The frame of whatever takes the editor's place. */
export function Panel(props: PanelProps): ReactNode {
  const { title, aside = "", hints, hintRows = 1, width, children } = props;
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

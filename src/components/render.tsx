import { Box, renderToString, Text } from "ink";
import type { ReactElement, ReactNode } from "react";
import { CURSOR_MARKER } from "../terminal/text.ts";
import { theme } from "./theme.ts";

/** Ink drops escape codes that it does not know, so the cursor's cell goes through it as blinking text. */
export const markCursor = (cell: string): string => `\x1b[5m${cell}\x1b[25m`;

/** Lays an element out with Ink, as rows for the screen writer. */
export function renderRows(element: ReactElement, columns: number): string[] {
  const rows = renderToString(element, { columns }).split("\n");
  return rows.map((row) =>
    row.includes("\x1b[5m") ? row.replace("\x1b[5m", CURSOR_MARKER).replace("\x1b[25m", "") : row,
  );
}

/** A `renderRows` for one place on the screen, which does nothing while the element's props stay the same. */
export function memoized(): typeof renderRows {
  let last = { key: "", rows: [] as string[] };
  return (element, columns) => {
    const key = JSON.stringify([element.props, columns, theme.version]);
    if (key !== last.key) last = { key, rows: renderRows(element, columns) };
    return last.rows;
  };
}

/** Rows that are already broken to fit. */
export function Rows({ rows }: { rows: readonly string[] }): ReactNode {
  return rows.length > 0 ? <Text>{rows.map((row) => row || " ").join("\n")}</Text> : null;
}

/** Puts a mark in a two-cell margin beside its children. */
export function Gutter({ mark = "", children }: { mark?: string; children: ReactNode }): ReactNode {
  return (
    <Box>
      <Box width={2} flexShrink={0}>
        <Text>{mark}</Text>
      </Box>
      <Box flexDirection="column" flexGrow={1}>
        {children}
      </Box>
    </Box>
  );
}

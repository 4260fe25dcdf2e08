import { Box, renderToString, Text } from "ink";
import type { ReactElement, ReactNode } from "react";
import { CURSOR_MARKER } from "../terminal/text.ts";
import { look, outputMargin } from "./look.ts";
import { theme } from "./theme.ts";

const BLINK_ON = "\x1b[5m";
const BLINK_OFF = "\x1b[25m";

/** Ink drops escape codes that it does not know, so the cursor's cell goes through as blinking. */
export function markCursor(cell: string): string {
  return BLINK_ON + cell + BLINK_OFF;
}

export function restoreCursor(row: string): string {
  if (!row.includes(BLINK_ON)) return row;
  return row.replace(BLINK_ON, CURSOR_MARKER).replace(BLINK_OFF, "");
}

/** Lays an element out with Ink, as rows for the screen writer. */
export function renderRows(element: ReactElement, columns: number): string[] {
  return renderToString(element, { columns }).split("\n").map(restoreCursor);
}

/**
 * A `renderRows` for one place on the screen, which does nothing while the element's props stay the
 * same.
 */
export function memoized(): typeof renderRows {
  let lastKey = "";
  let lastRows: string[] = [];

  return (element, columns) => {
    const key = JSON.stringify([element.props, columns, theme.version]);
    if (key !== lastKey) {
      lastRows = renderRows(element, columns);
      lastKey = key;
    }
    return lastRows;
  };
}

/** Rows that are already broken to fit. */
export function Rows({ rows }: { rows: readonly string[] }): ReactNode {
  if (rows.length === 0) return null;
  return <Text>{rows.map((row) => row || " ").join("\n")}</Text>;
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

const NO_LINES = {
  top: "",
  topLeft: "",
  topRight: "",
  right: "",
  bottom: "",
  bottomLeft: "",
  bottomRight: "",
};

/** What goes below a heading, set in by the output's margin. That margin may hold a bar. */
export function Output({ bar, children }: { bar?: string; children: ReactNode }): ReactNode {
  if (!bar || !look.isPadded) {
    return (
      <Box flexDirection="column" paddingLeft={outputMargin().length}>
        {children}
      </Box>
    );
  }

  const style = { ...NO_LINES, left: bar };
  const sides = { borderTop: false, borderRight: false, borderBottom: false };
  return (
    <Box flexDirection="column" paddingLeft={1} borderStyle={style} {...sides}>
      {children}
    </Box>
  );
}

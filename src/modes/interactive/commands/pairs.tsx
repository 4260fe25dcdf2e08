import { Gutter, Rows, renderRows } from "../../../components/render.tsx";
import { accent, theme } from "../../../components/theme.ts";
import { oneLine, padToWidth, visibleWidth, wrap } from "../../../terminal/text.ts";
import type { Display } from "../screen/display.ts";

export type Pair = [name: string, value: string];

const WIDEST_NAME = 24;
const GAP = 2;
const GUTTER_WIDTH = 2;

/** A name too long for its column gets its own row. */
function pairRows([name, value]: Pair, column: number, width: number): string[] {
  const valueRows = wrap(value, width - column);
  const indent = padToWidth("", column);
  if (visibleWidth(name) >= column) {
    return [...wrap(accent(name), width), ...valueRows.map((row) => indent + row)];
  }

  const beside = padToWidth(accent(name), column);
  return valueRows.map((row, index) => (index === 0 ? beside : indent) + row);
}

function tableRows(title: string, pairs: Pair[], width: number): string[] {
  const longestName = Math.max(...pairs.map(([name]) => visibleWidth(name)));
  const column = Math.min(WIDEST_NAME, Math.floor(width / 3), longestName) + GAP;
  const body = pairs.flatMap((pair) => pairRows(pair, column, width - GUTTER_WIDTH));

  const table = (
    <Gutter>
      <Rows rows={[theme.bold(title), ...body]} />
    </Gutter>
  );
  return renderRows(table, width);
}

/** Adds names with their values to the transcript, in two columns. */
export function showPairs(display: Display, title: string, given: Pair[]): void {
  const pairs = given.map(([name, value]): Pair => [oneLine(name), oneLine(value)]);
  display.add({ kind: "banner", rows: (width) => tableRows(title, pairs, width) });
}

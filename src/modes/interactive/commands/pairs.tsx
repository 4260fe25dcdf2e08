import { Gutter, Rows, renderRows } from "../../../components/render.tsx";
import { accent, theme } from "../../../components/theme.ts";
import { oneLine, padToWidth, visibleWidth, wrap } from "../../../terminal/text.ts";
import type { App } from "../app.ts";

const WIDEST_NAME = 24;

/** Adds names with their values to the transcript, in two columns. A name too long for its column gets its own row. */
export function showPairs({ display }: App, title: string, given: string[][]): void {
  const pairs = given.map((pair) => pair.map(oneLine));
  const rows = (width: number): string[] => {
    const column =
      Math.min(
        WIDEST_NAME,
        Math.floor(width / 3),
        Math.max(...pairs.map(([name = ""]) => visibleWidth(name))),
      ) + 2;
    const body = pairs.flatMap(([name = "", value = ""]) => {
      const isBeside = visibleWidth(name) < column;
      const values = wrap(value, width - 2 - column).map(
        (row, at) => padToWidth(at === 0 && isBeside ? accent(name) : "", column) + row,
      );
      return isBeside ? values : [...wrap(accent(name), width - 2), ...values];
    });
    return renderRows(
      <Gutter>
        <Rows rows={[theme.bold(title), ...body]} />
      </Gutter>,
      width,
    );
  };
  display.add({ kind: "banner", rows });
}

import type { ReactNode } from "react";
import { truncateToWidth, visibleWidth, wrap } from "../terminal/text.ts";
import { Rows } from "./render.tsx";
import { accent, muted, theme } from "./theme.ts";

/** Both texts are already safe to draw. */
export interface ListItem {
  label: string;
  detail?: string;
}

const NARROWEST_DETAIL = 10;

/** Labels with their details in a second column. When there is little room, the details give way first. */
export function List({
  items,
  selected,
  width,
  wraps,
}: {
  items: ListItem[];
  selected: number;
  width: number;
  wraps?: boolean;
}): ReactNode {
  const widest = (field: keyof ListItem): number =>
    Math.max(0, ...items.map((item) => (item.detail ? visibleWidth(item[field] ?? "") : 0)));
  const room = width - 2;
  const column = Math.min(
    widest("label"),
    Math.max(Math.ceil(room * 0.6), room - widest("detail") - 2),
  );
  const rows = items.flatMap(({ label, detail }, at) => {
    const paint = (text: string): string => (at === selected ? theme.bold(accent(text)) : text);
    const mark = at === selected ? accent("› ") : "  ";
    if (!detail || room - column - 2 < Math.min(NARROWEST_DETAIL, widest("detail")))
      return (wraps ? wrap(paint(label), room) : [paint(truncateToWidth(label, room))]).map(
        (row, line) => (line ? "  " : mark) + row,
      );
    return `${mark}${paint(truncateToWidth(label, column, "…", true))}  ${muted(truncateToWidth(detail, room - column - 2))}`;
  });
  return <Rows rows={rows} />;
}

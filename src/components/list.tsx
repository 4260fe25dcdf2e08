import type { ReactNode } from "react";
import { truncateToWidth, visibleWidth, wrap } from "../terminal/text.ts";
import { Rows } from "./render.tsx";
import { accent, muted, type Paint, plain, theme } from "./theme.ts";

/** Both texts are already safe to draw. */
export interface ListItem {
  label: string;
  detail?: string;
}

export interface ListProps {
  items: ListItem[];
  selected: number;
  width: number;
  /** Lets a label that has no detail beside it take more than one row. */
  wraps?: boolean;
}

interface Columns {
  label: number;
  detail: number;
}

const NARROWEST_DETAIL = 10;
const GAP = "  ";
const NO_MARK = "  ";

/** Where a page of `size` items starts, to have the selected one as near its middle as it can. */
export function firstInView(selected: number, count: number, size: number): number {
  const centred = selected - Math.floor(size / 2);
  return Math.max(0, Math.min(centred, count - size));
}

/** Labels with their details in a second column. With little room, the details give way first. */
export function List({ items, selected, width, wraps }: ListProps): ReactNode {
  const room = width - NO_MARK.length;
  const columns = columnsOf(items, room);

  const rowsOf = ({ label, detail }: ListItem, paint: Paint): string[] => {
    if (detail && columns) {
      const left = paint(truncateToWidth(label, columns.label, "…", true));
      return [left + GAP + muted(truncateToWidth(detail, columns.detail))];
    }
    if (wraps) return wrap(paint(label), room);
    return [paint(truncateToWidth(label, room))];
  };

  const rows = items.flatMap((item, index) => {
    if (index === selected) return withMark(accent("› "), rowsOf(item, highlighted));
    return withMark(NO_MARK, rowsOf(item, plain));
  });
  return <Rows rows={rows} />;
}

const highlighted: Paint = (text) => theme.bold(accent(text));

function withMark(mark: string, rows: string[]): string[] {
  return rows.map((row, index) => (index === 0 ? mark : NO_MARK) + row);
}

/** `undefined` when the details would be too narrow to read. */
function columnsOf(items: ListItem[], room: number): Columns | undefined {
  let widestLabel = 0;
  let widestDetail = 0;
  for (const { label, detail } of items) {
    if (!detail) continue;
    widestLabel = Math.max(widestLabel, visibleWidth(label));
    widestDetail = Math.max(widestDetail, visibleWidth(detail));
  }

  const labelRoom = Math.max(Math.ceil(room * 0.6), room - widestDetail - GAP.length);
  const label = Math.min(widestLabel, labelRoom);
  const detail = room - label - GAP.length;
  if (detail < Math.min(NARROWEST_DETAIL, widestDetail)) return undefined;
  return { label, detail };
}

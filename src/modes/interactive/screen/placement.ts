import type { Component, OverlayBounds, OverlayOptions } from "../../../extensions/ui-types.ts";
import { padToWidth, sliceByColumn } from "../../../terminal/text.ts";
import { hostedRows } from "./hosting.ts";

type Size = OverlayOptions["width"];
type Margins = Record<"top" | "right" | "bottom" | "left", number>;

/** What decides where a box starts, across or down. */
interface Axis {
  /** The row or column that was asked for. It goes before `share`. */
  position: Size;
  /** 0 for the near edge, 1 for the far one. */
  share: number;
  offset: number;
  /** At the near edge. */
  margin: number;
  /** The cells between the margins that the box does not fill. */
  spare: number;
}

const DEFAULT_WIDTH = 80;
const RESET_STYLE = "\x1b[0m";

function cells(size: Size, whole: number): number | undefined {
  if (typeof size !== "string") return size;
  return Math.floor((whole * Number.parseFloat(size)) / 100);
}

function marginsOf({ margin = 0 }: OverlayOptions): Margins {
  if (typeof margin === "number") {
    return { top: margin, right: margin, bottom: margin, left: margin };
  }
  return {
    top: margin.top ?? 0,
    right: margin.right ?? 0,
    bottom: margin.bottom ?? 0,
    left: margin.left ?? 0,
  };
}

function shareOf(anchor: string, nearEdge: string, farEdge: string): number {
  if (anchor.includes(nearEdge)) return 0;
  if (anchor.includes(farEdge)) return 1;
  return 0.5;
}

function wantedGap({ position, share, margin, spare }: Axis): number {
  if (typeof position === "number") return position - margin;
  return cells(position, spare) ?? Math.floor(spare * share);
}

function startOf(axis: Axis): number {
  const gap = Math.min(axis.spare, wantedGap(axis) + axis.offset);
  return axis.margin + Math.max(0, gap);
}

/** Draws a component over a whole screen of rows, where its options put it. */
export function drawOver(
  screen: string[],
  screenWidth: number,
  component: Component,
  options: OverlayOptions,
): OverlayBounds {
  const { anchor = "center", offsetX = 0, offsetY = 0, minWidth = 0 } = options;
  const margins = marginsOf(options);
  const roomAcross = Math.max(1, screenWidth - margins.left - margins.right);
  const roomDown = Math.max(1, screen.length - margins.top - margins.bottom);

  const wantedWidth = cells(options.width, screenWidth) ?? DEFAULT_WIDTH;
  const width = Math.min(roomAcross, Math.max(minWidth, wantedWidth));
  const maxHeight = Math.min(roomDown, cells(options.maxHeight, screen.length) ?? roomDown);
  const rows = hostedRows(component, width).slice(0, maxHeight);

  const top = startOf({
    position: options.row,
    share: shareOf(anchor, "top", "bottom"),
    offset: offsetY,
    margin: margins.top,
    spare: roomDown - rows.length,
  });
  const left = startOf({
    position: options.col,
    share: shareOf(anchor, "left", "right"),
    offset: offsetX,
    margin: margins.left,
    spare: roomAcross - width,
  });

  for (const [index, row] of rows.entries()) {
    const covered = screen[top + index];
    if (covered === undefined) break;

    const before = padToWidth(sliceByColumn(covered, 0, left), left);
    const after = sliceByColumn(covered, left + width, screenWidth - left - width);
    screen[top + index] = [before, padToWidth(row, width), after].join(RESET_STYLE);
  }
  return { row: top, col: left, width, height: rows.length };
}

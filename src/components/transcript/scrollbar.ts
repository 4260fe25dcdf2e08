import { padToWidth, visibleWidth } from "../../terminal/text.ts";
import { theme } from "../theme.ts";
import type { Viewport } from "./viewport.ts";

/** Only this many blocks on each side of the view are drawn to learn their height. */
const MEASURED_BLOCKS = 30;
const USUAL_BLOCK_ROWS = 8;

/** Puts a bar in the last column of the viewport's rows. It never covers text. */
export function withScrollbar(
  rows: readonly string[],
  viewport: Viewport,
  width: number,
): readonly string[] {
  const height = viewport.inView.length;
  const { above, total } = extentOf(viewport);
  if (total <= height) return rows;

  const size = Math.max(1, Math.round((height * height) / total));
  const top = Math.round((above / (total - height)) * (height - size));
  const thumb = theme.fg("scrollbarThumb", "┃");
  const track = theme.fg("scrollbarTrack", "│");

  return rows.map((row, index) => {
    if (index >= height || visibleWidth(row) >= width) return row;
    const isThumb = index >= top && index < top + size;
    return padToWidth(row, width - 1) + (isThumb ? thumb : track);
  });
}

/** In rows: how many lie above the view, and how many there are. */
function extentOf(viewport: Viewport): { above: number; total: number } {
  const { first, transcript } = viewport;
  const from = Math.max(0, first.block - MEASURED_BLOCKS);
  const lastInView = viewport.inView.at(-1)?.block ?? first.block;
  const to = Math.min(transcript.length, lastInView + MEASURED_BLOCKS);

  let above = 0;
  let total = from * USUAL_BLOCK_ROWS;
  for (let block = from; block < to; block++) {
    if (block === first.block) above = total + first.row;
    total += viewport.rowsOf(block).length;
  }
  return { above, total: total + (transcript.length - to) * USUAL_BLOCK_ROWS };
}

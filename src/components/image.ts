import { imageDimensionsFromData } from "image-dimensions";
import type { ImageContent } from "../protocol/messages.ts";
import { MOST_PICTURE_ROWS, pictureRows } from "../terminal/graphics.ts";
import { oneLine, truncateToWidth } from "../terminal/text.ts";
import { formatSize } from "../tools/truncate.ts";
import { look, outputMargin } from "./look.ts";
import { muted } from "./theme.ts";

/** In pixels, for a usual font. Both protocols keep a picture's shape within the cells it gets. */
const CELL = { width: 9, height: 18 };

/** A small picture is not blown up, and a tall one gets narrower. */
function cellsFor(size: { width: number; height: number }, room: number) {
  const wanted = { columns: size.width / CELL.width, rows: size.height / CELL.height };
  const scale = Math.min(1, room / wanted.columns, MOST_PICTURE_ROWS / wanted.rows);
  return {
    columns: Math.max(1, Math.round(wanted.columns * scale)),
    rows: Math.max(1, Math.round(wanted.rows * scale)),
  };
}

function rowsOf({ data, mimeType }: ImageContent, width: number): string[] {
  const bytes = Buffer.from(String(data), "base64");
  const size = imageDimensionsFromData(new Uint8Array(bytes));
  const facts = [
    oneLine(String(mimeType)),
    size && `${size.width}×${size.height}`,
    formatSize(bytes.length),
  ];
  const caption = muted(truncateToWidth(`[${facts.filter(Boolean).join(" · ")}]`, width));
  if (!look.images || !size?.width || !size.height) return [caption];

  const cells = cellsFor(size, Math.min(Math.floor(look.imageColumns), width));
  return pictureRows(
    { protocol: look.images, data, isPng: size.type === "png", ...cells },
    caption,
  );
}

/** Each image's caption and, where the terminal can draw it, the image. They bypass Ink. */
export function imageRows(images: ImageContent[], width: number): string[] {
  const margin = outputMargin();
  return images.flatMap((image) => rowsOf(image, width - 2)).map((row) => margin + row);
}

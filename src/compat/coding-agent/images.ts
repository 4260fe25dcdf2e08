import { open } from "node:fs/promises";
import { imageTypeOf } from "../../tools/images.ts";

interface Limits {
  maxWidth?: number;
  maxHeight?: number;
  /** Of the base64 text. */
  maxBytes?: number;
  jpegQuality?: number;
}

interface Resized {
  data: string;
  mimeType: string;
  originalWidth: number;
  originalHeight: number;
  width: number;
  height: number;
  wasResized: boolean;
}

const SIGNATURE_BYTES = 12;

/** `null` for an image that is damaged or stays too large, and when sharp is not installed. */
export function resizeImage(
  bytes: Uint8Array,
  mimeType: string,
  limits: Limits = {},
): Promise<Resized | null> {
  return fit(Buffer.from(bytes), mimeType, limits).catch(() => null);
}

async function fit(bytes: Buffer, mimeType: string, limits: Limits): Promise<Resized | null> {
  const { maxWidth = 2000, maxHeight = 2000, maxBytes = 4.5 * 2 ** 20, jpegQuality = 80 } = limits;
  const { default: sharp } = await import("sharp");
  const { width, height } = await sharp(bytes).metadata();
  const original = { originalWidth: width, originalHeight: height };

  const data = bytes.toString("base64");
  const fitsAlready = width <= maxWidth && height <= maxHeight && data.length <= maxBytes;
  if (fitsAlready) return { ...original, data, mimeType, width, height, wasResized: false };

  const fitted = sharp(bytes)
    .rotate()
    .resize(maxWidth, maxHeight, { fit: "inside", withoutEnlargement: true });
  for (const encoded of [fitted.clone().png(), fitted.jpeg({ quality: jpegQuality })]) {
    const { data: smaller, info } = await encoded.toBuffer({ resolveWithObject: true });
    const image = { data: smaller.toString("base64"), mimeType: `image/${info.format}` };
    const size = { width: info.width, height: info.height };
    if (image.data.length <= maxBytes) return { ...original, ...image, ...size, wasResized: true };
  }
  return null;
}

export function formatDimensionNote(image: Resized): string | undefined {
  if (!image.wasResized) return undefined;

  const { originalWidth, originalHeight, width, height } = image;
  return `[The image was scaled from ${originalWidth}x${originalHeight} to ${width}x${height}.]`;
}

export async function convertToPng(
  data: string,
  mimeType: string,
): Promise<{ data: string; mimeType: string } | null> {
  if (mimeType === "image/png") return { data, mimeType };
  try {
    const { default: sharp } = await import("sharp");
    const png = await sharp(Buffer.from(data, "base64")).rotate().png().toBuffer();
    return { data: png.toString("base64"), mimeType: "image/png" };
  } catch {
    return null;
  }
}

export async function detectSupportedImageMimeTypeFromFile(file: string): Promise<string | null> {
  const handle = await open(file);
  const { buffer } = await handle.read(Buffer.alloc(SIGNATURE_BYTES)).finally(() => handle.close());
  return imageTypeOf(buffer) ?? null;
}

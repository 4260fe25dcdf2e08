import type { Sharp } from "sharp";
import type { ImageContent } from "../protocol/messages.ts";
import { errorText } from "../support/errors.ts";
import { formatSize } from "./truncate.ts";

interface Image {
  bytes: Buffer;
  mimeType: string;
}

type OpenImage = (bytes: Buffer) => Sharp;

export const IMAGE_FILE_LIMIT = 64 * 2 ** 20;
const LONGEST_SIDE = 2000;
/** Stays under the strictest provider's 5 MB once it is base64. */
const SENT_LIMIT = 3.6 * 2 ** 20;

const SIGNATURES = [
  { mimeType: "image/png", signature: /^\x89PNG\r\n/ },
  { mimeType: "image/jpeg", signature: /^\xff\xd8\xff/ },
  { mimeType: "image/gif", signature: /^GIF8[79]a/ },
  { mimeType: "image/webp", signature: /^RIFF.{4}WEBP/s },
];

export function imageTypeOf(bytes: Buffer): string | undefined {
  const start = bytes.toString("latin1", 0, 12);
  return SIGNATURES.find(({ signature }) => signature.test(start))?.mimeType;
}

/**
 * An image that every provider accepts. A damaged one is refused here, as it would fail each later
 * request.
 */
export async function prepareImage(
  original: Buffer,
  mimeType: string,
  autoResize = true,
): Promise<ImageContent> {
  let image: Image = { bytes: original, mimeType };

  const sharp = await loadSharp();
  try {
    if (sharp) image = await checkAndFit(sharp, image, autoResize);
  } catch (error) {
    const [cause] = errorText(error).split("\n");
    throw new Error(`the image is damaged (${cause})`);
  }

  if (image.bytes.length > SENT_LIMIT) {
    const size = formatSize(image.bytes.length);
    throw new Error(`the image is ${size}. Make it smaller than ${formatSize(SENT_LIMIT)}`);
  }
  return { type: "image", data: image.bytes.toString("base64"), mimeType: image.mimeType };
}

/** sharp is optional. Without it, an image goes out as it is. */
async function loadSharp(): Promise<OpenImage | undefined> {
  try {
    const { default: sharp } = await import("sharp");
    return sharp;
  } catch {
    return undefined;
  }
}

async function checkAndFit(sharp: OpenImage, image: Image, autoResize: boolean): Promise<Image> {
  const { width, height } = await sharp(image.bytes).metadata();
  const isLarge = Math.max(width, height) > LONGEST_SIDE || image.bytes.length > SENT_LIMIT;

  // Only decoding all of an image shows its damage, so this is done for a small one too.
  const fitted = sharp(image.bytes)
    .rotate()
    .resize(LONGEST_SIDE, LONGEST_SIDE, { fit: "inside", withoutEnlargement: true });
  const fittedBytes = await fitted.toBuffer();

  if (!autoResize || !isLarge) return image;
  if (fittedBytes.length <= SENT_LIMIT) return { bytes: fittedBytes, mimeType: image.mimeType };
  return { bytes: await fitted.jpeg({ quality: 80 }).toBuffer(), mimeType: "image/jpeg" };
}

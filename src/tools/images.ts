import type { ImageContent } from "../protocol/messages.ts";
import { errorText } from "../support/errors.ts";
import { formatSize } from "./truncate.ts";

export const IMAGE_FILE_LIMIT = 64 * 2 ** 20;
const LONGEST_SIDE = 2000;
/** Stays under the strictest provider's 5 MB once it is base64. */
const SENT_LIMIT = 3.6 * 2 ** 20;

const SIGNATURES: [string, RegExp][] = [
  ["image/png", /^\x89PNG\r\n/],
  ["image/jpeg", /^\xff\xd8\xff/],
  ["image/gif", /^GIF8[79]a/],
  ["image/webp", /^RIFF.{4}WEBP/s],
];

export function imageTypeOf(bytes: Buffer): string | undefined {
  const start = bytes.toString("latin1", 0, 12);
  return SIGNATURES.find(([, signature]) => signature.test(start))?.[0];
}

/** An image that every provider accepts. A damaged one is refused here, as it would fail each later request. */
export async function prepareImage(
  original: Buffer,
  mimeType: string,
  autoResize = true,
): Promise<ImageContent> {
  const sharp = await import("sharp").then(
    (module) => module.default,
    () => undefined,
  );
  let image = { bytes: original, mimeType };
  try {
    const size = await sharp?.(original).metadata();
    const isLarge =
      size && (Math.max(size.width, size.height) > LONGEST_SIDE || original.length > SENT_LIMIT);
    const fitted = sharp?.(original)
      .rotate()
      .resize(LONGEST_SIDE, LONGEST_SIDE, { fit: "inside", withoutEnlargement: true });
    const bytes = await fitted?.toBuffer();
    if (autoResize && isLarge && bytes) image = { bytes, mimeType };
    if (autoResize && fitted && image.bytes.length > SENT_LIMIT)
      image = { bytes: await fitted.jpeg({ quality: 80 }).toBuffer(), mimeType: "image/jpeg" };
  } catch (error) {
    throw new Error(`the image is damaged (${errorText(error).split("\n")[0]})`);
  }
  if (image.bytes.length > SENT_LIMIT)
    throw new Error(
      `the image is ${formatSize(image.bytes.length)}. Make it smaller than ${formatSize(SENT_LIMIT)}`,
    );
  return { type: "image", data: image.bytes.toString("base64"), mimeType: image.mimeType };
}

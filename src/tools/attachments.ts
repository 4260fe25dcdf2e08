import fs from "node:fs";
import type { ImageContent } from "../protocol/messages.ts";
import { onFile, requireRegularFile } from "./files.ts";
import { IMAGE_FILE_LIMIT, imageTypeOf, prepareImage } from "./images.ts";
import { requireText } from "./read.ts";
import { formatSize } from "./truncate.ts";

/** A file as part of a prompt: text inside a `<file>` tag, or an image. */
export function attachFile(
  cwd: string,
  typed: string,
  autoResize: boolean,
): Promise<{ text: string; image?: ImageContent }> {
  return onFile("attach", cwd, typed, async (file) => {
    const { size } = requireRegularFile(file);
    if (size > IMAGE_FILE_LIMIT)
      throw new Error(`it is over ${formatSize(IMAGE_FILE_LIMIT)}. Name it in the prompt instead`);
    const bytes = fs.readFileSync(file);
    const mimeType = imageTypeOf(bytes);
    const opening = `<file name=${JSON.stringify(file)}>`;
    if (mimeType)
      return { text: `${opening}</file>`, image: await prepareImage(bytes, mimeType, autoResize) };
    requireText(bytes, size);
    return { text: `${opening}\n${new TextDecoder().decode(bytes)}\n</file>` };
  });
}

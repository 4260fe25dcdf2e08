import fs from "node:fs";
import type { ImageContent } from "../protocol/messages.ts";
import { onFile, requireRegularFile, requireText } from "./files.ts";
import { IMAGE_FILE_LIMIT, imageTypeOf, prepareImage } from "./images.ts";
import { formatSize } from "./truncate.ts";

interface Attachment {
  text: string;
  image?: ImageContent;
}

/** A file as part of a prompt: text inside a `<file>` tag, or an image. */
export function attachFile(cwd: string, typed: string, autoResize: boolean): Promise<Attachment> {
  return onFile("attach", cwd, typed, async (file) => {
    const { size } = requireRegularFile(file);
    if (size > IMAGE_FILE_LIMIT) {
      throw new Error(`it is over ${formatSize(IMAGE_FILE_LIMIT)}. Name it in the prompt instead`);
    }

    const bytes = fs.readFileSync(file);
    const openingTag = `<file name=${JSON.stringify(file)}>`;
    const mimeType = imageTypeOf(bytes);
    if (mimeType) {
      const image = await prepareImage(bytes, mimeType, autoResize);
      return { text: `${openingTag}</file>`, image };
    }

    requireText(bytes, size);
    return { text: `${openingTag}\n${new TextDecoder().decode(bytes)}\n</file>` };
  });
}

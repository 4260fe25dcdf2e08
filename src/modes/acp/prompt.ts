import { isUtf8 } from "node:buffer";
import { fileURLToPath } from "node:url";
import type * as acp from "@agentclientprotocol/sdk";
import type { ImageContent } from "../../protocol/messages.ts";
import { errorText } from "../../support/errors.ts";
import { imageTypeOf, prepareImage } from "../../tools/images.ts";
import { badRequest } from "./errors.ts";

/** What one block adds to a prompt. */
interface Piece {
  /** In its place in the sentence. */
  words?: string;
  /** After the sentence. */
  attachment?: string;
  image?: Buffer;
}

/** A prompt's blocks as one message. Files are attached as `@file` attaches them. */
export async function readPrompt(
  blocks: acp.ContentBlock[],
  autoResize: boolean,
): Promise<{ message: string; images: ImageContent[] }> {
  const pieces = blocks.map(pieceOf);
  const sentence = pieces.flatMap(({ words }) => words ?? []).reduce(joinWords, "");
  const attachments = pieces.flatMap(({ attachment }) => attachment ?? []);
  const pictures = pieces.flatMap(({ image }) => (image ? [image] : []));

  const message = [sentence, ...attachments].join("\n\n");
  if (!message.trim() && pictures.length === 0) {
    throw badRequest("The prompt is empty. Give it some text or an image.");
  }
  const images = await Promise.all(pictures.map((bytes) => checkedImage(bytes, autoResize)));
  return { message, images };
}

function pieceOf(block: acp.ContentBlock): Piece {
  switch (block.type) {
    case "text":
      return { words: block.text };
    case "image":
      return { image: Buffer.from(block.data, "base64") };
    case "resource_link":
      return { words: nameOf(block.uri) };
    case "resource":
      return pieceOfResource(block.resource);
    default:
      throw badRequest(`pink takes no ${block.type} in a prompt. Send text, images or files.`);
  }
}

function pieceOfResource(resource: acp.EmbeddedResourceResource): Piece {
  const words = nameOf(resource.uri);
  const attached = (text: string): Piece => ({
    words,
    attachment: `<file name=${JSON.stringify(words)}>\n${text}\n</file>`,
  });
  if ("text" in resource) return attached(resource.text);

  const bytes = Buffer.from(resource.blob, "base64");
  if (imageTypeOf(bytes)) return { words, image: bytes };
  if (isUtf8(bytes) && !bytes.includes(0)) return attached(bytes.toString());
  return attached(`(A binary file of ${bytes.length} bytes, which is left out.)`);
}

/** A file's path, which the tools take, with any lines that the address names. */
function nameOf(uri: string): string {
  try {
    return fileURLToPath(uri) + new URL(uri).hash;
  } catch {
    return uri;
  }
}

/** Some editors keep the spaces around a mention, and some send each part bare. */
function joinWords(before: string, after: string): string {
  const isBare = /\S/.test(before.slice(-1)) && /^[^\s,;:?!)]/.test(after);
  return isBare ? `${before} ${after}` : before + after;
}

async function checkedImage(bytes: Buffer, autoResize: boolean): Promise<ImageContent> {
  const mimeType = imageTypeOf(bytes);
  if (!mimeType) throw badRequest("An image in the prompt is not a PNG, JPEG, GIF or WebP file.");

  return prepareImage(bytes, mimeType, autoResize).catch((error: unknown) => {
    throw badRequest(`Cannot attach an image: ${errorText(error)}.`);
  });
}

import type { ContentBlock, ReadResourceResult } from "@modelcontextprotocol/client";
import type { UserContent } from "../../protocol/messages.ts";
import { writeScratchFile } from "../../support/files.ts";
import { imageTypeOf, prepareImage } from "../../tools/images.ts";
import { truncateHead } from "../../tools/truncate.ts";

type Resource = ReadResourceResult["contents"][number];

/** How much is kept when the first line alone is too long. */
const PART_OF_LINE = 20_000;

/** A piece of a server's answer, as the model gets it. */
export async function fromBlock(block: ContentBlock, server: string): Promise<UserContent> {
  switch (block.type) {
    case "text":
      return fromText(block.text);
    case "resource":
      return fromResource(block.resource);
    case "resource_link": {
      const advice = `read ${block.uri} from the server ${server} with read_mcp_resource`;
      return fromText(`[${block.name}: ${advice}]`);
    }
    default:
      return fromBinary(block.data, block.mimeType);
  }
}

export async function fromResource(resource: Resource): Promise<UserContent> {
  if ("text" in resource) return fromText(resource.text);
  return fromBinary(resource.blob, resource.mimeType);
}

/** A long text is cut short, and saved whole in a file. */
export function fromText(text: string): UserContent {
  const { content, truncated } = truncateHead(text);
  if (!truncated) return { type: "text", text };

  const head = content || text.slice(0, PART_OF_LINE);
  const file = writeScratchFile("content", text);
  return { type: "text", text: `${head}\n\n[Cut short. All of it is in ${file}.]` };
}

/**
 * An image goes to the model. Anything else, or an image that it could not take, goes to a file.
 */
async function fromBinary(base64: string, mimeType = "binary"): Promise<UserContent> {
  const bytes = Buffer.from(base64, "base64");
  const imageType = imageTypeOf(bytes);
  const image = imageType && (await prepareImage(bytes, imageType).catch(() => undefined));
  if (image) return image;

  const file = writeScratchFile("content", bytes);
  return fromText(`[${mimeType} content, saved in ${file}]`);
}

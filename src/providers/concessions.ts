import { type ImageContent, imagesOf, type Message } from "../protocol/messages.ts";
import type { Model, ModelContext } from "../protocol/model.ts";
import type { Compat } from "./compat.ts";
import { withPlainSchema } from "./tool-schema.ts";

/** What requests to one model leave out or change, because its service has refused them. */
export interface Concessions {
  compat: Compat;
  maxTokens: number;
  /** The time up to which the reasoning of replies is left out. */
  staleUntil: number;
  /** By `imageKey`. */
  absentImages: readonly string[];
  plainTools: readonly string[];
  absentTools: readonly string[];
}

export const NO_CONCESSIONS: Concessions = {
  compat: {},
  maxTokens: Number.POSITIVE_INFINITY,
  staleUntil: -1,
  absentImages: [],
  plainTools: [],
  absentTools: [],
};

const IMAGE_REFUSED = "[An image was left out: the service did not accept it.]";

export function concededModel(model: Model, concessions: Concessions): Model {
  const compat = { ...model.compat, ...concessions.compat };
  return {
    ...model,
    reasoning: model.reasoning && compat.supportsThinkingControl !== false,
    maxTokens: Math.min(model.maxTokens, concessions.maxTokens),
    compat,
  };
}

export function concededContext(context: ModelContext, concessions: Concessions): ModelContext {
  const { absentImages, absentTools, plainTools } = concessions;
  const tools = context.tools
    ?.filter(({ name }) => !absentTools.includes(name))
    .map((tool) => (plainTools.includes(tool.name) ? withPlainSchema(tool) : tool));
  if (absentImages.length === 0) return { ...context, tools };

  const absent = new Set(absentImages);
  const messages = context.messages.map((message) => withoutImages(message, absent));
  return { ...context, tools, messages };
}

/** The keys of a message's images. The same picture in a later message gets another chance. */
export function imageKeysOf(message: Message): string[] {
  if (message.role === "assistant") return [];
  return imagesOf(message.content).map((image) => imageKey(message, image));
}

function imageKey({ timestamp }: Message, { data }: ImageContent): string {
  return `${timestamp}:${data.length}`;
}

function withoutImages(message: Message, absent: Set<string>): Message {
  if (message.role === "assistant" || typeof message.content === "string") return message;

  const content = message.content.map((block) => {
    const isAbsent = block.type === "image" && absent.has(imageKey(message, block));
    return isAbsent ? { type: "text" as const, text: IMAGE_REFUSED } : block;
  });
  return { ...message, content };
}

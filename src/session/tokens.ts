import {
  type AgentMessage,
  type AssistantContent,
  isUnfinished,
  type UserContent,
} from "../protocol/messages.ts";
import type { SessionContext } from "./log/context.ts";

const CHARACTERS_PER_TOKEN = 4;
const TOKENS_PER_IMAGE = 1200;

const estimates = new WeakMap<AgentMessage, number>();

export function estimateTokens(message: AgentMessage): number {
  let tokens = estimates.get(message);
  if (tokens === undefined) {
    tokens = Math.ceil(lengthOf(message) / CHARACTERS_PER_TOKEN);
    estimates.set(message, tokens);
  }
  return tokens;
}

export function tokensToCharacters(tokens: number): number {
  return Math.floor(tokens * CHARACTERS_PER_TOKEN);
}

function lengthOf(message: AgentMessage): number {
  switch (message.role) {
    case "system":
      return JSON.stringify(message).length;
    case "bashExecution":
      return message.excludeFromContext ? 0 : message.command.length + message.output.length;
    case "branchSummary":
    case "compactionSummary":
      return message.summary.length;
    case "assistant":
      return isUnfinished(message) ? 0 : contentLength(message.content);
    case "user":
    case "custom":
    case "toolResult":
      return contentLength(message.content);
    default:
      return 0;
  }
}

function contentLength(content: string | (UserContent | AssistantContent)[]): number {
  if (typeof content === "string") return content.length;
  let length = 0;
  for (const block of content) {
    if (block.type === "text") length += block.text.length;
    else if (block.type === "thinking") length += block.thinking.length;
    else if (block.type === "toolCall")
      length += block.name.length + JSON.stringify(block.arguments).length;
    else length += TOKENS_PER_IMAGE * CHARACTERS_PER_TOKEN;
  }
  return length;
}

/** The provider's latest count plus an estimate for what came after it. `counted` is false when all is estimated. */
export function contextTokens({ messages, freshFrom }: SessionContext): {
  tokens: number;
  counted: boolean;
} {
  let tokens = 0;
  for (let index = messages.length - 1; index >= 0; index--) {
    const message = messages[index] as AgentMessage;
    if (index >= freshFrom && message.role === "assistant" && !isUnfinished(message)) {
      const { totalTokens, input, output, cacheRead, cacheWrite } = message.usage;
      const reported = totalTokens || input + output + cacheRead + cacheWrite;
      if (reported > 0) return { tokens: tokens + reported, counted: true };
    }
    tokens += estimateTokens(message);
  }
  return { tokens, counted: false };
}

import {
  type AgentMessage,
  type AssistantContent,
  isUnfinished,
  type UserContent,
} from "../protocol/messages.ts";
import type { SessionContext } from "./log/context.ts";

const CHARACTERS_PER_TOKEN = 4;
const TOKENS_PER_IMAGE = 1200;
/** Code and other scripts take this much more than the estimate. */
const ESTIMATE_MARGIN = 0.4;
const FRAMING_TOKENS = 512;
const LEAST_OUTPUT_TOKENS = 4096;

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

/** A text's length in the characters of English that take as many tokens: Chinese counts thrice. */
export function weightOf(text: string): number {
  return Buffer.byteLength(text);
}

/** How many of a text's own characters make up a weight. */
export function charactersIn(text: string, weight: number): number {
  return text ? Math.floor((weight * text.length) / weightOf(text)) : weight;
}

function lengthOf(message: AgentMessage): number {
  switch (message.role) {
    case "system":
      return JSON.stringify(message).length;
    case "bashExecution":
      return message.excludeFromContext ? 0 : weightOf(message.command) + weightOf(message.output);
    case "branchSummary":
    case "compactionSummary":
      return weightOf(message.summary);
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
  if (typeof content === "string") return weightOf(content);

  let length = 0;
  for (const block of content) length += blockLength(block);
  return length;
}

function blockLength(block: UserContent | AssistantContent): number {
  switch (block.type) {
    case "text":
      return weightOf(block.text);
    case "thinking":
      return weightOf(block.thinking);
    case "toolCall":
      return block.name.length + weightOf(JSON.stringify(block.arguments));
    default:
      return TOKENS_PER_IMAGE * CHARACTERS_PER_TOKEN;
  }
}

interface ContextSize {
  tokens: number;
  /** The part of `tokens` that the provider has not counted. */
  estimated: number;
  /** False when all of it is estimated. */
  counted: boolean;
}

/** The provider's latest count, with an estimate for what has been added or taken out since. */
export function contextTokens(context: SessionContext): ContextSize {
  const { messages, freshFrom } = context;
  let estimated = 0;
  for (let index = messages.length - 1; index >= 0; index--) {
    const message = messages[index] as AgentMessage;
    const reported = index >= freshFrom ? reportedTokens(message) : 0;
    if (reported > 0) {
      const stillThere = Math.max(0, reported - prunedBefore(context, index));
      return { tokens: stillThere + estimated, estimated, counted: true };
    }
    estimated += estimateTokens(message);
  }
  return { tokens: estimated, estimated, counted: false };
}

function prunedBefore({ messages, editedSinceReply }: SessionContext, end: number): number {
  let tokens = 0;
  for (const [index, counted] of editedSinceReply) {
    const now = messages[index];
    if (now && index < end) tokens += estimateTokens(counted) - estimateTokens(now);
  }
  return tokens;
}

/** Some services refuse a request whose prompt and output limit together pass the window. */
export function roomForOutput(context: SessionContext, contextWindow: number): number {
  const { tokens, estimated } = contextTokens(context);
  const used = tokens + estimated * ESTIMATE_MARGIN + FRAMING_TOKENS;
  const least = Math.min(LEAST_OUTPUT_TOKENS, contextWindow / 16);
  return Math.floor(Math.max(contextWindow - used, least));
}

/** The size of the context up to and including a reply, if its provider said. */
function reportedTokens(message: AgentMessage): number {
  if (message.role !== "assistant" || isUnfinished(message)) return 0;

  const { totalTokens, input, output, cacheRead, cacheWrite } = message.usage;
  return totalTokens || input + output + cacheRead + cacheWrite;
}

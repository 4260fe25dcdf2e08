import {
  type AssistantContent,
  type AssistantMessage,
  blocksOf,
  isUnfinished,
  type Message,
  type TextContent,
  type ThinkingContent,
  type ToolCall,
  type ToolResultMessage,
  type UserContent,
} from "../protocol/messages.ts";
import type { Model } from "../protocol/model.ts";
import { digest } from "../support/digest.ts";
import type { Compat } from "./compat.ts";

/** A call with its result. `itemId` is the second id that the Responses API gave it. */
export type AnsweredCall = ToolCall & { itemId?: string; result: UserContent[]; isError: boolean };
export type AssistantTurn = {
  role: "assistant";
  content: (TextContent | ThinkingContent | AnsweredCall)[];
};
export type Turn = { role: "user"; content: UserContent[] } | AssistantTurn;

const text = (value: string): TextContent => ({ type: "text", text: value });
const INTERRUPTED = "This call was interrupted, and its result is unknown.";

export function callsOf(turn: AssistantTurn): AnsweredCall[] {
  return turn.content.filter((block) => block.type === "toolCall");
}

/**
 * Makes any history valid for `model`, whoever wrote it and wherever it broke off: every call has one result and an
 * id of its own, no text is blank or ill-formed, and signatures go back only to the model that issued them,
 * and only those of replies later than `staleUntil`.
 */
export function prepareHistory(
  messages: readonly Message[],
  model: Model,
  compat: Compat,
  staleUntil = -1,
): Turn[] {
  const turns: Turn[] = [];
  const takenIds = new Set<string>();
  let unanswered: { original: string; call: AnsweredCall }[] = [];

  function adopt(block: AssistantContent, isOwn: boolean): AssistantTurn["content"] {
    if (block.type === "thinking")
      return isOwn ? [{ ...block, thinking: block.thinking.toWellFormed() }] : [];
    if (block.type === "text")
      return block.text.trim() ? [{ ...(isOwn && block), ...text(block.text.toWellFormed()) }] : [];
    const [callId = "", itemId] = block.id.split("|");
    const call: AnsweredCall = {
      type: "toolCall",
      id: wireId(callId, takenIds, compat),
      name: block.name.replace(/[^\w-]/g, "_").slice(0, 64) || "unnamed",
      arguments: wellFormed(block.arguments) as ToolCall["arguments"],
      ...(isOwn && { itemId, thoughtSignature: block.thoughtSignature }),
      result: [text(INTERRUPTED)],
      isError: true,
    };
    unanswered.push({ original: block.id, call });
    return [call];
  }

  function answer({ toolCallId, content, isError }: ToolResultMessage): void {
    const at = unanswered.findIndex(({ original }) => original === toolCallId);
    const call = at < 0 ? undefined : unanswered.splice(at, 1)[0]?.call;
    const result = readable(content, model);
    if (call)
      Object.assign(call, { result: result.length > 0 ? result : [text("(no output)")], isError });
  }

  for (const message of messages) {
    if (message.role === "toolResult") answer(message);
    else if (message.role === "user") {
      const content = readable(message.content, model);
      if (content.length > 0) turns.push({ role: "user", content });
    } else {
      unanswered = [];
      const isOwn = isFrom(model, message) && !(message.timestamp <= staleUntil);
      const content = isUnfinished(message)
        ? []
        : message.content.flatMap((block) => adopt(block, isOwn));
      if (content.some((block) => block.type !== "thinking"))
        turns.push({ role: "assistant", content });
    }
  }
  if (turns[0]?.role === "assistant")
    turns.unshift({ role: "user", content: [text("(The start is missing.)")] });
  return turns;
}

function isFrom(model: Model, message: AssistantMessage): boolean {
  return (
    message.provider === model.provider && message.api === model.api && message.model === model.id
  );
}

function readable(content: string | UserContent[], model: Model): UserContent[] {
  return blocksOf(content).flatMap((block): UserContent[] => {
    if (block.type === "text")
      return /\S/.test(block.text) ? [text(block.text.toWellFormed())] : [];
    return model.input.includes("image")
      ? [block]
      : [text("[An image was left out: this model reads only text.]")];
  });
}

/** The same history always gets the same ids, which keeps the cached prefix valid. */
function wireId(id: string, taken: Set<string>, compat: Compat): string {
  const valid = compat.requiresMistralToolIds ? /^[a-zA-Z0-9]{9}$/ : /^[\w-]{1,40}$/;
  let candidate = id;
  while (!valid.test(candidate) || taken.has(candidate))
    candidate = digest(`${candidate}:${taken.size}`, 9);
  taken.add(candidate);
  return candidate;
}

function wellFormed(value: unknown): unknown {
  if (typeof value === "string") return value.toWellFormed();
  if (Array.isArray(value)) return value.map(wellFormed);
  if (typeof value !== "object" || value === null) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, field]) => [key.toWellFormed(), wellFormed(field)]),
  );
}

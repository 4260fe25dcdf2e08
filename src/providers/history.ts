import { isDeepStrictEqual } from "node:util";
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
  type UserMessage,
} from "../protocol/messages.ts";
import { type Model, type ModelContext, modelKey } from "../protocol/model.ts";
import { digest } from "../support/digest.ts";
import type { Compat } from "./compat.ts";

/** A call with its result. */
export interface AnsweredCall extends ToolCall {
  /** The second id that the Responses API gave it. */
  itemId?: string;
  /** The id that the log has. */
  loggedId: string;
  /** Under the tool's own names, where `arguments` may have stand-ins. */
  loggedArguments: ToolCall["arguments"];
  /** The time of its result. Some servers use one id for many calls. */
  answeredAt?: number;
  result: UserContent[];
  isError: boolean;
}

export type TurnBlock = TextContent | ThinkingContent | AnsweredCall;

export interface AssistantTurn {
  role: "assistant";
  content: TurnBlock[];
}

export type Turn = { role: "user"; content: UserContent[] } | AssistantTurn;

const INTERRUPTED = "This call was interrupted, and its result is unknown.";
const IMAGE_LEFT_OUT = "[An image was left out: this model reads only text.]";
const LONGEST_TOOL_NAME = 64;
const COMMON_CALL_ID = /^[\w-]{1,40}$/;
const MISTRAL_CALL_ID = /^[a-zA-Z0-9]{9}$/;

export function callsOf(turn: AssistantTurn): AnsweredCall[] {
  return turn.content.filter((block) => block.type === "toolCall");
}

/**
 * Makes any history valid for `model`, whoever wrote it and wherever it broke off: every call has
 * one result and an id of its own, no text is blank or ill-formed, and signatures go back only to
 * the model that issued them, and only those of replies later than `staleUntil`.
 */
export function prepareHistory(
  { messages, conversation }: Pick<ModelContext, "messages" | "conversation">,
  model: Model,
  compat: Compat,
  staleUntil = -1,
): Turn[] {
  const terms = JSON.stringify([modelKey(model), model.api, model.input, compat, staleUntil]);
  const earlier = conversation && latest.get(conversation);
  const isUsable = earlier?.terms === terms && earlier.history.isStartOf(messages);

  const history = isUsable ? earlier.history : new History(model, compat, staleUntil);
  history.catchUpWith(messages);
  if (conversation) latest.set(conversation, { history, terms });

  const { turns } = history;
  if (turns[0]?.role !== "assistant") return [...turns];
  return [{ role: "user", content: [textBlock("(The start is missing.)")] }, ...turns];
}

/** By conversation, so that a turn prepares only the messages that are new. */
const latest = new WeakMap<object, { history: History; terms: string }>();

class History {
  readonly turns: Turn[] = [];
  private readonly added: Message[] = [];
  private readonly takenIds = new Set<string>();
  /** The calls of the latest reply that have no result yet. */
  private unanswered: AnsweredCall[] = [];

  constructor(
    private readonly model: Model,
    private readonly compat: Compat,
    private readonly staleUntil: number,
  ) {}

  isStartOf(messages: readonly Message[]): boolean {
    return this.added.every((message, index) => isSame(message, messages[index]));
  }

  catchUpWith(messages: readonly Message[]): void {
    for (const message of messages.slice(this.added.length)) {
      this.added.push(message);
      if (message.role === "user") this.addPrompt(message);
      else if (message.role === "toolResult") this.addResult(message);
      else this.addReply(message);
    }
  }

  private addPrompt(message: UserMessage): void {
    const content = readableBy(this.model, message.content);
    if (content.length > 0) this.turns.push({ role: "user", content });
  }

  private addReply(message: AssistantMessage): void {
    this.unanswered = [];
    if (isUnfinished(message)) return;

    const isStale = message.timestamp <= this.staleUntil;
    const keepsSignatures = isFrom(this.model, message) && !isStale;

    const content: TurnBlock[] = [];
    for (const block of message.content) {
      const adopted = this.adopt(block, keepsSignatures);
      if (adopted) content.push(adopted);
    }

    const saysSomething = content.some((block) => block.type !== "thinking");
    if (saysSomething) this.turns.push({ role: "assistant", content });
  }

  private addResult({ toolCallId, content, isError, timestamp }: ToolResultMessage): void {
    const index = this.unanswered.findIndex(({ loggedId }) => loggedId === toolCallId);
    const call = this.unanswered[index];
    if (!call) return;
    this.unanswered.splice(index, 1);

    call.answeredAt = timestamp;
    call.isError = isError;
    call.result = readableBy(this.model, content);
    if (call.result.length === 0) call.result.push(textBlock("(no output)"));
  }

  /** The block as the model is to get it, if at all. */
  private adopt(block: AssistantContent, keepsSignatures: boolean): TurnBlock | undefined {
    if (block.type === "thinking") {
      if (!keepsSignatures || this.compat.supportsReasoningReplay === false) return undefined;
      return { ...block, thinking: block.thinking.toWellFormed() };
    }
    if (block.type === "text") {
      if (!block.text.trim()) return undefined;
      const text = block.text.toWellFormed();
      return keepsSignatures ? { ...block, text } : textBlock(text);
    }
    return this.adoptCall(block, keepsSignatures);
  }

  /** A call counts as interrupted until its result comes. */
  private adoptCall(block: ToolCall, keepsSignatures: boolean): AnsweredCall {
    const [callId = "", itemId] = block.id.split("|");
    const loggedArguments = wellFormed(block.arguments) as ToolCall["arguments"];
    const call: AnsweredCall = {
      type: "toolCall",
      id: this.takeId(callId),
      loggedId: block.id,
      name: block.name.replace(/[^\w-]/g, "_").slice(0, LONGEST_TOOL_NAME) || "unnamed",
      arguments: loggedArguments,
      loggedArguments,
      result: [textBlock(INTERRUPTED)],
      isError: true,
    };
    if (keepsSignatures) {
      call.itemId = itemId;
      call.thoughtSignature = block.thoughtSignature;
    }

    this.unanswered.push(call);
    return call;
  }

  /** The same history always gets the same ids, which keeps the cached prefix valid. */
  private takeId(wanted: string): string {
    const { takenIds } = this;
    const validId = this.compat.requiresMistralToolIds ? MISTRAL_CALL_ID : COMMON_CALL_ID;

    let id = wanted;
    while (!validId.test(id) || takenIds.has(id)) id = digest(`${id}:${takenIds.size}`, 9);
    takenIds.add(id);
    return id;
  }
}

/** A summary, or an extension's message, is made into a prompt anew for each request. */
function isSame(one: Message, other: Message | undefined): boolean {
  return one === other || (one.role === "user" && isDeepStrictEqual(one, other));
}

function textBlock(text: string): TextContent {
  return { type: "text", text };
}

function isFrom({ provider, api, id }: Model, message: AssistantMessage): boolean {
  return message.provider === provider && message.api === api && message.model === id;
}

function readableBy(model: Model, content: string | UserContent[]): UserContent[] {
  const readable: UserContent[] = [];
  for (const block of blocksOf(content)) {
    if (block.type === "text") {
      if (/\S/.test(block.text)) readable.push(textBlock(block.text.toWellFormed()));
    } else if (model.input.includes("image")) {
      readable.push(block);
    } else {
      readable.push(textBlock(IMAGE_LEFT_OUT));
    }
  }
  return readable;
}

function wellFormed(value: unknown): unknown {
  if (typeof value === "string") return value.toWellFormed();
  if (Array.isArray(value)) return value.map(wellFormed);
  if (typeof value !== "object" || value === null) return value;

  const fields = Object.entries(value);
  return Object.fromEntries(fields.map(([key, field]) => [key.toWellFormed(), wellFormed(field)]));
}

import { randomBytes } from "node:crypto";
import {
  type AssistantMessage,
  emptyUsage,
  type TextContent,
  type ThinkingContent,
  type ToolCall,
  toolCallsOf,
} from "../protocol/messages.ts";
import type { ContentEvent, Model } from "../protocol/model.ts";
import { isRecord } from "../support/schema.ts";
import { type TokenCounts, usageOf } from "./usage.ts";

type Prose = TextContent | ThinkingContent;

export interface OpenCall {
  block: ToolCall;
  contentIndex: number;
  json: string;
}

/** Builds a reply from the pieces that an adapter reads, and collects the events that describe each step. */
export class ReplyBuilder {
  readonly message: AssistantMessage;
  /** How the service said that the reply ended; `undefined` until it has. */
  ending: "stop" | "length" | undefined;
  private events: ContentEvent[] = [];
  private prose: Prose | undefined;
  private calls: OpenCall[] = [];

  constructor(private readonly model: Model) {
    const { api, provider, id } = model;
    const rest = { usage: emptyUsage(), stopReason: "pending" as const, timestamp: Date.now() };
    this.message = { role: "assistant", content: [], api, provider, model: id, ...rest };
  }

  takeEvents(): ContentEvent[] {
    const { events } = this;
    this.events = [];
    return events;
  }

  /** The open block of a kind, starting one if need be. */
  open<Kind extends Prose["type"]>(kind: Kind): Extract<Prose, { type: Kind }> {
    if (this.prose?.type !== kind) {
      this.closeProse();
      this.prose =
        kind === "text" ? { type: "text", text: "" } : { type: "thinking", thinking: "" };
      const contentIndex = this.message.content.push(this.prose) - 1;
      this.events.push({ type: `${kind}_start`, contentIndex, partial: this.message });
    }
    return this.prose as Extract<Prose, { type: Kind }>;
  }

  write(kind: Prose["type"], delta: string | null | undefined): void {
    if (!delta) return;
    const block = this.open(kind);
    if (block.type === "text") block.text += delta;
    else block.thinking += delta;
    const partial = this.message;
    this.events.push({
      type: `${kind}_delta`,
      contentIndex: partial.content.length - 1,
      delta,
      partial,
    });
  }

  closeProse(): void {
    const { prose, message: partial } = this;
    if (!prose) return;
    const content = prose.type === "text" ? prose.text : prose.thinking;
    this.events.push({
      type: `${prose.type}_end`,
      contentIndex: partial.content.length - 1,
      content,
      partial,
    });
    this.prose = undefined;
  }

  /** A call gets an id of our own when the service gives none, or one that it has used already. */
  startCall(id: string | undefined, name: string): OpenCall {
    this.closeProse();
    const isUsable = id && !toolCallsOf(this.message).some((call) => call.id === id);
    const ownId = isUsable ? id : `call_${randomBytes(9).toString("hex")}`;
    const block: ToolCall = { type: "toolCall", id: ownId, name, arguments: {} };
    const call = { block, contentIndex: this.message.content.push(block) - 1, json: "" };
    this.calls.push(call);
    this.events.push({
      type: "toolcall_start",
      contentIndex: call.contentIndex,
      partial: this.message,
    });
    return call;
  }

  writeArguments(call: OpenCall | undefined, delta: string | undefined): void {
    if (!call || delta === undefined) return;
    call.json += delta;
    this.events.push({
      type: "toolcall_delta",
      contentIndex: call.contentIndex,
      delta,
      partial: this.message,
    });
  }

  /** Ends every open block. Arguments are parsed here, once, and never repaired. */
  closeAll(): void {
    const { calls } = this;
    this.calls = [];
    for (const { block, contentIndex, json } of calls) {
      Object.assign(block, parseArguments(json));
      this.events.push({
        type: "toolcall_end",
        contentIndex,
        toolCall: block,
        partial: this.message,
      });
    }
    this.closeProse();
  }

  count(tokens: TokenCounts): void {
    this.message.usage = usageOf(this.model, tokens);
  }

  end(ending: "stop" | "length", rawStopReason: string): void {
    this.ending = ending;
    this.message.rawStopReason = rawStopReason;
  }
}

function parseArguments(
  json: string,
): Pick<ToolCall, "arguments"> | Pick<ToolCall, "argumentsError"> {
  try {
    const value: unknown = JSON.parse(json.trim() || "{}") ?? {};
    return isRecord(value)
      ? { arguments: value }
      : { argumentsError: "Its arguments are not a JSON object." };
  } catch {
    return { argumentsError: "Its arguments were cut off, or are not valid JSON." };
  }
}

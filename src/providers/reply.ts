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
import { errorText } from "../support/errors.ts";
import { parseModelJson } from "../support/json-repair.ts";
import { isRecord } from "../support/schema.ts";
import { type Ending, endingOf } from "./endings.ts";
import { type Piece, TAGGED, ThinkTags } from "./think-tags.ts";
import { ArgumentNames } from "./tool-schema.ts";
import { type TokenCounts, usageOf } from "./usage.ts";

type Prose = TextContent | ThinkingContent;

export interface OpenCall {
  block: ToolCall;
  contentIndex: number;
  json: string;
}

/**
 * Builds a reply from the pieces that an adapter reads, and collects the events that describe each
 * step.
 */
export class ReplyBuilder {
  readonly message: AssistantMessage;
  /** How the service said that the reply ended; `undefined` until it has. */
  ending: Ending | undefined;
  argumentNames = new ArgumentNames();
  private readonly tags = new ThinkTags();
  private events: ContentEvent[] = [];
  /** The open block of text or thinking, which is always the last block. */
  private prose: Prose | undefined;
  private openCalls: OpenCall[] = [];

  constructor(private readonly model: Model) {
    this.message = {
      role: "assistant",
      content: [],
      api: model.api,
      provider: model.provider,
      model: model.id,
      usage: emptyUsage(),
      stopReason: "pending",
      timestamp: Date.now(),
    };
  }

  private get lastIndex(): number {
    return this.message.content.length - 1;
  }

  takeEvents(): ContentEvent[] {
    const { events } = this;
    this.events = [];
    return events;
  }

  /** The open block of a kind, starting one if need be. */
  open<Kind extends Prose["type"]>(kind: Kind): Extract<Prose, { type: Kind }> {
    if (this.prose?.type !== kind) this.startProse(kind);
    return this.prose as Extract<Prose, { type: Kind }>;
  }

  write(kind: Prose["type"], delta: string | null | undefined): void {
    if (!delta) return;

    const block = this.open(kind);
    if (block.type === "text") block.text += delta;
    else block.thinking += delta;

    const { lastIndex: contentIndex, message: partial } = this;
    this.events.push({ type: `${kind}_delta`, contentIndex, delta, partial });
  }

  /** Writes text that may begin with the model's thinking, between tags. */
  writeTagged(delta: string | null | undefined): void {
    if (delta) this.writePieces(this.tags.read(delta));
  }

  closeProse(): void {
    const { prose, lastIndex: contentIndex, message: partial } = this;
    if (!prose) return;

    const content = prose.type === "text" ? prose.text : prose.thinking;
    this.events.push({ type: `${prose.type}_end`, contentIndex, content, partial });
    this.prose = undefined;
  }

  startCall(id: string | undefined, name: string): OpenCall {
    this.writePieces(this.tags.flush());
    this.closeProse();

    const block: ToolCall = { type: "toolCall", id: this.usableId(id), name, arguments: {} };
    this.message.content.push(block);

    const { lastIndex: contentIndex, message: partial } = this;
    const call = { block, contentIndex, json: "" };
    this.openCalls.push(call);
    this.events.push({ type: "toolcall_start", contentIndex, partial });
    return call;
  }

  writeArguments(call: OpenCall | undefined, delta: string | undefined): void {
    if (!call || delta === undefined) return;

    call.json += delta;
    const { contentIndex } = call;
    this.events.push({ type: "toolcall_delta", contentIndex, delta, partial: this.message });
  }

  /** Ends every open block. Arguments are parsed here, once, and never completed. */
  closeAll(): void {
    this.writePieces(this.tags.flush());

    const partial = this.message;
    for (const { block, contentIndex, json } of this.openCalls) {
      readArguments(block, json);
      block.arguments = this.argumentNames.fromWire(block.name, block.arguments);
      this.events.push({ type: "toolcall_end", contentIndex, toolCall: block, partial });
    }
    this.openCalls = [];
    this.closeProse();
  }

  count(tokens: TokenCounts): void {
    this.message.usage = usageOf(this.model, tokens);
  }

  /** Takes the service's finish reason. The stream is read on, as the token counts may follow. */
  finish(reason: string, explanation?: string | null): void {
    if (!(this.ending instanceof Error)) this.end(endingOf(reason, explanation), reason);
  }

  end(ending: Ending, rawStopReason: string): void {
    this.ending = ending;
    this.message.rawStopReason = rawStopReason;
  }

  /** For a reply that came whole. */
  reasonToStop(): "stop" | "length" | "toolUse" {
    if (this.ending === "length") return "length";
    if (toolCallsOf(this.message).length > 0) return "toolUse";
    return "stop";
  }

  private writePieces(pieces: Piece[]): void {
    for (const { kind, text } of pieces) {
      if (text && kind === "thinking") this.open("thinking").thinkingSignature ??= TAGGED;
      this.write(kind, text);
    }
  }

  private startProse(kind: Prose["type"]): void {
    this.closeProse();

    this.prose = kind === "text" ? { type: "text", text: "" } : { type: "thinking", thinking: "" };
    this.message.content.push(this.prose);

    const { lastIndex: contentIndex, message: partial } = this;
    this.events.push({ type: `${kind}_start`, contentIndex, partial });
  }

  /** A call gets an id of our own when the service gives none, or one that it has used already. */
  private usableId(id: string | undefined): string {
    const isTaken = toolCallsOf(this.message).some((call) => call.id === id);
    if (id && !isTaken) return id;
    return `call_${randomBytes(9).toString("hex")}`;
  }
}

export function readArguments(
  call: Pick<ToolCall, "arguments" | "argumentsError">,
  json: string,
): void {
  try {
    const value: unknown = parseModelJson(json.trim() || "{}") ?? {};
    if (isRecord(value)) call.arguments = value;
    else call.argumentsError = "Its arguments are not a JSON object.";
  } catch (error) {
    call.argumentsError = `Its arguments were cut off, or are not valid JSON: ${errorText(error)}.`;
  }
}

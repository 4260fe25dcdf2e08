import { lacking } from "../../extensions/failures.ts";
import type { AgentSessionEvent } from "../../protocol/events.ts";
import type { AgentMessage, ImageContent, Message } from "../../protocol/messages.ts";
import type { Model } from "../../protocol/model.ts";
import { toTranscript } from "../../protocol/transcript.ts";
import type { StreamFunction } from "../../providers/foreign.ts";
import type { Delivery } from "../../session/hooks.ts";
import type { Inbox, QueuedMessage } from "../../session/inbox.ts";
import { declarationOf } from "../../session/system-prompt.ts";
import { stream } from "../ai/streams.ts";
import { loneParts } from "../lone-parts.ts";
import { AgentRun } from "./agent-run.ts";
import type { AgentListener, AgentOptions, AgentState } from "./types.ts";

const MISSING_OPTIONS = ["prepareRequest", "prepareNextTurn", "prepareNextTurnWithContext"];
const MODEL_ROLES = ["system", "user", "assistant", "toolResult"];

function forModel(messages: AgentMessage[]): Message[] {
  return messages.filter(({ role }) => MODEL_ROLES.includes(role)) as Message[];
}

/** Its options are members too, and may be set between runs. */
export interface Agent extends AgentOptions {}

/** pi-agent-core's agent: a conversation in memory, with the tools and the stream it is given. */
// biome-ignore lint/suspicious/noUnsafeDeclarationMerging: the constructor assigns the options.
export class Agent {
  readonly state: AgentState;
  streamFunction: StreamFunction;
  private readonly listeners = new Set<AgentListener>();
  /** Between runs. During one, its inbox has them. */
  private queued: [Delivery, QueuedMessage][] = [];
  private inbox: Inbox | undefined;
  private running: { controller: AbortController; over: Promise<void> } | undefined;

  constructor({ initialState, streamFn = stream, ...options }: AgentOptions = {}) {
    const missing = MISSING_OPTIONS.find((name) => Reflect.get(options, name));
    if (missing) throw lacking(`the Agent option ${missing}`);

    this.streamFunction = streamFn;
    this.steeringMode = "one-at-a-time";
    this.followUpMode = "one-at-a-time";
    Object.assign(this, options);
    this.state = {
      systemPrompt: initialState?.systemPrompt ?? "",
      model: initialState?.model as Model,
      thinkingLevel: initialState?.thinkingLevel ?? "off",
      tools: [...(initialState?.tools ?? [])],
      messages: [...(initialState?.messages ?? [])],
      isStreaming: false,
      pendingToolCalls: new Set(),
    };
  }

  get signal(): AbortSignal | undefined {
    return this.running?.controller.signal;
  }

  subscribe(listener: AgentListener): () => void {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  }

  prompt(
    input: string | AgentMessage | AgentMessage[],
    images: ImageContent[] = [],
  ): Promise<void> {
    if (typeof input !== "string") return this.start([input].flat());

    const content = [{ type: "text" as const, text: input }, ...images];
    return this.start([{ role: "user", content, timestamp: Date.now() }]);
  }

  /** Answers the conversation as it stands. */
  continue(): Promise<void> {
    return this.start([]);
  }

  steer(message: QueuedMessage): void {
    this.enqueue("steer", message);
  }

  followUp(message: QueuedMessage): void {
    this.enqueue("followUp", message);
  }

  peekQueuedMessages(): AgentMessage[] {
    return this.inbox?.waiting() ?? this.queued.map(([, message]) => message);
  }

  hasQueuedMessages(): boolean {
    return this.peekQueuedMessages().length > 0;
  }

  clearSteeringQueue(): void {
    this.take("steer");
  }

  clearFollowUpQueue(): void {
    this.take("followUp");
  }

  clearAllQueues(): void {
    this.clearSteeringQueue();
    this.clearFollowUpQueue();
  }

  abort(): void {
    this.running?.controller.abort();
  }

  async waitForIdle(): Promise<void> {
    await this.running?.over.catch(() => {});
  }

  reset(): void {
    this.state.messages = [];
    this.state.errorMessage = undefined;
    this.clearAllQueues();
  }

  private enqueue(delivery: Delivery, message: QueuedMessage): void {
    if (this.inbox) this.inbox.add(delivery, message);
    else this.queued.push([delivery, message]);
  }

  /** Empties a queue, and returns what the run's inbox had in it. */
  private take(delivery: Delivery): [Delivery, QueuedMessage][] {
    this.queued = this.queued.filter(([other]) => other !== delivery);
    return [...(this.inbox?.take(delivery, "all") ?? [])].map((message) => [delivery, message]);
  }

  private async start(opening: AgentMessage[]): Promise<void> {
    if (this.running) throw new Error("The agent is working. Use steer or followUp, or wait.");
    if (!this.state.model) throw new Error("The agent needs a model in its initialState.");

    const controller = new AbortController();
    const over = this.run(opening, controller.signal).finally(() => {
      this.queued.push(...this.take("steer"), ...this.take("followUp"));
      this.inbox = undefined;
      this.running = undefined;
      this.state.isStreaming = false;
    });
    this.running = { controller, over };
    await over;
  }

  private async run(opening: AgentMessage[], signal: AbortSignal): Promise<void> {
    const { state } = this;
    state.isStreaming = true;
    state.errorMessage = undefined;

    const parts = await loneParts(state.model, state.thinkingLevel, this.send);
    this.inbox = parts.inbox;
    for (const [delivery, message] of this.queued.splice(0)) parts.inbox.add(delivery, message);

    const run = new AgentRun(parts, this, async (event) => {
      this.track(event);
      for (const listener of this.listeners) await listener(event, signal);
    });
    await run.complete(opening, signal);
  }

  /** Sends the agent's own conversation, which may hold kinds of message that no session knows. */
  private readonly send: StreamFunction = async (_model, _context, options) => {
    const { model, systemPrompt, tools, messages } = this.state;
    const { sessionId, thinkingBudgets, onPayload, onResponse, onProviderStreamEvent } = this;
    const hooks = { onPayload, onResponse, onProviderStreamEvent };

    const chosen = (await this.transformContext?.([...messages], options.signal)) ?? messages;
    const converted = await (this.convertToLlm ?? forModel)(chosen);
    const context = { systemPrompt, tools: tools.map(declarationOf), messages: converted };
    const apiKey = await this.getApiKey?.(model.provider);
    const all = { ...options, ...hooks, sessionId, thinkingBudgets, apiKey };
    return this.streamFunction(model, toTranscript(context), all);
  };

  private track(event: AgentSessionEvent): void {
    const { state } = this;
    switch (event.type) {
      case "message_start":
      case "message_update":
        state.streamingMessage = event.message;
        return;
      case "message_end":
        state.streamingMessage = undefined;
        state.messages.push(event.message);
        if (event.message.role === "assistant") state.errorMessage = event.message.errorMessage;
        return;
      case "tool_execution_start":
        return void state.pendingToolCalls.add(event.toolCallId);
      case "tool_execution_end":
        return void state.pendingToolCalls.delete(event.toolCallId);
    }
  }
}

import {
  type AgentMessage,
  type AssistantMessage,
  type ToolCall,
  toolCallsOf,
} from "../protocol/messages.ts";
import type { ToolResult } from "../protocol/tool.ts";
import type { HookEvent, HookResult, HookType } from "./hooks.ts";
import type { QueuedMessage } from "./inbox.ts";
import type { Parts } from "./parts.ts";

type ViewParts = Parts<"log" | "state" | "inbox" | "choice" | "toolbox" | "prompt">;
type Answer<Value> = Value | undefined | Promise<Value | undefined>;

export interface CallFacts {
  assistantMessage: AssistantMessage | undefined;
  toolCall: ToolCall;
  args: unknown;
  context: { messages: AgentMessage[] };
}

export interface CallHooks {
  beforeToolCall?(facts: CallFacts, signal?: AbortSignal): Answer<HookResult<"tool_gate">>;
  afterToolCall?(
    facts: CallFacts & { result: ToolResult; isError: boolean },
    signal?: AbortSignal,
  ): Answer<Partial<ToolResult>>;
}

/** `session.agent.state`. It holds nothing of the conversation: the log does. */
class AgentState {
  /** Stands in for the whole prompt, from the next run on. */
  forcedPrompt: string | undefined;

  constructor(private readonly parts: ViewParts) {}

  get model() {
    return this.parts.choice.model;
  }

  get thinkingLevel() {
    return this.parts.choice.thinkingLevel;
  }

  get tools() {
    return this.parts.toolbox.activeTools();
  }

  get isStreaming(): boolean {
    return this.parts.state.isStreaming;
  }

  get errorMessage(): string | undefined {
    const last = this.parts.log.getContext().messages.at(-1);
    return last?.role === "assistant" ? last.errorMessage : undefined;
  }

  get systemPrompt(): string {
    return this.forcedPrompt ?? this.parts.prompt.render();
  }

  set systemPrompt(text: string) {
    this.forcedPrompt = text;
  }

  /** A copy. Of the ways to change it, only `push` reaches the session. */
  get messages(): AgentMessage[] {
    const { log } = this.parts;
    const copy = [...log.getContext().messages];
    const push = (...added: AgentMessage[]): number => {
      for (const message of added) log.appendMessage(message);
      return Array.prototype.push.apply(copy, added);
    };
    return Object.defineProperty(copy, "push", { value: push });
  }

  /** Starts a new branch, so what was there stays in the log. */
  set messages(messages: AgentMessage[]) {
    this.parts.log.resetLeaf();
    for (const message of messages) this.parts.log.appendMessage(message);
  }
}

/** `session.agent`: the session's parts under the names of the agent inside pi's session. */
export class AgentView implements CallHooks {
  readonly state: AgentState;
  beforeToolCall: CallHooks["beforeToolCall"];
  afterToolCall: CallHooks["afterToolCall"];

  constructor(private readonly parts: ViewParts) {
    this.state = new AgentState(parts);
  }

  get signal(): AbortSignal | undefined {
    return this.parts.state.signal;
  }

  steer(message: QueuedMessage): void {
    this.parts.inbox.add("steer", message);
  }

  followUp(message: QueuedMessage): void {
    this.parts.inbox.add("followUp", message);
  }

  hasQueuedMessages(): boolean {
    return this.parts.inbox.size > 0;
  }

  clearAllQueues(): void {
    this.parts.inbox.clear();
  }

  abort(): void {
    void this.parts.state.abort();
  }

  waitForIdle(): Promise<void> {
    return this.parts.state.waitForIdle();
  }

  /** Whether something was set here that acts on this kind of event. */
  handles(type: HookType): boolean {
    if (type === "tool_gate") return this.beforeToolCall !== undefined;
    if (type === "tool_result") return this.afterToolCall !== undefined;
    return type === "before_agent_start" && this.state.forcedPrompt !== undefined;
  }

  /** Answers an event that it `handles`, as an extension would. */
  handle(event: HookEvent): Answer<object> {
    if (event.type === "tool_gate") return this.beforeToolCall?.(this.factsOf(event), this.signal);
    if (event.type !== "tool_result") return { systemPrompt: this.state.forcedPrompt };

    const { content, details, isError } = event;
    const facts = { ...this.factsOf(event), result: { content, details }, isError };
    return this.afterToolCall?.(facts, this.signal);
  }

  private factsOf(use: HookEvent<"tool_gate" | "tool_result">): CallFacts {
    const { toolCallId: id, toolName: name, input: args } = use;
    const { messages } = this.state;
    const assistantMessage = messages.findLast((message) => message.role === "assistant");
    const made = assistantMessage && toolCallsOf(assistantMessage).find((call) => call.id === id);
    const toolCall = made ?? { type: "toolCall", id, name, arguments: args };
    return { assistantMessage, toolCall, args, context: { messages } };
  }
}

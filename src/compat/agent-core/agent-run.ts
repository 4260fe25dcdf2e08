import type { AgentSessionEvent } from "../../protocol/events.ts";
import type { AgentMessage } from "../../protocol/messages.ts";
import type { ToolContext } from "../../protocol/tool.ts";
import { AgentView } from "../../session/agent-view.ts";
import type { SessionExtensions } from "../../session/bindings.ts";
import type { HookEvent, HookResult, HookType } from "../../session/hooks.ts";
import type { QueuedMessage } from "../../session/inbox.ts";
import type { SessionParts } from "../../session/parts.ts";
import { Run } from "../../session/run/run.ts";
import type { AgentOptions, AgentState } from "./types.ts";

/** The events that an agent's listeners hear. */
const HEARD = /^(agent_(start|end)|turn_(start|end)|message_|tool_execution_)/;

/** Has the session's own loop do one run for an `Agent`, by standing where extensions would. */
export class AgentRun implements SessionExtensions {
  private readonly view: AgentView;
  private readonly added: AgentMessage[] = [];
  private isEnded = false;

  constructor(
    private readonly parts: SessionParts,
    private readonly agent: AgentOptions & { state: AgentState },
    private readonly tell: (event: AgentSessionEvent) => Promise<void>,
  ) {
    const { state, toolExecution, steeringMode, followUpMode } = agent;
    const tools = state.tools.map((tool) => {
      const executionMode = toolExecution === "sequential" ? toolExecution : tool.executionMode;
      return { ...tool, executionMode, execute: tool.execute.bind(tool) };
    });

    parts.toolbox.equip([], tools);
    parts.settings.applyOverrides({ steeringMode, followUpMode });
    parts.hooks.fill(this);
    this.view = new AgentView(parts);
    this.view.beforeToolCall = agent.beforeToolCall;
    this.view.afterToolCall = agent.afterToolCall;
  }

  async complete(opening: AgentMessage[], signal: AbortSignal): Promise<void> {
    const { parts } = this;
    const abort = (): void => void parts.state.abort();
    signal.addEventListener("abort", abort);

    const running = parts.state.occupy("running", (own) =>
      new Run(parts, own).complete(opening as QueuedMessage[]),
    );
    if (signal.aborted) abort();
    await running.finally(() => parts.scope.close());
  }

  has(type: HookType): boolean {
    return HEARD.test(type) || type === "turn_gate" || this.view.handles(type);
  }

  async *results<Event extends HookEvent>(event: Event): AsyncIterable<HookResult<Event["type"]>> {
    const result = await this.handle(event);
    if (result) yield result as HookResult<Event["type"]>;
  }

  async notify(event: HookEvent): Promise<void> {
    await this.handle(event);
  }

  private async handle(event: HookEvent): Promise<object | undefined> {
    if (this.view.handles(event.type)) return this.view.handle(event);
    if (event.type === "turn_gate") return { stop: this.isEnded ? "finishTurn" : undefined };

    // The run's prompt is not the agent's, so the messages that declare it are left out.
    const isDeclaration = "message" in event && event.message?.role === "system";
    if (!HEARD.test(event.type) || isDeclaration) return undefined;

    if (event.type === "message_end") this.added.push(event.message);
    if (event.type === "agent_end") event.messages = this.added;
    const result = event.type === "turn_end" ? await this.finishTurn(event) : undefined;
    await this.tell(event as AgentSessionEvent);
    return result;
  }

  private async finishTurn({ message, toolResults }: HookEvent<"turn_end">): Promise<object> {
    const { agent, added, parts } = this;
    const turn = { message, toolResults, context: agent.state, newMessages: added };
    const action = (await agent.finishTurn?.(turn, parts.state.signal))?.action;
    this.isEnded = action === "end";
    return { continue: action === "continue" };
  }

  // An agent has no commands or operations, and its tools get no `ctx`.
  toolContext = (): ToolContext => undefined as unknown as ToolContext;
  commands = (): never[] => [];
  getRegisteredCommands = (): never[] => [];
  getCommand = (): undefined => undefined;
  replacedContext = (): never => undefined as never;
  runCommand = async (): Promise<void> => {};
  findOperation = (): undefined => undefined;
  disconnect(): void {}
}

import type { AgentSessionEvent } from "../../protocol/events.ts";
import type { AgentMessage } from "../../protocol/messages.ts";
import type { Model, ThinkingLevel } from "../../protocol/model.ts";
import type { StreamFunction } from "../../providers/foreign.ts";
import { EventStream } from "../../providers/reply-stream.ts";
import type { QueuedMessage } from "../../session/inbox.ts";
import { Agent } from "./agent.ts";
import type { AgentOptions, AgentState } from "./types.ts";

export { Agent };

type LoopContext = Partial<Pick<AgentState, "systemPrompt" | "messages" | "tools">>;
type Sink = (event: AgentSessionEvent) => unknown;
type Ending = [signal?: AbortSignal, streamFn?: StreamFunction];

interface LoopConfig extends AgentOptions {
  model: Model;
  reasoning?: ThinkingLevel;
  apiKey?: string;
  getSteeringMessages?(): Promise<QueuedMessage[]>;
  getFollowUpMessages?(): Promise<QueuedMessage[]>;
}

/** One run of an agent that is made for it. Resolves to the messages that it added. */
export async function runAgentLoop(
  prompts: AgentMessage[],
  context: LoopContext,
  config: LoopConfig,
  emit: Sink,
  ...[signal, streamFn]: Ending
): Promise<AgentMessage[]> {
  const { model, reasoning: thinkingLevel, apiKey, ...options } = config;
  const initialState = { ...context, model, thinkingLevel };
  const modes = { steeringMode: "all", followUpMode: "all" } as const;
  const agent = new Agent({
    getApiKey: () => apiKey,
    ...options,
    ...modes,
    initialState,
    streamFn,
  });

  agent.subscribe(async (event) => {
    if (signal?.aborted) agent.abort();
    await emit(event);
    if (event.type !== "turn_end") return;

    for (const message of (await config.getSteeringMessages?.()) ?? []) agent.steer(message);
    if (event.toolResults.length > 0 || agent.hasQueuedMessages()) return;
    for (const message of (await config.getFollowUpMessages?.()) ?? []) agent.followUp(message);
  });

  const abort = (): void => agent.abort();
  signal?.addEventListener("abort", abort);
  await agent.prompt(prompts).finally(() => signal?.removeEventListener("abort", abort));
  return agent.state.messages.slice(context.messages?.length);
}

export function runAgentLoopContinue(
  context: LoopContext,
  config: LoopConfig,
  emit: Sink,
  ...ending: Ending
): Promise<AgentMessage[]> {
  return runAgentLoop([], context, config, emit, ...ending);
}

export function agentLoop(
  prompts: AgentMessage[],
  context: LoopContext,
  config: LoopConfig,
  ...ending: Ending
): EventStream<AgentSessionEvent, AgentMessage[]> {
  const events = new EventStream<AgentSessionEvent, AgentMessage[]>(
    () => false,
    () => [],
  );
  const running = runAgentLoop(prompts, context, config, (event) => events.push(event), ...ending);
  // A failure to start has nobody to be thrown to, so it is left to be reported as uncaught.
  void running.then((added) => events.end(added)).finally(() => events.end([]));
  return events;
}

export function agentLoopContinue(
  context: LoopContext,
  config: LoopConfig,
  ...ending: Ending
): ReturnType<typeof agentLoop> {
  return agentLoop([], context, config, ...ending);
}

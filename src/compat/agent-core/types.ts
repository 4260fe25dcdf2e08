import type { AgentSessionEvent } from "../../protocol/events.ts";
import type {
  AgentMessage,
  AssistantMessage,
  Message,
  ToolResultMessage,
} from "../../protocol/messages.ts";
import type { Model, ThinkingLevel } from "../../protocol/model.ts";
import type { ForeignOptions, StreamFunction } from "../../providers/foreign.ts";
import type { CallHooks } from "../../session/agent-view.ts";
import type { QueueMode } from "../../session/inbox.ts";
import type { SessionTool } from "../../session/toolbox.ts";

type Soon<Value> = Value | Promise<Value>;

export type AgentListener = (event: AgentSessionEvent, signal: AbortSignal) => unknown;

export interface AgentState {
  systemPrompt: string;
  model: Model;
  thinkingLevel: ThinkingLevel;
  tools: SessionTool[];
  messages: AgentMessage[];
  isStreaming: boolean;
  streamingMessage?: AgentMessage;
  pendingToolCalls: Set<string>;
  errorMessage?: string;
}

interface FinishedTurn {
  message: AssistantMessage;
  toolResults: ToolResultMessage[];
  context: Pick<AgentState, "messages" | "tools">;
  newMessages: AgentMessage[];
}

export interface AgentOptions
  extends CallHooks,
    Pick<
      ForeignOptions,
      "sessionId" | "thinkingBudgets" | "onPayload" | "onResponse" | "onProviderStreamEvent"
    > {
  initialState?: Partial<AgentState>;
  streamFn?: StreamFunction;
  convertToLlm?(messages: AgentMessage[]): Soon<Message[]>;
  transformContext?(messages: AgentMessage[], signal?: AbortSignal): Soon<AgentMessage[]>;
  getApiKey?(provider: string): Soon<string | undefined>;
  finishTurn?(turn: FinishedTurn, signal?: AbortSignal): Soon<{ action: string } | undefined>;
  steeringMode?: QueueMode;
  followUpMode?: QueueMode;
  toolExecution?: "sequential" | "parallel";
}

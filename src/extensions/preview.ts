import type { SessionEntry } from "../protocol/entries.ts";
import type { AgentSession } from "../session/agent-session.ts";
import type { ContextPreview, HookEvent } from "../session/hooks.ts";
import { buildContext } from "../session/log/context.ts";
import { projectedEntries } from "../session/log/projection.ts";
import { isEntry } from "../session/log/read.ts";
import { convertToLlm } from "../session/to-llm.ts";

type Boundary = HookEvent<"turn_end" | "agent_before_settle">;

/** Gives the event its `context`. That is built only when a handler reads it. */
export function addPreview(event: Boundary, session: AgentSession): void {
  Object.defineProperty(event, "context", { get: () => preview(event, session) });
}

/** What the next request would hold, with the entries that have been proposed so far. */
function preview({ entries }: Boundary, { sessionManager, queue }: AgentSession): ContextPreview {
  const place = { parentId: null, timestamp: new Date().toISOString() };
  const proposed = entries.map((draft, index) => ({ ...draft, ...place, id: `proposed-${index}` }));
  const branch: SessionEntry[] = [...sessionManager.getBranch(), ...proposed.filter(isEntry)];

  const context = buildContext(branch);
  const llmMessages = convertToLlm(context.messages);
  const pendingMessages = queue.waiting();
  const awaitsAnswer = llmMessages.length > 0 && llmMessages.at(-1)?.role !== "assistant";
  return {
    contextEntries: projectedEntries(branch, context),
    contextMessages: context.messages,
    llmMessages,
    pendingMessages,
    canContinue: awaitsAnswer || pendingMessages.length > 0,
  };
}

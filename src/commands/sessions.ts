import * as Type from "typebox/type";
import type { AgentSession } from "../session/agent-session.ts";
import { contextBreakdown } from "../session/context-breakdown.ts";
import { declaredTools } from "../session/loadout.ts";
import { SessionManager } from "../session/log/manager.ts";
import { NOTHING, operation, Text } from "./operation.ts";

const OptionalText = Type.Optional(Type.String());
const Flag = Type.Optional(Type.Boolean());

function stateOf(session: AgentSession) {
  const { steeringMode, followUpMode, compaction } = session.settingsManager.current;
  return {
    model: session.model,
    thinkingLevel: session.thinkingLevel,
    isStreaming: session.isStreaming,
    isCompacting: session.isCompacting,
    steeringMode,
    followUpMode,
    sessionFile: session.sessionFile,
    sessionId: session.sessionId,
    sessionName: session.sessionName,
    autoCompactionEnabled: compaction.enabled,
    messageCount: session.sessionManager.getContext().messages.length,
    pendingMessageCount: session.queue.size,
  };
}

export const sessionOperations = {
  get_state: operation(NOTHING, (_, { session }) => stateOf(session)),
  get_messages: operation(NOTHING, (_, { session }) => ({ messages: session.messages })),
  get_last_assistant_text: operation(NOTHING, (_, { session }) => ({
    text: session.getLastAssistantText() ?? null,
  })),
  get_session_stats: operation(NOTHING, (_, { session }) => session.getSessionStats()),
  get_context_breakdown: operation(NOTHING, (_, { session }) => ({
    ...contextBreakdown(session.promptOptions(), declaredTools(session.toolbox), session.messages),
    contextUsage: session.getContextUsage(),
  })),
  get_fork_messages: operation(NOTHING, (_, { session }) => ({
    messages: session.getUserMessagesForForking(),
  })),
  get_entries: operation(
    Type.Object({ since: OptionalText }),
    ({ since }, { session: { sessionManager: log } }) => {
      const entries = log.getEntries();
      const from = since === undefined ? 0 : entries.lastIndexOf(log.requireEntry(since)) + 1;
      return { entries: entries.slice(from), leafId: log.getLeafId() };
    },
  ),
  get_tree: operation(NOTHING, (_, { session: { sessionManager: log } }) => ({
    tree: log.getTree(),
    leafId: log.getLeafId(),
  })),
  set_session_name: operation(Type.Object({ name: Type.String() }), ({ name }, { session }) => {
    if (!name.trim()) {
      throw new Error("The name is empty. Give the session a name with some text in it.");
    }
    session.setSessionName(name);
  }),
  set_label: operation(
    Type.Object({ entryId: Text, label: OptionalText }),
    ({ entryId, label }, { session }) => session.setLabel(entryId, label?.trim() || undefined),
  ),
  navigate_tree: operation(
    Type.Object({
      entryId: Text,
      summarize: Flag,
      customInstructions: OptionalText,
      label: OptionalText,
    }),
    ({ entryId, summarize, customInstructions, label }, { session }) =>
      session.navigateTree(entryId, { summarize, customInstructions, label }),
    "idle",
  ),
  new_session: operation(
    Type.Object({ parentSession: OptionalText }),
    ({ parentSession }, { host }) => host.newSession({ parentSession }),
  ),
  switch_session: operation(
    Type.Object({ sessionPath: Text, cwdOverride: OptionalText }),
    ({ sessionPath, cwdOverride }, { host }) => host.switchSession(sessionPath, { cwdOverride }),
  ),
  import_session: operation(Type.Object({ sessionPath: Text }), ({ sessionPath }, { host }) =>
    host.importFromJsonl(sessionPath),
  ),
  fork: operation(Type.Object({ entryId: Text }), async ({ entryId }, { host }) => {
    const { cancelled, selectedText: text } = await host.fork(entryId);
    return { text, cancelled };
  }),
  clone: operation(NOTHING, async (_, { host }) => ({ cancelled: (await host.clone()).cancelled })),
  list_sessions: operation(Type.Object({ all: Flag }), async ({ all }, { session }) => {
    const sessionDir = session.sessionManager.getCustomSessionDir();
    if (all) return { sessions: await SessionManager.listAll(sessionDir) };
    return { sessions: await SessionManager.list(session.cwd, sessionDir) };
  }),
  export_html: operation(
    Type.Object({ outputPath: OptionalText }),
    async ({ outputPath }, { session }) => ({
      path: await session.exportToHtml(outputPath),
    }),
  ),
  export_jsonl: operation(Type.Object({ outputPath: Text }), ({ outputPath }, { session }) => ({
    path: session.exportToJsonl(outputPath),
  })),
};

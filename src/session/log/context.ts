import { type EntryOf, messageOf, type SessionEntry } from "../../protocol/entries.ts";
import {
  type AgentMessage,
  blocksOf,
  isUnfinished,
  type SystemMessage,
} from "../../protocol/messages.ts";
import type { ToolDeclaration } from "../../protocol/tool.ts";

type Edit = EntryOf<"context_edit">;

/** The prompt and tools that the log's system messages add up to. */
export interface Declared {
  sections: Map<string, string>;
  tools: Map<string, ToolDeclaration>;
}

/** What the active branch means for the next request. */
export interface SessionContext {
  messages: AgentMessage[];
  /** The entry behind each message. */
  sources: SessionEntry[];
  /**
   * Replies before this index were given before the latest compaction, so their token counts no
   * longer hold.
   */
  freshFrom: number;
  /** The messages that were edited after the latest reply, by index, as that reply counted them. */
  editedSinceReply: Map<number, AgentMessage>;
  declared: Declared;
  model: { provider: string; modelId: string } | null;
  thinkingLevel: string | undefined;
}

/** The entries that count on a branch: the latest compaction, what it kept, and what followed. */
export function contextEntries(branch: SessionEntry[]): SessionEntry[] {
  const { compacted, fresh } = splitAtCompaction(branch);
  return compacted.concat(fresh);
}

/** `compacted` is the latest compaction and what it kept. `fresh` is all that came after it. */
function splitAtCompaction(branch: SessionEntry[]): {
  compacted: SessionEntry[];
  fresh: SessionEntry[];
} {
  const position = branch.findLastIndex((entry) => entry.type === "compaction");
  const compaction = branch[position];
  if (compaction?.type !== "compaction") return { compacted: [], fresh: branch };

  const firstKept = branch.findIndex((entry) => entry.id === compaction.firstKeptEntryId);
  const kept = firstKept < 0 ? [] : branch.slice(firstKept, position).filter(outlastsCompaction);
  return { compacted: [compaction, ...kept], fresh: branch.slice(position + 1) };
}

/** A compaction has its own summary and system message, which replace the earlier ones. */
function outlastsCompaction(entry: SessionEntry): boolean {
  if (entry.type === "message") return entry.message.role !== "system";
  return entry.type !== "compaction";
}

export function buildContext(branch: SessionEntry[]): SessionContext {
  const context: SessionContext = {
    messages: [],
    sources: [],
    freshFrom: 0,
    editedSinceReply: new Map(),
    declared: { sections: new Map(), tools: new Map() },
    model: null,
    thinkingLevel: undefined,
  };

  const edits = new Map<string, Edit>();
  /** For each entry that was edited after the latest reply: the edit in force at that reply. */
  const editsAtReply = new Map<string, Edit | undefined>();
  for (const entry of branch) {
    trackChoice(context, entry);
    if (editsAtReply.size > 0 && isCountedReply(entry)) editsAtReply.clear();
    if (entry.type !== "context_edit") continue;

    const { targetId } = entry;
    if (!editsAtReply.has(targetId)) editsAtReply.set(targetId, edits.get(targetId));
    edits.set(targetId, entry);
  }

  function addMessagesOf(entry: SessionEntry): void {
    if (entry.type === "compaction") add(context, entry, entry.systemMessage);
    const message = edited(messageOf(entry), edits.get(entry.id));

    const counted =
      editsAtReply.has(entry.id) && edited(messageOf(entry), editsAtReply.get(entry.id));
    if (message && counted) context.editedSinceReply.set(context.messages.length, counted);
    add(context, entry, message);
  }

  const { compacted, fresh } = splitAtCompaction(branch);
  for (const entry of compacted) addMessagesOf(entry);
  context.freshFrom = context.messages.length;
  for (const entry of fresh) addMessagesOf(entry);
  return context;
}

/**
 * Adds one new entry in constant time. Returns false for one that changes the past, which calls for
 * a rebuild.
 */
export function extendContext(context: SessionContext, entry: SessionEntry): boolean {
  if (entry.type === "compaction" || entry.type === "context_edit") return false;

  trackChoice(context, entry);
  if (isCountedReply(entry)) context.editedSinceReply.clear();
  add(context, entry, messageOf(entry));
  return true;
}

function isCountedReply(entry: SessionEntry): boolean {
  if (entry.type !== "message" || entry.message.role !== "assistant") return false;
  return !isUnfinished(entry.message);
}

function trackChoice(context: SessionContext, entry: SessionEntry): void {
  if (entry.type === "thinking_level_change") {
    context.thinkingLevel = entry.thinkingLevel;
  } else if (entry.type === "model_change") {
    context.model = { provider: entry.provider, modelId: entry.modelId };
  } else if (entry.type === "message" && entry.message.role === "assistant") {
    context.model ??= { provider: entry.message.provider, modelId: entry.message.model };
  }
}

function add(
  context: SessionContext,
  source: SessionEntry,
  message: AgentMessage | undefined,
): void {
  if (!message) return;
  context.messages.push(message);
  context.sources.push(source);
  if (message.role === "system") declare(context.declared, message);
}

function declare({ sections, tools }: Declared, message: SystemMessage): void {
  for (const [name, text] of Object.entries(message.sections ?? {})) {
    if (text === null) sections.delete(name);
    else sections.set(name, text);
  }
  for (const { name } of message.toolsRemoved ?? []) tools.delete(name);
  for (const tool of message.toolsAdded ?? []) tools.set(tool.name, tool);
}

function edited(
  message: AgentMessage | undefined,
  edit: Edit | undefined,
): AgentMessage | undefined {
  if (!message || !edit) return message;
  if (!edit.replacement) return undefined;
  return { ...message, content: blocksOf(edit.replacement.content) } as AgentMessage;
}

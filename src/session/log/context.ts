import { type EntryOf, messageOf, type SessionEntry } from "../../protocol/entries.ts";
import type { AgentMessage, SystemMessage } from "../../protocol/messages.ts";
import { blocksOf } from "../../protocol/messages.ts";
import type { ToolDeclaration } from "../../protocol/tool.ts";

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
  /** Replies before this index were given before the latest compaction, so their token counts no longer hold. */
  freshFrom: number;
  declared: Declared;
  model: { provider: string; modelId: string } | null;
  thinkingLevel: string | undefined;
}

/** The entries that count on a branch: the latest compaction, what it kept, and what came after it. */
export function contextEntries(branch: SessionEntry[]): SessionEntry[] {
  const at = branch.findLastIndex((entry) => entry.type === "compaction");
  const compaction = branch[at];
  if (compaction?.type !== "compaction") return branch;
  const from = branch.findIndex((entry) => entry.id === compaction.firstKeptEntryId);
  const kept = branch
    .slice(from < 0 ? at : from, at)
    .filter(
      (entry) =>
        entry.type !== "compaction" &&
        !(entry.type === "message" && entry.message.role === "system"),
    );
  return [compaction, ...kept, ...branch.slice(at + 1)];
}

export function buildContext(branch: SessionEntry[]): SessionContext {
  const declared: Declared = { sections: new Map(), tools: new Map() };
  const context: SessionContext = {
    messages: [],
    sources: [],
    freshFrom: 0,
    declared,
    model: null,
    thinkingLevel: undefined,
  };
  const edits = new Map<string, EntryOf<"context_edit">>();
  for (const entry of branch) {
    trackChoice(context, entry);
    if (entry.type === "context_edit") edits.set(entry.targetId, entry);
  }
  const entries = contextEntries(branch);
  const compaction = entries[0]?.type === "compaction" ? entries[0] : undefined;
  const afterCompaction = compaction
    ? entries.length - (branch.length - 1 - branch.lastIndexOf(compaction))
    : 0;
  for (const [index, entry] of entries.entries()) {
    if (entry.type === "compaction" && entry.systemMessage)
      add(context, entry, entry.systemMessage);
    add(context, entry, edited(messageOf(entry), edits.get(entry.id)));
    if (index < afterCompaction) context.freshFrom = context.messages.length;
  }
  return context;
}

/** Adds one new entry in constant time. Returns false for one that changes the past, which calls for a rebuild. */
export function extendContext(context: SessionContext, entry: SessionEntry): boolean {
  if (entry.type === "compaction" || entry.type === "context_edit") return false;
  trackChoice(context, entry);
  add(context, entry, messageOf(entry));
  return true;
}

function trackChoice(context: SessionContext, entry: SessionEntry): void {
  if (entry.type === "thinking_level_change") context.thinkingLevel = entry.thinkingLevel;
  else if (entry.type === "model_change")
    context.model = { provider: entry.provider, modelId: entry.modelId };
  else if (entry.type === "message" && entry.message.role === "assistant") {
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
  edit: EntryOf<"context_edit"> | undefined,
): AgentMessage | undefined {
  if (!message || !edit) return message;
  if (!edit.replacement) return undefined;
  return { ...message, content: blocksOf(edit.replacement.content) } as AgentMessage;
}

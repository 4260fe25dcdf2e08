import type { ResolvedSettings } from "../../config/settings.ts";
import type { SessionEntry } from "../../protocol/entries.ts";
import { type AgentMessage, type ToolCall, toolCallsOf } from "../../protocol/messages.ts";
import { type Model, modelKey } from "../../protocol/model.ts";
import { isRecord } from "../../support/schema.ts";
import type { SessionContext } from "../log/context.ts";
import { contextTokens, estimateTokens } from "../tokens.ts";

export interface CompactionSettings {
  enabled: boolean;
  reserveTokens: number;
  keepRecentTokens: number;
}

export interface FileOperations {
  read: Set<string>;
  written: Set<string>;
  edited: Set<string>;
}

export interface CompactionPreparation {
  firstKeptEntryId: string;
  messagesToSummarize: AgentMessage[];
  /** When the cut falls inside a run: that run's messages up to the cut. */
  turnPrefixMessages: AgentMessage[];
  isSplitTurn: boolean;
  tokensBefore: number;
  previousSummary?: string;
  fileOps: FileOperations;
  settings: CompactionSettings;
}

/** A message in the context, and the entry that it comes from. */
interface SourcedMessage {
  message: AgentMessage;
  source: SessionEntry;
}

/** Figures that leave no room in the model's window are cut down, or every turn would compact. */
export function compactionSettings(
  { compaction }: ResolvedSettings,
  model: Model,
): CompactionSettings {
  const override = compaction.modelOverrides?.[modelKey(model)];
  let reserveTokens = override?.reserveTokens ?? compaction.reserveTokens;
  let keepRecentTokens = override?.keepRecentTokens ?? compaction.keepRecentTokens;

  const leavesRoom = reserveTokens + keepRecentTokens < model.contextWindow;
  if (!leavesRoom) {
    const quarter = Math.floor(model.contextWindow / 4);
    reserveTokens = Math.min(reserveTokens, quarter);
    keepRecentTokens = Math.min(keepRecentTokens, quarter);
  }
  return { enabled: compaction.enabled, reserveTokens, keepRecentTokens };
}

/**
 * Chooses what to summarise and what to keep, or nothing when all would be kept. `omittedId` counts
 * as absent.
 */
export function prepareCompaction(
  context: SessionContext,
  settings: CompactionSettings,
  omittedId?: string,
): CompactionPreparation | undefined {
  const candidates = conversationOf(context).filter(({ source }) => source.id !== omittedId);
  const messages = candidates.map(({ message }) => message);
  const cut = findCut(messages, settings.keepRecentTokens);
  const firstKept = candidates[cut];
  if (cut <= 0 || !firstKept) return undefined;

  const removed = messages.slice(0, cut);
  const splitRunStart = startOfSplitRun(removed, firstKept.message);

  const [firstSource] = context.sources;
  const previous = firstSource?.type === "compaction" ? firstSource : undefined;
  const removedEntries = candidates.slice(0, cut).map(({ source }) => source);
  if (previous) removedEntries.unshift(previous);

  return {
    firstKeptEntryId: firstKept.source.id,
    messagesToSummarize: removed.slice(0, splitRunStart ?? cut),
    turnPrefixMessages: removed.slice(splitRunStart ?? cut),
    isSplitTurn: splitRunStart !== undefined,
    tokensBefore: contextTokens(context).tokens,
    previousSummary: previous?.summary,
    fileOps: fileOperations(removedEntries),
    settings,
  };
}

/** The context without its system messages and its summary. */
function conversationOf({ messages, sources }: SessionContext): SourcedMessage[] {
  return messages
    .map((message, index) => ({ message, source: sources[index] as SessionEntry }))
    .filter(({ message, source }) => message.role !== "system" && source.type !== "compaction");
}

/** When the cut falls inside a run, the index of the prompt that began it. */
function startOfSplitRun(removed: AgentMessage[], firstKept: AgentMessage): number | undefined {
  if (firstKept.role !== "assistant") return undefined;

  const lastPrompt = removed.findLastIndex(({ role }) => role === "user");
  return lastPrompt < 0 ? undefined : lastPrompt;
}

/** The index of the first message to keep. It never lies between a tool call and its result. */
export function findCut(messages: readonly AgentMessage[], keepTokens: number): number {
  let cut = -1;
  let keptTokens = 0;
  let awaitsCall = false;

  for (let index = messages.length - 1; index >= 0; index--) {
    const message = messages[index] as AgentMessage;
    if (message.role === "toolResult") awaitsCall = true;
    if (message.role === "assistant") awaitsCall = false;
    if (!awaitsCall) cut = index;

    keptTokens += estimateTokens(message);
    if (keptTokens >= keepTokens && cut >= 0) return cut;
  }
  return 0;
}

/** The files that these entries touched, with those that our earlier summaries among them list. */
export function fileOperations(entries: SessionEntry[]): FileOperations {
  const files: FileOperations = { read: new Set(), written: new Set(), edited: new Set() };
  for (const entry of entries) {
    if (entry.type === "message" && entry.message.role === "assistant") {
      for (const call of toolCallsOf(entry.message)) addCalledFile(files, call);
    } else if (entry.type === "message" && entry.message.role === "toolResult") {
      for (const call of entry.message.nestedCalls?.calls ?? []) addCalledFile(files, call);
    } else if (entry.type === "compaction" || entry.type === "branch_summary") {
      if (!entry.fromHook) addListedFiles(files, entry.details);
    }
  }
  return files;
}

function addCalledFile(files: FileOperations, call: Partial<ToolCall>): void {
  const path = call.arguments?.path;
  if (typeof path !== "string") return;

  if (call.name === "read") files.read.add(path);
  if (call.name === "write") files.written.add(path);
  if (call.name === "edit") files.edited.add(path);
}

function addListedFiles(files: FileOperations, details: unknown): void {
  if (!isRecord(details)) return;
  for (const path of stringsIn(details.readFiles)) files.read.add(path);
  for (const path of stringsIn(details.modifiedFiles)) files.edited.add(path);
}

function stringsIn(list: unknown): string[] {
  if (!Array.isArray(list)) return [];
  return list.filter((item) => typeof item === "string");
}

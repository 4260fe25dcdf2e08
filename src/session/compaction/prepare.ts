import type { ResolvedSettings } from "../../config/settings.ts";
import type { SessionEntry } from "../../protocol/entries.ts";
import { type AgentMessage, toolCallsOf } from "../../protocol/messages.ts";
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

/** Figures that leave no room in the model's window are scaled down, or every turn would compact. */
export function compactionSettings(
  { compaction }: ResolvedSettings,
  model: Model,
): CompactionSettings {
  const {
    reserveTokens = compaction.reserveTokens,
    keepRecentTokens = compaction.keepRecentTokens,
  } = compaction.modelOverrides?.[modelKey(model)] ?? {};
  const quarter = Math.floor(model.contextWindow / 4);
  const fit = (tokens: number): number =>
    reserveTokens + keepRecentTokens < model.contextWindow ? tokens : Math.min(tokens, quarter);
  return {
    enabled: compaction.enabled,
    reserveTokens: fit(reserveTokens),
    keepRecentTokens: fit(keepRecentTokens),
  };
}

/** Chooses what to summarise and what to keep, or nothing when all would be kept. `omittedId` counts as absent. */
export function prepareCompaction(
  context: SessionContext,
  settings: CompactionSettings,
  omittedId?: string,
): CompactionPreparation | undefined {
  const items = context.messages
    .map((message, index) => ({ message, source: context.sources[index] as SessionEntry }))
    .filter(
      ({ message, source }) =>
        message.role !== "system" && source.type !== "compaction" && source.id !== omittedId,
    );
  const messages = items.map(({ message }) => message);
  const cut = findCut(messages, settings.keepRecentTokens);
  const firstKept = items[cut];
  if (cut <= 0 || !firstKept) return undefined;
  const removed = messages.slice(0, cut);
  const runStart =
    firstKept.message.role === "assistant"
      ? removed.findLastIndex(({ role }) => role === "user")
      : -1;
  const previous = context.sources[0]?.type === "compaction" ? context.sources[0] : undefined;
  return {
    firstKeptEntryId: firstKept.source.id,
    messagesToSummarize: runStart < 0 ? removed : removed.slice(0, runStart),
    turnPrefixMessages: runStart < 0 ? [] : removed.slice(runStart),
    isSplitTurn: runStart >= 0,
    tokensBefore: contextTokens(context).tokens,
    previousSummary: previous?.summary,
    fileOps: fileOperations([
      ...(previous ? [previous] : []),
      ...items.slice(0, cut).map(({ source }) => source),
    ]),
    settings,
  };
}

/** The index of the first message to keep. It never lies between a tool call and its result. */
export function findCut(messages: readonly AgentMessage[], keepTokens: number): number {
  let cut = -1;
  let kept = 0;
  let awaitsCall = false;
  for (let index = messages.length - 1; index >= 0; index--) {
    const message = messages[index] as AgentMessage;
    kept += estimateTokens(message);
    if (message.role === "toolResult") awaitsCall = true;
    else if (message.role === "assistant") awaitsCall = false;
    if (!awaitsCall) cut = index;
    if (kept >= keepTokens && cut >= 0) return cut;
  }
  return 0;
}

/** The files that these entries touched, with those that our earlier summaries among them list. */
export function fileOperations(entries: SessionEntry[]): FileOperations {
  const files: FileOperations = { read: new Set(), written: new Set(), edited: new Set() };
  const byTool = new Map([
    ["read", files.read],
    ["write", files.written],
    ["edit", files.edited],
  ]);
  const addAll = (set: Set<string> | undefined, paths: unknown): void => {
    for (const path of Array.isArray(paths) ? paths : [])
      if (typeof path === "string") set?.add(path);
  };
  for (const entry of entries) {
    if (entry.type === "message" && entry.message.role === "assistant") {
      for (const call of toolCallsOf(entry.message))
        addAll(byTool.get(call.name), [call.arguments.path]);
    } else if (
      (entry.type === "compaction" || entry.type === "branch_summary") &&
      !entry.fromHook &&
      isRecord(entry.details)
    ) {
      addAll(files.read, entry.details.readFiles);
      addAll(files.edited, entry.details.modifiedFiles);
    }
  }
  return files;
}

import { messageOf, type SessionEntry } from "../../protocol/entries.ts";
import { type AgentMessage, isUnfinished, type Usage } from "../../protocol/messages.ts";
import type { Model } from "../../protocol/model.ts";
import type { StreamFunction } from "../../providers/foreign.ts";
import {
  type CompactionPreparation,
  type CompactionSettings,
  fileOperations,
} from "../../session/compaction/prepare.ts";
import {
  type Summary,
  type SummaryRequest,
  summarize,
} from "../../session/compaction/summarize.ts";
import type { SessionTree } from "../../session/log/tree.ts";
import { estimateTokens } from "../../session/tokens.ts";
import { errorText } from "../../support/errors.ts";
import { stream } from "../ai/streams.ts";
import { loneParts } from "../lone-parts.ts";

interface Access {
  model: Model;
  apiKey?: string;
  headers?: Record<string, string>;
  signal?: AbortSignal;
  streamFn?: StreamFunction;
}

type SummaryArguments = [
  messages: AgentMessage[],
  model: Model,
  reserveTokens?: number,
  apiKey?: string,
  headers?: Access["headers"],
  signal?: AbortSignal,
  customInstructions?: string,
  previousSummary?: string,
];

const COMPACTION = { source: "compaction", reason: "manual" } as const;

/** The session's own way of writing notes, outside a session. */
async function write(request: SummaryRequest, access: Access): Promise<Summary> {
  const { apiKey, headers, streamFn = stream, signal = new AbortController().signal } = access;
  const parts = await loneParts(access.model, "off", (model, context, options) =>
    streamFn(model, context, { ...options, apiKey, headers }),
  );
  return summarize(parts, request, signal);
}

export async function generateSummaryWithUsage(
  ...given: SummaryArguments
): Promise<{ text: string; usage?: Usage }> {
  const [messages, model, , apiKey, headers, signal, customInstructions, previousSummary] = given;
  const files = fileOperations([]);
  const request = { purpose: COMPACTION, messages, files, customInstructions, previousSummary };
  const { summary, usage } = await write(request, { model, apiKey, headers, signal });
  return { text: summary, usage };
}

export async function generateSummary(...given: SummaryArguments): Promise<string> {
  return (await generateSummaryWithUsage(...given)).text;
}

export async function compact(
  preparation: CompactionPreparation,
  model: Model,
  apiKey?: string,
  headers?: Access["headers"],
  customInstructions?: string,
  signal?: AbortSignal,
): Promise<Summary & Pick<CompactionPreparation, "firstKeptEntryId" | "tokensBefore">> {
  const { firstKeptEntryId, tokensBefore, previousSummary, fileOps: files } = preparation;
  const messages = [...preparation.messagesToSummarize, ...preparation.turnPrefixMessages];
  const request = { purpose: COMPACTION, messages, files, customInstructions, previousSummary };
  const summary = await write(request, { model, apiKey, headers, signal });
  return { ...summary, firstKeptEntryId, tokensBefore };
}

export function collectEntriesForBranchSummary(
  log: SessionTree,
  oldLeafId: string | null,
  newLeafId: string | null,
): { entries: SessionEntry[]; commonAncestorId: string | null } {
  const shared = new Set(log.getBranch(newLeafId));
  const branch = log.getBranch(oldLeafId);
  const fork = branch.findLastIndex((entry) => shared.has(entry));
  return { entries: branch.slice(fork + 1), commonAncestorId: branch[fork]?.id ?? null };
}

/** The latest messages that fit the budget. 0 takes all. */
export function prepareBranchEntries(entries: SessionEntry[], tokenBudget = 0) {
  const messages: AgentMessage[] = [];
  let totalTokens = 0;
  for (const message of entries.flatMap((entry) => messageOf(entry) ?? []).reverse()) {
    if (tokenBudget > 0 && totalTokens + estimateTokens(message) > tokenBudget) break;
    totalTokens += estimateTokens(message);
    messages.push(message);
  }
  return { messages: messages.reverse(), fileOps: fileOperations(entries), totalTokens };
}

export async function generateBranchSummary(
  entries: SessionEntry[],
  options: Access & Pick<SummaryRequest, "customInstructions" | "replaceInstructions">,
): Promise<Partial<Summary> & { aborted?: boolean; error?: string }> {
  const { messages, fileOps: files } = prepareBranchEntries(entries);
  try {
    const request = { ...options, purpose: { source: "branchSummary" as const }, messages, files };
    const { details, ...summary } = await write(request, options);
    return Object.assign(summary, details);
  } catch (error) {
    return options.signal?.aborted ? { aborted: true } : { error: errorText(error) };
  }
}

export function calculateContextTokens(usage: Usage): number {
  return usage.totalTokens || usage.input + usage.output + usage.cacheRead + usage.cacheWrite;
}

export function getLastAssistantUsage(entries: SessionEntry[]): Usage | undefined {
  const replies = entries.map(messageOf).filter((message) => message?.role === "assistant");
  return replies.findLast((reply) => !isUnfinished(reply))?.usage;
}

export function shouldCompact(
  tokens: number,
  window: number,
  settings: CompactionSettings,
): boolean {
  return settings.enabled && tokens > window - settings.reserveTokens;
}

import type { SessionEntry } from "../../protocol/entries.ts";
import {
  type AgentMessage,
  addUsage,
  emptyUsage,
  type TokenAmounts,
  toolCallsOf,
  type Usage,
} from "../../protocol/messages.ts";
import type { Model } from "../../protocol/model.ts";
import { contextTokens } from "../tokens.ts";
import type { SessionContext } from "./context.ts";
import type { SessionManager } from "./manager.ts";

export interface ContextUsage {
  /** `null` between a compaction and the next reply. */
  tokens: number | null;
  contextWindow: number;
  percent: number | null;
}

interface Counts {
  userMessages: number;
  assistantMessages: number;
  toolCalls: number;
  toolResults: number;
  totalMessages: number;
}

export interface SessionStats extends Counts {
  sessionFile: string | undefined;
  sessionId: string;
  tokens: TokenAmounts & { total: number };
  cost: number;
  contextUsage?: ContextUsage;
}

interface Tally {
  entriesSeen: number;
  counts: Counts;
  usage: Usage;
}

/** The log only grows, so each entry is counted once however often the totals are asked for. */
const tallies = new WeakMap<SessionManager, Tally>();

/** Totals over the whole session, branches that were left included: they were paid for too. */
export function sessionStats(log: SessionManager, model: Model | undefined): SessionStats {
  const { counts, usage } = currentTally(log);
  const { input, output, cacheRead, cacheWrite } = usage;
  const total = input + output + cacheRead + cacheWrite;
  return {
    sessionFile: log.getSessionFile(),
    sessionId: log.getSessionId(),
    ...counts,
    tokens: { input, output, cacheRead, cacheWrite, total },
    cost: usage.cost.total,
    contextUsage: contextUsage(log, model),
  };
}

function currentTally(log: SessionManager): Tally {
  const tally = tallies.get(log) ?? emptyTally();
  tallies.set(log, tally);

  for (const entry of log.getEntries(tally.entriesSeen)) count(tally, entry);
  return tally;
}

function emptyTally(): Tally {
  const counts = {
    userMessages: 0,
    assistantMessages: 0,
    toolCalls: 0,
    toolResults: 0,
    totalMessages: 0,
  };
  return { entriesSeen: 0, counts, usage: emptyUsage() };
}

function count(tally: Tally, entry: SessionEntry): void {
  tally.entriesSeen++;

  const spender = entry.type === "message" ? entry.message : entry;
  if ("usage" in spender && spender.usage) addUsage(tally.usage, spender.usage);

  if (entry.type === "message") countMessage(tally.counts, entry.message);
}

function countMessage(counts: Counts, message: AgentMessage): void {
  counts.totalMessages++;
  if (message.role === "user") counts.userMessages++;
  if (message.role === "toolResult") counts.toolResults++;
  if (message.role === "assistant") {
    counts.assistantMessages++;
    counts.toolCalls += toolCallsOf(message).length;
  }
}

export function contextUsage(
  log: SessionManager,
  model: Model | undefined,
): ContextUsage | undefined {
  if (!model?.contextWindow) return undefined;

  const { contextWindow } = model;
  const context = log.getContext();
  const { tokens, counted } = contextTokens(context);
  if (!counted && isJustCompacted(context)) return { tokens: null, contextWindow, percent: null };
  return { tokens, contextWindow, percent: (tokens / contextWindow) * 100 };
}

/** There has been a compaction, and no reply since. */
function isJustCompacted({ messages, freshFrom }: SessionContext): boolean {
  if (freshFrom === 0) return false;
  const lastReply = messages.findLastIndex(({ role }) => role === "assistant");
  return lastReply < freshFrom;
}

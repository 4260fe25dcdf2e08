import type { SessionEntry } from "../../protocol/entries.ts";
import {
  addUsage,
  emptyUsage,
  type TokenAmounts,
  toolCallsOf,
  type Usage,
} from "../../protocol/messages.ts";
import type { Model } from "../../protocol/model.ts";
import { contextTokens } from "../tokens.ts";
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
  seen: number;
  counts: Counts;
  usage: Usage;
}

/** The log only grows, so each entry is counted once however often the totals are asked for. */
const tallies = new WeakMap<SessionManager, Tally>();

/** Totals over the whole session, branches that were left included: they were paid for too. */
export function sessionStats(log: SessionManager, model: Model | undefined): SessionStats {
  const counts = {
    userMessages: 0,
    assistantMessages: 0,
    toolCalls: 0,
    toolResults: 0,
    totalMessages: 0,
  };
  const tally = tallies.get(log) ?? { seen: 0, counts, usage: emptyUsage() };
  tallies.set(log, tally);
  for (const entry of log.getEntries(tally.seen)) count(tally, entry);
  const { input, output, cacheRead, cacheWrite, cost } = tally.usage;
  return {
    sessionFile: log.getSessionFile(),
    sessionId: log.getSessionId(),
    ...tally.counts,
    tokens: {
      input,
      output,
      cacheRead,
      cacheWrite,
      total: input + output + cacheRead + cacheWrite,
    },
    cost: cost.total,
    contextUsage: contextUsage(log, model),
  };
}

function count(tally: Tally, entry: SessionEntry): void {
  tally.seen++;
  const spender = entry.type === "message" ? entry.message : entry;
  if ("usage" in spender && spender.usage) addUsage(tally.usage, spender.usage);
  if (entry.type !== "message") return;
  const { counts } = tally;
  counts.totalMessages++;
  if (entry.message.role === "user") counts.userMessages++;
  if (entry.message.role === "toolResult") counts.toolResults++;
  if (entry.message.role === "assistant") {
    counts.assistantMessages++;
    counts.toolCalls += toolCallsOf(entry.message).length;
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
  const justCompacted =
    context.freshFrom > 0 &&
    context.messages.findLastIndex(({ role }) => role === "assistant") < context.freshFrom;
  if (!counted && justCompacted) return { tokens: null, contextWindow, percent: null };
  return { tokens, contextWindow, percent: (tokens / contextWindow) * 100 };
}

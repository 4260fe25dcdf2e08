import {
  type Model,
  type ModelContext,
  type StreamOptions,
  THINKING_LEVELS,
  type ThinkingLevel,
} from "../protocol/model.ts";
import type { Request } from "./adapter.ts";
import { type Compat, compatOf } from "./compat.ts";
import { prepareHistory } from "./history.ts";
import { planTools } from "./tools.ts";

const THINKING_BUDGETS: Record<ThinkingLevel, number> = {
  off: 0,
  minimal: 1024,
  low: 2048,
  medium: 8192,
  high: 16_384,
  xhigh: 32_768,
  max: 65_536,
};
/** Tokens of the output limit that thinking may not use. */
const ANSWER_ROOM = 1024;
/** An output limit that is asked for however full the window is. */
const SAFE_OUTPUT = 16_384;

/** Works out a request. The reasoning of replies up to the time `staleUntil` is left out. */
export function planRequest(
  model: Model,
  context: ModelContext,
  options: StreamOptions,
  staleUntil: number | undefined,
): Request {
  const compat = compatOf(model);
  const level = levelOf(model, compat, options.reasoning ?? "off");
  const maxTokens = Math.min(options.maxTokens ?? roomForOutput(model, context), model.maxTokens);
  const wantedBudget = options.thinkingBudgets?.[level] ?? THINKING_BUDGETS[level];
  const turns = prepareHistory(context, model, compat, staleUntil);

  return {
    model,
    compat,
    system: (context.systemPrompt ?? "").toWellFormed(),
    turns,
    ...planTools(model, context, turns),
    maxTokens,
    temperature: compat.supportsTemperature === false ? undefined : options.temperature,
    level,
    effort: effortOf(model, level),
    budget: Math.max(0, Math.min(wantedBudget, maxTokens - ANSWER_ROOM)),
    cache: options.cacheRetention ?? defaultCacheRetention(),
    sessionId: options.sessionId,
  };
}

/** For a caller that names no limit. A session does, from its own count of the context. */
function roomForOutput(model: Model, { messages }: ModelContext): number {
  const lastReply = messages.findLast((message) => message.role === "assistant");
  const used = lastReply?.usage.totalTokens ?? 0;
  return Math.max(SAFE_OUTPUT, model.contextWindow - used - 2 * SAFE_OUTPUT);
}

/** A model that cannot stop thinking is asked for the least that it can do. */
function levelOf(model: Model, compat: Compat, wanted: ThinkingLevel): ThinkingLevel {
  if (!model.reasoning) return "off";

  const names = model.thinkingLevelMap ?? {};
  const mustThink = compat.mustThink || names.off === null;
  if (wanted !== "off" || !mustThink) return wanted;

  // Few services have `minimal`, so only a model that names it gets it.
  if (names.minimal) return "minimal";
  return THINKING_LEVELS.slice(2).find((level) => names[level] !== null) ?? "low";
}

function effortOf(model: Model, level: ThinkingLevel): string | undefined {
  if (!model.reasoning) return undefined;

  const ownName = model.thinkingLevelMap?.[level] ?? undefined;
  if (level === "off") return ownName;
  return ownName ?? level;
}

function defaultCacheRetention(): Request["cache"] {
  return process.env.PI_CACHE_RETENTION === "long" ? "long" : "short";
}

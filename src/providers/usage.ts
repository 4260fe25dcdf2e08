import { emptyUsage, type TokenAmounts, type Usage } from "../protocol/messages.ts";
import type { Model } from "../protocol/model.ts";

type TokenKind = keyof TokenAmounts | "reasoning" | "cacheWrite1h";

export type TokenCounts = Partial<Record<TokenKind, number | null | undefined>>;

/** Prices are for this many tokens. */
const MILLION = 1e6;

/** `input` counts only tokens that were neither read from the cache nor written to it. */
export function usageOf(model: Model, counts: TokenCounts): Usage {
  const usage = emptyUsage();
  for (const [kind, count] of Object.entries(counts)) {
    if (typeof count === "number" && count > 0) usage[kind as TokenKind] = count;
  }

  usage.reasoning ??= 0;
  usage.totalTokens = usage.input + usage.output + usage.cacheRead + usage.cacheWrite;
  usage.cost = costOf(model, usage);
  return usage;
}

export function costOf(model: Model, usage: Usage): Usage["cost"] {
  const price = pricesFor(model, usage.input + usage.cacheRead + usage.cacheWrite);
  const input = (usage.input * price.input) / MILLION;
  const output = (usage.output * price.output) / MILLION;
  const cacheRead = (usage.cacheRead * price.cacheRead) / MILLION;

  // Anthropic bills a write to the one-hour cache at twice the input price.
  const longWrites = usage.cacheWrite1h ?? 0;
  const shortWrites = usage.cacheWrite - longWrites;
  const cacheWrite = (shortWrites * price.cacheWrite + longWrites * price.input * 2) / MILLION;

  return { input, output, cacheRead, cacheWrite, total: input + output + cacheRead + cacheWrite };
}

/** Those of the highest tier that the prompt reaches, or else the model's ordinary ones. */
function pricesFor({ cost }: Model, promptTokens: number): TokenAmounts {
  const tiers = cost.tiers ?? [];
  const highestFirst = tiers.toSorted((a, b) => b.inputTokensAbove - a.inputTokensAbove);
  return highestFirst.find((tier) => promptTokens > tier.inputTokensAbove) ?? cost;
}

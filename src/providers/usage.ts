import { emptyUsage, type TokenAmounts, type Usage } from "../protocol/messages.ts";
import type { Model } from "../protocol/model.ts";

export type TokenCounts = Partial<
  Record<keyof TokenAmounts | "reasoning" | "cacheWrite1h", number | null | undefined>
>;

function costOf(model: Pick<Model, "cost">, usage: Usage): Usage["cost"] {
  const prompt = usage.input + usage.cacheRead + usage.cacheWrite;
  const tiers = (model.cost.tiers ?? []).toSorted(
    (a, b) => b.inputTokensAbove - a.inputTokensAbove,
  );
  const price = tiers.find(({ inputTokensAbove }) => prompt > inputTokensAbove) ?? model.cost;
  const longWrites = usage.cacheWrite1h ?? 0;
  const input = (usage.input * price.input) / 1e6;
  const output = (usage.output * price.output) / 1e6;
  const cacheRead = (usage.cacheRead * price.cacheRead) / 1e6;
  // Anthropic bills a write to the one-hour cache at twice the input price.
  const cacheWrite =
    ((usage.cacheWrite - longWrites) * price.cacheWrite + longWrites * price.input * 2) / 1e6;
  return { input, output, cacheRead, cacheWrite, total: input + output + cacheRead + cacheWrite };
}

/** `input` counts only tokens that were neither read from the cache nor written to it. */
export function usageOf(model: Model, counts: TokenCounts): Usage {
  const usage = emptyUsage();
  for (const [kind, count] of Object.entries(counts)) {
    if (typeof count === "number" && count > 0) usage[kind as keyof TokenCounts] = count;
  }
  usage.reasoning ??= 0;
  usage.totalTokens = usage.input + usage.output + usage.cacheRead + usage.cacheWrite;
  usage.cost = costOf(model, usage);
  return usage;
}

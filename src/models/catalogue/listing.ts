import type { Static } from "typebox";
import * as Type from "typebox/type";
import type { TokenAmounts } from "../../protocol/messages.ts";
import type { Model } from "../../protocol/model.ts";
import { conforms, isRecord } from "../../support/schema.ts";
import { listNames } from "./sources.ts";
import type { Facts } from "./table.ts";

const Amount = Type.Optional(Type.Number({ minimum: 0 }));
const Tokens = Type.Integer({ minimum: 1 });
const Word = Type.Optional(Type.String());
const Words = Type.Optional(Type.Array(Type.String()));
const Prices = Type.Object({
  input: Amount,
  output: Amount,
  cache_read: Amount,
  cache_write: Amount,
});
const Tier = Type.Object({ ...Prices.properties, tier: Type.Object({ type: Word, size: Amount }) });
const ReasoningOption = Type.Object({
  type: Word,
  values: Type.Optional(Type.Array(Type.Unknown())),
});

/** A model as models.dev lists it. One that cannot call tools does not conform. */
const Listing = Type.Object({
  id: Type.String({ pattern: "^[!-~]+$" }),
  name: Word,
  status: Word,
  release_date: Word,
  tool_call: Type.Literal(true),
  reasoning: Type.Optional(Type.Boolean()),
  reasoning_options: Type.Optional(Type.Array(ReasoningOption)),
  modalities: Type.Optional(Type.Object({ input: Words, output: Words })),
  cost: Type.Optional(
    Type.Object({ ...Prices.properties, tiers: Type.Optional(Type.Array(Tier)) }),
  ),
  limit: Type.Object({ context: Tokens, output: Tokens, input: Amount }),
  provider: Type.Optional(Type.Object({ npm: Word, shape: Word })),
});
type Listing = Static<typeof Listing>;

/** These call tools, but through an API of their own. */
const NOT_FOR_CHAT = /realtime|-live\b|deep-research|computer-use/;

/** models.dev tells a model's API by the client library that suits it. */
const MAKER_OF_LIBRARY = new Map([
  ["@ai-sdk/anthropic", "anthropic"],
  ["@ai-sdk/google-vertex/anthropic", "anthropic"],
  ["@ai-sdk/google", "google"],
  ["@ai-sdk/openai", "openai"],
]);

/**
 * The lists that pink uses, from models.dev's `api.json`, with the newest model first. No address
 * is taken from it, so it cannot decide where a key is sent.
 */
export function listsIn(all: Record<string, unknown>): Map<string, Facts[]> {
  const lists = new Map<string, Facts[]>();
  for (const name of listNames()) {
    const listed = all[name];
    if (!isRecord(listed) || !isRecord(listed.models)) continue;

    const listings = Object.values(listed.models).filter((listing) => conforms(Listing, listing));
    const usable = listings.filter(isUsable).sort(newestFirst);
    if (usable.length > 0) lists.set(name, usable.map(factsOf));
  }
  return lists;
}

function isUsable({ id, status, modalities }: Listing): boolean {
  const writesOnlyText = (modalities?.output ?? []).every((kind) => kind === "text");
  return status !== "deprecated" && writesOnlyText && !NOT_FOR_CHAT.test(id);
}

function newestFirst(a: Listing, b: Listing): number {
  return (b.release_date ?? "").localeCompare(a.release_date ?? "") || a.id.localeCompare(b.id);
}

function factsOf(listing: Listing): Facts {
  const { id, name = id, limit } = listing;
  return {
    id,
    name,
    contextWindow: limit.input || limit.context,
    maxTokens: limit.output,
    cost: costOf(listing),
    seesImages: listing.modalities?.input?.includes("image") ?? false,
    thinking: thinkingOf(listing),
    speaks: makerOf(listing),
  };
}

function costOf({ cost = {} }: Listing): Model["cost"] {
  const bySize = (cost.tiers ?? []).filter(({ tier }) => tier.type === "context" && tier.size);
  const tiers = bySize.map((upper) => ({
    inputTokensAbove: upper.tier.size ?? 0,
    ...pricesOf({ ...cost, ...upper }),
  }));
  return { ...pricesOf(cost), tiers };
}

function pricesOf(prices: Static<typeof Prices>): TokenAmounts {
  const { input = 0, output = 0, cache_read: cacheRead = 0, cache_write: cacheWrite = 0 } = prices;
  return { input, output, cacheRead, cacheWrite };
}

function thinkingOf({ reasoning, reasoning_options: options }: Listing): string[] {
  if (!reasoning) return [];
  if (!options) return ["unknown"];

  const controls = options.flatMap(({ type, values = [] }) => {
    if (type === "toggle") return ["toggle"];
    if (type === "budget_tokens") return ["budget"];
    return values.filter((value) => typeof value === "string");
  });
  return controls.length > 0 ? controls : ["fixed"];
}

function makerOf({ provider = {} }: Listing): string {
  if (provider.shape === "completions") return "other";
  if (!provider.npm) return "";
  return MAKER_OF_LIBRARY.get(provider.npm) ?? "other";
}

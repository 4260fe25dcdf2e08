import { statSync } from "node:fs";
import type { Static } from "typebox";
import * as Type from "typebox/type";
import { writeFileAtomic } from "../support/files.ts";
import { isOffline } from "../support/paths.ts";
import { conforms, isRecord } from "../support/schema.ts";
import { inputKinds, levelMap } from "./catalogue.ts";
import type { ModelEntry } from "./config.ts";
import { fetchJson } from "./fetch-json.ts";
import { isLocalProvider, PROVIDERS } from "./providers.ts";
import type { ModelCache, ModelRuntime } from "./runtime.ts";

const CATALOGUE_URL = "https://models.dev/api.json";
const FRESH_FOR_MS = 24 * 60 * 60 * 1000;

/** From Claude 5 on, most models refuse to have thinking switched off. */
const CLAUDE_THAT_CAN_STOP_THINKING = /^claude-(3|[a-z]+-4)/;
/** Up to 4.5. Later models choose for themselves how long to think. */
const CLAUDE_WITH_THINKING_BUDGET = /claude-3|-4(-[015])?(-\d{8})?$/;
const COPILOT_ON_RESPONSES_API = /^gpt-[5-9]/;

const Amount = Type.Optional(Type.Number({ minimum: 0 }));
const Tokens = Type.Integer({ minimum: 1 });
const ReasoningOption = Type.Object({ values: Type.Optional(Type.Array(Type.Unknown())) });

/** A model as models.dev lists it. One that cannot call tools does not conform. */
const Listing = Type.Object({
  id: Type.String(),
  name: Type.Optional(Type.String()),
  tool_call: Type.Literal(true),
  reasoning: Type.Optional(Type.Boolean()),
  reasoning_options: Type.Optional(Type.Array(ReasoningOption)),
  modalities: Type.Optional(Type.Object({ input: Type.Array(Type.String()) })),
  cost: Type.Optional(
    Type.Object({ input: Amount, output: Amount, cache_read: Amount, cache_write: Amount }),
  ),
  limit: Type.Object({ context: Tokens, output: Tokens, input: Amount }),
});
type Listing = Static<typeof Listing>;

/** Fetches the full list from models.dev into the cache. Returns how many models it holds. */
export async function refreshCatalogue(
  runtime: ModelRuntime,
  signal?: AbortSignal,
): Promise<number> {
  if (isOffline()) {
    throw new Error("The model list is not fetched while offline. Drop --offline and PI_OFFLINE.");
  }
  const all = await fetchJson(process.env.PINK_MODELS_URL || CATALOGUE_URL, { signal });

  const lists: ModelCache = {};
  for (const [provider, { listedAs = provider }] of Object.entries(PROVIDERS)) {
    const listed = all[listedAs];
    if (isLocalProvider(provider) || !isRecord(listed) || !isRecord(listed.models)) continue;

    lists[provider] = Object.values(listed.models)
      .filter((listing) => conforms(Listing, listing))
      .map((listing) => entryOf(provider, listing));
  }

  saveModels(runtime, lists);
  writeFileAtomic(stampFile(runtime), "");
  return Object.values(lists).flat().length;
}

export function isCatalogueStale(runtime: ModelRuntime): boolean {
  const fetchedAt = statSync(stampFile(runtime), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  return !isOffline() && Date.now() - fetchedAt > FRESH_FOR_MS;
}

export function saveModels(runtime: ModelRuntime, lists: ModelCache): void {
  writeFileAtomic(runtime.cachePath, JSON.stringify({ ...runtime.readCache(), ...lists }));
  runtime.reload();
}

/** Its age is that of the last fetch. The cache's is not, as local servers' models go there too. */
function stampFile(runtime: ModelRuntime): string {
  return `${runtime.cachePath}.fetched`;
}

function entryOf(provider: string, listing: Listing): ModelEntry {
  const { id, name, reasoning, cost = {}, limit } = listing;
  const { input = 0, output = 0, cache_read: cacheRead = 0, cache_write: cacheWrite = 0 } = cost;
  const entry: ModelEntry = {
    id,
    name,
    reasoning,
    input: inputKinds(listing.modalities?.input.includes("image")),
    cost: { input, output, cacheRead, cacheWrite },
    contextWindow: limit.input || limit.context,
    maxTokens: limit.output,
    thinkingLevelMap: levelsOf(provider, listing),
  };

  if (provider === "anthropic" && !CLAUDE_WITH_THINKING_BUDGET.test(id)) {
    entry.compat = { forceAdaptiveThinking: true };
  }
  if (provider === "github-copilot" && COPILOT_ON_RESPONSES_API.test(id)) {
    entry.api = "openai-responses";
  }
  return entry;
}

function levelsOf(provider: string, listing: Listing): ModelEntry["thinkingLevelMap"] {
  const option = listing.reasoning_options?.find(({ values }) => values?.length);
  const efforts = option?.values?.map(String);
  const isClaude = provider === "anthropic";
  const canStop = isClaude
    ? CLAUDE_THAT_CAN_STOP_THINKING.test(listing.id)
    : efforts?.includes("none");

  if (efforts && canStop) return levelMap([...efforts, "off"]);
  if (efforts) return levelMap(efforts);
  if (isClaude && !canStop) return { off: null };
  return undefined;
}

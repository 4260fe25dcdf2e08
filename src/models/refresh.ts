import { statSync } from "node:fs";
import * as Type from "typebox/type";
import { detailOf } from "../providers/failure.ts";
import { httpFetch, rootCause } from "../providers/http.ts";
import { withDeadline } from "../support/abort.ts";
import { writeFileAtomic } from "../support/files.ts";
import { isOffline } from "../support/paths.ts";
import { conforms, isRecord, parseJson } from "../support/schema.ts";
import { levelMap } from "./catalogue.ts";
import type { ModelEntry } from "./config.ts";
import { PROVIDERS } from "./providers.ts";
import type { ModelCache, ModelRuntime } from "./runtime.ts";

const CATALOGUE_URL = "https://models.dev/api.json";
const FRESH_FOR_MS = 24 * 60 * 60 * 1000;
const TIMEOUT_MS = 20_000;

const Price = Type.Optional(Type.Number({ minimum: 0 }));
const Listing = Type.Object({
  id: Type.String(),
  name: Type.Optional(Type.String()),
  tool_call: Type.Literal(true),
  reasoning: Type.Optional(Type.Boolean()),
  reasoning_options: Type.Optional(
    Type.Array(Type.Object({ values: Type.Optional(Type.Array(Type.Unknown())) })),
  ),
  modalities: Type.Optional(Type.Object({ input: Type.Array(Type.String()) })),
  cost: Type.Optional(
    Type.Object({ input: Price, output: Price, cache_read: Price, cache_write: Price }),
  ),
  limit: Type.Object({
    context: Type.Integer({ minimum: 1 }),
    output: Type.Integer({ minimum: 1 }),
    input: Price,
  }),
});

/** A JSON request whose failure names the address and the cause. */
export async function fetchJson(
  url: string,
  init: RequestInit = {},
): Promise<Record<string, unknown>> {
  const signal = withDeadline(init.signal, TIMEOUT_MS);
  const { origin } = new URL(url);
  const response = await httpFetch(url, { ...init, signal }).catch((error: unknown) => {
    throw new Error(
      `${origin} cannot be reached (${rootCause(error)}). Check the address, and that the server is up.`,
    );
  });
  const text = await response.text();
  const body = parseJson(text);
  if (response.ok && isRecord(body)) return body;
  const detail = response.ok ? "the answer is not JSON" : detailOf(text);
  throw Object.assign(new Error(`${origin} answered HTTP ${response.status} (${detail}).`), {
    status: response.status,
  });
}

export function saveModels(runtime: ModelRuntime, lists: ModelCache): void {
  writeFileAtomic(runtime.cachePath, JSON.stringify({ ...runtime.readCache(), ...lists }));
  runtime.reload();
}

function entryOf(provider: string, listing: unknown): ModelEntry[] {
  if (!conforms(Listing, listing)) return [];
  const { id, name, reasoning, cost = {}, limit } = listing;
  const efforts = listing.reasoning_options
    ?.find(({ values }) => values?.length)
    ?.values?.map(String);
  // From Claude 5 on, most models refuse to have thinking switched off.
  const canStop =
    provider === "anthropic" ? /^claude-(3|[a-z]+-4)/.test(id) : efforts?.includes("none");
  const { input = 0, output = 0, cache_read: cacheRead = 0, cache_write: cacheWrite = 0 } = cost;
  const entry: ModelEntry = {
    id,
    name,
    reasoning,
    input: listing.modalities?.input.includes("image") ? ["text", "image"] : ["text"],
    cost: { input, output, cacheRead, cacheWrite },
    contextWindow: limit.input || limit.context,
    maxTokens: limit.output,
  };
  if (efforts) entry.thinkingLevelMap = levelMap(canStop ? [...efforts, "off"] : efforts);
  else if (provider === "anthropic" && !canStop) entry.thinkingLevelMap = { off: null };
  if (provider === "anthropic" && !/claude-3|-4(-[015])?(-\d{8})?$/.test(id))
    entry.compat = { forceAdaptiveThinking: true };
  if (provider === "github-copilot" && /^gpt-[5-9]/.test(id)) entry.api = "openai-responses";
  return [entry];
}

/** Fetches the full list from models.dev into the cache. Returns how many models it holds. */
export async function refreshCatalogue(
  runtime: ModelRuntime,
  signal?: AbortSignal,
): Promise<number> {
  if (isOffline())
    throw new Error("The model list is not fetched while offline. Drop --offline and PI_OFFLINE.");
  const all = await fetchJson(process.env.PINK_MODELS_URL || CATALOGUE_URL, { signal });
  const lists = Object.entries(PROVIDERS).flatMap(([id, { listedAs = id, addressVariable }]) => {
    const provider = all[listedAs];
    if (addressVariable || !isRecord(provider) || !isRecord(provider.models)) return [];
    return [
      [id, Object.values(provider.models).flatMap((listing) => entryOf(id, listing))] as const,
    ];
  });
  saveModels(runtime, Object.fromEntries(lists));
  writeFileAtomic(`${runtime.cachePath}.fetched`, "");
  return lists.reduce((total, [, models]) => total + models.length, 0);
}

export function isCatalogueStale(runtime: ModelRuntime): boolean {
  const fetched = statSync(`${runtime.cachePath}.fetched`, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  return !isOffline() && Date.now() - fetched > FRESH_FOR_MS;
}

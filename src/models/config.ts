import type { Static } from "typebox";
import * as Type from "typebox/type";
import { type Model, THINKING_LEVELS } from "../protocol/model.ts";
import { WEB_ADDRESS } from "../support/schema.ts";

const Text = Type.String({ minLength: 1 });
const Address = Type.String({ pattern: WEB_ADDRESS });
const Price = Type.Number({ minimum: 0 });
const Tokens = Type.Integer({ minimum: 1 });
const Fields = Type.Record(Type.String(), Type.Unknown());
const Headers = Type.Record(Type.String(), Type.String());
const prices = { input: Price, output: Price, cacheRead: Price, cacheWrite: Price };
const LevelName = Type.Optional(Type.Union([Type.String(), Type.Null()]));
const levelNames = Object.fromEntries(THINKING_LEVELS.map((level) => [level, LevelName]));
const LevelMap = Type.Unsafe<NonNullable<Model["thinkingLevelMap"]>>(Type.Object(levelNames));
const PriceTier = Type.Object({ ...prices, inputTokensAbove: Price });
const Cost = Type.Partial(Type.Object({ ...prices, tiers: Type.Array(PriceTier) }));

const Traits = Type.Partial(
  Type.Object({
    name: Text,
    api: Text,
    baseUrl: Address,
    reasoning: Type.Boolean(),
    thinkingLevelMap: LevelMap,
    input: Type.Array(Type.Enum(["text", "image"])),
    cost: Cost,
    contextWindow: Tokens,
    maxTokens: Tokens,
    samplingParams: Fields,
    headers: Headers,
    compat: Fields,
  }),
);

const ModelEntry = Type.Object({ id: Text, ...Traits.properties });

export const ProviderConfig = Type.Partial(
  Type.Object({
    name: Text,
    baseUrl: Address,
    api: Text,
    apiKey: Type.String(),
    authHeader: Type.Boolean(),
    headers: Headers,
    compat: Fields,
    models: Type.Array(ModelEntry),
    modelOverrides: Type.Record(Type.String(), Traits),
  }),
);

export const ModelsFile = Type.Object({
  providers: Type.Optional(Type.Record(Type.String(), ProviderConfig)),
});

export type ModelEntry = Static<typeof ModelEntry>;
export type ProviderConfig = Static<typeof ProviderConfig>;

function lastOfEachId(entries: ModelEntry[]): ModelEntry[] {
  const byId = new Map<string, ModelEntry>();
  for (const entry of entries) {
    // A pasted id often brings a space with it.
    const id = entry.id.trim();
    byId.set(id, { ...entry, id });
  }
  return [...byId.values()];
}

function overlay(below: ProviderConfig, above: ProviderConfig = {}): ProviderConfig {
  return {
    ...below,
    ...above,
    headers: { ...below.headers, ...above.headers },
    compat: { ...below.compat, ...above.compat },
    modelOverrides: { ...below.modelOverrides, ...above.modelOverrides },
    models: lastOfEachId([below.models ?? [], above.models ?? []].flat()),
  };
}

/** Later layers win. Models are replaced by id; headers, compat and overrides merge. */
export function mergeProviders(layers: (ProviderConfig | undefined)[]): ProviderConfig {
  return layers.reduce(overlay, {});
}

/** The keys of all layers in one object, or `undefined` if there are none. */
function merged<Field extends object>(...layers: (Field | undefined)[]): Field | undefined {
  const whole: Field = Object.assign({}, ...layers);
  if (Object.keys(whole).length === 0) return undefined;
  return whole;
}

/**
 * What is not stated gets a cautious default. Headers stay out of the model, as they may hold
 * credentials.
 */
export function buildModel(provider: string, config: ProviderConfig, entry: ModelEntry): Model {
  const override = config.modelOverrides?.[entry.id] ?? {};
  const traits = { ...entry, ...override };

  return {
    id: entry.id,
    name: traits.name ?? entry.id,
    api: traits.api ?? config.api ?? "",
    provider,
    baseUrl: (traits.baseUrl ?? config.baseUrl ?? "").trim(),
    reasoning: traits.reasoning ?? false,
    thinkingLevelMap: merged(entry.thinkingLevelMap, override.thinkingLevelMap),
    input: traits.input ?? ["text"],
    cost: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, ...entry.cost, ...override.cost },
    contextWindow: traits.contextWindow ?? 128_000,
    maxTokens: traits.maxTokens ?? 16_384,
    samplingParams: merged(entry.samplingParams, override.samplingParams),
    compat: merged(config.compat, entry.compat, override.compat),
  };
}

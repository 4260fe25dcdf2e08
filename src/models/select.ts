import {
  isThinkingLevel,
  type Model,
  modelKey,
  type ScopedModel,
  THINKING_LEVELS,
  type ThinkingLevel,
  unknownLevel,
} from "../protocol/model.ts";
import { matchesWildcard, nearest } from "../support/text.ts";
import { borrowedEntry } from "./catalogue/store.ts";
import type { ModelRuntime } from "./runtime.ts";

type Warn = (message: string) => void;
/** The models that a text names, best first. */
type Find = (text: string) => Model[];

const MOST_SUGGESTIONS = 3;
/** These read a suffix such as `:free` or `:nitro` on any of their ids. */
const TAKE_SUFFIXES = ["openrouter", "huggingface"];

/** Returns its name. */
export function requireProvider(runtime: ModelRuntime, provider: string): string {
  const providers = runtime.getProviders();
  const name = providers.find(({ id }) => id === provider)?.name;
  if (name) return name;

  const ids = idsOf(providers);
  const [close] = nearest(provider, ids);
  const hint = close ? `Did you mean ${close}?` : `Choose from: ${ids.join(", ")}.`;
  throw new Error(`There is no provider "${provider}". ${hint}`);
}

/** Exactly this model, from the list. */
export function requireModel(runtime: ModelRuntime, provider: string, id: string): Model {
  const model = runtime.getModel(provider, id);
  if (!model) throw unknownModel(runtime, `${provider}/${id}`);
  return model;
}

/**
 * `--model`: an id, part of one or `provider/id`, perhaps with `:level`. Providers with credentials
 * come first.
 */
export function resolveModel(
  runtime: ModelRuntime,
  pattern: string,
  provider: string | undefined,
  warn: Warn,
): ScopedModel {
  if (provider !== undefined) requireProvider(runtime, provider);

  const find: Find = (text) => preferringAvailable(runtime, text, provider);
  const { text, thinkingLevel } = splitLevel(pattern, find, warn);
  const model = find(text)[0] ?? unlistedModel(runtime, text, provider, warn);
  return { model, thinkingLevel };
}

/** `--models`: the usable models that some patterns name, in the patterns' order. */
export function resolveScope(
  runtime: ModelRuntime,
  patterns: readonly string[],
  warn: Warn,
): ScopedModel[] {
  const available = runtime.getAvailable();
  const find: Find = (text) => inScope(available, text);

  const scope = new Map<string, ScopedModel>();
  for (const pattern of patterns) {
    const { text, thinkingLevel } = splitLevel(pattern, find, warn);
    const listed = find(text);
    const models = listed.length > 0 ? listed : borrowedModels(runtime, text);
    if (models.length === 0) warn(`No model with credentials matches "${pattern}".`);

    for (const model of models) {
      const key = modelKey(model);
      if (!scope.has(key)) scope.set(key, { model, thinkingLevel });
    }
  }
  return [...scope.values()];
}

/** The unlisted model that `provider/id` names, if it has credentials and is like a listed one. */
function borrowedModels(runtime: ModelRuntime, text: string): Model[] {
  const [, provider = "", id = ""] = /^([^/]+)\/([^*]+)$/.exec(text) ?? [];
  if (!runtime.hasConfiguredAuth(provider)) return [];
  if (!borrowedEntry(runtime.agentDir, provider, id)) return [];

  const model = runtime.improviseModel(provider, id);
  return model ? [model] : [];
}

/** The model that `provider/id` names, if that provider has credentials and no list has it. */
export function unlistedModelNamed(runtime: ModelRuntime, text: string): Model | undefined {
  const [, provider = "", id = ""] = /^([^/]+)\/(\S+)$/.exec(text) ?? [];
  if (!runtime.hasConfiguredAuth(provider)) return undefined;
  if (matching(runtime.getAvailable(), text).length > 0) return undefined;
  return runtime.improviseModel(provider, id);
}

/** A model that a session or the settings name, if it can still be used. */
export function restoreModel(
  runtime: ModelRuntime,
  provider: string | undefined,
  id: string | undefined,
): Model | undefined {
  const offered = availableFrom(runtime, provider);
  if (id === undefined) return offered[0];

  const listed =
    offered.find((model) => model.id === id) ?? offered.find((model) => modelKey(model) === id);
  if (listed) return listed;

  if (!provider || !id || !runtime.hasConfiguredAuth(provider)) return undefined;
  return runtime.improviseModel(provider, id);
}

/**
 * An id may hold a colon itself (`qwen3:8b`), so a suffix counts only when the whole names no
 * model.
 */
function splitLevel(
  pattern: string,
  find: Find,
  warn: Warn,
): { text: string; thinkingLevel?: ThinkingLevel } {
  const [, text, suffix = ""] = /^(.+):([^:]+)$/.exec(pattern) ?? [];
  if (!text || find(pattern).length > 0) return { text: pattern };
  if (isThinkingLevel(suffix)) return { text, thinkingLevel: suffix };

  const [model] = find(text);
  if (!model || /\d/.test(suffix)) return { text: pattern };

  const isLikeLevel = nearest(suffix, THINKING_LEVELS).length > 0;
  if (TAKE_SUFFIXES.includes(model.provider) && !isLikeLevel) {
    return { text: `${modelKey(model)}:${suffix}` };
  }

  warn(`${unknownLevel(suffix)} It is ignored.`);
  return { text };
}

function preferringAvailable(runtime: ModelRuntime, text: string, provider?: string): Model[] {
  const available = matching(availableFrom(runtime, provider), text);
  const [prefix = ""] = text.split("/");
  if (available.length === 0) {
    // A provider with credentials is meant even if only a reseller without any lists the id.
    const meant = provider ?? (runtime.hasConfiguredAuth(prefix) ? prefix : undefined);
    return matching(runtime.getModels(meant), text);
  }

  // `provider/id` means that provider, unless a reseller with credentials has it as a whole id.
  const named = runtime.getModels(provider ?? prefix).filter((model) => modelKey(model) === text);
  const isResellersId = available[0]?.id === text;
  return named.length > 0 && !isResellersId ? named : available;
}

/** All that a wildcard fits. Any other text names one id, from each provider that has it. */
function inScope(models: Model[], text: string): Model[] {
  if (text.includes("*")) {
    const fits = (name: string): boolean => matchesWildcard(text.toLowerCase(), name.toLowerCase());
    return models.filter((model) => fits(model.id) || fits(modelKey(model)));
  }

  const found = matching(models, text);
  return found.filter(({ id }) => id === found[0]?.id);
}

/** Those that `text` names exactly, or else those whose id or name holds it, best first. */
function matching(models: Model[], text: string): Model[] {
  const wanted = text.toLowerCase();
  const isKey = (model: Model): boolean => modelKey(model).toLowerCase() === wanted;
  const isId = (model: Model): boolean => model.id.toLowerCase() === wanted;
  const isPartOfKeyOrName = (model: Model): boolean =>
    `${modelKey(model)} ${model.name}`.toLowerCase().includes(wanted);
  const isProviderAndPartOfId = ({ provider, id }: Model): boolean =>
    wanted.startsWith(`${provider}/`) && id.includes(withoutProvider(wanted, provider));

  for (const fits of [isKey, isId, isPartOfKeyOrName, isProviderAndPartOfId]) {
    const found = models.filter(fits);
    if (found.length > 0) return inOrderOfPreference(found);
  }
  return [];
}

/**
 * A maker's own before a reseller's, then by the order of the providers, an alias before a dated
 * snapshot, and then the newest.
 */
function inOrderOfPreference(models: Model[]): Model[] {
  const providers = [...new Set(models.map(({ provider }) => provider))];
  const rank = ({ provider }: Model): number => providers.indexOf(provider);
  const isResold = ({ id }: Model): number => Number(id.includes("/"));
  const isDated = ({ id }: Model): number => Number(/\d{4}-?\d\d-?\d\d$/.test(id));

  return models.toSorted(
    (a, b) =>
      isResold(a) - isResold(b) ||
      rank(a) - rank(b) ||
      isDated(a) - isDated(b) ||
      b.id.localeCompare(a.id, "en", { numeric: true }),
  );
}

/** A provider may serve models that no list has yet. Throws unless the provider is known. */
function unlistedModel(
  runtime: ModelRuntime,
  text: string,
  chosenProvider: string | undefined,
  warn: Warn,
): Model {
  const provider = chosenProvider ?? /^([^/]*)\//.exec(text)?.[1] ?? "";
  const model = runtime.improviseModel(provider, withoutProvider(text, provider));
  if (!model) throw unknownModel(runtime, text);

  warn(unlistedNote(runtime, model));
  return model;
}

/** Says what is assumed of a model that no list has. */
export function unlistedNote(runtime: ModelRuntime, model: Model): string {
  const { provider, id } = model;
  const unlisted = `${modelKey(model)} is not in the model list`;
  const lender = borrowedEntry(runtime.agentDir, provider, id)?.lender;
  if (lender) {
    const advice = "`pink update --models` may bring its own.";
    return `${unlisted}, so limits and prices are borrowed from ${lender}. ${advice}`;
  }

  const [close] = nearest(id, idsOf(runtime.getModels(provider)));
  const question = close ? ` Did you mean ${close}?` : "";
  return `${unlisted}, so cautious defaults apply.${question}`;
}

function unknownModel(runtime: ModelRuntime, typed: string): Error {
  const models = runtime.getModels();
  const typedId = typed.slice(typed.indexOf("/") + 1);
  const suggestions = nearest(typedId, [...new Set(idsOf(models))])
    .flatMap((id) => models.filter((model) => model.id === id))
    .slice(0, MOST_SUGGESTIONS)
    .map(modelKey);

  let message = `Model not found: ${typed}.`;
  if (suggestions.length > 0) message += ` Did you mean ${suggestions.join(" or ")}?`;
  return new Error(`${message} \`pink --list-models\` lists them.`);
}

/** The models that have credentials: one provider's, or all. */
function availableFrom(runtime: ModelRuntime, provider: string | undefined): Model[] {
  if (provider === undefined) return runtime.getAvailable();
  return runtime.hasConfiguredAuth(provider) ? runtime.getModels(provider) : [];
}

function withoutProvider(text: string, provider: string): string {
  const prefix = `${provider}/`;
  return text.startsWith(prefix) ? text.slice(prefix.length) : text;
}

function idsOf(items: { id: string }[]): string[] {
  return items.map(({ id }) => id);
}

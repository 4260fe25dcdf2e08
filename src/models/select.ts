import {
  isThinkingLevel,
  type Model,
  modelKey,
  type ScopedModel,
  unknownLevel,
} from "../protocol/model.ts";
import { matchesWildcard, nearest } from "../support/text.ts";
import type { ModelRuntime } from "./runtime.ts";

type Warn = (message: string) => void;

function unknownModel(runtime: ModelRuntime, typed: string): Error {
  const models = runtime.getModels();
  const id = typed.slice(typed.indexOf("/") + 1);
  const close = nearest(
    id,
    models.map((model) => model.id),
  );
  const keys = close
    .flatMap((id) => models.filter((model) => model.id === id).map(modelKey))
    .slice(0, 3);
  const hint = keys.length > 0 ? `Did you mean ${keys.join(" or ")}? ` : "";
  return new Error(`Model not found: ${typed}. ${hint}\`pink --list-models\` lists them.`);
}

/** Returns its name. */
export function requireProvider(runtime: ModelRuntime, provider: string): string {
  const providers = runtime.getProviders();
  const name = providers.find(({ id }) => id === provider)?.name;
  if (name) return name;
  const ids = providers.map(({ id }) => id);
  const [close] = nearest(provider, ids);
  throw new Error(
    `There is no provider "${provider}". ${close ? `Did you mean ${close}?` : `Choose from: ${ids.join(", ")}.`}`,
  );
}

/** Exactly this model, from the list. */
export function requireModel(runtime: ModelRuntime, provider: string, id: string): Model {
  const model = runtime.getModel(provider, id);
  if (!model) throw unknownModel(runtime, `${provider}/${id}`);
  return model;
}

/** Those that `text` names exactly, or else those whose id or name holds it, with the newest first. */
function matching(models: Model[], text: string): Model[] {
  const wanted = text.toLowerCase();
  const tiers: ((model: Model) => boolean)[] = [
    (model) => modelKey(model).toLowerCase() === wanted,
    (model) => model.id.toLowerCase() === wanted,
    (model) => `${modelKey(model)} ${model.name}`.toLowerCase().includes(wanted),
    (model) =>
      wanted.startsWith(`${model.provider}/`) &&
      model.id.includes(wanted.slice(model.provider.length + 1)),
  ];
  const isDated = ({ id }: Model): number => Number(/\d{4}-?\d\d-?\d\d$/.test(id));
  const isResold = ({ id }: Model): number => Number(id.includes("/"));
  return (tiers.map((tier) => models.filter(tier)).find((found) => found.length > 0) ?? []).sort(
    (a, b) =>
      isResold(a) - isResold(b) ||
      isDated(a) - isDated(b) ||
      b.id.localeCompare(a.id, "en", { numeric: true }),
  );
}

/** An id may hold a colon itself (`qwen3:8b`), so a suffix counts only when the whole names no model. */
function splitLevel(
  pattern: string,
  find: (text: string) => Model[],
  warn: Warn,
): { text: string } & Partial<ScopedModel> {
  const [, text, suffix] = /^(.+):([^:]+)$/.exec(pattern) ?? [];
  if (!text || find(pattern).length > 0) return { text: pattern };
  if (isThinkingLevel(suffix)) return { text, thinkingLevel: suffix };
  if (find(text).length === 0 || /\d/.test(suffix ?? "")) return { text: pattern };
  warn(`${unknownLevel(suffix)} It is ignored.`);
  return { text };
}

/** `--model`: an id, part of one or `provider/id`, perhaps with `:level`. Providers with credentials come first. */
export function resolveModel(
  runtime: ModelRuntime,
  pattern: string,
  provider: string | undefined,
  warn: Warn,
): ScopedModel {
  if (provider !== undefined) requireProvider(runtime, provider);
  const find = (text: string): Model[] => {
    const all = matching(runtime.getModels(provider), text);
    const isExact = all[0] && modelKey(all[0]) === text;
    const ready = matching(
      runtime.getAvailable().filter((model) => !provider || model.provider === provider),
      text,
    );
    return isExact && ready[0]?.id !== text ? all : ready.length > 0 ? ready : all;
  };
  const { text, thinkingLevel } = splitLevel(pattern, find, warn);
  const [found] = find(text);
  if (found) return { model: found, thinkingLevel };
  const owner = provider ?? text.slice(0, Math.max(0, text.indexOf("/")));
  const model = runtime.improviseModel(
    owner,
    text.startsWith(`${owner}/`) ? text.slice(owner.length + 1) : text,
  );
  if (!model) throw unknownModel(runtime, text);
  const [close] = nearest(
    model.id,
    runtime.getModels(owner).map(({ id }) => id),
  );
  warn(
    `${modelKey(model)} is not in the model list, so cautious defaults apply.${close ? ` Did you mean ${close}?` : ""}`,
  );
  return { model, thinkingLevel };
}

/** `--models`: the usable models that some patterns name, in the patterns' order. */
export function resolveScope(
  runtime: ModelRuntime,
  patterns: readonly string[],
  warn: Warn,
): ScopedModel[] {
  const available = runtime.getAvailable();
  const find = (text: string): Model[] => {
    const fits = (name: string): boolean => matchesWildcard(text.toLowerCase(), name.toLowerCase());
    if (text.includes("*"))
      return available.filter((model) => fits(model.id) || fits(modelKey(model)));
    return matching(available, text).filter((model, _, [best]) => model.id === best?.id);
  };
  const scope = new Map<string, ScopedModel>();
  for (const pattern of patterns) {
    const { text, thinkingLevel } = splitLevel(pattern, find, warn);
    const models = find(text);
    if (models.length === 0) warn(`No model with credentials matches "${pattern}".`);
    for (const model of models)
      if (!scope.has(modelKey(model))) scope.set(modelKey(model), { model, thinkingLevel });
  }
  return [...scope.values()];
}

/** A model that a session or the settings name, if it can still be used. */
export function restoreModel(
  runtime: ModelRuntime,
  provider: string | undefined,
  id: string | undefined,
): Model | undefined {
  const offered = runtime
    .getAvailable()
    .filter((model) => (provider ?? model.provider) === model.provider);
  const listed =
    offered.find((model) => (id ?? model.id) === model.id) ??
    offered.find((model) => modelKey(model) === id);
  if (listed || !provider || !id) return listed;
  return runtime.hasConfiguredAuth(provider) ? runtime.improviseModel(provider, id) : undefined;
}

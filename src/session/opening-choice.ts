import type { ResolvedSettings } from "../config/settings.ts";
import type { ModelRuntime } from "../models/runtime.ts";
import { resolveScope, restoreModel } from "../models/select.ts";
import {
  isThinkingLevel,
  type Model,
  modelKey,
  type ScopedModel,
  unknownLevel,
} from "../protocol/model.ts";
import type { SessionManager } from "./log/manager.ts";
import type { Selection } from "./model-choice.ts";

interface Sources {
  models: ModelRuntime;
  settings: ResolvedSettings;
  log: SessionManager;
  warn(message: string): void;
}

interface OpeningChoice {
  selection: Selection;
  /** Set when the model that the session or the settings name cannot be used. */
  fallbackMessage?: string;
}

/** The caller's choice, then the session's own, then the settings', then the first usable model. */
export function chooseAtOpening(wanted: Partial<Selection>, sources: Sources): OpeningChoice {
  const { models, settings, log, warn } = sources;
  const scopedModels =
    wanted.scopedModels ?? resolveScope(models, settings.enabledModels ?? [], warn);
  const inScope = (model: Model | undefined): ScopedModel | undefined =>
    scopedModels.find((one) => model && modelKey(one.model) === modelKey(model));

  const logged = log.getContext().model;
  const restored = logged ? restoreModel(models, logged.provider, logged.modelId) : undefined;
  const usual = restoreModel(models, settings.defaultProvider, settings.defaultModel);
  const scoped = inScope(usual) ?? scopedModels[0];
  const model = wanted.model ?? restored ?? scoped?.model ?? usual ?? models.getAvailable()[0];
  const isNamed = wanted.model || scoped || (usual && settings.defaultModel);
  if (model && !isNamed && !restored) models.markAsDefault(model);

  const loggedLevel = usableLoggedLevel(sources);
  const ownLevel =
    inScope(model)?.thinkingLevel ?? (model && settings.modelThinkingLevels?.[modelKey(model)]);
  const thinkingLevel =
    wanted.thinkingLevel ?? loggedLevel ?? ownLevel ?? settings.defaultThinkingLevel;

  const selection = { model, thinkingLevel, scopedModels };
  const expected = logged ? restored : usual;
  const name = expectedName(sources);
  if (wanted.model || expected || !name || !model) return { selection };

  const used = modelKey(model);
  const fallbackMessage = `${name} is unknown or has no credentials, so ${used} is used.`;
  return { selection, fallbackMessage };
}

function usableLoggedLevel({ log, warn }: Sources): Selection["thinkingLevel"] | undefined {
  const level = log.getContext().thinkingLevel;
  if (level === undefined || isThinkingLevel(level)) return level;

  warn(`In the session: ${unknownLevel(level)} It is ignored.`);
  return undefined;
}

/** The model that the session names, or else the settings. Empty when neither does. */
function expectedName({ log, settings }: Sources): string {
  const logged = log.getContext().model;
  if (logged) return `${logged.provider}/${logged.modelId}`;
  return [settings.defaultProvider, settings.defaultModel].filter(Boolean).join("/");
}

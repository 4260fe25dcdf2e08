import type { ModelRuntime } from "../models/runtime.ts";
import { requireProvider, resolveModel, resolveScope, restoreModel } from "../models/select.ts";
import { isThinkingLevel, type Model, type ScopedModel, unknownLevel } from "../protocol/model.ts";
import type { AgentSessionServices, SessionChoices } from "../runtime/session.ts";
import type { SessionTarget } from "../session/host.ts";
import type { Flags } from "./flags.ts";

type Note = (message: string) => void;

/** The models and the thinking level that the flags ask for. */
export function modelChoices(flags: Flags, services: AgentSessionServices): SessionChoices {
  const { modelRuntime: models, diagnostics } = services;
  const note: Note = (message) => diagnostics.push({ type: "warning", message });

  const chosen = namedModel(flags, models, note);
  if (flags.apiKey) {
    const { provider } = chosen?.model ?? ownerOfKey(flags, models);
    models.setRuntimeApiKey(provider, flags.apiKey);
  }

  const { thinking } = flags;
  if (thinking !== undefined && !isThinkingLevel(thinking)) {
    note(`${unknownLevel(thinking)} It is ignored.`);
  }
  return {
    model: chosen?.model,
    thinkingLevel: isThinkingLevel(thinking) ? thinking : chosen?.thinkingLevel,
    scopedModels: flags.models && resolveScope(models, flags.models, note),
  };
}

/**
 * A new session or a fork keeps the model in use; a resumed one goes back to its own. Each model
 * is looked up again, as the next project may reach it in another way, or not at all.
 */
export function carriedChoices(
  { previous, sessionStartEvent }: SessionTarget,
  { modelRuntime: models }: AgentSessionServices,
): SessionChoices {
  const here = ({ provider, id }: Model): Model | undefined => restoreModel(models, provider, id);
  const scopedModels = (previous?.scopedModels ?? []).flatMap((scoped) => {
    const model = models.getModel(scoped.model.provider, scoped.model.id) ?? here(scoped.model);
    return model ? [{ ...scoped, model }] : [];
  });

  if (!previous?.model || sessionStartEvent?.reason === "resume") return { scopedModels };
  return { model: here(previous.model), thinkingLevel: previous.wantedThinkingLevel, scopedModels };
}

function namedModel(flags: Flags, models: ModelRuntime, note: Note): ScopedModel | undefined {
  const { provider } = flags;
  if (provider) requireProvider(models, provider);
  if (flags.model === undefined && !provider) return undefined;

  if (flags.model) return resolveModel(models, flags.model, provider, note);

  const [model] = flags.model === undefined ? models.getModels(provider) : [];
  if (model) {
    models.markAsDefault(model);
    return { model };
  }

  const reason = provider ? ` pink knows none at "${provider}".` : "";
  throw new Error(`Name a model with --model.${reason}`);
}

/** With no model named, the key belongs to the provider of the first in `--models`. */
function ownerOfKey(flags: Flags, models: ModelRuntime): Model {
  const [first] = flags.models ?? [];
  if (!first)
    throw new Error("--api-key needs to know whose key it is. Add --model or --provider.");
  return resolveModel(models, first.replaceAll("*", ""), undefined, () => {}).model;
}

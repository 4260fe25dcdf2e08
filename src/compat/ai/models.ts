import type {
  OfferedModel,
  Provider,
  ProviderAuth,
  RefreshContext,
} from "../../models/added/types.ts";
import { listedModels } from "../../models/catalogue/store.ts";
import { buildModel, type ProviderConfig } from "../../models/config.ts";
import { PROVIDERS } from "../../models/providers.ts";
import type { Model } from "../../protocol/model.ts";
import type { StreamFunction } from "../../providers/foreign.ts";
import { getAgentDir } from "../../support/paths.ts";

export {
  getModel as getBuiltinModel,
  getModels as getBuiltinModels,
  getProviders as getBuiltinProviders,
};

/** These three know only the catalogue, and nothing of models.json or of extensions. */
export function getProviders(): string[] {
  return Object.keys(PROVIDERS);
}

export function getModels(provider: string): Model[] {
  if (!getProviders().includes(provider)) return [];

  const config = PROVIDERS[provider] as ProviderConfig;
  return listedModels(getAgentDir(), provider).map((entry) => buildModel(provider, config, entry));
}

export function getModel(provider: string, id: string): Model | undefined {
  return getModels(provider).find((model) => model.id === id);
}

export function modelsAreEqual(a?: Model | null, b?: Model | null): boolean {
  return Boolean(a && b && a.provider === b.provider && a.id === b.id);
}

export function hasApi(model: Model, api: string): boolean {
  return model.api === api;
}

export function getEnvApiKey(provider: string): string | undefined {
  const variable = PROVIDERS[provider]?.keyVariable;
  return (variable && process.env[variable]) || undefined;
}

/** A stored key, or else the first of these variables that is set. */
export function envApiKeyAuth(name: string, variables: readonly string[]): ProviderAuth["apiKey"] {
  return {
    name,
    async resolve({ credential }) {
      const stored = credential?.type === "api_key" ? credential.key : undefined;
      const apiKey = [stored, ...variables.map((variable) => process.env[variable])].find(Boolean);
      return apiKey ? { auth: { apiKey } } : undefined;
    },
  };
}

interface Streams {
  streamSimple: StreamFunction;
}

interface ProviderParts extends Pick<Provider, "id" | "name" | "baseUrl" | "headers" | "auth"> {
  models: readonly OfferedModel[];
  fetchModels?(context: RefreshContext): Promise<readonly OfferedModel[]>;
  /** One way to stream, or one for each API. */
  api?: Streams | Record<string, Streams>;
}

export function createProvider(parts: ProviderParts): Provider & { stream: StreamFunction } {
  const { models, fetchModels, api = {}, ...facts } = parts;
  let fetched: readonly OfferedModel[] = [];

  const stream: StreamFunction = (model, context, options) => {
    const streams = "streamSimple" in api ? api : Reflect.get(api, model.api);
    if (!streams) throw new Error(`${facts.id} has no way to stream the API "${model.api}".`);
    return (streams as Streams).streamSimple(model, context, options);
  };

  async function refreshModels(context: RefreshContext): Promise<void> {
    const kept = context.stored as { models?: OfferedModel[] } | undefined;
    fetched = kept?.models ?? fetched;
    if (!fetchModels || !context.allowNetwork) return;

    fetched = await fetchModels(context);
    await context.publish({ persist: { models: fetched } });
  }

  const getModels = (): OfferedModel[] => [...models, ...fetched];
  return { ...facts, getModels, refreshModels, stream, streamSimple: stream };
}

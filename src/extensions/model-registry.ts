import type { AddedConfig, Provider, VirtualModel } from "../models/added/types.ts";
import type { ModelRuntime } from "../models/runtime.ts";
import type { Model } from "../protocol/model.ts";
import { errorText } from "../support/errors.ts";
import { lacking } from "./failures.ts";
import type { ExtensionLink } from "./link.ts";

/** `ctx.modelRegistry`: the model runtime under the names that pi's extensions use. */
export function modelRegistryOf(
  runtime: ModelRuntime,
  link: Pick<ExtensionLink, "providers" | "scope">,
) {
  return {
    /** Packages give it to their child sessions, which then have the same providers. */
    runtime,
    ...lookUps(runtime),
    ...credentials(runtime),
    ...requests(runtime),
    refresh: runtime.refresh.bind(runtime),
    registerProvider: (idOrWhole: string | Provider, config?: AddedConfig) =>
      link.providers.add(idOrWhole, config, link.scope),
    unregisterProvider: (id: string) => link.providers.remove(id),
    registerVirtualModel: (model: VirtualModel) => link.providers.addVirtual(model, link.scope),
    unregisterVirtualModel: (provider: string, id: string) => link.providers.remove(provider, id),
  };
}

function lookUps(runtime: ModelRuntime) {
  const findOfType = runtime.getModelOfType.bind(runtime);

  return {
    getAll: () => runtime.getModels(),
    getAvailable: () => runtime.getAvailable(),
    find: (provider: string, id: string) => runtime.getModel(provider, id),
    findOfType,
    getModelOfType: findOfType,
    getModelsOfType: runtime.getModelsOfType.bind(runtime),
    getAvailableOfType: runtime.getAvailableOfType.bind(runtime),
    getError: () => runtime.getError(),
    getProviderDisplayName: (id: string) => runtime.getProvider(id)?.name ?? id,
    getProvider(id: string) {
      const { stream, streamSimple } = requests(runtime);
      const found = runtime.getProvider(id);
      return found && { ...found, getModels: () => runtime.getModels(id), stream, streamSimple };
    },
    getRegisteredProviderIds: () => runtime.getRegisteredProviderIds(),
    getRegisteredProviderConfig: (id: string) => runtime.getRegisteredProviderConfig(id),
    getRegisteredNativeProvider: (id: string) => runtime.getRegisteredNativeProvider(id),
  };
}

function credentials(runtime: ModelRuntime) {
  const authOf = (provider: string) => runtime.requestAuth({ provider }).catch(() => undefined);

  return {
    hasConfiguredAuth: (model: Model) => runtime.hasConfiguredAuth(model.provider),
    isUsingOAuth: (model: Model) => runtime.isUsingOAuth(model.provider),
    getApiKeyAndHeaders: (model: Model) =>
      runtime.requestAuth(model).then(
        (auth) => ({ ok: true as const, ...auth }),
        (error: unknown) => ({ ok: false as const, error: errorText(error) }),
      ),
    getApiKeyForProvider: async (provider: string) => (await authOf(provider))?.apiKey,
    async getProviderAuth(provider: string) {
      const auth = await authOf(provider);
      return auth && { auth, source: runtime.authSource(provider) };
    },
    getProviderAuthStatus: (provider: string) => runtime.getProviderAuthStatus(provider),
  };
}

function requests(runtime: ModelRuntime) {
  const stream = runtime.streamSimple.bind(runtime);
  const complete = runtime.complete.bind(runtime);

  return {
    stream,
    streamSimple: stream,
    complete,
    completeSimple: complete,
    classify(): never {
      throw lacking("decision models (classify)");
    },
    generateImages(): never {
      throw lacking("image models (generateImages)");
    },
  };
}

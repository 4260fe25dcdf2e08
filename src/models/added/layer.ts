import { THINKING_LEVELS } from "../../protocol/model.ts";
import type { Diagnostic } from "../../protocol/resources.ts";
import type { StreamFunction } from "../../providers/foreign.ts";
import { withoutFaults } from "../../support/checked.ts";
import { isRecord } from "../../support/schema.ts";
import { ProviderConfig } from "../config.ts";
import type {
  AddedConfig,
  OfferedModel,
  Provider,
  ProviderAuth,
  RefreshContext,
  SignInCallbacks,
  SignInTalk,
  VirtualModel,
} from "./types.ts";

export const VIRTUAL_API = "pi-virtual";

/** What one caller has said of a provider, in whichever of the three forms. */
export interface Layer {
  id: string;
  config: ProviderConfig;
  given: { config?: AddedConfig; provider?: Provider; virtual?: VirtualModel };
  auth?: ProviderAuth;
  /** Whether `auth.apiKey` found a key when it was last asked. */
  hasKey?: boolean;
  /** The caller's own way to send requests of an API, if it has one. */
  senderFor?(api: string): StreamFunction | undefined;
  /** Brings `config.models` up to date. */
  refresh?(context: RefreshContext): Promise<void>;
}

function isChat({ type = "chat" }: OfferedModel): boolean {
  return type === "chat";
}

/** The data alone, without the code. Throws at the first fault. */
function checked(id: string, config: ProviderConfig): ProviderConfig {
  const faults: Diagnostic[] = [];
  const models = Array.isArray(config.models) ? config.models.filter(isChat) : config.models;
  // A provider that sends its own requests often has no address, and says so with "".
  const withoutBlanks = (key: string, value: unknown): unknown =>
    key === "baseUrl" && value === "" ? undefined : value;

  const plain = JSON.parse(JSON.stringify({ ...config, models }, withoutBlanks));
  const sound = withoutFaults(plain, ProviderConfig, `Provider ${id}`, faults);
  if (faults[0]) throw new Error(faults[0].message);
  return sound;
}

export function layerOfConfig(id: string, given: AddedConfig): Layer {
  if (!isRecord(given as unknown))
    throw new Error(`The provider ${id} needs an object of settings.`);
  const { streamSimple, refreshModels, oauth, ...data } = given;
  if (streamSimple && !data.api) {
    throw new Error(`The provider ${id} has a streamSimple, so it needs an api to name it by.`);
  }

  const layer: Layer = {
    id,
    given: { config: given },
    config: checked(id, { name: oauth?.name, ...data }),
    auth: oauth && { oauth: signInOf(oauth) },
    senderFor: (api) => (api === data.api ? streamSimple : undefined),
  };
  if (!refreshModels) return layer;

  layer.refresh = async (context) => {
    const models = await refreshModels(context);
    if (models) layer.config = checked(id, { ...layer.config, models });
  };
  return layer;
}

export function layerOfProvider(provider: Provider): Layer {
  const { id, name, baseUrl, headers, auth } = provider;
  if (typeof id !== "string" || typeof provider.getModels !== "function") {
    throw new Error("A provider needs a name and settings, or else an id and getModels.");
  }

  const describe = (): ProviderConfig =>
    checked(id, { name, baseUrl, headers, models: [...provider.getModels()] });
  const layer: Layer = {
    id,
    given: { provider },
    config: describe(),
    auth,
    senderFor: () => provider.streamSimple?.bind(provider),
    async refresh(context) {
      await provider.refreshModels?.(context);
      layer.config = describe();
    },
  };
  return layer;
}

export function layerOfVirtual(virtual: VirtualModel): Layer {
  const { provider, id, name, contextWindow, maxTokens } = virtual;
  const { thinkingLevels = ["off"], input = ["text", "image"] } = virtual;
  if (!provider || !id || typeof virtual.route !== "function") {
    throw new Error("A virtual model needs a provider, an id and a route function.");
  }

  const thinkingLevelMap = Object.fromEntries(
    THINKING_LEVELS.map((level) => [level, thinkingLevels.includes(level) ? level : null]),
  );
  const reasoning = thinkingLevels.some((level) => level !== "off");
  const limits = { contextWindow, maxTokens };
  const model = { id, name, api: VIRTUAL_API, reasoning, thinkingLevelMap, input, ...limits };
  return { id: provider, given: { virtual }, config: checked(provider, { models: [model] }) };
}

/** The sign-in of a provider's settings, in the form that a whole provider has. */
function signInOf(oauth: NonNullable<AddedConfig["oauth"]>): ProviderAuth["oauth"] {
  return {
    login: (talk) => oauth.login(callbacksOf(talk)),
    refresh: (credential, signal) => oauth.refreshToken(credential, signal),
    toAuth: async (credential) => ({ apiKey: oauth.getApiKey(credential) }),
  };
}

function callbacksOf({ signal, prompt, notify }: SignInTalk): SignInCallbacks {
  return {
    signal,
    onAuth: (page) => notify({ type: "auth_url", ...page }),
    onDeviceCode: (device) => notify({ type: "device_code", ...device }),
    onProgress: (message) => notify({ type: "progress", message }),
    onPrompt: (question) => prompt({ type: "text", ...question }),
    onManualCodeInput: () =>
      prompt({ type: "manual_code", message: "Paste the code, or the address that you end at" }),
    onSelect: (question) => prompt({ type: "select", ...question }).catch(() => undefined),
  };
}

import path from "node:path";
import type { AssistantMessage } from "../protocol/messages.ts";
import type {
  AssistantMessageEvent,
  Model,
  ModelContext,
  StreamOptions,
} from "../protocol/model.ts";
import type { Diagnostic } from "../protocol/resources.ts";
import { type AnyContext, toModelContext } from "../protocol/transcript.ts";
import { failureEvent, streamForeign } from "../providers/foreign.ts";
import { type ReplyStream, replyStream } from "../providers/reply-stream.ts";
import { SUPPORTED_APIS, streamReply } from "../providers/stream.ts";
import { readChecked } from "../support/checked.ts";
import { errorText } from "../support/errors.ts";
import { readTextFile } from "../support/files.ts";
import { getAgentDir } from "../support/paths.ts";
import { parseJson } from "../support/schema.ts";
import { resolveValues, unsetVariables } from "../support/values.ts";
import type { AddedSource } from "./added/auth.ts";
import { layerOfConfig, layerOfProvider, layerOfVirtual } from "./added/layer.ts";
import { AddedProviders, type RefreshOptions } from "./added/providers.ts";
import { isVirtual, route } from "./added/route.ts";
import type { AddedConfig, Provider, VirtualModel } from "./added/types.ts";
import { CATALOGUE } from "./catalogue.ts";
import {
  buildModel,
  type ModelEntry,
  ModelsFile,
  mergeProviders,
  type ProviderConfig,
} from "./config.ts";
import type { CredentialStore } from "./credentials.ts";
import { Keyring, type KeySource } from "./keyring.ts";
import { PROVIDERS } from "./providers.ts";

export interface ModelRuntimeOptions {
  agentDir?: string;
  authPath?: string;
  modelsPath?: string;
}

export interface RequestAuth {
  apiKey?: string;
  headers: Record<string, string>;
  /** Set when the address depends on the credential. */
  baseUrl?: string;
}

export type ModelCache = Record<string, ModelEntry[]>;

const UNFIT_FOR_A_HEADER = /[^\t\x20-\x7e\xa0-\xff]/;

/** Which models exist, which can be used, and the way to send them a request. */
export class ModelRuntime {
  readonly credentials: CredentialStore;
  readonly cachePath: string;
  readonly added: AddedProviders;
  diagnostics: Diagnostic[] = [];
  private providers = new Map<string, ProviderConfig>();
  private models: Model[] = [];
  /** The providers that models.json or an extension speaks of. */
  private configured = new Set<string>();

  private constructor(
    readonly agentDir: string,
    readonly modelsPath: string,
    private readonly keyring: Keyring,
  ) {
    this.credentials = keyring.stored;
    this.cachePath = path.join(agentDir, "pink", "models.json");
    const keptPath = path.join(agentDir, "pink", "added-models.json");
    this.added = new AddedProviders(this.credentials, keptPath, () => this.reload());
    this.reload();
  }

  static async create(options: ModelRuntimeOptions = {}): Promise<ModelRuntime> {
    const agentDir = options.agentDir ?? getAgentDir();
    const modelsPath = options.modelsPath ?? path.join(agentDir, "models.json");
    const keyring = new Keyring(options.authPath ?? path.join(agentDir, "auth.json"));
    return new ModelRuntime(agentDir, modelsPath, keyring);
  }

  /** For another project: the same files and credentials, and none of the providers added here. */
  sibling(): ModelRuntime {
    return new ModelRuntime(this.agentDir, this.modelsPath, this.keyring);
  }

  /** Reads the files again. Never touches the network. */
  reload(): void {
    this.diagnostics = [];
    this.credentials.load(this.diagnostics);
    const own = readChecked(this.modelsPath, ModelsFile, this.diagnostics).providers ?? {};
    const cache = this.readCache();
    this.configured = new Set([...Object.keys(own), ...this.added.layers.map(({ id }) => id)]);

    this.providers = new Map();
    for (const id of new Set([...Object.keys(PROVIDERS), ...this.configured])) {
      const fetched = { models: withShippedTraits(id, cache[id]) };
      const added = this.added.layers
        .filter((layer) => layer.id === id)
        .map(({ config }) => config);
      this.providers.set(id, mergeProviders([this.builtIn(id), fetched, ...added, own[id]]));
    }
    this.models = [...this.providers].flatMap(([id, config]) => this.usableModels(id, config));
  }

  readCache(): ModelCache {
    return (parseJson(readTextFile(this.cachePath)) ?? {}) as ModelCache;
  }

  getProviders(): { id: string; name: string; baseUrl?: string }[] {
    return [...this.providers].map(([id, { name = id, baseUrl }]) => ({ id, name, baseUrl }));
  }

  getModels(provider?: string): Model[] {
    return this.models.filter((model) => provider === undefined || model.provider === provider);
  }

  /** The models whose provider has credentials. */
  getAvailable(): Model[] {
    const ready = new Set([...this.providers.keys()].filter((id) => this.hasConfiguredAuth(id)));
    return this.models.filter((model) => ready.has(model.provider));
  }

  getModel(provider: string, id: string): Model | undefined {
    return this.models.find((model) => model.provider === provider && model.id === id);
  }

  /** A model that no list has, with cautious defaults. `undefined` for an unknown provider. */
  improviseModel(provider: string, id: string): Model | undefined {
    const config = this.providers.get(provider);
    const { api, baseUrl } = { ...this.getModels(provider)[0], ...config };
    if (!config || !api || !baseUrl) return undefined;
    return buildModel(provider, config, { id, api, baseUrl });
  }

  hasConfiguredAuth(provider: string): boolean {
    return this.keySource(provider) !== undefined;
  }

  authSource(provider: string): KeySource["name"] | undefined {
    return this.keySource(provider)?.name;
  }

  isUsingOAuth(provider: string): boolean {
    return this.authSource(provider) === "sign-in";
  }

  /** Throws, with the way out, unless the provider has credentials. */
  requireAuth({ provider }: Pick<Model, "provider">): void {
    if (this.hasConfiguredAuth(provider)) return;

    const row = PROVIDERS[provider];
    const [unset] = unsetVariables(this.providers.get(provider)?.apiKey ?? "");
    const variable = unset ?? row?.addressVariable ?? row?.keyVariable;
    const otherWay = variable ? `, or set ${variable}` : "";

    const isForeign = this.credentials.get(provider)?.type === "oauth";
    const cause = isForeign ? "only a sign-in that belongs to another program" : "no credentials";
    throw new Error(
      `${provider} has ${cause}. Run \`pink auth login ${provider}\` (or /login)${otherWay}.`,
    );
  }

  /** Throws the way out of having no model, by way of a provider that is half set up, if any is. */
  refuseWithoutModel(): never {
    for (const provider of this.configured) {
      if (this.getModels(provider).length > 0) this.requireAuth({ provider });
    }
    throw new Error(
      "No model is set up. Run `pink auth login` (or /login), " +
        "or set a key such as ANTHROPIC_API_KEY or OPENAI_API_KEY.",
    );
  }

  /** Runs any `!command`, and renews a sign-in that is about to expire. */
  async getAuth({ provider, id = "" }: { provider: string; id?: string }): Promise<RequestAuth> {
    // Another process may have signed in or out since the file was read.
    if (!this.hasConfiguredAuth(provider) || this.isUsingOAuth(provider)) this.credentials.load();
    this.requireAuth({ provider });

    const config = this.providers.get(provider) ?? {};
    const own = config.models?.find((entry) => entry.id === id)?.headers;
    const wanted = { ...config.headers, ...own, ...config.modelOverrides?.[id]?.headers };
    const source = this.keySource(provider);
    const granted = (await source?.grant?.()) ?? { apiKey: await source?.key() };
    const apiKey = granted.apiKey?.trim();
    const headers = { ...(await resolveValues(wanted, provider)), ...granted.headers };
    if (config.authHeader && apiKey) headers.Authorization = `Bearer ${apiKey}`;

    const values = [apiKey ?? "", ...Object.values(headers)];
    if (values.some((value) => UNFIT_FOR_A_HEADER.test(value))) {
      throw new Error(
        `A key or header for ${provider} holds a line break or a stray character. Enter it again.`,
      );
    }
    return { ...granted, apiKey, headers };
  }

  /** For this process only. */
  setRuntimeApiKey(provider: string, key: string): void {
    this.keyring.given.set(provider, key);
  }

  /** Adds a provider, or adds to one. Returns a function that takes back just this call. */
  registerProvider(id: string, config: AddedConfig): () => void {
    return this.added.add(layerOfConfig(id, config));
  }

  registerNativeProvider(provider: Provider): () => void {
    return this.added.add(layerOfProvider(provider));
  }

  registerVirtualModel(model: VirtualModel): () => void {
    return this.added.add(layerOfVirtual(model));
  }

  /** Takes back whatever anyone has registered under this id, but for virtual models. */
  unregisterProvider(id: string): void {
    this.added.remove((layer) => layer.id === id && !layer.given.virtual);
  }

  unregisterVirtualModel(provider: string, id: string): void {
    this.added.remove((layer) => layer.id === provider && layer.given.virtual?.id === id);
  }

  getRegisteredProviderIds(): string[] {
    const real = this.added.layers.filter(({ given }) => !given.virtual);
    return [...new Set(real.map(({ id }) => id))];
  }

  /** Reads the files again, and has the providers that were added look up their models. */
  async refresh(
    options?: RefreshOptions,
  ): Promise<{ aborted: boolean; errors: Map<string, Error> }> {
    this.reload();
    const errors = await this.added.refresh(options);
    return { aborted: options?.signal?.aborted ?? false, errors };
  }

  /** Never throws: a failure is the last event. */
  stream(
    model: Model,
    given: AnyContext,
    options: StreamOptions = {},
  ): AsyncGenerator<AssistantMessageEvent> {
    const context = toModelContext(given);
    if (isVirtual(model)) return this.streamRouted(model, context, options);

    const sender = this.added.senderFor(model);
    const send = sender ? streamForeign.bind(undefined, sender) : streamReply;
    return send(model, context, options, async () => {
      let auth: RequestAuth = { apiKey: options.apiKey, headers: {} };
      if (!auth.apiKey) auth = await this.getAuth(model);
      if (auth.baseUrl) model = { ...model, baseUrl: auth.baseUrl };

      const isPlan = model.provider === "openai" && this.isUsingOAuth("openai");
      return {
        model: isPlan ? { ...model, compat: { ...model.compat, chatgptPlan: true } } : model,
        apiKey: auth.apiKey,
        headers: { ...auth.headers, ...options.headers },
      };
    });
  }

  streamSimple(model: Model, context: AnyContext, options?: StreamOptions): ReplyStream {
    return replyStream(this.stream(model, context, options));
  }

  readonly completeSimple = this.complete;

  async complete(
    model: Model,
    context: AnyContext,
    options?: StreamOptions,
  ): Promise<AssistantMessage> {
    for await (const event of this.stream(model, context, options)) {
      if (event.type === "done") return event.message;
      if (event.type === "error") return event.error;
    }
    throw new Error(`The stream from ${model.provider} ended without a reply.`);
  }

  private keySource(id: string): AddedSource | undefined {
    const config = this.providers.get(id);
    const usual = this.keyring.sourceFor({ id, config, isConfigured: this.configured.has(id) });
    return this.added.keySource(id, usual, () => !this.getModels(id).every(isVirtual));
  }

  private async *streamRouted(
    model: Model,
    context: ModelContext,
    options: StreamOptions,
  ): AsyncGenerator<AssistantMessageEvent> {
    const { reasoning: thinkingLevel = "off", signal } = options;
    const { messages } = context;
    try {
      const real = await route(this, { model, thinkingLevel, reason: "direct", messages, signal });
      yield* this.stream(real.model, context, { ...options, reasoning: real.thinkingLevel });
    } catch (error) {
      yield failureEvent(model, error, signal);
    }
  }

  private builtIn(id: string): ProviderConfig {
    const config = { ...PROVIDERS[id], models: CATALOGUE[id] } as ProviderConfig;
    try {
      const baseUrl = this.keyring.localAddress(id);
      return baseUrl ? { ...config, baseUrl } : config;
    } catch (error) {
      const message = `${PROVIDERS[id]?.addressVariable}: ${errorText(error)}`;
      this.diagnostics.push({ type: "warning", message });
      return config;
    }
  }

  private usableModels(provider: string, config: ProviderConfig): Model[] {
    const models: Model[] = [];
    const faults = new Set<string>();
    for (const entry of config.models ?? []) {
      const model = buildModel(provider, config, entry);
      const fault = this.added.serves(model) ? undefined : faultOf(model);
      if (fault) faults.add(fault);
      else models.push(model);
    }

    const isAdded = this.added.layers.some(({ id }) => id === provider);
    const origin = isAdded ? "An extension" : this.modelsPath;
    for (const fault of faults) {
      const message = `${origin}: models of "${provider}" are left out: ${fault}.`;
      this.diagnostics.push({ type: "warning", message });
    }
    return models;
  }
}

function faultOf({ baseUrl, api }: Model): string | undefined {
  if (!baseUrl) return "it needs a baseUrl";
  if (!SUPPORTED_APIS.includes(api)) return `its api must be one of ${SUPPORTED_APIS.join(", ")}`;
  return undefined;
}

/** Fetched prices and limits are newer than ours; our thinking levels and compat are more exact. */
function withShippedTraits(provider: string, fetched: ModelEntry[] = []): ModelEntry[] {
  const shipped = new Map(CATALOGUE[provider]?.map((entry) => [entry.id, entry]));
  return fetched.map((entry) => {
    if (!shipped.has(entry.id)) return entry;

    const { cost, contextWindow, maxTokens } = entry;
    return { ...entry, ...shipped.get(entry.id), cost, contextWindow, maxTokens };
  });
}

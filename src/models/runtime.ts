import path from "node:path";
import type { AssistantMessage } from "../protocol/messages.ts";
import type {
  AssistantMessageEvent,
  Model,
  ModelContext,
  StreamOptions,
} from "../protocol/model.ts";
import type { Diagnostic } from "../protocol/resources.ts";
import { SUPPORTED_APIS, streamReply } from "../providers/stream.ts";
import { readChecked, withoutFaults } from "../support/checked.ts";
import { errorText } from "../support/errors.ts";
import { readTextFile } from "../support/files.ts";
import { getAgentDir } from "../support/paths.ts";
import { parseJson } from "../support/schema.ts";
import { resolveValue, resolveValues, unsetVariables } from "../support/values.ts";
import { CATALOGUE } from "./catalogue.ts";
import {
  buildModel,
  type ModelEntry,
  ModelsFile,
  mergeProviders,
  ProviderConfig,
} from "./config.ts";
import { CredentialStore } from "./credentials.ts";
import { apiAddress, PROVIDERS } from "./providers.ts";

export interface ModelRuntimeOptions {
  agentDir?: string;
  authPath?: string;
  modelsPath?: string;
}

export interface RequestAuth {
  apiKey?: string;
  headers: Record<string, string>;
}

/** Where a provider's credential comes from, and how to get it. */
interface KeySource {
  name: "--api-key" | "sign-in" | "auth.json" | "models.json" | "environment" | "local server";
  key(): Promise<string | undefined>;
}

export type ModelCache = Record<string, ModelEntry[]>;

const LOOPBACK = /^https?:\/\/(localhost|127\.0\.0\.1|\[::1\])([:/]|$)/;

/** Which models exist, which can be used, and the way to send them a request. */
export class ModelRuntime {
  readonly credentials: CredentialStore;
  readonly modelsPath: string;
  readonly cachePath: string;
  diagnostics: Diagnostic[] = [];
  private providers = new Map<string, ProviderConfig>();
  private models: Model[] = [];
  /** The providers that models.json or an extension speaks of. */
  private configured = new Set<string>();
  private readonly registered = new Map<string, ProviderConfig>();
  private readonly runtimeKeys = new Map<string, string>();
  private readonly storedKeys = new Map<string, string>();

  private constructor(
    readonly agentDir: string,
    options: ModelRuntimeOptions,
  ) {
    this.credentials = new CredentialStore(options.authPath ?? path.join(agentDir, "auth.json"));
    this.modelsPath = options.modelsPath ?? path.join(agentDir, "models.json");
    this.cachePath = path.join(agentDir, "pink", "models.json");
    this.reload();
  }

  static async create(options: ModelRuntimeOptions = {}): Promise<ModelRuntime> {
    return new ModelRuntime(options.agentDir ?? getAgentDir(), options);
  }

  /** Reads the files again. Never touches the network. */
  reload(): void {
    this.diagnostics = [];
    this.credentials.load(this.diagnostics);
    const own = readChecked(this.modelsPath, ModelsFile, this.diagnostics).providers ?? {};
    const cache = this.readCache();
    this.configured = new Set([...Object.keys(own), ...this.registered.keys()]);
    const ids = new Set([...Object.keys(PROVIDERS), ...this.configured]);
    const configOf = (id: string): ProviderConfig => {
      const shipped = new Map(CATALOGUE[id]?.map((entry) => [entry.id, entry]));
      // Fetched prices and limits are newer than ours; our thinking levels and compat are more exact.
      const fetched = cache[id]?.map((entry) => {
        const { cost, contextWindow, maxTokens } = entry;
        return shipped.has(entry.id)
          ? { ...entry, ...shipped.get(entry.id), cost, contextWindow, maxTokens }
          : entry;
      });
      const builtIn = {
        ...PROVIDERS[id],
        ...this.localAddress(id),
        models: CATALOGUE[id],
      } as ProviderConfig;
      return mergeProviders([builtIn, { models: fetched }, this.registered.get(id), own[id]]);
    };
    this.providers = new Map([...ids].map((id) => [id, configOf(id)]));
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

  /** A model that no list has, with cautious defaults; `undefined` when the provider is unknown too. */
  improviseModel(provider: string, id: string): Model | undefined {
    const config = this.providers.get(provider);
    const { api, baseUrl } = { ...this.getModels(provider)[0], ...config };
    return config && api && baseUrl
      ? buildModel(provider, config, { id, api, baseUrl })
      : undefined;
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
    const isForeign = this.credentials.get(provider)?.type === "oauth";
    const cause = isForeign ? "only a sign-in that belongs to another program" : "no credentials";
    throw new Error(
      `${provider} has ${cause}. Run \`pink auth login ${provider}\` (or /login)${variable ? `, or set ${variable}` : ""}.`,
    );
  }

  /** With no model to use: the way out, by way of a provider that the user has begun to set up, if there is one. */
  refuseWithoutModel(): never {
    for (const provider of this.configured)
      if (this.getModels(provider).length > 0) this.requireAuth({ provider });
    throw new Error(
      "No model is set up. Run `pink auth login` (or /login), or set a key such as ANTHROPIC_API_KEY or OPENAI_API_KEY.",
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
    const apiKey = (await this.keySource(provider)?.key())?.trim();
    const headers = await resolveValues(wanted, provider);
    if (config.authHeader && apiKey) headers.Authorization = `Bearer ${apiKey}`;
    if (
      [apiKey ?? "", ...Object.values(headers)].some((value) =>
        /[^\t\x20-\x7e\xa0-\xff]/.test(value),
      )
    )
      throw new Error(
        `A key or header for ${provider} holds a line break or a stray character. Enter it again.`,
      );
    return { apiKey, headers };
  }

  /** For this process only. */
  setRuntimeApiKey(provider: string, key: string): void {
    this.runtimeKeys.set(provider, key);
  }

  registerProvider(id: string, config: ProviderConfig): void {
    const faults: Diagnostic[] = [];
    const checked = withoutFaults(
      JSON.parse(JSON.stringify(config)),
      ProviderConfig,
      `Provider ${id}`,
      faults,
    );
    if (faults[0]) throw new Error(faults[0].message);
    this.registered.set(id, mergeProviders([this.registered.get(id), checked]));
    this.reload();
  }

  unregisterProvider(id: string): void {
    if (this.registered.delete(id)) this.reload();
  }

  /** Never throws: a failure is the last event. */
  stream(
    model: Model,
    context: ModelContext,
    options: StreamOptions = {},
  ): AsyncGenerator<AssistantMessageEvent> {
    return streamReply(model, context, options, async () => {
      const auth = options.apiKey
        ? { apiKey: options.apiKey, headers: {} }
        : await this.getAuth(model);
      const isPlan = model.provider === "openai" && this.isUsingOAuth("openai");
      return {
        model: isPlan ? { ...model, compat: { ...model.compat, chatgptPlan: true } } : model,
        apiKey: auth.apiKey,
        headers: { ...auth.headers, ...options.headers },
      };
    });
  }

  async complete(
    model: Model,
    context: ModelContext,
    options?: StreamOptions,
  ): Promise<AssistantMessage> {
    for await (const event of this.stream(model, context, options)) {
      if (event.type === "done") return event.message;
      if (event.type === "error") return event.error;
    }
    throw new Error(`The stream from ${model.provider} ended without a reply.`);
  }

  private keySource(provider: string): KeySource | undefined {
    const row = PROVIDERS[provider];
    const config = this.providers.get(provider);
    const stored = this.credentials.get(provider);
    const given = this.runtimeKeys.get(provider);
    const variable = row?.keyVariable && process.env[row.keyVariable];
    if (given) return { name: "--api-key", key: async () => given };
    // What OpenRouter's sign-in yields is a plain key, whoever asked for it.
    if (stored?.type === "oauth" && (stored.pink || provider === "openrouter"))
      return { name: "sign-in", key: () => this.credentials.accessToken(provider, stored) };
    if (stored?.type === "api_key" && stored.key) {
      const { key, env } = stored;
      return { name: "auth.json", key: () => this.storedKey(provider, key, env) };
    }
    const { apiKey } = config ?? {};
    if (apiKey && unsetVariables(apiKey).length === 0)
      return { name: "models.json", key: () => resolveValue(apiKey, `the apiKey of ${provider}`) };
    if (variable) return { name: "environment", key: async () => variable };
    const isOwnServer =
      !apiKey && LOOPBACK.test(config?.baseUrl ?? "") && this.configured.has(provider);
    const isLocal = this.localAddress(provider) || (isOwnServer && (!row || row.addressVariable));
    return isLocal ? { name: "local server", key: async () => undefined } : undefined;
  }

  /** A `!command` in auth.json may ask for a fingerprint, so it runs once. */
  private async storedKey(
    provider: string,
    value: string,
    env?: Record<string, string>,
  ): Promise<string> {
    const key =
      this.storedKeys.get(value) ??
      (await resolveValue(value, `the key of ${provider}`, { ...process.env, ...env }));
    if (value.startsWith("!")) this.storedKeys.set(value, key);
    return key;
  }

  private localAddress(provider: string): { baseUrl: string } | undefined {
    const { addressVariable: name, baseUrl = "" } = PROVIDERS[provider] ?? {};
    const stored = this.credentials.get(provider);
    const typed = name && ((stored?.type === "api_key" && stored.env?.[name]) || process.env[name]);
    try {
      return typed ? { baseUrl: apiAddress(typed, new URL(baseUrl).port) } : undefined;
    } catch (error) {
      const message = `${name}: ${errorText(error)}`;
      if (!this.diagnostics.some((known) => known.message === message))
        this.diagnostics.push({ type: "warning", message });
      return undefined;
    }
  }

  private usableModels(provider: string, config: ProviderConfig): Model[] {
    const faults = new Set<string>();
    const models = (config.models ?? []).flatMap((entry) => {
      const model = buildModel(provider, config, entry);
      if (!model.baseUrl) faults.add("it needs a baseUrl");
      else if (!SUPPORTED_APIS.includes(model.api))
        faults.add(`its api must be one of ${SUPPORTED_APIS.join(", ")}`);
      else return [model];
      return [];
    });
    for (const fault of faults) {
      const origin = this.registered.has(provider) ? "An extension" : this.modelsPath;
      this.diagnostics.push({
        type: "warning",
        message: `${origin}: models of "${provider}" are left out: ${fault}.`,
      });
    }
    return models;
  }
}

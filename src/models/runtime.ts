import path from "node:path";
import type { AssistantMessage } from "../protocol/messages.ts";
import {
  type AssistantMessageEvent,
  type Model,
  modelKey,
  type StreamOptions,
} from "../protocol/model.ts";
import type { Diagnostic } from "../protocol/resources.ts";
import { type AnyContext, toModelContext } from "../protocol/transcript.ts";
import type { Authorized } from "../providers/adapter.ts";
import { type ReplyStream, replyStream } from "../providers/reply-stream.ts";
import { readChecked } from "../support/checked.ts";
import { errorText } from "../support/errors.ts";
import { readTextFile } from "../support/files.ts";
import { getAgentDir } from "../support/paths.ts";
import { parseJson } from "../support/schema.ts";
import { resolveValues, unsetVariables } from "../support/values.ts";
import type { AddedSource } from "./added/auth.ts";
import { layerOfConfig, layerOfProvider, layerOfVirtual } from "./added/layer.ts";
import { AddedProviders, type RefreshOptions } from "./added/providers.ts";
import { isVirtual } from "./added/route.ts";
import type { AddedConfig, Provider, VirtualModel } from "./added/types.ts";
import { defaultsOf } from "./catalogue/defaults.ts";
import { borrowedEntry, listedModels } from "./catalogue/store.ts";
import { type ModelEntry, ModelsFile, mergeProviders, type ProviderConfig } from "./config.ts";
import { CredentialStore } from "./credentials.ts";
import { saysModelIsGone } from "./gone.ts";
import { type HostCredentialStore, HostCredentials } from "./host-credentials.ts";
import { type AuthResult, HostMethods, ListedProvider } from "./host-methods.ts";
import { Keyring, type KeySource } from "./keyring.ts";
import { ProviderModels } from "./provider-models.ts";
import { isLocalProvider, PROVIDERS, providerOrder } from "./providers.ts";
import { Sender } from "./sender.ts";

export interface ModelRuntimeOptions {
  agentDir?: string;
  authPath?: string;
  /** In place of auth.json. */
  credentials?: HostCredentialStore;
  /** With `null`, no models.json is read. */
  modelsPath?: string | null;
}

export interface RequestAuth {
  apiKey?: string;
  headers: Record<string, string>;
  /** Set when the address depends on the credential. */
  baseUrl?: string;
}

type ModelName = { provider: string; id?: string };

export type ModelCache = Record<string, ModelEntry[]>;

const UNFIT_FOR_A_HEADER = /[^\t\x20-\x7e\xa0-\xff]/;

/** Which models exist, and which have credentials. It hands requests to a `Sender`. */
export class ModelRuntime extends HostMethods {
  readonly credentials: CredentialStore;
  readonly cachePath: string;
  readonly added: AddedProviders;
  diagnostics: Diagnostic[] = [];
  private readonly sender: Sender;
  private providers = new Map<string, ProviderModels>();
  /** The models that pink has picked because the user named none. */
  private readonly picked = new Set<string>();
  /** The providers that models.json or an extension speaks of. */
  private configured = new Set<string>();

  private constructor(
    readonly agentDir: string,
    readonly modelsPath: string,
    private readonly keyring: Keyring,
  ) {
    super();
    this.credentials = keyring.stored;
    this.cachePath = path.join(agentDir, "pink", "models.json");
    const keptPath = path.join(agentDir, "pink", "added-models.json");
    this.added = new AddedProviders(this.credentials, keptPath, () => this.reload());
    this.sender = new Sender(this, keyring);
    this.reload();
  }

  static async create(options: ModelRuntimeOptions = {}): Promise<ModelRuntime> {
    const agentDir = options.agentDir ?? getAgentDir();
    const { modelsPath = path.join(agentDir, "models.json"), credentials } = options;
    const authPath = options.authPath ?? path.join(agentDir, "auth.json");

    const store = credentials ? new HostCredentials(credentials) : new CredentialStore(authPath);
    if (credentials) await store.fetch();
    return new ModelRuntime(agentDir, modelsPath ?? "", new Keyring(store));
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
    this.configured = new Set([...Object.keys(own), ...this.added.layers.map(({ id }) => id)]);

    this.providers = new Map();
    for (const id of providerOrder(this.configured)) {
      const added = this.added.layers
        .filter((layer) => layer.id === id)
        .map(({ config }) => config);
      const provider = new ProviderModels(id, {
        builtIn: this.builtIn(id),
        own: mergeProviders([...added, own[id]]),
        readKnown: () => this.knownModels(id),
        hasOwnSender: (model) => this.added.serves(model),
      });
      this.providers.set(id, provider);
      if (this.configured.has(id)) this.reportFaults(id, provider);
    }
  }

  readCache(): ModelCache {
    return (parseJson(readTextFile(this.cachePath)) ?? {}) as ModelCache;
  }

  getProviders(): ListedProvider[] {
    return [...this.providers].map(
      ([id, { config }]) => new ListedProvider(this, id, config.name ?? id, config.baseUrl),
    );
  }

  /** One provider's, with its default first, or else all, which reads the whole catalogue. */
  getModels(provider?: string): Model[] {
    const ids = provider === undefined ? [...this.providers.keys()] : [provider];
    return ids.flatMap((id) => this.providers.get(id)?.models ?? []);
  }

  /** The models whose provider has credentials. */
  getAvailable(provider?: string): Model[] {
    const ids = provider === undefined ? [...this.providers.keys()] : [provider];
    return ids.filter((id) => this.hasConfiguredAuth(id)).flatMap((id) => this.getModels(id));
  }

  getModel(provider: string, id: string): Model | undefined {
    return this.providers.get(provider)?.models.find((model) => model.id === id);
  }

  /** A model that no list has, made like the closest one. `undefined` for an unknown provider. */
  improviseModel(provider: string, id: string): Model | undefined {
    const entry = borrowedEntry(this.agentDir, provider, id) ?? { id };
    return this.providers.get(provider)?.improvise(entry);
  }

  /** Notes that the user did not name this model, so that another may stand in for it. */
  markAsDefault(model: Model): void {
    this.picked.add(modelKey(model));
  }

  /** The provider's next default, if pink picked this model and a failure says that it is gone. */
  standInFor(model: Model, errorMessage: string): Model | undefined {
    if (!this.picked.has(modelKey(model)) || !saysModelIsGone(errorMessage)) return undefined;

    const defaults = defaultsOf(model.provider);
    const at = defaults.indexOf(model.id);
    if (at < 0) return undefined;
    return defaults.slice(at + 1).flatMap((id) => this.getModel(model.provider, id) ?? [])[0];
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
    const [unset] = unsetVariables(this.providers.get(provider)?.config.apiKey ?? "");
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

    const idle = [...this.providers.keys()].find(
      (id) => isLocalProvider(id) && this.hasConfiguredAuth(id),
    );
    if (idle) {
      const advice = "Start its server and give it a model, or run `pink auth login` for another.";
      throw new Error(`${idle} has offered no model. ${advice}`);
    }
    throw new Error(
      "No model is set up. Run `pink auth login` (or /login), " +
        "or set a key such as ANTHROPIC_API_KEY or OPENAI_API_KEY.",
    );
  }

  /**
   * Runs any `!command`, and renews a sign-in that is about to expire. Without credentials, a
   * provider's id gets `undefined`, as in pi, and a model an error with the way out.
   */
  getAuth(provider: string): Promise<AuthResult | undefined>;
  getAuth(model: ModelName): Promise<RequestAuth & AuthResult>;
  async getAuth(wanted: string | ModelName): Promise<AuthResult | undefined> {
    if (typeof wanted === "string" && !this.hasConfiguredAuth(wanted)) return undefined;

    const model = typeof wanted === "string" ? { provider: wanted } : wanted;
    const auth = await this.requestAuth(model);
    return { ...auth, auth, source: this.authSource(model.provider) };
  }

  /** What `getAuth` gives, without pi's wrapping. */
  async requestAuth({ provider, id = "" }: ModelName): Promise<RequestAuth> {
    // Another process may have signed in or out since the file was read.
    if (!this.hasConfiguredAuth(provider) || this.isUsingOAuth(provider)) this.credentials.load();
    this.requireAuth({ provider });

    const config = this.providers.get(provider)?.config ?? {};
    const own = config.models?.find((entry) => entry.id === id)?.headers;
    const wanted = { ...config.headers, ...own, ...config.modelOverrides?.[id]?.headers };
    const source = this.keySource(provider);
    const granted = (await source?.grant?.()) ?? { apiKey: await source?.key() };
    const apiKey = granted.apiKey?.trim();
    const headers = { ...(await resolveValues(wanted, provider)), ...granted.headers };
    const isBearer = config.authHeader || source?.isBearer;
    if (isBearer && apiKey) headers.Authorization = `Bearer ${apiKey}`;

    const values = [apiKey ?? "", ...Object.values(headers)];
    if (values.some((value) => UNFIT_FOR_A_HEADER.test(value))) {
      throw new Error(
        `A key or header for ${provider} holds a line break or a stray character. Enter it again.`,
      );
    }
    return { ...granted, apiKey, headers };
  }

  /** For this process only. It holds at once. */
  async setRuntimeApiKey(provider: string, key: string): Promise<void> {
    this.keyring.given.set(provider, key);
  }

  async removeRuntimeApiKey(provider: string): Promise<void> {
    this.keyring.given.delete(provider);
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
    if (this.credentials instanceof HostCredentials) await this.credentials.fetch();
    this.reload();
    const errors = await this.added.refresh(options);
    return { aborted: options?.signal?.aborted ?? false, errors };
  }

  /** Never throws: a failure is the last event. */
  stream(
    model: Model,
    context: AnyContext,
    options: StreamOptions = {},
  ): AsyncGenerator<AssistantMessageEvent> {
    return this.sender.stream(model, toModelContext(context), options);
  }

  /** As `getAuth`, and then a cloud platform's address and chain of credentials. */
  authorize(model: Model, options: StreamOptions = {}): Promise<Authorized> {
    return this.sender.authorize(model, options);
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
    const config = this.providers.get(id)?.config;
    const usual = this.keyring.sourceFor({ id, config, isConfigured: this.configured.has(id) });
    return this.added.keySource(id, usual, () => !this.getModels(id).every(isVirtual));
  }

  private builtIn(id: string): ProviderConfig {
    const config = { ...PROVIDERS[id] } as ProviderConfig;
    try {
      const baseUrl = this.keyring.localAddress(id);
      return baseUrl ? { ...config, baseUrl } : config;
    } catch (error) {
      const message = `${PROVIDERS[id]?.addressVariable}: ${errorText(error)}`;
      this.diagnostics.push({ type: "warning", message });
      return config;
    }
  }

  /** The catalogue's, and those that a server has told of. */
  private knownModels(id: string): ModelEntry[] {
    const listed = listedModels(this.agentDir, id);
    const listedIds = new Set(listed.map((entry) => entry.id));
    const cached = this.readCache()[id] ?? [];
    return [...listed, ...cached.filter((entry) => !listedIds.has(entry.id))];
  }

  private reportFaults(id: string, provider: ProviderModels): void {
    const isAdded = this.added.layers.some((layer) => layer.id === id);
    const origin = isAdded ? "An extension" : this.modelsPath;
    for (const fault of provider.findFaults()) {
      const message = `${origin}: models of "${id}" are left out: ${fault}.`;
      this.diagnostics.push({ type: "warning", message });
    }
  }
}

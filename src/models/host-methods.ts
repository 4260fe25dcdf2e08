// What hosts of pi's SDK ask a model runtime, in terms of what ours has.
import type { Model } from "../protocol/model.ts";
import type { AddedConfig, GrantedAuth, Provider } from "./added/types.ts";
import type { Credential } from "./credentials.ts";
import type { KeySource } from "./keyring.ts";
import type { ModelRuntime } from "./runtime.ts";
import type { AuthInteraction } from "./sign-in/for-host.ts";
import { hasAccount } from "./sign-in/services.ts";

export type AuthType = Credential["type"];

export interface AuthResult {
  auth: GrantedAuth;
  source?: string;
}

export interface AuthStatus {
  configured: boolean;
  source?: "runtime" | "stored" | "models_json_key" | "environment" | "fallback";
  label?: string;
}

interface SignInWay {
  name: string;
  login(interaction: AuthInteraction): Promise<Credential>;
}

const STATUS_SOURCES: Record<KeySource["name"], AuthStatus["source"]> = {
  "--api-key": "runtime",
  "sign-in": "stored",
  "auth.json": "stored",
  "models.json": "models_json_key",
  environment: "environment",
  "cloud credentials": "environment",
  "local server": "fallback",
  extension: "fallback",
};

/** A provider in the runtime's list. What takes reading a file is read when it is asked for. */
export class ListedProvider {
  readonly #runtime: ModelRuntime;

  constructor(
    runtime: ModelRuntime,
    readonly id: string,
    readonly name: string,
    readonly baseUrl?: string,
  ) {
    this.#runtime = runtime;
  }

  /** The ways to sign in. */
  get auth(): { apiKey: SignInWay; oauth?: SignInWay } {
    const way = (type: AuthType, name: string): SignInWay => ({
      name,
      login: (interaction) => this.#runtime.login(this.id, type, interaction),
    });

    const apiKey = way("api_key", `${this.name} API key`);
    if (!hasAccount(this.#runtime, this.id)) return { apiKey };
    return { apiKey, oauth: way("oauth", this.name) };
  }

  getModels(): Model[] {
    return this.#runtime.getModels(this.id);
  }
}

export abstract class HostMethods {
  getProvider(this: ModelRuntime, id: string): ListedProvider | undefined {
    return this.getProviders().find((provider) => provider.id === id);
  }

  getRegisteredProviderConfig(this: ModelRuntime, id: string): AddedConfig | undefined {
    return this.added.of(id).find(({ given }) => given.config)?.given.config;
  }

  getRegisteredNativeProvider(this: ModelRuntime, id: string): Provider | undefined {
    return this.added.of(id).find(({ given }) => given.provider)?.given.provider;
  }

  /** What is wrong with models.json or auth.json. */
  getError(this: ModelRuntime): string | undefined {
    return this.diagnostics.map(({ message }) => message).join("\n") || undefined;
  }

  getAvailableSnapshot(this: ModelRuntime): Model[] {
    return this.getAvailable();
  }

  /** pink has no image or decision models. */
  getModelsOfType(this: ModelRuntime, type: string, provider?: string): Model[] {
    return type === "chat" ? this.getModels(provider) : [];
  }

  getModelOfType(
    this: ModelRuntime,
    type: string,
    provider: string,
    id: string,
  ): Model | undefined {
    return type === "chat" ? this.getModel(provider, id) : undefined;
  }

  async getAvailableOfType(this: ModelRuntime, type: string, provider?: string): Promise<Model[]> {
    return type === "chat" ? this.getAvailable(provider) : [];
  }

  getAllModels(this: ModelRuntime, provider?: string): Model[] {
    return this.getModels(provider);
  }

  async getAllAvailable(this: ModelRuntime, provider?: string): Promise<Model[]> {
    return this.getAvailable(provider);
  }

  getProviderAuthStatus(this: ModelRuntime, provider: string): AuthStatus {
    const label = this.authSource(provider);
    if (!label) return { configured: false };
    return { configured: true, source: STATUS_SOURCES[label], label };
  }

  /** Runs no `!command`, and renews no sign-in. */
  async checkAuth(
    this: ModelRuntime,
    provider: string,
  ): Promise<{ type: AuthType; source: string } | undefined> {
    const source = this.authSource(provider);
    return source && { type: source === "sign-in" ? "oauth" : "api_key", source };
  }

  /** A sign-in that yields a plain key is paid for by use. */
  isUsingSubscription(this: ModelRuntime, provider: string): boolean {
    return this.isUsingOAuth(provider) && provider !== "openrouter";
  }

  async listCredentials(this: ModelRuntime): Promise<{ providerId: string; type: AuthType }[]> {
    await this.credentials.fetch();
    return this.credentials.list();
  }

  async login(
    this: ModelRuntime,
    provider: string,
    type: AuthType,
    interaction: AuthInteraction,
  ): Promise<Credential> {
    const { loginForHost } = await import("./sign-in/for-host.ts");
    return loginForHost(this, provider, type, interaction);
  }

  async logout(this: ModelRuntime, provider: string): Promise<void> {
    await this.credentials.set(provider, undefined);
    this.reload();
  }
}

import { resolveValue, unsetVariables } from "../support/values.ts";
import type { ProviderConfig } from "./config.ts";
import type { CredentialStore } from "./credentials.ts";
import { CLOUD_ROWS } from "./provider-rows.ts";
import { apiAddress, isLocalProvider, PROVIDERS } from "./providers.ts";

/** Where a provider's credential comes from, and how to get it. */
export interface KeySource {
  name:
    | "--api-key"
    | "sign-in"
    | "auth.json"
    | "models.json"
    | "environment"
    | "cloud credentials"
    | "local server"
    | "extension";
  /** It goes in `Authorization`, whatever header the API has for a key. */
  isBearer?: boolean;
  key(): Promise<string | undefined>;
}

/** A provider as one project has it. */
interface Provider {
  id: string;
  config: ProviderConfig | undefined;
  /** models.json or an extension speaks of it. */
  isConfigured: boolean;
}

const LOOPBACK = /^https?:\/\/(localhost|127\.0\.0\.1|\[::1\])([:/]|$)/;

/** The credentials of a process, which all of its projects share. */
export class Keyring {
  /** Keys from `--api-key` and `setRuntimeApiKey`, by provider. */
  readonly given = new Map<string, string>();
  private readonly commandOutputs = new Map<string, string>();
  private readonly kept = new Map<string, unknown>();

  constructor(readonly stored: CredentialStore) {}

  /** The first that there is, in the order of `KeySource`'s names. */
  sourceFor(provider: Provider): KeySource | undefined {
    const { id, config } = provider;
    const given = this.given.get(id);
    if (given) return { name: "--api-key", key: async () => given };

    const stored = this.storedSource(id);
    if (stored) return stored;

    const apiKey = config?.apiKey;
    if (apiKey && unsetVariables(apiKey).length === 0) {
      return { name: "models.json", key: () => resolveValue(apiKey, `the apiKey of ${id}`) };
    }

    const inEnvironment = this.environmentSource(id);
    if (inEnvironment) return inEnvironment;

    if (this.hasChain(provider)) return { name: "cloud credentials", key: async () => undefined };
    if (this.needsNoKey(provider)) return { name: "local server", key: async () => undefined };
    return undefined;
  }

  /** The provider's entry in auth.json may hold variables of its own, which come first. */
  variable(provider: string, name: string): string | undefined {
    const stored = this.stored.get(provider);
    const saved = stored?.type === "api_key" ? stored.env?.[name] : undefined;
    return (saved || process.env[name])?.trim() || undefined;
  }

  /** Holds a cloud SDK's chain of credentials, which remembers its tokens. */
  readonly keep = <Kept>(key: unknown[], make: () => Kept): Kept => {
    const name = JSON.stringify(key);
    if (!this.kept.has(name)) this.kept.set(name, make());
    return this.kept.get(name) as Kept;
  };

  /** Where the user says that their own server is. Throws if that is no address. */
  localAddress(provider: string): string | undefined {
    const { addressVariable: name, baseUrl = "" } = PROVIDERS[provider] ?? {};
    if (!name) return undefined;

    const typed = this.variable(provider, name);
    return typed ? apiAddress(typed, new URL(baseUrl).port) : undefined;
  }

  private storedSource(provider: string): KeySource | undefined {
    const stored = this.stored.get(provider);
    // What OpenRouter's sign-in yields is a plain key, whoever asked for it.
    if (stored?.type === "oauth" && (stored.pink || provider === "openrouter")) {
      return { name: "sign-in", key: () => this.stored.accessToken(provider, stored) };
    }
    if (stored?.type !== "api_key" || !stored.key) return undefined;

    const { key, env } = stored;
    return { name: "auth.json", key: () => this.resolveStored(provider, key, env) };
  }

  private environmentSource(provider: string): KeySource | undefined {
    const { keyVariable, tokenVariable } = PROVIDERS[provider] ?? {};
    const key = keyVariable && this.variable(provider, keyVariable);
    if (key) return { name: "environment", key: async () => key };

    const token = tokenVariable && this.variable(provider, tokenVariable);
    if (token) return { name: "environment", isBearer: true, key: async () => token };
    return undefined;
  }

  /** Judged by variables alone, since asking the chain may take seconds. */
  private hasChain({ id, config }: Provider): boolean {
    const row = PROVIDERS[id] ?? Object.values(CLOUD_ROWS).find(({ api }) => api === config?.api);
    return row?.chainVariables?.some((name) => this.variable(id, name)) ?? false;
  }

  /** A `!command` in auth.json may ask for a fingerprint, so it runs once. */
  private async resolveStored(
    provider: string,
    value: string,
    env?: Record<string, string>,
  ): Promise<string> {
    const known = this.commandOutputs.get(value);
    if (known !== undefined) return known;

    const key = await resolveValue(value, `the key of ${provider}`, { ...process.env, ...env });
    if (value.startsWith("!")) this.commandOutputs.set(value, key);
    return key;
  }

  private needsNoKey({ id, config, isConfigured }: Provider): boolean {
    if (this.hasLocalAddress(id)) return true;

    const hasOwnModels = Boolean(config?.models?.length);
    const isVendor = PROVIDERS[id] !== undefined && !isLocalProvider(id) && !hasOwnModels;
    return isConfigured && !isVendor && !config?.apiKey && LOOPBACK.test(config?.baseUrl ?? "");
  }

  private hasLocalAddress(provider: string): boolean {
    try {
      return this.localAddress(provider) !== undefined;
    } catch {
      // The model runtime reports a bad address when it reads its files.
      return false;
    }
  }
}

import { updateJsonFile } from "../../support/json-file.ts";
import { literalValue } from "../../support/values.ts";
import { discoverModels, listServed } from "../local.ts";
import { apiAddress, PROVIDERS } from "../providers.ts";
import type { ModelRuntime } from "../runtime.ts";
import { requireProvider } from "../select.ts";
import { hasAccountSignIn, signInWithAccount } from "./accounts.ts";
import type { Interaction } from "./redirect.ts";

export interface LoginRequest {
  provider: string;
  method?: "account" | "key";
  /** What is not given is asked for. */
  key?: string;
  baseUrl?: string;
}

/** Stands for any other OpenAI-compatible server. It is saved in models.json under this id. */
export const OTHER_SERVER = "local";

const CLAUDE_PLANS =
  "Claude Pro and Max sign-in is open only to Anthropic's own apps, so pink needs an API key.";

export type LoginMethod = "account" | "key" | "server";

export function loginMethods(runtime: ModelRuntime, provider: string): LoginMethod[] {
  if (PROVIDERS[provider]?.addressVariable) return ["server"];
  return hasAccountSignIn(runtime.agentDir, provider) ? ["account", "key"] : ["key"];
}

/** Gets a credential and saves it. Returns false when the user backed out. */
export async function login(
  runtime: ModelRuntime,
  request: LoginRequest,
  interaction: Interaction,
): Promise<boolean> {
  const { provider } = request;
  const { dialogs, signal } = interaction;
  const isOther =
    provider === OTHER_SERVER && request.method !== "key" && (request.baseUrl || !request.key);
  if (isOther || PROVIDERS[provider]?.addressVariable)
    return connectServer(runtime, request, interaction);
  const name = requireProvider(runtime, provider);
  let method =
    request.method ??
    (request.key || !hasAccountSignIn(runtime.agentDir, provider) ? "key" : undefined);
  if (provider === "anthropic" && !request.key) {
    dialogs.notify(CLAUDE_PLANS);
    method = "key";
  }
  if (!method) {
    const account =
      provider === "openai" ? "Sign in with ChatGPT" : `Sign in with my ${name} account`;
    const choice = await dialogs.select(`Connect to ${name}`, [account, "Paste an API key"], {
      signal,
    });
    if (!choice) return false;
    method = choice === account ? "account" : "key";
  }
  if (method === "account") {
    await runtime.credentials.set(
      provider,
      await signInWithAccount(runtime.agentDir, provider, interaction),
    );
  } else {
    const key = (
      request.key ?? (await dialogs.input(`API key for ${name}`, "", { secret: true, signal }))
    )?.trim();
    if (!key) return false;
    if (/[^!-~]|["']|^\w+_(KEY|TOKEN)=/.test(key))
      throw new Error(
        "That is more than a key: it holds a space, a quote, a name or a hidden character. Give the key alone.",
      );
    await runtime.credentials.set(provider, { type: "api_key", key: literalValue(key) });
  }
  runtime.reload();
  return true;
}

/** Nothing is saved until the server has answered. */
async function connectServer(
  runtime: ModelRuntime,
  request: LoginRequest,
  { dialogs, signal }: Interaction,
): Promise<boolean> {
  const { provider } = request;
  const {
    addressVariable,
    name = "the server",
    baseUrl: usual = "http://127.0.0.1:8080/v1",
  } = PROVIDERS[provider] ?? {};
  const { origin, port } = new URL(usual);
  const typed = request.baseUrl ?? (await dialogs.input(`Address of ${name}`, origin, { signal }));
  if (typed === undefined) return false;
  const baseUrl = apiAddress(typed.trim() || origin, port);
  let { key } = request;
  const served = await listServed({ baseUrl, apiKey: key }, signal).catch(
    async (error: Error & { status?: number }) => {
      if (error.status === 404 || error.status === 200)
        throw new Error(
          `There is no list of models at ${baseUrl}/models. Check the address, with its port and path.`,
        );
      if (key || error.status !== 401) throw error;
      key = (await dialogs.input(`API key for ${name}`, "", { secret: true, signal }))?.trim();
      return key ? listServed({ baseUrl, apiKey: key }, signal) : undefined;
    },
  );
  if (!served) return false;
  if (addressVariable) {
    await runtime.credentials.set(provider, {
      type: "api_key",
      key: key && literalValue(key),
      env: { [addressVariable]: baseUrl.slice(0, -3) },
    });
  } else {
    if (served.length === 0)
      throw new Error(`The server at ${baseUrl} has no models. Load one, and try again.`);
    if (runtime.getProviders().some(({ id, baseUrl: own }) => id === provider && own !== baseUrl))
      throw new Error(
        `${runtime.modelsPath} already has a provider "${provider}". Add this server there by hand.`,
      );
    // pi lists a provider only when it has a key, so one that needs none gets a stand-in.
    const config = { baseUrl, api: "openai-completions", apiKey: "none" };
    const known = runtime.getModels(provider).map(({ id }) => id);
    const added = served
      .filter(({ id }) => !known.includes(id))
      .map(({ id, contextWindow }) => ({ id, contextWindow }));
    await updateJsonFile(runtime.modelsPath, () =>
      known.length > 0
        ? added.map((model) => [["providers", provider, "models", -1], model])
        : [[["providers", provider], { ...config, models: added }]],
    );
    if (key) await runtime.credentials.set(provider, { type: "api_key", key: literalValue(key) });
  }
  runtime.reload();
  if (addressVariable) await discoverModels(runtime, provider);
  return true;
}

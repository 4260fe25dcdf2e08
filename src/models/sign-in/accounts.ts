import { randomUUID } from "node:crypto";
import path from "node:path";
import * as oauth from "oauth4webapi";
import { readJsonFile, updateJsonFile } from "../../support/json-file.ts";
import { isRecord } from "../../support/schema.ts";
import type { Credential } from "../credentials.ts";
import { fetchJson } from "../fetch-json.ts";
import { describeOAuthError, type OAuthService, signIn } from "./oauth.ts";
import { Cancelled, type Interaction, listenForRedirect } from "./redirect.ts";

/** What we know of a service, and what sign-in.json says of it. */
interface ServiceConfig extends Partial<OAuthService> {
  /** Names this installation to OpenAI. */
  hostId?: string;
}

const PLAN_SCOPE = "chatgpt.tokens.use.direct";
/** Asks OpenAI to register a client. */
const UNREGISTERED_CLIENT = "dynamic_agent_client";

/**
 * None has a client id that belongs to another product. Where there is none, the user supplies
 * their own.
 */
const SERVICES: Record<string, ServiceConfig> = {
  openai: {
    clientId: UNREGISTERED_CLIENT,
    issuer: "https://auth.openai.com",
    authorizeUrl: "https://auth.openai.com/api/accounts/authorize",
    tokenUrl: "https://auth.openai.com/api/accounts/oauth/token",
    scope: `openid profile email offline_access resource.invoke ${PLAN_SCOPE}`,
    resource: "https://api.openai.com/v1",
  },
  openrouter: {
    authorizeUrl: "https://openrouter.ai/auth",
    tokenUrl: "https://openrouter.ai/api/v1/auth/keys",
  },
  "github-copilot": {
    deviceUrl: "https://github.com/login/device/code",
    tokenUrl: "https://github.com/login/oauth/access_token",
    scope: "read:user",
  },
  xai: { issuer: "https://auth.x.ai", scope: "openid offline_access api:access" },
  radius: { issuer: "https://radius.pi.dev" },
};

function configFile(agentDir: string): string {
  return path.join(agentDir, "sign-in.json");
}

function serviceOf(agentDir: string, provider: string): ServiceConfig | undefined {
  const builtIn = SERVICES[provider];
  const own = readJsonFile(configFile(agentDir))[provider];
  if (!isRecord(own)) return builtIn;
  return { ...builtIn, ...own };
}

export function hasAccountSignIn(agentDir: string, provider: string): boolean {
  return serviceOf(agentDir, provider) !== undefined;
}

export async function signInWithAccount(
  agentDir: string,
  provider: string,
  interaction: Interaction,
): Promise<Credential> {
  const config = serviceOf(agentDir, provider);
  if (!config) throw new Error(`${provider} has no account sign-in. Use an API key.`);

  const { clientId } = config;
  if (!clientId && provider !== "openrouter") {
    const cause = `Signing in to ${provider} needs the client id of an OAuth app of your own.`;
    const entry = `{"${provider}": {"clientId": "…"}}`;
    throw new Error(`${cause} Put ${entry} in ${configFile(agentDir)}, or use an API key.`);
  }

  try {
    if (!clientId) return await openRouterKey(config, interaction);

    const service = { ...config, clientId };
    if (provider === "openai") return await chatGptPlan(agentDir, service, interaction);
    return await signIn(service, interaction);
  } catch (error) {
    if (error instanceof Cancelled || interaction.signal?.aborted) throw new Cancelled();

    const cause = describeOAuthError(error).replace(/\.$/, "");
    throw new Error(`Signing in to ${provider} failed: ${cause}.`);
  }
}

/**
 * The first sign-in registers this installation as a client of its own. Later ones reuse that
 * client and host id.
 */
async function chatGptPlan(
  agentDir: string,
  service: OAuthService & ServiceConfig,
  interaction: Interaction,
): Promise<Credential> {
  const remember = (key: string, value: unknown): Promise<void> =>
    updateJsonFile(configFile(agentDir), () => [[["openai", key], value]]);

  const { hostId = `urn:uuid:${randomUUID()}` } = service;
  await remember("hostId", hostId);

  const parameters: Record<string, string> = { ext_agent_host_id: hostId };
  if (service.clientId === UNREGISTERED_CLIENT) parameters.agent_name_hint = "pink";
  const credential = await signIn({ ...service, parameters }, interaction);
  await remember("clientId", credential.pink?.clientId);

  // A service that grants all that was asked for need not repeat the scope.
  const isGranted = !credential.scope || credential.scope.split(" ").includes(PLAN_SCOPE);
  if (!isGranted) {
    const advice = "Allow it when asked, or use an API key";
    throw new Error(`use of the ChatGPT plan was not granted. ${advice}`);
  }
  return credential;
}

/**
 * OpenRouter's flow has no client and no `state` of its own, so ours travels in the callback
 * address.
 */
async function openRouterKey(
  { authorizeUrl = "", tokenUrl = "" }: ServiceConfig,
  interaction: Interaction,
): Promise<Credential> {
  const listener = await listenForRedirect("/callback");
  try {
    const verifier = oauth.generateRandomCodeVerifier();
    const state = oauth.generateRandomState();
    const url = new URL(authorizeUrl);
    url.searchParams.set("callback_url", `${listener.url}?state=${state}`);
    url.searchParams.set("code_challenge", await oauth.calculatePKCECodeChallenge(verifier));
    url.searchParams.set("code_challenge_method", "S256");

    const query = await listener.authorize(url, state, interaction);
    const code = query.get("code");

    const { key } = await fetchJson(tokenUrl, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({ code, code_verifier: verifier, code_challenge_method: "S256" }),
    });
    if (typeof key !== "string") throw new Error("no key came back");
    return { type: "api_key", key };
  } finally {
    listener.close();
  }
}

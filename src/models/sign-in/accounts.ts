import { randomUUID } from "node:crypto";
import path from "node:path";
import * as oauth from "oauth4webapi";
import { readJsonFile, updateJsonFile } from "../../support/json-file.ts";
import { isRecord } from "../../support/schema.ts";
import type { Credential } from "../credentials.ts";
import { fetchJson } from "../refresh.ts";
import { describeOAuthError, type OAuthService, signIn } from "./oauth.ts";
import { type Interaction, listenForRedirect } from "./redirect.ts";

const PLAN_SCOPE = "chatgpt.tokens.use.direct";

/** None has a client id that belongs to another product. Where there is none, the user supplies their own. */
const SERVICES: Record<string, Partial<OAuthService>> = {
  openai: {
    clientId: "dynamic_agent_client",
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

const configFile = (agentDir: string): string => path.join(agentDir, "sign-in.json");

function serviceOf(
  agentDir: string,
  provider: string,
): (Partial<OAuthService> & { hostId?: string }) | undefined {
  const own = readJsonFile(configFile(agentDir))[provider];
  return isRecord(own) ? { ...SERVICES[provider], ...own } : SERVICES[provider];
}

export function hasAccountSignIn(agentDir: string, provider: string): boolean {
  return serviceOf(agentDir, provider) !== undefined;
}

export async function signInWithAccount(
  agentDir: string,
  provider: string,
  interaction: Interaction,
): Promise<Credential> {
  const service = serviceOf(agentDir, provider);
  if (!service) throw new Error(`${provider} has no account sign-in. Use an API key.`);
  const { clientId } = service;
  if (!clientId && provider !== "openrouter") {
    throw new Error(
      `Signing in to ${provider} needs the client id of an OAuth app of your own. Put {"${provider}": {"clientId": "…"}} in ${configFile(agentDir)}, or use an API key.`,
    );
  }
  try {
    if (!clientId) return await openRouterKey(service, interaction);
    if (provider === "openai")
      return await chatGptPlan(agentDir, { ...service, clientId }, interaction);
    return await signIn({ ...service, clientId }, interaction);
  } catch (error) {
    if (interaction.signal?.aborted) throw new Error("The sign-in was cancelled.");
    throw new Error(
      `Signing in to ${provider} failed: ${describeOAuthError(error).replace(/\.$/, "")}.`,
    );
  }
}

/** The first sign-in registers this installation as a client of its own. Later ones reuse that client and host id. */
async function chatGptPlan(
  agentDir: string,
  service: OAuthService & { hostId?: string },
  interaction: Interaction,
): Promise<Credential> {
  const remember = (key: string, value: unknown): Promise<void> =>
    updateJsonFile(configFile(agentDir), () => [[["openai", key], value]]);
  const { hostId = `urn:uuid:${randomUUID()}` } = service;
  await remember("hostId", hostId);
  const isFirst = service.clientId === SERVICES.openai?.clientId;
  const parameters = { ext_agent_host_id: hostId, ...(isFirst && { agent_name_hint: "pink" }) };
  const credential = await signIn({ ...service, parameters }, interaction);
  await remember("clientId", credential.pink?.clientId);
  if (credential.scope && !credential.scope.split(" ").includes(PLAN_SCOPE))
    throw new Error(
      "use of the ChatGPT plan was not granted. Allow it when asked, or use an API key",
    );
  return credential;
}

/** OpenRouter's flow has no client and no `state` of its own, so ours travels in the callback address. */
async function openRouterKey(
  { authorizeUrl = "", tokenUrl = "" }: Partial<OAuthService>,
  interaction: Interaction,
): Promise<Credential> {
  const listener = await listenForRedirect("/callback");
  try {
    const [verifier, state] = [oauth.generateRandomCodeVerifier(), oauth.generateRandomState()];
    const url = new URL(authorizeUrl);
    url.searchParams.set("callback_url", `${listener.url}?state=${state}`);
    url.searchParams.set("code_challenge", await oauth.calculatePKCECodeChallenge(verifier));
    url.searchParams.set("code_challenge_method", "S256");
    const code = (await listener.authorize(url, state, interaction)).get("code");
    const body = JSON.stringify({ code, code_verifier: verifier, code_challenge_method: "S256" });
    const { key } = await fetchJson(tokenUrl, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body,
    });
    if (typeof key !== "string") throw new Error("no key came back");
    return { type: "api_key", key };
  } finally {
    listener.close();
  }
}

import { randomUUID } from "node:crypto";
import * as oauth from "oauth4webapi";
import { updateJsonFile } from "../../support/json-file.ts";
import type { Credential } from "../credentials.ts";
import { fetchJson } from "../fetch-json.ts";
import { describeOAuthError, type OAuthService, signIn } from "./oauth.ts";
import { Cancelled, type Interaction, listenForRedirect } from "./redirect.ts";
import {
  configFile,
  PLAN_SCOPE,
  type ServiceConfig,
  serviceOf,
  UNREGISTERED_CLIENT,
} from "./services.ts";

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

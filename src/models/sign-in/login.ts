import { NO_DIALOGS } from "../../protocol/ui.ts";
import type { Credential } from "../credentials.ts";
import { isLocalProvider } from "../providers.ts";
import type { ModelRuntime } from "../runtime.ts";
import { requireProvider } from "../select.ts";
import { signInWithAccount } from "./accounts.ts";
import { signInWithAdded } from "./added.ts";
import { hasChain, withVariables } from "./cloud.ts";
import { askForKey } from "./key.ts";
import { Cancelled, type Interaction } from "./redirect.ts";
import { connectServer } from "./server.ts";
import { hasAccount } from "./services.ts";

export interface LoginRequest {
  provider: string;
  method?: "account" | "key";
  /** What is not given is asked for. */
  key?: string;
  baseUrl?: string;
}

export type LoginMethod = "account" | "key" | "server";

/** Stands for any other OpenAI-compatible server. It is saved in models.json under this id. */
export const OTHER_SERVER = "local";

const CLAUDE_PLANS =
  "Claude Pro and Max sign-in is open only to Anthropic's own apps, so pink needs an API key.";

/** What comes along when a whole line of a shell script is pasted. */
const MORE_THAN_A_KEY = /[^!-~]|["']|^\w+_(KEY|TOKEN)=/;
const NOT_A_KEY =
  "That is more than a key: it holds a space, a quote, a name or a hidden character. " +
  "Give the key alone.";

export function loginMethods(runtime: ModelRuntime, provider: string): LoginMethod[] {
  if (isLocalProvider(provider)) return ["server"];
  if (hasAccount(runtime, provider)) return ["account", "key"];
  return ["key"];
}

/** Gets a credential and saves it. Returns false when the user backed out. */
export async function login(
  runtime: ModelRuntime,
  request: LoginRequest,
  interaction: Interaction,
): Promise<boolean> {
  try {
    if (isForServer(request)) return await connectServer(runtime, request, interaction);
    return await saveCredential(runtime, request, interaction);
  } catch (error) {
    if (error instanceof Cancelled || interaction.signal?.aborted) return false;
    throw error;
  }
}

async function saveCredential(
  runtime: ModelRuntime,
  request: LoginRequest,
  interaction: Interaction,
): Promise<boolean> {
  const { provider } = request;
  const name = requireProvider(runtime, provider);
  let method = impliedMethod(runtime, request);
  if (provider === "anthropic" && !request.key && !hasAccount(runtime, provider)) {
    interaction.dialogs.notify(CLAUDE_PLANS);
    method = "key";
  }
  method ??= await askForMethod(provider, name, interaction);
  if (!method) return false;

  const own = runtime.added.authOf(provider) ?? {};
  const hasOwnWay = method === "account" ? own.oauth : !request.key && own.apiKey?.login;

  let credential: Credential | undefined;
  if (hasOwnWay) credential = await signInWithAdded(own, method, interaction);
  else if (method === "key") credential = await enterKey(runtime, request, name, interaction);
  else credential = await signInWithAccount(runtime.agentDir, provider, interaction);
  if (!credential) return false;

  await runtime.credentials.set(provider, credential);
  await runtime.refresh({ providers: [provider], signal: interaction.signal });
  return true;
}

function isForServer({ provider, method, key, baseUrl }: LoginRequest): boolean {
  if (provider !== OTHER_SERVER) return isLocalProvider(provider);

  // A key alone is for the server that models.json has already.
  const isKeyAlone = method === "key" || (key && !baseUrl);
  return !isKeyAlone;
}

/** `undefined` when the user has a choice. */
function impliedMethod(runtime: ModelRuntime, request: LoginRequest): LoginRequest["method"] {
  if (request.method) return request.method;
  if (request.key || !hasAccount(runtime, request.provider)) return "key";
  return undefined;
}

async function askForMethod(
  provider: string,
  name: string,
  { dialogs, signal }: Interaction,
): Promise<LoginRequest["method"]> {
  const account =
    provider === "openai" ? "Sign in with ChatGPT" : `Sign in with my ${name} account`;
  const choices = [account, "Paste an API key"];

  const choice = await dialogs.select(`Connect to ${name}`, choices, { signal });
  if (!choice) return undefined;
  return choice === account ? "account" : "key";
}

async function enterKey(
  runtime: ModelRuntime,
  request: LoginRequest,
  name: string,
  interaction: Interaction,
): Promise<Credential | undefined> {
  const { provider } = request;
  const owner = hasChain(provider) ? `${name} (or none, for your cloud credentials)` : name;
  let key = request.key?.trim() ?? (await askForKey(owner, interaction));
  while (key && MORE_THAN_A_KEY.test(key)) {
    if (request.key) throw new Error(NOT_A_KEY);
    interaction.dialogs.notify(NOT_A_KEY, "error");
    key = await askForKey(owner, interaction);
  }
  if (key === undefined || (!key && !hasChain(provider))) return undefined;

  // A caller that brings the key may have nobody to answer a question.
  const quiet = { ...interaction, dialogs: NO_DIALOGS };
  return withVariables(runtime, { provider, key }, request.key ? quiet : interaction);
}

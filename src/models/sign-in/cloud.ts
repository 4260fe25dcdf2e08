import { variablesIn } from "../cloud/address.ts";
import type { Credential } from "../credentials.ts";
import { CLOUD_ROWS } from "../provider-rows.ts";
import type { ModelRuntime } from "../runtime.ts";
import { keyCredential } from "./key.ts";
import type { Interaction } from "./redirect.ts";

interface Question {
  variable: string;
  /** Taken when the answer is empty. */
  usual?: string;
}

const AZURE_ADDRESS = { variable: "AZURE_OPENAI_BASE_URL" };

/** For a provider that can do without a key: what its own chain of credentials needs. */
const FOR_A_CHAIN = new Map<string, Question[]>([
  ["azure", [AZURE_ADDRESS]],
  ["amazon-bedrock", [{ variable: "AWS_PROFILE", usual: "default" }]],
  [
    "google-vertex",
    [{ variable: "GOOGLE_CLOUD_PROJECT" }, { variable: "GOOGLE_CLOUD_LOCATION", usual: "global" }],
  ],
]);

export function hasChain(provider: string): boolean {
  return FOR_A_CHAIN.has(provider);
}

/**
 * A key with the variables that its provider needs beside it, or with no key those of a chain.
 * `undefined` when that leaves nothing to save.
 */
export async function withVariables(
  runtime: ModelRuntime,
  { provider, key }: { provider: string; key: string },
  { dialogs, signal }: Interaction,
): Promise<Credential | undefined> {
  const stored = runtime.credentials.get(provider);
  const env = { ...(stored?.type === "api_key" ? stored.env : {}) };
  const questions = key ? neededBesideKey(provider, env) : (FOR_A_CHAIN.get(provider) ?? []);

  for (const { variable, usual } of questions) {
    const offered = env[variable] ?? process.env[variable] ?? usual;
    const typed = await dialogs.input(`Value of ${variable}`, offered ?? "", { signal });
    const value = typed === undefined ? undefined : typed.trim() || offered;
    if (value) env[variable] = value;
    else if (key) dialogs.notify(`${provider} also needs ${variable}.`, "warning");
    else return undefined;
  }

  const credential = keyCredential(key || undefined);
  return Object.keys(env).length > 0 ? { ...credential, env } : credential;
}

function neededBesideKey(provider: string, saved: Record<string, string>): Question[] {
  const isSet = (name: string): boolean => Boolean(saved[name] || process.env[name]);
  const { baseUrl = "", chainVariables = [] } = CLOUD_ROWS[provider] ?? {};

  if (provider === "azure") return chainVariables.some(isSet) ? [] : [AZURE_ADDRESS];
  if (hasChain(provider)) return [];

  const missing = variablesIn(baseUrl).filter((name) => !isSet(name));
  return missing.map((variable) => ({ variable }));
}

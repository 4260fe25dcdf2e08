import { updateJsonFile } from "../../support/json-file.ts";
import { statusOf } from "../fetch-json.ts";
import { discoverModels } from "../local.ts";
import { listServed, type ServedModel, type Server } from "../local-server.ts";
import { apiAddress, PROVIDERS } from "../providers.ts";
import type { ModelRuntime } from "../runtime.ts";
import { askForKey, keyCredential } from "./key.ts";
import type { Interaction } from "./redirect.ts";

/** A server that has answered. */
interface ReachedServer extends Server {
  models: ServedModel[];
}

const USUAL_ADDRESS = "http://127.0.0.1:8080/v1";

/**
 * Sets up a server of the user's own. Nothing is saved until it has answered. Returns false when
 * the user backed out.
 */
export async function connectServer(
  runtime: ModelRuntime,
  request: { provider: string; baseUrl?: string; key?: string },
  interaction: Interaction,
): Promise<boolean> {
  const { provider } = request;
  const { dialogs, signal } = interaction;
  const row = PROVIDERS[provider];
  const name = row?.name ?? "the server";
  const { origin, port } = new URL(row?.baseUrl ?? USUAL_ADDRESS);

  const typed = request.baseUrl ?? (await dialogs.input(`Address of ${name}`, origin, { signal }));
  if (typed === undefined) return false;

  const baseUrl = apiAddress(typed.trim() || origin, port);
  const server = await reach({ baseUrl, apiKey: request.key }, name, interaction);
  if (!server) return false;

  if (row?.addressVariable) await saveBuiltIn(runtime, provider, row.addressVariable, server);
  else await saveInModelsFile(runtime, provider, server);
  return true;
}

/** Asks for a key if the server wants one. `undefined` when the user gives none. */
async function reach(
  server: Server,
  name: string,
  interaction: Interaction,
): Promise<ReachedServer | undefined> {
  const { baseUrl } = server;
  try {
    return { ...server, models: await listServed(server, interaction.signal) };
  } catch (error) {
    const status = statusOf(error);
    // A failure with status 200 is an answer that is not JSON, such as a web page.
    if (status === 404 || status === 200) {
      const advice = "Check the address, with its port and path.";
      throw new Error(`There is no list of models at ${baseUrl}/models. ${advice}`);
    }

    const lacksKey = status === 401 && !server.apiKey;
    if (!lacksKey) throw error;
  }

  const apiKey = await askForKey(name, interaction);
  if (!apiKey) return undefined;

  const models = await listServed({ baseUrl, apiKey }, interaction.signal);
  return { baseUrl, apiKey, models };
}

/** A built-in provider's address is kept in auth.json, beside its key. */
async function saveBuiltIn(
  runtime: ModelRuntime,
  provider: string,
  addressVariable: string,
  { baseUrl, apiKey }: Server,
): Promise<void> {
  const env = { [addressVariable]: baseUrl.replace(/\/v1$/, "") };
  await runtime.credentials.set(provider, { ...keyCredential(apiKey), env });
  runtime.reload();
  await discoverModels(runtime, provider);
}

async function saveInModelsFile(
  runtime: ModelRuntime,
  provider: string,
  { baseUrl, apiKey, models }: ReachedServer,
): Promise<void> {
  if (models.length === 0) {
    throw new Error(`The server at ${baseUrl} has no models. Load one, and try again.`);
  }
  const existing = runtime.getProviders().find(({ id }) => id === provider);
  if (existing && existing.baseUrl !== baseUrl) {
    const advice = "Add this server there by hand.";
    throw new Error(`${runtime.modelsPath} already has a provider "${provider}". ${advice}`);
  }

  const knownIds = new Set(runtime.getModels(provider).map(({ id }) => id));
  const added = models
    .filter(({ id }) => !knownIds.has(id))
    .map(({ id, contextWindow }) => ({ id, contextWindow }));

  await updateJsonFile(runtime.modelsPath, () => {
    const endOfModels = ["providers", provider, "models", -1];
    if (knownIds.size > 0) return added.map((model) => [endOfModels, model]);

    // pi lists a provider only when it has a key, so one that needs none gets a stand-in.
    const config = { baseUrl, api: "openai-completions", apiKey: "none", models: added };
    return [[["providers", provider], config]];
  });
  if (apiKey) await runtime.credentials.set(provider, keyCredential(apiKey));
  runtime.reload();
}

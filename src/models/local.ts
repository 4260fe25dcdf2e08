import { setTimeout as sleep } from "node:timers/promises";
import { errorText } from "../support/errors.ts";
import { writeFileAtomic } from "../support/files.ts";
import type { ModelEntry } from "./config.ts";
import { statusOf } from "./fetch-json.ts";
import {
  listServed,
  postModel,
  type RunningTraits,
  runningTraits,
  type ServedModel,
  type Server,
} from "./local-server.ts";
import { ollamaEntry } from "./ollama.ts";
import { isLocalProvider, PROVIDERS } from "./providers.ts";
import type { ModelRuntime } from "./runtime.ts";
import { inputKinds, levelMap } from "./traits.ts";

export type { ServedModel };

const OLLAMA = "ollama";
const LLAMA = "llama.cpp";
const POLL_MS = 300;
const CAUTIOUS_WINDOW = 32_768;
const LONGEST_REPLY = 16_384;

/** For each action of the router: its route, and a model's statuses during it and after it. */
const ACTIONS = {
  load: {
    route: "/models/load",
    busy: ["loading"],
    done: ["loaded", "sleeping"],
  },
  unload: {
    route: "/models/unload",
    busy: ["loaded", "sleeping", "loading"],
    done: ["unloaded", "failed"],
  },
  download: {
    route: "/models",
    busy: ["downloading"],
    done: ["unloaded", "loaded", "downloaded"],
  },
};

async function serverOf(runtime: ModelRuntime, provider: string): Promise<Server> {
  const { apiKey } = await runtime.getAuth({ provider });
  const baseUrl = runtime.getProviders().find(({ id }) => id === provider)?.baseUrl ?? "";
  return { baseUrl, apiKey };
}

/** Asks a server of the user's own for its models, and adds them to the list. */
export async function discoverModels(
  runtime: ModelRuntime,
  provider: string,
): Promise<ServedModel[]> {
  const server = await serverOf(runtime, provider);
  const served = await listServed(server);
  const remembered = new Map(runtime.readCache()[provider]?.map((entry) => [entry.id, entry]));

  // The first is the provider's default, so those that are loaded come first.
  const usable = served.filter(({ status }) => status !== "downloading");
  usable.sort((a, b) => Number(b.status === "loaded") - Number(a.status === "loaded"));

  const entries = usable.map(async (model) => {
    if (provider === OLLAMA) return ollamaEntry(server, model);

    const isRunning = provider === LLAMA && model.status === "loaded";
    const running = isRunning ? await runningTraits(server, model.id) : {};
    return entryOf(model, running, remembered.get(model.id));
  });
  saveModels(
    runtime,
    provider,
    (await Promise.all(entries)).filter((entry) => entry !== undefined),
  );
  return served;
}

function saveModels(runtime: ModelRuntime, provider: string, entries: ModelEntry[]): void {
  const cache = { ...runtime.readCache(), [provider]: entries };
  writeFileAtomic(runtime.cachePath, JSON.stringify(cache));
  runtime.reload();
}

/** Only a running model can tell its window and whether it thinks, so both are remembered. */
function entryOf(model: ServedModel, running: RunningTraits, remembered?: ModelEntry): ModelEntry {
  const contextWindow =
    running.contextWindow || model.contextWindow || remembered?.contextWindow || CAUTIOUS_WINDOW;
  const entry: ModelEntry = {
    id: model.id,
    input: inputKinds(model.seesImages),
    contextWindow,
    maxTokens: Math.min(LONGEST_REPLY, Math.ceil(contextWindow / 2)),
  };

  if (running.thinks || remembered?.reasoning) {
    entry.reasoning = true;
    entry.thinkingLevelMap = levelMap(["off", "medium"]);
  }
  return entry;
}

/** Asks every local server that the user has set up. Returns what went wrong. */
export async function discoverAll(runtime: ModelRuntime): Promise<string[]> {
  const isSetUp = (id: string): boolean => isLocalProvider(id) && runtime.hasConfiguredAuth(id);
  const attempts = Object.keys(PROVIDERS)
    .filter(isSetUp)
    .map(async (provider) => {
      try {
        await discoverModels(runtime, provider);
        return undefined;
      } catch (error) {
        return `${provider}: ${errorText(error)}`;
      }
    });

  const failures = await Promise.all(attempts);
  return failures.filter((failure) => failure !== undefined);
}

/**
 * Has llama.cpp's router act on a model, and waits until it has. Aborting cancels a load or a
 * download.
 */
export async function manageModel(
  runtime: ModelRuntime,
  action: keyof typeof ACTIONS,
  model: string,
  { signal, onProgress }: { signal?: AbortSignal; onProgress?(state: ServedModel): void } = {},
): Promise<ServedModel[]> {
  const server = await serverOf(runtime, LLAMA);
  const { route, busy, done } = ACTIONS[action];
  const failure = (cause: string): Error =>
    new Error(`llama.cpp could not ${action} ${model}. ${cause}`);

  try {
    await postModel(server, route, model);
  } catch (error) {
    const isTooOld = action === "download" && statusOf(error) === 404;
    if (!isTooOld) throw failure(errorText(error));

    const advice = `Update it, or run \`llama-server -hf ${model}\` once.`;
    throw failure(`This server cannot download. ${advice}`);
  }

  while (true) {
    const state = findServed(await listServed(server), model);
    if (state && done.includes(state.status)) return discoverModels(runtime, LLAMA);
    if (!state || !busy.includes(state.status)) throw failure("The server's log has the reason.");
    if (signal?.aborted) {
      await postModel(server, ACTIONS.unload.route, state.id);
      throw failure("It was cancelled.");
    }

    onProgress?.(state);
    await sleep(POLL_MS);
  }
}

/** The router may add a quantisation to the name that it was given, as in `name:Q4_K_M`. */
function findServed(served: ServedModel[], model: string): ServedModel | undefined {
  const exact = served.find(({ id }) => id === model);
  return exact ?? served.find(({ id }) => id.startsWith(`${model}:`));
}

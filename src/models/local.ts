import { setTimeout as sleep } from "node:timers/promises";
import * as Type from "typebox/type";
import { errorText } from "../support/errors.ts";
import { conforms, isRecord } from "../support/schema.ts";
import { levelMap } from "./catalogue.ts";
import type { ModelEntry } from "./config.ts";
import { PROVIDERS } from "./providers.ts";
import { fetchJson, saveModels } from "./refresh.ts";
import type { ModelRuntime } from "./runtime.ts";

const Progress = Type.Record(
  Type.String(),
  Type.Object({ done: Type.Number(), total: Type.Number() }),
);
const Served = Type.Object({
  id: Type.String(),
  status: Type.Optional(
    Type.Object({
      value: Type.String(),
      failed: Type.Optional(Type.Boolean()),
      args: Type.Optional(Type.Array(Type.String())),
      progress: Type.Optional(Type.Unknown()),
    }),
  ),
  architecture: Type.Optional(Type.Object({ input_modalities: Type.Array(Type.String()) })),
  meta: Type.Optional(
    Type.Union([Type.Object({ n_ctx: Type.Optional(Type.Number()) }), Type.Null()]),
  ),
});

export interface Server {
  /** Ends in `/v1`. */
  baseUrl: string;
  apiKey?: string;
}

export interface ServedModel {
  id: string;
  /** `loaded`, `sleeping`, `unloaded`, `loading`, `downloading` or `failed`. */
  status: string;
  /** From 0 to 1, while downloading. */
  progress?: number;
  contextWindow?: number;
  seesImages: boolean;
}

const POLL_MS = 300;
const CAUTIOUS_WINDOW = 32_768;

function call(
  { baseUrl, apiKey }: Server,
  route: string,
  body?: object,
  signal?: AbortSignal,
): ReturnType<typeof fetchJson> {
  const headers = {
    "content-type": "application/json",
    ...(apiKey && { authorization: `Bearer ${apiKey}` }),
  };
  const request = {
    method: body ? "POST" : "GET",
    body: body && JSON.stringify(body),
    headers,
    signal,
  };
  return fetchJson(baseUrl.replace(/\/v1\/?$/, "") + route, request);
}

export async function serverOf(runtime: ModelRuntime, provider: string): Promise<Server> {
  const { apiKey } = await runtime.getAuth({ provider });
  return {
    baseUrl: runtime.getProviders().find(({ id }) => id === provider)?.baseUrl ?? "",
    apiKey,
  };
}

export async function listServed(server: Server, signal?: AbortSignal): Promise<ServedModel[]> {
  const { data } = await call(server, "/v1/models", undefined, signal);
  const listed: unknown[] = Array.isArray(data) ? data : [];
  return listed
    .filter((model) => conforms(Served, model))
    .map(({ id, status, architecture, meta }) => {
      const files = conforms(Progress, status?.progress) ? Object.values(status.progress) : [];
      const sum = (field: "done" | "total"): number =>
        files.reduce((total, file) => total + file[field], 0);
      const size = status?.args?.find((_, at, args) =>
        /^(-c|--ctx-size)$/.test(args[at - 1] ?? ""),
      );
      return {
        id,
        status: status?.failed ? "failed" : (status?.value ?? "loaded"),
        progress: sum("total") ? sum("done") / sum("total") : undefined,
        contextWindow: meta?.n_ctx || Number(size) || undefined,
        seesImages: architecture?.input_modalities.includes("image") ?? false,
      };
    });
}

/** Asks a server of the user's own for its models, and adds them to the list. */
export async function discoverModels(
  runtime: ModelRuntime,
  provider: string,
): Promise<ServedModel[]> {
  const server = await serverOf(runtime, provider);
  const served = await listServed(server);
  const known = new Map(runtime.readCache()[provider]?.map((entry) => [entry.id, entry]));
  const describe = async ({
    id,
    status,
    seesImages,
    contextWindow,
  }: ServedModel): Promise<ModelEntry> => {
    // Only a running model can tell its window and whether its template thinks, so both are remembered.
    const route = `/props?model=${encodeURIComponent(id)}&autoload=false`;
    const isRunning = provider === "llama.cpp" && status === "loaded";
    const props: Record<string, unknown> = isRunning
      ? await call(server, route).catch(() => ({}))
      : {};
    const actual = isRecord(props.default_generation_settings)
      ? Number(props.default_generation_settings.n_ctx)
      : 0;
    const window = actual || contextWindow || known.get(id)?.contextWindow || CAUTIOUS_WINDOW;
    const reasoning =
      String(props.chat_template).includes("enable_thinking") || known.get(id)?.reasoning;
    return {
      id,
      input: seesImages ? ["text", "image"] : ["text"],
      contextWindow: window,
      maxTokens: Math.min(16_384, Math.ceil(window / 2)),
      ...(reasoning && { reasoning, thinkingLevelMap: levelMap(["off", "medium"]) }),
    };
  };
  const usable = served.filter(({ status }) => status !== "downloading");
  usable.sort((a, b) => Number(b.status === "loaded") - Number(a.status === "loaded"));
  saveModels(runtime, { [provider]: await Promise.all(usable.map(describe)) });
  return served;
}

/** Asks every local server that the user has set up. Returns what went wrong. */
export async function discoverAll(runtime: ModelRuntime): Promise<string[]> {
  const local = Object.keys(PROVIDERS).filter(
    (id) => PROVIDERS[id]?.addressVariable && runtime.hasConfiguredAuth(id),
  );
  const failures = local.map((id) =>
    discoverModels(runtime, id).then(
      () => [],
      (error) => `${id}: ${errorText(error)}`,
    ),
  );
  return (await Promise.all(failures)).flat();
}

const ACTIONS = {
  load: { route: "/models/load", busy: ["loading"], done: ["loaded", "sleeping"] },
  unload: {
    route: "/models/unload",
    busy: ["loaded", "sleeping", "loading"],
    done: ["unloaded", "failed"],
  },
  download: { route: "/models", busy: ["downloading"], done: ["unloaded", "loaded", "downloaded"] },
};

/** Has llama.cpp's router act on a model, and waits until it has. Aborting cancels a load or a download. */
export async function manageModel(
  runtime: ModelRuntime,
  action: keyof typeof ACTIONS,
  model: string,
  { signal, onProgress }: { signal?: AbortSignal; onProgress?(state: ServedModel): void } = {},
): Promise<ServedModel[]> {
  const server = await serverOf(runtime, "llama.cpp");
  const { route, busy, done } = ACTIONS[action];
  const failed = (cause: string): Error =>
    new Error(`llama.cpp could not ${action} ${model}. ${cause}`);
  await call(server, route, { model }).catch((error: Error & { status?: number }) => {
    if (action !== "download" || error.status !== 404) throw failed(error.message);
    throw failed(
      `This server cannot download. Update it, or run \`llama-server -hf ${model}\` once.`,
    );
  });
  for (;;) {
    const served = await listServed(server);
    const state =
      served.find(({ id }) => id === model) ?? served.find(({ id }) => id.startsWith(`${model}:`));
    if (state && done.includes(state.status)) return discoverModels(runtime, "llama.cpp");
    if (!state || !busy.includes(state.status)) throw failed("The server's log has the reason.");
    if (signal?.aborted) {
      await call(server, ACTIONS.unload.route, { model: state.id });
      throw failed("It was cancelled.");
    }
    onProgress?.(state);
    await sleep(POLL_MS);
  }
}

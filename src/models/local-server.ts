import type { Static } from "typebox";
import * as Type from "typebox/type";
import { conforms, isRecord } from "../support/schema.ts";
import { fetchJson } from "./fetch-json.ts";

/** For each file of a download, in bytes. */
const Progress = Type.Record(
  Type.String(),
  Type.Object({ done: Type.Number(), total: Type.Number() }),
);

/** An item of `/v1/models`. All but `id` is llama.cpp's addition. */
const Listing = Type.Object({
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

/** What llama.cpp can tell of a model only while it runs. */
export interface RunningTraits {
  contextWindow?: number;
  thinks?: boolean;
}

export async function listServed(server: Server, signal?: AbortSignal): Promise<ServedModel[]> {
  const { data } = await request(server, "/v1/models", { signal });
  if (!Array.isArray(data)) return [];
  return data.filter((listing) => conforms(Listing, listing)).map(servedModelOf);
}

/** Never loads the model, and never rejects. */
export async function runningTraits(server: Server, model: string): Promise<RunningTraits> {
  const route = `/props?model=${encodeURIComponent(model)}&autoload=false`;
  const props = await request(server, route).catch(() => undefined);
  if (!props) return {};

  const traits: RunningTraits = { thinks: String(props.chat_template).includes("enable_thinking") };
  const settings = props.default_generation_settings;
  if (isRecord(settings)) traits.contextWindow = Number(settings.n_ctx);
  return traits;
}

/** Has llama.cpp's router begin to act on a model. */
export async function postModel(server: Server, route: string, model: string): Promise<void> {
  await request(server, route, { method: "POST", body: JSON.stringify({ model }) });
}

export function request(
  { baseUrl, apiKey }: Server,
  route: string,
  init: RequestInit = {},
): Promise<Record<string, unknown>> {
  const headers: Record<string, string> = { "content-type": "application/json" };
  if (apiKey) headers.authorization = `Bearer ${apiKey}`;

  const root = baseUrl.replace(/\/v1\/?$/, "");
  return fetchJson(root + route, { method: "GET", ...init, headers });
}

function servedModelOf({ id, status, architecture, meta }: Static<typeof Listing>): ServedModel {
  // A server that tells no status has its models ready.
  const told = status?.value ?? "loaded";
  return {
    id,
    status: status?.failed ? "failed" : told,
    progress: shareDone(status?.progress),
    contextWindow: meta?.n_ctx || windowInArguments(status?.args) || undefined,
    seesImages: architecture?.input_modalities.includes("image") ?? false,
  };
}

function shareDone(progress: unknown): number | undefined {
  if (!conforms(Progress, progress)) return undefined;

  let done = 0;
  let total = 0;
  for (const file of Object.values(progress)) {
    done += file.done;
    total += file.total;
  }
  return total ? done / total : undefined;
}

/** From the command line that the router starts the model with. */
function windowInArguments(args: string[] = []): number | undefined {
  const flag = args.findIndex((arg) => arg === "-c" || arg === "--ctx-size");
  if (flag < 0) return undefined;
  return Number(args[flag + 1]);
}

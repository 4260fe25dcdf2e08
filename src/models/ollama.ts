import * as Type from "typebox/type";
import type { Authorized } from "../providers/adapter.ts";
import { conforms } from "../support/schema.ts";
import type { ModelEntry } from "./config.ts";
import { request, type ServedModel, type Server } from "./local-server.ts";
import { inputKinds, levelMap } from "./traits.ts";

/** Enough for work with tools, and little enough for a laptop's memory. */
const USUAL_WINDOW = 32_768;
const LONGEST_REPLY = 16_384;

/** The answer of `/api/show`. */
const Details = Type.Object({
  parameters: Type.Optional(Type.String()),
  capabilities: Type.Optional(Type.Array(Type.String())),
  model_info: Type.Record(Type.String(), Type.Unknown()),
});

/** The answer of `/api/ps`. */
const Running = Type.Object({
  models: Type.Array(
    Type.Object({ name: Type.String(), context_length: Type.Optional(Type.Number()) }),
  ),
});

/** `undefined` for a model that cannot chat, such as one for embeddings. Loads no model. */
export async function ollamaEntry(
  server: Server,
  { id }: ServedModel,
): Promise<ModelEntry | undefined> {
  const body = JSON.stringify({ model: id });
  const details = await request(server, "/api/show", { method: "POST", body }).catch(() => {});
  // A gateway in front of Ollama may pass on only the routes that OpenAI has.
  if (!conforms(Details, details)) return { id, api: "openai-completions" };

  const { parameters = "", capabilities = ["completion"], model_info: info } = details;
  if (!capabilities.includes("completion")) return undefined;

  const architecture = info["general.architecture"];
  const trained = Number(info[`${architecture}.context_length`]) || Number.POSITIVE_INFINITY;
  const inModelfile = Number(/^num_ctx\s+(\d+)/m.exec(parameters)?.[1]);
  const wanted = inModelfile || Math.max(USUAL_WINDOW, (await runningWindow(server, id)) ?? 0);
  const contextWindow = Math.min(wanted, trained);

  const entry: ModelEntry = {
    id,
    api: "ollama-chat",
    input: inputKinds(capabilities.includes("vision")),
    contextWindow,
    maxTokens: Math.min(LONGEST_REPLY, Math.ceil(contextWindow / 2)),
  };
  if (capabilities.includes("thinking")) {
    const levels = architecture === "gptoss" ? ["low", "medium", "high"] : ["off", "medium"];
    entry.reasoning = true;
    entry.thinkingLevelMap = levelMap(levels);
  }
  return entry;
}

/** For a model that is reached by another route than Ollama's own, and has just answered. */
export async function windowWarning({ model, apiKey }: Authorized): Promise<string | undefined> {
  const kept = await runningWindow({ baseUrl: model.baseUrl, apiKey }, model.id);
  if (!kept || kept >= model.contextWindow) return undefined;

  const loss = `Ollama keeps only ${kept.toLocaleString("en")} tokens for ${model.id}`;
  const advice = `Set "api": "ollama-chat" in models.json, or raise OLLAMA_CONTEXT_LENGTH.`;
  return `${loss}, and drops the rest of a conversation. ${advice}`;
}

/** The window that a model is loaded with, if it is loaded. Never rejects. */
async function runningWindow(server: Server, id: string): Promise<number | undefined> {
  const running = await request(server, "/api/ps").catch(() => {});
  if (!conforms(Running, running)) return undefined;
  return running.models.find(({ name }) => name === id || name === `${id}:latest`)?.context_length;
}

import type { ServedModel } from "../../../models/local.ts";
import { oneLine } from "../../../terminal/text.ts";
import type { Questions } from "../screen/questions.ts";
import { type AccountParts, LLAMA, logIn } from "./accounts.ts";
import type { Commands } from "./command.ts";

interface Request {
  action: "load" | "unload" | "download";
  model: string;
}

const DOWNLOAD = "download";
const IN_MEMORY = new Set(["loaded", "sleeping", "loading"]);
/** A list of this many models can be searched. */
const SEARCHED_FROM = 9;

function pickServed(
  questions: Questions,
  models: ServedModel[],
): Promise<ServedModel | typeof DOWNLOAD | undefined> {
  const served = models.map((model) => ({
    value: model,
    label: oneLine(model.id),
    detail: oneLine(model.status),
  }));
  return questions.pick<ServedModel | typeof DOWNLOAD>({
    title: "llama.cpp: load, unload or download",
    choices: () => [...served, { value: DOWNLOAD, label: "Download a model…" }],
    search: models.length >= SEARCHED_FROM,
  });
}

async function requestFor(
  questions: Questions,
  chosen: ServedModel | typeof DOWNLOAD,
): Promise<Request | undefined> {
  if (chosen !== DOWNLOAD) {
    return { action: IN_MEMORY.has(chosen.status) ? "unload" : "load", model: chosen.id };
  }

  const typed = await questions.input("Model on Hugging Face", "owner/name:quant");
  const model = typed?.trim();
  if (!model) return undefined;
  return { action: "download", model };
}

/** Goes round until a model is loaded, which the session then uses, or the user backs out. */
async function manageModels(parts: AccountParts): Promise<void> {
  const { connection, display, questions, feedback } = parts;
  while (true) {
    const { models } = await feedback.task("Asking llama.cpp", () =>
      connection.operate("llama_list", {}),
    );
    const chosen = await pickServed(questions, models);
    if (!chosen) return;

    const request = await requestFor(questions, chosen);
    if (!request) continue;

    const { action, model } = request;
    await feedback.task(`Waiting for llama.cpp to ${action}`, (signal) =>
      connection.operate(`llama_${action}`, { model }, signal),
    );
    display.note(`${model} is ${action}ed.`);

    if (action === "load") {
      await connection.operate("set_model", { provider: LLAMA, modelId: model });
      return;
    }
  }
}

async function connectAndManage(parts: AccountParts): Promise<void> {
  const isSetUp = parts.connection.session.modelRuntime.hasConfiguredAuth(LLAMA);
  const isConnected = isSetUp || (await logIn(parts, LLAMA));
  if (isConnected) await manageModels(parts);
}

export function llamaCommands(parts: AccountParts): Commands {
  return {
    llama: { description: "Manage llama.cpp's models", run: () => connectAndManage(parts) },
  };
}

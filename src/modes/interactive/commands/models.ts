import { unlistedModelNamed } from "../../../models/select.ts";
import {
  isThinkingLevel,
  type Model,
  modelKey,
  type ThinkingLevel,
  unknownLevel,
} from "../../../protocol/model.ts";
import type { Connection } from "../connection.ts";
import { editCycle } from "../pickers/cycle.ts";
import { LEVEL_MEANINGS, type Picked, pickLevel, pickModel } from "../pickers/models.ts";
import type { Preferences } from "../preferences.ts";
import type { Display } from "../screen/display.ts";
import type { Questions } from "../screen/questions.ts";
import type { ArgumentOffer, Commands } from "./command.ts";

interface ModelParts {
  connection: Connection;
  display: Display;
  questions: Questions;
  preferences: Preferences;
}

/** Captures a model's name, and the thinking level after it. */
const NAME_WITH_LEVEL = /^(.+):(off|minimal|low|medium|x?high|max)$/;

/** The one model of that name, or else the one that the user picks. */
async function modelNamed(
  { connection, questions }: ModelParts,
  name: string,
): Promise<Picked<Model> | undefined> {
  const { session } = connection;
  const [named, ...namesakes] = session.modelRuntime
    .getAvailable()
    .filter((model) => model.id === name || modelKey(model) === name);
  if (named && namesakes.length === 0) return { value: named, makesDefault: false };

  const unlisted = unlistedModelNamed(session.modelRuntime, name);
  if (unlisted) return { value: unlisted, makesDefault: false };
  return pickModel(questions, session, name);
}

async function chooseModel(parts: ModelParts, typed: string): Promise<void> {
  const { connection, display, preferences } = parts;
  const [, name = typed, level] = NAME_WITH_LEVEL.exec(typed) ?? [];
  const picked = await modelNamed(parts, name);
  if (!picked) return;

  const { value: model, makesDefault } = picked;
  const { provider, id: modelId } = model;
  await connection.operate("set_model", { provider, modelId, allowUnlisted: true });
  if (isThinkingLevel(level)) await connection.operate("set_thinking_level", { level });
  if (makesDefault) {
    await preferences.change("defaultProvider", provider);
    await preferences.change("defaultModel", modelId);
  }
  display.note(`${makesDefault ? "Default model" : "Model"}: ${modelKey(model)}`);
}

/** The level that was typed, or else the one that the user picks. */
async function levelNamed(
  { connection, questions }: ModelParts,
  typed: string,
): Promise<Picked<ThinkingLevel> | undefined> {
  if (isThinkingLevel(typed)) return { value: typed, makesDefault: false };
  if (typed) throw new Error(unknownLevel(typed));
  return pickLevel(questions, connection.session);
}

async function chooseLevel(parts: ModelParts, typed: string): Promise<void> {
  const { connection, display, preferences } = parts;
  const picked = await levelNamed(parts, typed);
  if (!picked) return;

  const { value: level, makesDefault } = picked;
  await connection.operate("set_thinking_level", { level });
  if (makesDefault) await preferences.change("defaultThinkingLevel", level);

  const { session } = connection;
  let note = `${makesDefault ? "Default thinking" : "Thinking"}: ${session.thinkingLevel}`;
  if (session.thinkingLevel !== level) {
    const levels = session.getAvailableThinkingLevels().join(", ");
    note += ` (this model has ${levels}; ${level} is kept for the next one)`;
  }
  display.note(note);
}

function chooseCycle({ connection, display, questions, preferences }: ModelParts): Promise<void> {
  return editCycle(questions, connection, async (patterns) => {
    await preferences.change("enabledModels", patterns);
    display.note(`Saved the cycle: ${patterns.join(", ") || "all models"}`);
  });
}

function modelOffers({ session }: Connection): ArgumentOffer[] {
  return session.modelRuntime.getAvailable().map((model) => ({ value: modelKey(model) }));
}

function levelOffers({ session }: Connection): ArgumentOffer[] {
  const levels = session.getAvailableThinkingLevels();
  return levels.map((level) => ({ value: level, description: LEVEL_MEANINGS[level] }));
}

export function modelCommands(parts: ModelParts): Commands {
  return {
    model: {
      description: "Pick a model",
      argumentHint: "[name]",
      offers: () => modelOffers(parts.connection),
      run: (typed) => chooseModel(parts, typed),
    },
    thinking: {
      description: "Set how hard the model thinks",
      argumentHint: "[level]",
      offers: () => levelOffers(parts.connection),
      run: (typed) => chooseLevel(parts, typed),
    },
    "scoped-models": {
      description: "Choose the models to cycle through",
      run: () => chooseCycle(parts),
    },
  };
}

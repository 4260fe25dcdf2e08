import * as Type from "typebox/type";
import { requireModel, resolveScope, unlistedNote } from "../models/select.ts";
import { THINKING_LEVELS } from "../protocol/model.ts";
import { NOTHING, operation } from "./operation.ts";

export const modelOperations = {
  set_model: operation(
    Type.Object({
      provider: Type.String(),
      modelId: Type.String(),
      allowUnlisted: Type.Optional(Type.Boolean()),
    }),
    async ({ provider, modelId, allowUnlisted }, { session }) => {
      const { modelRuntime: runtime } = session;
      const improvises = allowUnlisted && !runtime.getModel(provider, modelId);
      const unlisted = improvises ? runtime.improviseModel(provider, modelId) : undefined;
      const model = unlisted ?? requireModel(runtime, provider, modelId);

      await session.setModel(model);
      if (unlisted) session.notice("warning", unlistedNote(runtime, unlisted));
      return model;
    },
  ),
  cycle_model: operation(
    Type.Object({ direction: Type.Optional(Type.Enum(["forward", "backward"])) }),
    async ({ direction }, { session }) => (await session.cycleModel(direction)) ?? null,
  ),
  get_available_models: operation(NOTHING, (_, { session }) => ({
    models: session.modelRuntime.getAvailable(),
  })),
  /** For this session. The patterns are those of `--models`, and none stands for all. */
  set_scoped_models: operation(
    Type.Object({ patterns: Type.Array(Type.String()) }),
    ({ patterns }, { session }) => {
      const warn = (message: string): void => session.notice("warning", message);
      session.setScopedModels(resolveScope(session.modelRuntime, patterns, warn));
      return { models: session.scopedModels };
    },
  ),
  set_thinking_level: operation(
    Type.Object({ level: Type.Enum([...THINKING_LEVELS]) }),
    ({ level }, { session }) => session.setThinkingLevel(level),
  ),
  cycle_thinking_level: operation(NOTHING, (_, { session }) => {
    const level = session.cycleThinkingLevel();
    return level ? { level } : null;
  }),
  get_available_thinking_levels: operation(NOTHING, (_, { session }) => ({
    levels: session.getAvailableThinkingLevels(),
  })),
};

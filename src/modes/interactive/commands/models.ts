import type { Choice, Selector, SelectorOptions } from "../../../components/selector.tsx";
import { theme } from "../../../components/theme.ts";
import { resolveScope } from "../../../models/select.ts";
import {
  isThinkingLevel,
  type Model,
  modelKey,
  type ThinkingLevel,
  unknownLevel,
} from "../../../protocol/model.ts";
import { formatTokens } from "../../../support/text.ts";
import type { Action } from "../../../terminal/keybindings.ts";
import { oneLine } from "../../../terminal/text.ts";
import type { App } from "../app.ts";
import type { Commands } from "./command.ts";

const NO_MODELS = "No model has credentials. /login sets one up.";
const LEVELS: Record<ThinkingLevel, string> = {
  off: "Answer at once",
  minimal: "Barely think",
  low: "Think briefly",
  medium: "Think it through",
  high: "Think hard",
  xhigh: "Think harder",
  max: "Think for as long as it takes",
};

const ticked = (isOn: boolean, label: string): string =>
  `${isOn ? theme.fg("success", "✓") : " "} ${oneLine(label)}`;

function modelChoice(model: Model, isOn: boolean, isDefault = false): Choice<Model> {
  const { provider, contextWindow, cost } = model;
  const facts = [
    provider,
    formatTokens(contextWindow),
    cost.output > 0 && `$${cost.input}/$${cost.output}`,
    isDefault && "default",
  ];
  return {
    value: model,
    label: ticked(isOn, model.id),
    detail: oneLine(facts.filter(Boolean).join(" · ")),
    keywords: `${modelKey(model)} ${model.name}`,
  };
}

/** A picker with a second key, which also makes the choice the default. */
async function pickOrSave<Value>(
  { questions }: App,
  saveKey: Action,
  options: SelectorOptions<Value>,
): Promise<{ value: Value | undefined; saves?: boolean }> {
  let saves = false;
  const save = (value: Value | undefined, selector: Selector<Value>): void => {
    saves = true;
    selector.close(value);
  };
  const value = await questions.pick({
    ...options,
    keys: { [saveKey]: ["make it the default", save] },
  });
  return { value, saves };
}

async function chooseModel(app: App, query: string): Promise<void> {
  const { session, settings } = app;
  const models = session.modelRuntime.getAvailable();
  const isCurrent = (model: Model): boolean =>
    modelKey(model) === (session.model && modelKey(session.model));
  const isDefault = ({ provider, id }: Model): boolean =>
    provider === settings.defaultProvider && id === settings.defaultModel;
  const [, name = query, level] = /^(.+):(off|minimal|low|medium|x?high|max)$/.exec(query) ?? [];
  const named = models.filter((model) => [model.id, modelKey(model)].includes(name));
  const { value: model, saves } =
    named.length === 1
      ? { value: named[0] }
      : await pickOrSave<Model>(app, "app.models.save", {
          ...{
            title: "Model",
            search: true,
            query: name,
            empty: NO_MODELS,
            initial: query ? undefined : isCurrent,
          },
          choices: () => models.map((one) => modelChoice(one, isCurrent(one), isDefault(one))),
        });
  if (!model) return;
  await app.operate("set_model", { provider: model.provider, modelId: model.id });
  if (isThinkingLevel(level)) await app.operate("set_thinking_level", { level });
  if (saves)
    for (const [key, value] of Object.entries({
      defaultProvider: model.provider,
      defaultModel: model.id,
    }))
      await app.changeSetting(key, value);
  app.display.note(`${saves ? "Default model" : "Model"}: ${modelKey(model)}`);
}

async function chooseLevel(app: App, typed: string): Promise<void> {
  const { session, settings } = app;
  const levels = session.getAvailableThinkingLevels();
  if (typed && !isThinkingLevel(typed)) throw new Error(unknownLevel(typed));
  const { value: level, saves } = isThinkingLevel(typed)
    ? { value: typed }
    : await pickOrSave<ThinkingLevel>(app, "app.thinking.save", {
        title: "Thinking",
        initial: (one) => one === session.thinkingLevel,
        choices: () =>
          levels.map((value) => ({
            value,
            label: ticked(value === session.thinkingLevel, value),
            detail: LEVELS[value] + (value === settings.defaultThinkingLevel ? " · default" : ""),
          })),
      });
  if (!level) return;
  await app.operate("set_thinking_level", { level });
  if (saves) await app.changeSetting("defaultThinkingLevel", level);
  const shortfall =
    session.thinkingLevel === level
      ? ""
      : ` (this model has ${levels.join(", ")}; ${level} is kept for the next one)`;
  app.display.note(
    `${saves ? "Default thinking" : "Thinking"}: ${session.thinkingLevel}${shortfall}`,
  );
}

/** Changes apply to this session at once, and to later ones once saved. */
async function chooseCycle(app: App): Promise<void> {
  const { session } = app;
  const models = session.modelRuntime.getAvailable();
  const levels = new Map(
    session.scopedModels.map(({ model, thinkingLevel }) => [modelKey(model), thinkingLevel]),
  );
  let cycle = session.scopedModels.flatMap(
    ({ model }) => models.find((one) => modelKey(one) === modelKey(model)) ?? [],
  );
  const patterns = (): string[] =>
    cycle.map(modelKey).map((key) => [key, levels.get(key)].filter(Boolean).join(":"));
  const changing = (
    hint: string,
    change: (model: Model) => Model[],
  ): [string, (model: Model | undefined, selector: { refresh(): void }) => void] => [
    hint,
    (model, selector) => {
      if (model) cycle = change(model);
      session.setScopedModels(resolveScope(session.modelRuntime, patterns(), () => {}));
      selector.refresh();
    },
  ];
  const toggled = (some: Model[]): Model[] =>
    some.every((one) => cycle.includes(one))
      ? cycle.filter((one) => !some.includes(one))
      : [...new Set([...cycle, ...some])];
  const moved = (model: Model, step: number): Model[] => {
    const at = cycle.indexOf(model);
    return at < 0 ? cycle : cycle.toSpliced(at, 1).toSpliced(Math.max(0, at + step), 0, model);
  };
  await app.questions.pick<Model>({
    title: () => `Models to cycle through: ${cycle.length || "all"}`,
    search: true,
    empty: NO_MODELS,
    choices: () =>
      [...new Set([...cycle, ...models])].map((model) => modelChoice(model, cycle.includes(model))),
    keys: {
      "tui.select.confirm": changing("toggle", (model) => toggled([model])),
      "app.models.save": [
        "save",
        async (_, selector) => {
          selector.close(undefined);
          await app.changeSetting("enabledModels", patterns());
          app.display.note(`Saved the cycle: ${patterns().join(", ") || "all models"}`);
        },
      ],
      "app.models.enableAll": changing("all", () => models),
      "app.models.clearAll": changing("none", () => []),
      "app.models.toggleProvider": changing("provider", ({ provider }) =>
        toggled(models.filter((one) => one.provider === provider)),
      ),
      "app.models.reorderUp": changing("earlier", (model) => moved(model, -1)),
      "app.models.reorderDown": changing("", (model) => moved(model, 1)),
    },
  });
}

export const modelCommands: Commands = {
  model: {
    description: "Pick a model",
    argumentHint: "[name]",
    offers: ({ session }) =>
      session.modelRuntime.getAvailable().map((model) => ({ value: modelKey(model) })),
    run: chooseModel,
  },
  thinking: {
    description: "Set how hard the model thinks",
    argumentHint: "[level]",
    offers: ({ session }) =>
      session.getAvailableThinkingLevels().map((value) => ({ value, description: LEVELS[value] })),
    run: chooseLevel,
  },
  "scoped-models": { description: "Choose the models to cycle through", run: chooseCycle },
};

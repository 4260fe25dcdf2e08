import type { Choice, Selector, SelectorOptions } from "../../../components/selector.tsx";
import { theme } from "../../../components/theme.ts";
import { type Model, modelKey, type ThinkingLevel } from "../../../protocol/model.ts";
import type { AgentSession } from "../../../session/agent-session.ts";
import { formatTokens } from "../../../support/text.ts";
import type { Action } from "../../../terminal/keybindings.ts";
import { oneLine } from "../../../terminal/text.ts";
import type { Questions } from "../screen/questions.ts";

export interface Picked<Value> {
  value: Value;
  /** The user wants it for later sessions too. */
  makesDefault: boolean;
}

export const NO_MODELS = "No model has credentials. /login sets one up.";
export const LEVEL_MEANINGS: Record<ThinkingLevel, string> = {
  off: "Answer at once",
  minimal: "Barely think",
  low: "Think briefly",
  medium: "Think it through",
  high: "Think hard",
  xhigh: "Think harder",
  max: "Think for as long as it takes",
};

export function ticked(isOn: boolean, label: string): string {
  const mark = isOn ? theme.fg("success", "✓") : " ";
  return `${mark} ${oneLine(label)}`;
}

export function modelChoice(model: Model, isOn: boolean, isDefault = false): Choice<Model> {
  const { provider, contextWindow, cost } = model;
  const facts = [provider, formatTokens(contextWindow)];
  if (cost.output > 0) facts.push(`$${cost.input}/$${cost.output}`);
  if (isDefault) facts.push("default");

  return {
    value: model,
    label: ticked(isOn, model.id),
    detail: oneLine(facts.join(" · ")),
    keywords: `${modelKey(model)} ${model.name}`,
  };
}

/** A picker with a second key, which also makes the choice the default. */
async function pickOrSave<Value>(
  questions: Questions,
  saveKey: Action,
  options: SelectorOptions<Value>,
): Promise<Picked<Value> | undefined> {
  let makesDefault = false;
  const save = (value: Value | undefined, selector: Selector<Value>): void => {
    makesDefault = true;
    selector.close(value);
  };

  const value = await questions.pick({
    ...options,
    keys: { [saveKey]: ["make it the default", save] },
  });
  if (value === undefined) return undefined;
  return { value, makesDefault };
}

/** Starts on the best match for `query`, or without one on the model in use. */
export function pickModel(
  questions: Questions,
  session: AgentSession,
  query: string,
): Promise<Picked<Model> | undefined> {
  const { defaultProvider, defaultModel } = session.settingsManager.current;
  const listed = session.modelRuntime.getAvailable();
  const currentKey = session.model && modelKey(session.model);
  const isCurrent = (model: Model): boolean => modelKey(model) === currentKey;
  const isDefault = ({ provider, id }: Model): boolean =>
    provider === defaultProvider && id === defaultModel;
  const models = session.model && !listed.some(isCurrent) ? [session.model, ...listed] : listed;

  return pickOrSave<Model>(questions, "app.models.save", {
    title: "Model",
    choices: () => models.map((model) => modelChoice(model, isCurrent(model), isDefault(model))),
    initial: query ? undefined : isCurrent,
    search: true,
    query,
    empty: NO_MODELS,
  });
}

export function pickLevel(
  questions: Questions,
  session: AgentSession,
): Promise<Picked<ThinkingLevel> | undefined> {
  const { defaultThinkingLevel } = session.settingsManager.current;
  const isCurrent = (level: ThinkingLevel): boolean => level === session.thinkingLevel;
  const levelChoice = (level: ThinkingLevel): Choice<ThinkingLevel> => {
    const facts = [LEVEL_MEANINGS[level]];
    if (level === defaultThinkingLevel) facts.push("default");
    return { value: level, label: ticked(isCurrent(level), level), detail: facts.join(" · ") };
  };

  return pickOrSave<ThinkingLevel>(questions, "app.thinking.save", {
    title: "Thinking",
    choices: () => session.getAvailableThinkingLevels().map(levelChoice),
    initial: isCurrent,
  });
}

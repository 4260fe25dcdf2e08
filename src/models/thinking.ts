import { type Model, THINKING_LEVELS, type ThinkingLevel } from "../protocol/model.ts";

/**
 * `xhigh` and `max` exist only where the model's map names them; any level can be struck out with
 * `null`.
 */
export function supportedThinkingLevels(model: Model | undefined): ThinkingLevel[] {
  if (!model?.reasoning) return ["off"];

  return THINKING_LEVELS.filter((level) => {
    const name = model.thinkingLevelMap?.[level];
    if (name === undefined) return level !== "xhigh" && level !== "max";
    return name !== null;
  });
}

/** The wanted level, else the next one up that the model has, else its highest. */
export function clampThinkingLevel(model: Model | undefined, wanted: ThinkingLevel): ThinkingLevel {
  const levels = supportedThinkingLevels(model);
  const rank = THINKING_LEVELS.indexOf(wanted);
  const nextUp = levels.find((level) => THINKING_LEVELS.indexOf(level) >= rank);
  return nextUp ?? levels.at(-1) ?? "off";
}

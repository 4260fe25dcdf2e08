import { THINKING_LEVELS } from "../protocol/model.ts";
import type { ModelEntry } from "./config.ts";

/** A map that offers exactly these levels. On the wire, `off` is called `none`. */
export function levelMap(levels: readonly string[]): NonNullable<ModelEntry["thinkingLevelMap"]> {
  const map: ModelEntry["thinkingLevelMap"] = {};
  for (const level of THINKING_LEVELS) {
    if (!levels.includes(level)) map[level] = null;
    else if (level === "off") map[level] = "none";
    else map[level] = level;
  }
  return map;
}

/** The kinds of input that a model takes. */
export function inputKinds(seesImages: boolean | undefined): ModelEntry["input"] {
  return seesImages ? ["text", "image"] : ["text"];
}

import { THINKING_LEVELS, type ThinkingLevel } from "../protocol/model.ts";
import type { ModelEntry } from "./config.ts";

type Prices = [input: number, output: number, cacheRead?: number, cacheWrite?: number];
type Traits = Partial<ModelEntry>;

const BASIC: ThinkingLevel[] = ["low", "medium", "high"];
const DEEP: ThinkingLevel[] = [...BASIC, "xhigh", "max"];

const TEXT_ONLY: Traits = { input: ["text"] };
const NO_THINKING: Traits = { reasoning: false };
const ADAPTIVE: Traits = { compat: { forceAdaptiveThinking: true } };
const RESPONSES_API: Traits = { api: "openai-responses" };
const DEEPSEEK_LEVELS: Traits = {
  thinkingLevelMap: { minimal: null, low: null, medium: null, max: "max" },
};

/** A map that offers exactly these levels. On the wire, `off` is called `none`. */
export function levelMap(levels: readonly string[]): ModelEntry["thinkingLevelMap"] {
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

function thinks(...levels: ThinkingLevel[]): Traits {
  return { thinkingLevelMap: levelMap(levels) };
}

/** A model thinks and sees images, unless its `traits` say otherwise. */
function model(
  id: string,
  contextWindow: number,
  maxTokens: number,
  [input, output, cacheRead = 0, cacheWrite = 0]: Prices,
  ...traits: Traits[]
): ModelEntry {
  const entry: ModelEntry = {
    id,
    reasoning: true,
    input: ["text", "image"],
    contextWindow,
    maxTokens,
    cost: { input, output, cacheRead, cacheWrite },
  };
  return Object.assign(entry, ...traits);
}

/**
 * What pink knows without a network. A provider's first model is its default. Prices are dollars
 * per million tokens.
 */
export const CATALOGUE: Record<string, ModelEntry[]> = {
  anthropic: [
    model("claude-opus-5-5", 1_000_000, 128_000, [4, 20, 0.2, 5], thinks(...DEEP), ADAPTIVE),
    model("claude-fable-5-2", 1_000_000, 128_000, [8, 40, 0.2, 10], thinks(...DEEP), ADAPTIVE),
    model("claude-sonnet-5-5", 1_000_000, 128_000, [2, 10, 0.1, 2.5], thinks(...DEEP), ADAPTIVE),
    model(
      "claude-haiku-5-5",
      1_000_000,
      128_000,
      [0.1, 0.5, 0.01, 0.125],
      thinks("off", ...BASIC),
      ADAPTIVE,
    ),
    model(
      "claude-sonnet-4-6",
      1_000_000,
      128_000,
      [3, 15, 0.3, 3.75],
      thinks("off", ...BASIC, "max"),
      ADAPTIVE,
    ),
    model("claude-haiku-4-5", 200_000, 64_000, [1, 5, 0.1, 1.25]),
  ],
  openai: [
    model("gpt-6.2-sol", 272_000, 128_000, [2, 10, 0.1, 2.5], thinks(...DEEP)),
    model("gpt-6.3-astra", 272_000, 128_000, [8, 40, 0.4, 10], thinks(...DEEP)),
    model("gpt-6.1-terra", 272_000, 128_000, [1, 5, 0.05, 1.25], thinks(...DEEP)),
    model("gpt-6-luna", 272_000, 128_000, [0.1, 0.5, 0.01, 0.125], thinks("off", ...DEEP)),
    model("gpt-5.4", 272_000, 128_000, [2.5, 15, 0.25], thinks("off", ...BASIC, "xhigh")),
    model("gpt-4o", 128_000, 16_384, [2.5, 10, 1.25], NO_THINKING),
  ],
  google: [
    model("gemini-3.1-pro-preview", 1_048_576, 65_536, [2, 12, 0.2], thinks(...BASIC)),
    model("gemini-3.8-flash", 1_048_576, 65_536, [0.75, 3.75, 0.075], thinks(...BASIC)),
    model("gemini-2.5-flash", 1_048_576, 65_536, [0.3, 2.5, 0.03]),
  ],
  openrouter: [
    model("anthropic/claude-sonnet-5.5", 1_000_000, 128_000, [2, 10, 0.1, 2.5], thinks(...DEEP)),
  ],
  xai: [model("grok-4.7", 500_000, 64_000, [2, 6, 0.5], thinks(...BASIC))],
  groq: [
    model("openai/gpt-oss-120b", 131_072, 65_536, [0.33, 0.71, 0.17], thinks(...BASIC), TEXT_ONLY),
  ],
  deepseek: [
    model("deepseek-v4-pro", 1_000_000, 384_000, [1.32, 3.96, 0.044], DEEPSEEK_LEVELS, TEXT_ONLY),
    model("deepseek-flash", 1_000_000, 384_000, [0.3, 1.2, 0.006], DEEPSEEK_LEVELS, TEXT_ONLY),
  ],
  mistral: [
    model("mistral-medium-latest", 262_144, 65_536, [1.5, 7.5, 0.15], thinks("off", "high")),
    model("mistral-large-latest", 1_000_000, 262_144, [0.7, 2.1, 0.07], NO_THINKING),
  ],
  together: [model("openai/gpt-oss-120b", 131_072, 32_768, [0.15, 0.6], TEXT_ONLY)],
  cerebras: [model("gpt-oss-120b", 131_072, 40_960, [0.35, 0.75], thinks(...BASIC), TEXT_ONLY)],
  "github-copilot": [model("gpt-5.4", 272_000, 128_000, [0, 0], thinks(...BASIC), RESPONSES_API)],
};

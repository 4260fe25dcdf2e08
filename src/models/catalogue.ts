import { THINKING_LEVELS, type ThinkingLevel } from "../protocol/model.ts";
import type { ModelEntry } from "./config.ts";

type Prices = [input: number, output: number, cacheRead?: number, cacheWrite?: number];

/** A map that offers exactly these levels. */
export function levelMap(levels: readonly string[], off = "none"): ModelEntry["thinkingLevelMap"] {
  const nameOf = (level: ThinkingLevel): string => (level === "off" ? off : level);
  return Object.fromEntries(
    THINKING_LEVELS.map((level) => [level, levels.includes(level) ? nameOf(level) : null]),
  );
}

const thinks = (levels: string): Partial<ModelEntry> => ({
  thinkingLevelMap: levelMap(levels.split(" ")),
});
const adaptive = (levels: string): Partial<ModelEntry> => ({
  ...thinks(levels),
  compat: { forceAdaptiveThinking: true },
});
const TEXT_ONLY: Partial<ModelEntry> = { input: ["text"] };
const DEEP = "low medium high xhigh max";
const BASIC = "low medium high";
const DEEPSEEK = {
  ...TEXT_ONLY,
  thinkingLevelMap: { minimal: null, low: null, medium: null, max: "max" },
};

function model(
  id: string,
  contextWindow: number,
  maxTokens: number,
  prices: Prices,
  more = {},
): ModelEntry {
  const [input, output, cacheRead = 0, cacheWrite = 0] = prices;
  const cost = { input, output, cacheRead, cacheWrite };
  return { id, reasoning: true, input: ["text", "image"], contextWindow, maxTokens, cost, ...more };
}

/** What pink knows without a network. A provider's first model is its default. Prices are dollars per million tokens. */
export const CATALOGUE: Record<string, ModelEntry[]> = {
  anthropic: [
    model("claude-opus-5-5", 1_000_000, 128_000, [4, 20, 0.2, 5], adaptive(DEEP)),
    model("claude-fable-5-2", 1_000_000, 128_000, [8, 40, 0.2, 10], adaptive(DEEP)),
    model("claude-sonnet-5-5", 1_000_000, 128_000, [2, 10, 0.1, 2.5], adaptive(DEEP)),
    model(
      "claude-haiku-5-5",
      1_000_000,
      128_000,
      [0.1, 0.5, 0.01, 0.125],
      adaptive(`off ${BASIC}`),
    ),
    model(
      "claude-sonnet-4-6",
      1_000_000,
      128_000,
      [3, 15, 0.3, 3.75],
      adaptive(`off ${BASIC} max`),
    ),
    model("claude-haiku-4-5", 200_000, 64_000, [1, 5, 0.1, 1.25]),
  ],
  openai: [
    model("gpt-6.2-sol", 272_000, 128_000, [2, 10, 0.1, 2.5], thinks(DEEP)),
    model("gpt-6.3-astra", 272_000, 128_000, [8, 40, 0.4, 10], thinks(DEEP)),
    model("gpt-6.1-terra", 272_000, 128_000, [1, 5, 0.05, 1.25], thinks(DEEP)),
    model("gpt-6-luna", 272_000, 128_000, [0.1, 0.5, 0.01, 0.125], thinks(`off ${DEEP}`)),
    model("gpt-5.4", 272_000, 128_000, [2.5, 15, 0.25], thinks(`off ${BASIC} xhigh`)),
    model("gpt-4o", 128_000, 16_384, [2.5, 10, 1.25], { reasoning: false }),
  ],
  google: [
    model("gemini-3.1-pro-preview", 1_048_576, 65_536, [2, 12, 0.2], thinks(BASIC)),
    model("gemini-3.8-flash", 1_048_576, 65_536, [0.75, 3.75, 0.075], thinks(BASIC)),
    model("gemini-2.5-flash", 1_048_576, 65_536, [0.3, 2.5, 0.03]),
  ],
  openrouter: [
    model("anthropic/claude-sonnet-5.5", 1_000_000, 128_000, [2, 10, 0.1, 2.5], thinks(DEEP)),
  ],
  xai: [model("grok-4.7", 500_000, 64_000, [2, 6, 0.5], thinks(BASIC))],
  groq: [
    model("openai/gpt-oss-120b", 131_072, 65_536, [0.33, 0.71, 0.17], {
      ...TEXT_ONLY,
      ...thinks(BASIC),
    }),
  ],
  deepseek: [
    model("deepseek-v4-pro", 1_000_000, 384_000, [1.32, 3.96, 0.044], DEEPSEEK),
    model("deepseek-flash", 1_000_000, 384_000, [0.3, 1.2, 0.006], DEEPSEEK),
  ],
  mistral: [
    model("mistral-medium-latest", 262_144, 65_536, [1.5, 7.5, 0.15], thinks("off high")),
    model("mistral-large-latest", 1_000_000, 262_144, [0.7, 2.1, 0.07], { reasoning: false }),
  ],
  together: [model("openai/gpt-oss-120b", 131_072, 32_768, [0.15, 0.6], TEXT_ONLY)],
  cerebras: [
    model("gpt-oss-120b", 131_072, 40_960, [0.35, 0.75], { ...TEXT_ONLY, ...thinks(BASIC) }),
  ],
  "github-copilot": [
    model("gpt-5.4", 272_000, 128_000, [0, 0], { api: "openai-responses", ...thinks(BASIC) }),
  ],
};

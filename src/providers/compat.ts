import type { Model } from "../protocol/model.ts";

/** How an endpoint departs from its API. The names are those of `compat` in models.json. */
export interface Compat {
  supportsStore?: boolean;
  supportsDeveloperRole?: boolean;
  supportsReasoningEffort?: boolean;
  supportsUsageInStreaming?: boolean;
  supportsFinishReason?: boolean;
  supportsMaxOutputTokens?: boolean;
  supportsLongCacheRetention?: boolean;
  supportsEagerToolInputStreaming?: boolean;
  maxTokensField?: "max_completion_tokens" | "max_tokens";
  requiresToolResultName?: boolean;
  requiresAssistantAfterToolResult?: boolean;
  requiresNonNullAssistantContent?: boolean;
  requiresToolsWithToolHistory?: boolean;
  requiresThinkingAsText?: boolean;
  requiresReasoningContentOnAssistantMessages?: boolean;
  /** Call ids of exactly nine letters and digits. */
  requiresMistralToolIds?: boolean;
  thinkingFormat?: string;
  chatTemplateKwargs?: Record<string, unknown>;
  openRouterRouting?: Record<string, unknown>;
  cacheControlFormat?: "anthropic";
  promptCacheKeyMode?: "auto" | "enabled" | "disabled";
  forceAdaptiveThinking?: boolean;
  allowEmptySignature?: boolean;
  /** The request is paid for by a ChatGPT plan, which accepts fewer fields. */
  chatgptPlan?: boolean;
}

/** A server that copies an early version of the API. */
export const PLAIN_SERVER: Compat = { supportsStore: false, maxTokensField: "max_tokens" };

const TOGETHER: Compat = {
  ...PLAIN_SERVER,
  thinkingFormat: "together",
  supportsReasoningEffort: false,
};
const DEEPSEEK: Compat = {
  ...PLAIN_SERVER,
  thinkingFormat: "deepseek",
  requiresReasoningContentOnAssistantMessages: true,
};
const XAI: Compat = {
  supportsStore: false,
  supportsDeveloperRole: false,
  supportsLongCacheRetention: false,
};
const MISTRAL: Compat = {
  ...PLAIN_SERVER,
  supportsUsageInStreaming: false,
  requiresToolResultName: true,
  requiresAssistantAfterToolResult: true,
  requiresMistralToolIds: true,
};

const BY_HOST = new Map<string, Compat>([
  ["api.openai.com", { supportsDeveloperRole: true, promptCacheKeyMode: "enabled" }],
  ["openrouter.ai", { ...PLAIN_SERVER, thinkingFormat: "openrouter" }],
  ["api.deepseek.com", DEEPSEEK],
  ["api.together.ai", TOGETHER],
  ["api.together.xyz", TOGETHER],
  ["api.cerebras.ai", { supportsStore: false }],
  ["api.groq.com", { supportsStore: false }],
  ["api.x.ai", XAI],
  ["api.mistral.ai", MISTRAL],
]);

/** What we know of the model's host, under what the model says of itself. */
export function compatOf(model: Model): Compat {
  const host = URL.parse(model.baseUrl)?.hostname ?? "";
  const known: Compat = { ...BY_HOST.get(host) };

  const isResoldClaude = host === "openrouter.ai" && model.id.startsWith("anthropic/");
  if (isResoldClaude) known.cacheControlFormat = "anthropic";

  return { ...known, ...model.compat };
}

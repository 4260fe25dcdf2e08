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

const PLAIN: Compat = { supportsStore: false, maxTokensField: "max_tokens" };

const BY_HOST: Record<string, Compat> = {
  "api.openai.com": { supportsDeveloperRole: true, promptCacheKeyMode: "enabled" },
  "openrouter.ai": { ...PLAIN, thinkingFormat: "openrouter" },
  "api.deepseek.com": {
    ...PLAIN,
    thinkingFormat: "deepseek",
    requiresReasoningContentOnAssistantMessages: true,
  },
  "api.together.ai": { ...PLAIN, thinkingFormat: "together", supportsReasoningEffort: false },
  "api.together.xyz": { ...PLAIN, thinkingFormat: "together", supportsReasoningEffort: false },
  "api.cerebras.ai": { supportsStore: false },
  "api.groq.com": { supportsStore: false },
  "api.x.ai": {
    supportsStore: false,
    supportsDeveloperRole: false,
    supportsLongCacheRetention: false,
  },
  "api.mistral.ai": {
    ...PLAIN,
    supportsUsageInStreaming: false,
    requiresToolResultName: true,
    requiresAssistantAfterToolResult: true,
    requiresMistralToolIds: true,
  },
};

export function compatOf(model: Model): Compat {
  const host = URL.parse(model.baseUrl)?.hostname ?? "";
  const isClaude = host === "openrouter.ai" && model.id.startsWith("anthropic/");
  return {
    ...BY_HOST[host],
    ...(isClaude && { cacheControlFormat: "anthropic" }),
    ...model.compat,
  };
}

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
  supportsTemperature?: boolean;
  supportsCacheControl?: boolean;
  supportsReasoningSummary?: boolean;
  /** Earlier thinking may be sent back. */
  supportsReasoningReplay?: boolean;
  /** The request may say anything at all about thinking. */
  supportsThinkingControl?: boolean;
  /** Thinking cannot be switched off. */
  mustThink?: boolean;
  /** Anthropic's way for a tool to join a conversation without a change to its cached start. */
  supportsToolSearch?: boolean;
  /** OpenAI's way to the same end. */
  supportsAdditionalTools?: boolean;
  maxTokensField?: "max_completion_tokens" | "max_tokens";
  requiresToolResultName?: boolean;
  requiresAssistantAfterToolResult?: boolean;
  requiresNonNullAssistantContent?: boolean;
  requiresToolsWithToolHistory?: boolean;
  requiresThinkingAsText?: boolean;
  requiresReasoningContentOnAssistantMessages?: boolean;
  /** Gemini behind chat completions refuses an unsigned call. */
  requiresThoughtSignatures?: boolean;
  /** Call ids of exactly nine letters and digits. */
  requiresMistralToolIds?: boolean;
  thinkingFormat?: string;
  chatTemplateKwargs?: Record<string, unknown>;
  chatTemplateArgs?: Record<string, unknown>;
  /** The request field that limits thinking to a number of tokens. */
  thinkingTokenBudgetField?: string;
  openRouterRouting?: Record<string, unknown>;
  vercelGatewayRouting?: Record<string, unknown>;
  zaiToolStream?: boolean;
  cacheControlFormat?: "anthropic";
  promptCacheKeyMode?: "auto" | "enabled" | "disabled";
  forceAdaptiveThinking?: boolean;
  allowEmptySignature?: boolean;
  /** Copilot has headers and a cache mark of its own. */
  isCopilot?: boolean;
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

const ZAI: Compat = { ...PLAIN_SERVER, thinkingFormat: "zai", zaiToolStream: true };
const MOONSHOT: Compat = { ...DEEPSEEK, supportsReasoningEffort: false };

/** A provider keeps its dialect at any address, such as a company's gateway. */
const BY_PROVIDER = new Map<string, Compat>([
  ["anthropic", { supportsToolSearch: true }],
  ["openai", { supportsDeveloperRole: true, promptCacheKeyMode: "enabled" }],
  ["openrouter", { ...PLAIN_SERVER, thinkingFormat: "openrouter" }],
  ["github-copilot", { supportsStore: false, isCopilot: true }],
  ["deepseek", DEEPSEEK],
  ["together", TOGETHER],
  ["google", { supportsStore: false, requiresThoughtSignatures: true }],
  ["cerebras", { supportsStore: false }],
  ["groq", { supportsStore: false }],
  ["xai", XAI],
  ["mistral", MISTRAL],
  ["zai", ZAI],
  ["zai-coding-cn", ZAI],
  ["moonshotai", MOONSHOT],
  ["moonshotai-cn", MOONSHOT],
]);

/** Tells whose service it is when models.json has it under a name of the user's own. */
const PROVIDER_AT_HOST = new Map([
  ["api.anthropic.com", "anthropic"],
  ["api.openai.com", "openai"],
  ["generativelanguage.googleapis.com", "google"],
  ["openrouter.ai", "openrouter"],
  ["api.githubcopilot.com", "github-copilot"],
  ["api.deepseek.com", "deepseek"],
  ["api.together.ai", "together"],
  ["api.together.xyz", "together"],
  ["api.cerebras.ai", "cerebras"],
  ["api.groq.com", "groq"],
  ["api.x.ai", "xai"],
  ["api.mistral.ai", "mistral"],
  ["api.z.ai", "zai"],
  ["open.bigmodel.cn", "zai"],
  ["api.moonshot.ai", "moonshotai"],
  ["api.moonshot.cn", "moonshotai"],
]);

/** GPT-5.4 and later. */
const RECENT_GPT = /^gpt-(5\.[4-9]|[6-9])/;

/** The provider's dialect, then the model family's, then what the model's own entry says. */
export function compatOf(model: Model): Compat {
  const host = URL.parse(model.baseUrl)?.hostname ?? "";
  const provider = PROVIDER_AT_HOST.get(host) ?? model.provider;
  const known: Compat = { ...BY_PROVIDER.get(provider) };

  // Claude caches only what is marked, whoever sells it.
  if (isClaude(model)) known.cacheControlFormat = "anthropic";
  if (provider === "openai" && RECENT_GPT.test(model.id)) known.supportsAdditionalTools = true;

  return { ...known, ...model.compat };
}

export function isClaude({ id }: Pick<Model, "id">): boolean {
  return /(^|[/.])claude-/i.test(id);
}

const KIMI = ["kimi-k3.1-pro", "kimi-k3", "kimi-k2.7-code"];
const MINIMAX = ["MiniMax-M3", "MiniMax-M3.1-Flash"];
const MIMO = ["mimo-v2.6-pro", "mimo-v2.6-flash"];
const QWEN = ["qwen3.8-max", "qwen3.7-max", "qwen3.8-flash"];
const GLM = ["glm-5.3", "glm-5.3-flash"];
const CLAUDE = ["claude-opus-5-5", "claude-sonnet-5-5", "claude-haiku-5-5"];
const RESOLD = ["anthropic/claude-sonnet-5.5", "openai/gpt-6.1-sol", "moonshotai/kimi-k3.1-pro"];

/**
 * The model that pink picks at a provider when the user names none, and then those that stand in
 * when it is gone. Where a provider has a free tier, the first is in it.
 */
const DEFAULTS = new Map([
  ["anthropic", CLAUDE],
  ["openai", ["gpt-6.2-sol", "gpt-6.1-sol", "gpt-6.1-terra"]],
  ["google", ["gemini-3.8-flash", "gemini-flash-latest", "gemini-flash-lite-latest"]],
  ["openrouter", RESOLD],
  ["xai", ["grok-4.7", "grok-4.6"]],
  ["groq", ["openai/gpt-oss-120b", "qwen/qwen3.8-27b"]],
  ["deepseek", ["deepseek-v4-pro", "deepseek-flash"]],
  ["mistral", ["mistral-medium-latest", "mistral-large-latest", "mistral-small-latest"]],
  ["together", ["moonshotai/Kimi-K3.1-Pro", "zai-org/GLM-5.3", "deepseek-ai/DeepSeek-V4.1-Flash"]],
  ["cerebras", ["gpt-oss-120b", "qwen-3.8-27b"]],
  ["github-copilot", ["gpt-6.1-sol", "claude-sonnet-5.5", "gpt-6-luna", "claude-haiku-5.5"]],
  ["radius", CLAUDE],
  ["ant-ling", ["Ling-3.2-flash", "Ling-3.1-flash"]],
  ["baseten", ["moonshotai/Kimi-K3.1-Pro", "zai-org/GLM-5.3"]],
  ["fireworks", ["accounts/fireworks/models/kimi-k3p1-pro", "accounts/fireworks/models/glm-5p3"]],
  ["kimi-coding", ["kimi-for-coding", "k3.1-pro", "k3"]],
  ["meta", ["muse-spark-1.3", "muse-spark-1.2"]],
  ["minimax", MINIMAX],
  ["minimax-cn", MINIMAX],
  ["moonshotai", KIMI],
  ["moonshotai-cn", KIMI],
  ["nvidia", ["nvidia/nemotron-3-ultra-550b-a55b", "z-ai/glm-5.3-flash"]],
  ["opencode", ["claude-sonnet-5-5", "gpt-6.1-sol", "glm-5.3"]],
  ["opencode-go", ["kimi-k3.1-pro", "glm-5.3", "deepseek-v4.1-flash"]],
  ["qwen-token-plan", QWEN],
  ["qwen-token-plan-cn", QWEN],
  ["qwen-token-plan-individual", QWEN],
  ["qwen-token-plan-individual-cn", QWEN],
  ["vercel-ai-gateway", RESOLD],
  ["xiaomi", MIMO],
  ["xiaomi-token-plan-ams", MIMO],
  ["xiaomi-token-plan-cn", MIMO],
  ["xiaomi-token-plan-sgp", MIMO],
  ["zai", GLM],
  ["zai-coding-cn", GLM],
  ["azure", ["gpt-6.1-sol", "gpt-6-sol", "gpt-5.5", "gpt-5.4"]],
  ["amazon-bedrock", CLAUDE.map((id) => `global.anthropic.${id}`)],
  ["google-vertex", ["gemini-3.8-flash", "gemini-3.7-flash", "gemini-3.5-flash"]],
  ["cloudflare-workers-ai", ["@cf/zai-org/glm-5.3", "@cf/openai/gpt-oss-120b"]],
  ["cloudflare-ai-gateway", ["claude-sonnet-5-5", "gpt-6.1-sol", "workers-ai/@cf/zai-org/glm-5.3"]],
  ["huggingface", ["moonshotai/Kimi-K3.1-Pro", "zai-org/GLM-5.3"]],
]);

export function defaultsOf(provider: string): string[] {
  return DEFAULTS.get(provider) ?? [];
}

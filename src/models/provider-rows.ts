import { type Compat, PLAIN_SERVER } from "../providers/compat.ts";

/** Another way than the provider's usual one. */
interface Route {
  api: string;
  baseUrl?: string;
}

export interface ProviderRow {
  name: string;
  api: string;
  /** `{NAME}` stands for a variable's value. */
  baseUrl: string;
  /** The environment variable that holds its key. */
  keyVariable?: string;
  /** A variable whose value is sent as a bearer token, when there is no key. */
  tokenVariable?: string;
  /** For a server of the user's own, which needs no key: the variable that holds its address. */
  addressVariable?: string;
  /** Any of these shows that the platform's own chain of credentials is meant to be used. */
  chainVariables?: string[];
  /** The key goes in `Authorization` as well, whatever the API. */
  authHeader?: boolean;
  /** For models that speak a maker's API: `anthropic`, `openai`, `google` or `other`. */
  routes?: Record<string, Route>;
  /** For a model whose window nobody has stated. */
  contextWindow?: number;
  compat?: Compat;
}

type Rows = Record<string, ProviderRow>;
type More = Partial<ProviderRow>;

const MESSAGES = "anthropic-messages";
const RESPONSES = "openai-responses";
const COMPLETIONS = "openai-completions";
const GEMINI = "google-generative-ai";

const ON_RESPONSES: More = { api: RESPONSES };
const ON_MESSAGES: More = { api: MESSAGES };
const PLAIN: More = { compat: PLAIN_SERVER };
const QWEN: More = { compat: { ...PLAIN_SERVER, thinkingFormat: "qwen" } };
const THINKING_SWITCH: More = {
  compat: {
    ...PLAIN_SERVER,
    thinkingFormat: "deepseek",
    supportsReasoningEffort: false,
    requiresReasoningContentOnAssistantMessages: true,
  },
};

/** A provider speaks chat completions, unless `more` says otherwise. */
function row(name: string, keyVariable: string, baseUrl: string, more: More = {}): ProviderRow {
  return { name, api: COMPLETIONS, baseUrl, keyVariable, ...more };
}

function openCode(name: string, root: string): ProviderRow {
  return row(name, "OPENCODE_API_KEY", `${root}/openai/v1`, {
    compat: PLAIN_SERVER,
    routes: {
      anthropic: { api: MESSAGES, baseUrl: `${root}/anthropic` },
      google: { api: GEMINI, baseUrl: `${root}/google/v1beta` },
      openai: { api: RESPONSES },
    },
  });
}

function qwenPlan(name: string, plan: string, host: string): ProviderRow {
  const baseUrl = `https://token-plan.maas.${host}/compatible-mode/v1`;
  return row(`Qwen Token Plan ${name}`, `QWEN_TOKEN_PLAN_${plan}_API_KEY`, baseUrl, QWEN);
}

function xiaomiPlan(place: string, code: string): ProviderRow {
  const variable = `XIAOMI_TOKEN_PLAN_${code.toUpperCase()}_API_KEY`;
  const baseUrl = `https://token-plan-${code}.xiaomimimo.com/v1`;
  return row(`Xiaomi MiMo Token Plan (${place})`, variable, baseUrl, THINKING_SWITCH);
}

// biome-ignore format: a table
export const MAIN_ROWS: Rows = {
  anthropic: row("Anthropic", "ANTHROPIC_API_KEY", "https://api.anthropic.com", {
    api: MESSAGES,
    tokenVariable: "ANTHROPIC_AUTH_TOKEN",
  }),
  openai: row("OpenAI", "OPENAI_API_KEY", "https://api.openai.com/v1", ON_RESPONSES),
  google: row("Google", "GEMINI_API_KEY", "https://generativelanguage.googleapis.com/v1beta", {
    api: GEMINI,
  }),
  openrouter: row("OpenRouter", "OPENROUTER_API_KEY", "https://openrouter.ai/api/v1"),
  xai: row("xAI", "XAI_API_KEY", "https://api.x.ai/v1", ON_RESPONSES),
  groq: row("Groq", "GROQ_API_KEY", "https://api.groq.com/openai/v1"),
  deepseek: row("DeepSeek", "DEEPSEEK_API_KEY", "https://api.deepseek.com"),
  mistral: row("Mistral", "MISTRAL_API_KEY", "https://api.mistral.ai/v1"),
  together: row("Together", "TOGETHER_API_KEY", "https://api.together.ai/v1"),
  cerebras: row("Cerebras", "CEREBRAS_API_KEY", "https://api.cerebras.ai/v1"),
  "github-copilot": row("GitHub Copilot", "COPILOT_GITHUB_TOKEN", "https://api.githubcopilot.com", {
    authHeader: true,
    routes: { anthropic: { api: MESSAGES }, openai: { api: RESPONSES } },
  }),
  radius: row("Radius", "RADIUS_API_KEY", "https://radius.pi.dev/v1"),
  ollama: row("Ollama", "OLLAMA_API_KEY", "http://127.0.0.1:11434/v1", {
    api: "ollama-chat",
    addressVariable: "OLLAMA_HOST",
    contextWindow: 32_768,
    compat: PLAIN_SERVER,
  }),
  "llama.cpp": row("llama.cpp", "LLAMA_API_KEY", "http://127.0.0.1:9931/v1", {
    addressVariable: "LLAMA_BASE_URL",
    compat: { ...PLAIN_SERVER, thinkingFormat: "qwen-chat-template" },
  }),
};

// biome-ignore format: a table
export const OTHER_ROWS: Rows = {
  "ant-ling": row("Ant Ling", "ANT_LING_API_KEY", "https://api.ant-ling.com/v1", THINKING_SWITCH),
  baseten: row("Baseten", "BASETEN_API_KEY", "https://inference.baseten.co/v1", PLAIN),
  fireworks: row("Fireworks", "FIREWORKS_API_KEY", "https://api.fireworks.ai/inference/v1", PLAIN),
  "kimi-coding":
    row("Kimi For Coding", "KIMI_API_KEY", "https://api.kimi.com/coding/v1", THINKING_SWITCH),
  meta: row("Meta", "META_API_KEY", "https://api.meta.ai/v1", ON_RESPONSES),
  minimax: row("MiniMax", "MINIMAX_API_KEY", "https://api.minimax.io/anthropic", ON_MESSAGES),
  "minimax-cn":
    row("MiniMax (China)", "MINIMAX_CN_API_KEY", "https://api.minimaxi.com/anthropic", ON_MESSAGES),
  moonshotai: row("Moonshot AI", "MOONSHOT_API_KEY", "https://api.moonshot.ai/v1"),
  "moonshotai-cn": row("Moonshot AI (China)", "MOONSHOT_API_KEY", "https://api.moonshot.cn/v1"),
  nvidia: row("NVIDIA NIM", "NVIDIA_API_KEY", "https://integrate.api.nvidia.com/v1", {
    compat: { ...PLAIN_SERVER, supportsReasoningEffort: false },
  }),
  opencode: openCode("OpenCode Zen", "https://opencode.ai/inference"),
  "opencode-go": openCode("OpenCode Go", "https://opencode.ai/inference/go"),
  "qwen-token-plan": qwenPlan("Team", "TEAM", "qwencloudapi.com"),
  "qwen-token-plan-cn": qwenPlan("Team (China)", "TEAM_CN", "qianwenaiapi.com"),
  "qwen-token-plan-individual": qwenPlan("Individual", "INDIVIDUAL", "qwencloudapi.com"),
  "qwen-token-plan-individual-cn":
    qwenPlan("Individual (China)", "INDIVIDUAL_CN", "qianwenaiapi.com"),
  "vercel-ai-gateway":
    row("Vercel AI Gateway", "AI_GATEWAY_API_KEY", "https://ai-gateway.vercel.sh", ON_MESSAGES),
  xiaomi: row("Xiaomi MiMo", "XIAOMI_API_KEY", "https://api.xiaomimimo.com/v1", THINKING_SWITCH),
  "xiaomi-token-plan-ams": xiaomiPlan("Amsterdam", "ams"),
  "xiaomi-token-plan-cn": xiaomiPlan("China", "cn"),
  "xiaomi-token-plan-sgp": xiaomiPlan("Singapore", "sgp"),
  zai: row("Z.AI Coding Plan", "ZAI_API_KEY", "https://api.z.ai/api/coding/paas/v4"),
  "zai-coding-cn": row(
    "Z.AI Coding Plan (China)", "ZAI_CODING_CN_API_KEY",
    "https://open.bigmodel.cn/api/coding/paas/v4",
  ),
  huggingface: row("Hugging Face", "HF_TOKEN", "https://router.huggingface.co/v1", PLAIN),
};

const CLOUDFLARE_GATEWAY =
  "https://gateway.ai.cloudflare.com/v1/{CLOUDFLARE_ACCOUNT_ID}/{CLOUDFLARE_GATEWAY_ID}";

/** These need more than a key, and `cloud/` works out each request's address and credentials. */
export const CLOUD_ROWS: Rows = {
  azure: {
    name: "Azure OpenAI",
    api: "azure-openai-responses",
    baseUrl: "https://{AZURE_OPENAI_RESOURCE_NAME}.openai.azure.com/openai/v1",
    keyVariable: "AZURE_OPENAI_API_KEY",
    chainVariables: ["AZURE_OPENAI_BASE_URL", "AZURE_OPENAI_RESOURCE_NAME"],
    routes: { other: { api: COMPLETIONS } },
    compat: PLAIN_SERVER,
  },
  "google-vertex": {
    name: "Google Vertex AI",
    api: "google-vertex",
    baseUrl: "https://aiplatform.googleapis.com",
    keyVariable: "GOOGLE_CLOUD_API_KEY",
    chainVariables: ["GOOGLE_CLOUD_LOCATION"],
  },
  "amazon-bedrock": {
    name: "Amazon Bedrock",
    api: "bedrock-converse-stream",
    baseUrl: "https://bedrock-runtime.{AWS_REGION}.amazonaws.com",
    keyVariable: "AWS_BEARER_TOKEN_BEDROCK",
    chainVariables: [
      "AWS_PROFILE",
      "AWS_ACCESS_KEY_ID",
      "AWS_WEB_IDENTITY_TOKEN_FILE",
      "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI",
      "AWS_CONTAINER_CREDENTIALS_FULL_URI",
    ],
  },
  "cloudflare-workers-ai": {
    name: "Cloudflare Workers AI",
    api: COMPLETIONS,
    baseUrl: "https://api.cloudflare.com/client/v4/accounts/{CLOUDFLARE_ACCOUNT_ID}/ai/v1",
    keyVariable: "CLOUDFLARE_API_KEY",
    compat: PLAIN_SERVER,
  },
  "cloudflare-ai-gateway": {
    name: "Cloudflare AI Gateway",
    api: COMPLETIONS,
    baseUrl: `${CLOUDFLARE_GATEWAY}/compat`,
    keyVariable: "CLOUDFLARE_API_KEY",
    routes: {
      anthropic: { api: MESSAGES, baseUrl: `${CLOUDFLARE_GATEWAY}/anthropic` },
      openai: { api: RESPONSES, baseUrl: `${CLOUDFLARE_GATEWAY}/openai` },
    },
    compat: PLAIN_SERVER,
  },
};

import type { Compat } from "../providers/compat.ts";

export interface ProviderRow {
  name: string;
  api: string;
  baseUrl: string;
  /** The environment variable that holds its key. */
  keyVariable?: string;
  /** For a server of the user's own, which needs no key: the variable that holds its address. */
  addressVariable?: string;
  /** Its id at models.dev, where that differs. */
  listedAs?: string;
  compat?: Compat;
}

const row = (
  name: string,
  api: string,
  baseUrl: string,
  keyVariable: string,
  more?: object,
): ProviderRow => ({
  name,
  api,
  baseUrl,
  keyVariable,
  ...more,
});

const CHAT = "openai-completions";
const LOCAL: Compat = { supportsStore: false, maxTokensField: "max_tokens" };

/** In the order in which a default model is looked for. */
export const PROVIDERS: Record<string, ProviderRow> = {
  anthropic: row(
    "Anthropic",
    "anthropic-messages",
    "https://api.anthropic.com",
    "ANTHROPIC_API_KEY",
  ),
  openai: row("OpenAI", "openai-responses", "https://api.openai.com/v1", "OPENAI_API_KEY"),
  google: row(
    "Google",
    "google-generative-ai",
    "https://generativelanguage.googleapis.com/v1beta",
    "GEMINI_API_KEY",
  ),
  openrouter: row("OpenRouter", CHAT, "https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"),
  xai: row("xAI", "openai-responses", "https://api.x.ai/v1", "XAI_API_KEY"),
  groq: row("Groq", CHAT, "https://api.groq.com/openai/v1", "GROQ_API_KEY"),
  deepseek: row("DeepSeek", CHAT, "https://api.deepseek.com", "DEEPSEEK_API_KEY"),
  mistral: row("Mistral", CHAT, "https://api.mistral.ai/v1", "MISTRAL_API_KEY"),
  together: row("Together", CHAT, "https://api.together.ai/v1", "TOGETHER_API_KEY", {
    listedAs: "togetherai",
  }),
  cerebras: row("Cerebras", CHAT, "https://api.cerebras.ai/v1", "CEREBRAS_API_KEY"),
  "github-copilot": row(
    "GitHub Copilot",
    CHAT,
    "https://api.githubcopilot.com",
    "COPILOT_GITHUB_TOKEN",
    {
      compat: { supportsStore: false },
    },
  ),
  radius: row("Radius", CHAT, "https://radius.pi.dev/v1", "RADIUS_API_KEY"),
  ollama: row("Ollama", CHAT, "http://127.0.0.1:11434/v1", "OLLAMA_API_KEY", {
    addressVariable: "OLLAMA_HOST",
    compat: LOCAL,
  }),
  "llama.cpp": row("llama.cpp", CHAT, "http://127.0.0.1:9931/v1", "LLAMA_API_KEY", {
    addressVariable: "LLAMA_BASE_URL",
    compat: { ...LOCAL, thinkingFormat: "qwen-chat-template" },
  }),
};

/** The API's address, from a server's address as people type it: `localhost:8080`, with or without `/v1`. */
export function apiAddress(typed: string, defaultPort = ""): string {
  const hasScheme = /^\w+:\/\//.test(typed.trim());
  const url = URL.parse(hasScheme ? typed.trim() : `http://${typed.trim()}`);
  if (!url || !/^https?:$/.test(url.protocol))
    throw new Error(`"${typed}" is not a server's address. Write it like http://127.0.0.1:8080.`);
  if (!hasScheme) url.port ||= defaultPort;
  return `${url.origin}${url.pathname.replace(/(\/v1)?\/*$/, "")}/v1`;
}

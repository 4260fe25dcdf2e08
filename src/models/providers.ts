import { type Compat, PLAIN_SERVER } from "../providers/compat.ts";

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

/** In the order in which a default model is looked for. */
export const PROVIDERS: Record<string, ProviderRow> = {
  anthropic: {
    name: "Anthropic",
    api: "anthropic-messages",
    baseUrl: "https://api.anthropic.com",
    keyVariable: "ANTHROPIC_API_KEY",
  },
  openai: {
    name: "OpenAI",
    api: "openai-responses",
    baseUrl: "https://api.openai.com/v1",
    keyVariable: "OPENAI_API_KEY",
  },
  google: {
    name: "Google",
    api: "google-generative-ai",
    baseUrl: "https://generativelanguage.googleapis.com/v1beta",
    keyVariable: "GEMINI_API_KEY",
  },
  openrouter: {
    name: "OpenRouter",
    api: "openai-completions",
    baseUrl: "https://openrouter.ai/api/v1",
    keyVariable: "OPENROUTER_API_KEY",
  },
  xai: {
    name: "xAI",
    api: "openai-responses",
    baseUrl: "https://api.x.ai/v1",
    keyVariable: "XAI_API_KEY",
  },
  groq: {
    name: "Groq",
    api: "openai-completions",
    baseUrl: "https://api.groq.com/openai/v1",
    keyVariable: "GROQ_API_KEY",
  },
  deepseek: {
    name: "DeepSeek",
    api: "openai-completions",
    baseUrl: "https://api.deepseek.com",
    keyVariable: "DEEPSEEK_API_KEY",
  },
  mistral: {
    name: "Mistral",
    api: "openai-completions",
    baseUrl: "https://api.mistral.ai/v1",
    keyVariable: "MISTRAL_API_KEY",
  },
  together: {
    name: "Together",
    api: "openai-completions",
    baseUrl: "https://api.together.ai/v1",
    keyVariable: "TOGETHER_API_KEY",
    listedAs: "togetherai",
  },
  cerebras: {
    name: "Cerebras",
    api: "openai-completions",
    baseUrl: "https://api.cerebras.ai/v1",
    keyVariable: "CEREBRAS_API_KEY",
  },
  "github-copilot": {
    name: "GitHub Copilot",
    api: "openai-completions",
    baseUrl: "https://api.githubcopilot.com",
    keyVariable: "COPILOT_GITHUB_TOKEN",
    compat: { supportsStore: false },
  },
  radius: {
    name: "Radius",
    api: "openai-completions",
    baseUrl: "https://radius.pi.dev/v1",
    keyVariable: "RADIUS_API_KEY",
  },
  ollama: {
    name: "Ollama",
    api: "openai-completions",
    baseUrl: "http://127.0.0.1:11434/v1",
    keyVariable: "OLLAMA_API_KEY",
    addressVariable: "OLLAMA_HOST",
    compat: PLAIN_SERVER,
  },
  "llama.cpp": {
    name: "llama.cpp",
    api: "openai-completions",
    baseUrl: "http://127.0.0.1:9931/v1",
    keyVariable: "LLAMA_API_KEY",
    addressVariable: "LLAMA_BASE_URL",
    compat: { ...PLAIN_SERVER, thinkingFormat: "qwen-chat-template" },
  },
};

/** Whether a built-in provider is a server that users run themselves, such as Ollama. */
export function isLocalProvider(provider: string): boolean {
  return PROVIDERS[provider]?.addressVariable !== undefined;
}

/**
 * The API's address, from a server's address as people type it: `localhost:8080`, with or without
 * `/v1`.
 */
export function apiAddress(typed: string, defaultPort = ""): string {
  const address = typed.trim();
  const hasScheme = /^\w+:\/\//.test(address);
  const url = URL.parse(hasScheme ? address : `http://${address}`);
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new Error(`"${typed}" is not a server's address. Write it like http://127.0.0.1:8080.`);
  }

  if (!hasScheme) url.port ||= defaultPort;
  const prefix = url.pathname.replace(/(\/v1)?\/*$/, "");
  return `${url.origin}${prefix}/v1`;
}

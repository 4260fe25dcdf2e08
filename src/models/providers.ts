import type { Model } from "../protocol/model.ts";
import { CLOUD_ROWS, MAIN_ROWS, OTHER_ROWS, type ProviderRow } from "./provider-rows.ts";

export const PROVIDERS: Record<string, ProviderRow> = {
  ...MAIN_ROWS,
  ...OTHER_ROWS,
  ...CLOUD_ROWS,
};

/**
 * The order in which a default model is looked for. The user's own providers come before those
 * whose variables, such as `AWS_PROFILE` or `HF_TOKEN`, may well be set for another program.
 */
export function providerOrder(configured: Iterable<string>): string[] {
  return [...new Set([...Object.keys(MAIN_ROWS), ...configured, ...Object.keys(PROVIDERS)])];
}

/** Whether a built-in provider is a server that users run themselves, such as Ollama. */
export function isLocalProvider(provider: string): boolean {
  return PROVIDERS[provider]?.addressVariable !== undefined;
}

/** Only Ollama's own route can ask for a window. On the others it cuts a prompt to fit its own. */
export function mayBeCutByOllama({ provider, api, baseUrl }: Model): boolean {
  const isOllama = provider.startsWith("ollama") || /:11434(\/|$)/.test(baseUrl);
  return isOllama && api !== "ollama-chat";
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

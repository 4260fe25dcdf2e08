import OpenAI from "openai";
import { type Connection, SDK_OPTIONS } from "./adapter.ts";

export function openaiClient({ baseUrl, apiKey, headers, fetch }: Connection): OpenAI {
  const isOpenAI = URL.parse(baseUrl)?.hostname === "api.openai.com";
  return new OpenAI({
    ...SDK_OPTIONS,
    // The SDK would otherwise send the account's ids, from the environment, to any endpoint.
    ...(!isOpenAI && { organization: null, project: null }),
    baseURL: baseUrl,
    apiKey: apiKey ?? "none",
    defaultHeaders: headers,
    fetch,
  });
}

import {
  type BedrockRuntimeClientConfig,
  ConverseStreamCommand,
  type ConverseStreamCommandInput,
  type ConverseStreamOutput,
} from "@aws-sdk/client-bedrock-runtime";
import type { Adapter, Connection, Request } from "./adapter.ts";
import { adapter as anthropic } from "./anthropic-messages.ts";
import { bedrockClient } from "./bedrock-client.ts";
import { eventsOf } from "./bedrock-events.ts";
import { converseInputOf } from "./bedrock-payload.ts";
import { isClaude } from "./compat.ts";

/**
 * Converse has the shape of Anthropic's API under other names, so this translates to and from that
 * adapter, for every maker's models.
 */
export const adapter: Adapter<ConverseStreamCommandInput, ConverseStreamOutput> = {
  payload(request) {
    const input = converseInputOf(anthropic.payload(asForAnthropic(request)));
    if (!hasClaude(request)) input.additionalModelRequestFields = effortFields(request);
    return input;
  },

  async send(payload, connection) {
    const { signal, fetch, headers } = connection;
    const client = bedrockClient(configOf(connection), (url, init) =>
      fetch(url, { ...init, signal, headers: withHeaders(init?.headers, headers) }),
    );

    const { stream } = await client.send(new ConverseStreamCommand(payload));
    if (!stream) throw new Error("the answer has no body");
    return stream;
  },

  reader(reply, request) {
    const read = anthropic.reader(reply, request);
    return (chunk) => {
      for (const event of eventsOf(chunk)) read(event);
    };
  },
};

/** An inference profile's id is an ARN, so only the name that the user gave it can tell. */
function hasClaude({ model }: Request): boolean {
  return isClaude(model) || /\bclaude\b/i.test(model.name);
}

/** Other models refuse cache points. */
function asForAnthropic(request: Request): Request {
  const compat = { ...request.compat, supportsToolSearch: false };
  return { ...request, compat, cache: hasClaude(request) ? request.cache : "none" };
}

/** Each maker has fields of its own. A model whose fields we do not know thinks as it sees fit. */
function effortFields({
  model,
  effort,
}: Request): ConverseStreamCommandInput["additionalModelRequestFields"] {
  if (!effort || !model.id.includes("openai.gpt-")) return undefined;
  return model.id.includes("gpt-oss") ? { reasoning_effort: effort } : { reasoning: { effort } };
}

function configOf({ baseUrl, apiKey = "none", cloud }: Connection): BedrockRuntimeClientConfig {
  const place = { endpoint: baseUrl, region: cloud?.region };
  const credentials = cloud?.credentials;
  if (credentials) return { ...place, credentials, authSchemePreference: ["sigv4"] };
  return { ...place, token: { token: apiKey }, authSchemePreference: ["httpBearerAuth"] };
}

function withHeaders(signed: RequestInit["headers"], wanted: Connection["headers"]): Headers {
  const headers = new Headers(signed);
  for (const [name, value] of Object.entries(wanted)) {
    if (value) headers.set(name, value);
  }
  return headers;
}

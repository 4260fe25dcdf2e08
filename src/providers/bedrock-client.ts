import { Readable } from "node:stream";
import {
  BedrockRuntimeClient,
  type BedrockRuntimeClientConfig,
} from "@aws-sdk/client-bedrock-runtime";

/** A request as the SDK hands it over, already signed. */
interface SignedRequest {
  protocol: string;
  hostname: string;
  port?: number;
  path: string;
  query?: Record<string, string>;
  method: string;
  headers: Record<string, string>;
  body?: RequestInit["body"];
}

const QUIET_VARIABLE = "AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED";
const ignore = (): void => {};
const SILENT = { debug: ignore, info: ignore, warn: ignore, error: ignore };

/**
 * A client that writes no warning over the screen, and whose requests, those for credentials too,
 * go through `send`.
 */
export function bedrockClient(
  config: BedrockRuntimeClientConfig,
  send: typeof fetch,
): BedrockRuntimeClient {
  process.env[QUIET_VARIABLE] ??= "true";
  return new BedrockRuntimeClient({
    ...config,
    maxAttempts: 1,
    // The mode `auto` would ask the instance's metadata service where it is.
    defaultsMode: "standard",
    logger: SILENT,
    requestHandler: { handle: (request: SignedRequest) => handle(request, send) },
  });
}

async function handle(request: SignedRequest, send: typeof fetch): Promise<{ response: object }> {
  const { protocol, hostname, port, path, query, method, headers, body } = request;
  const url = new URL(`${protocol}//${hostname}${path}`);
  url.port = String(port ?? "");
  url.search = String(new URLSearchParams(query));

  const answer = await send(url, { method, headers, body });
  const response = {
    statusCode: answer.status,
    headers: Object.fromEntries(answer.headers),
    body: answer.body ? Readable.from(answer.body) : undefined,
  };
  return { response };
}

import { ModelRuntime } from "../../models/runtime.ts";
import type { AssistantMessage } from "../../protocol/messages.ts";
import type { AssistantMessageEvent, Model } from "../../protocol/model.ts";
import { type AnyContext, toModelContext } from "../../protocol/transcript.ts";
import {
  type ForeignOptions,
  type StreamFunction,
  streamForeign,
} from "../../providers/foreign.ts";
import { ReplyStream, replyStream } from "../../providers/reply-stream.ts";
import { type Authorize, SUPPORTED_APIS, streamReply } from "../../providers/stream.ts";

type ModelRequest = [model: Model, context: AnyContext, options?: ForeignOptions];

interface Streams {
  stream(...request: ModelRequest): ReplyStream;
  streamSimple(...request: ModelRequest): ReplyStream;
}

interface ApiProvider {
  api: string;
  streamSimple: StreamFunction;
}

/** Only `stream` and `complete` here use these. A session's providers are its own. */
const registered = new Map<string, { provider: ApiProvider; sourceId?: string }>();

export function registerApiProvider(provider: ApiProvider, sourceId?: string): void {
  registered.set(provider.api, { provider, sourceId });
}

export function unregisterApiProviders(sourceId: string): void {
  for (const [api, entry] of registered) {
    if (entry.sourceId === sourceId) registered.delete(api);
  }
}

export function getApiProvider(api: string): ApiProvider | undefined {
  const own = SUPPORTED_APIS.includes(api) ? { api, ...streamsOf(api) } : undefined;
  return registered.get(api)?.provider ?? own;
}

export function createAssistantMessageEventStream(): ReplyStream {
  return new ReplyStream();
}

function asGiven(model: Model, { apiKey, headers }: ForeignOptions): Authorize {
  return async () => ({ model, apiKey, headers: { ...headers } });
}

function withOurNames(options: ForeignOptions): ForeignOptions {
  return { onRawEvent: options.onProviderStreamEvent, ...options };
}

/** One of our adapters, with the key and the headers that the caller gives. */
function streamsOf(api: string): Streams {
  function send(...[given, context, options = {}]: ModelRequest): ReplyStream {
    const model = { ...given, api };
    const authorize = asGiven(model, options);
    return replyStream(
      streamReply(model, toModelContext(context), withOurNames(options), authorize),
    );
  }
  return { stream: send, streamSimple: send };
}

async function* events(
  ...[model, context, options = {}]: ModelRequest
): AsyncGenerator<AssistantMessageEvent> {
  const own = registered.get(model.api)?.provider.streamSimple;
  const ours = withOurNames(options);
  if (own) yield* streamForeign(own, model, toModelContext(context), ours, asGiven(model, options));
  else yield* (await ModelRuntime.create()).stream(model, context, ours);
}

export function stream(...request: ModelRequest): ReplyStream {
  return replyStream(events(...request));
}

export function complete(...request: ModelRequest): Promise<AssistantMessage> {
  return stream(...request).result();
}

export { complete as completeSimple, stream as streamSimple };

// An API that pink has no adapter for says so in its first request.
export const anthropicMessagesApi = (): Streams => streamsOf("anthropic-messages");
export const openAICompletionsApi = (): Streams => streamsOf("openai-completions");
export const openAIResponsesApi = (): Streams => streamsOf("openai-responses");
export const openAICodexResponsesApi = (): Streams => streamsOf("openai-codex-responses");
export const azureOpenAIResponsesApi = (): Streams => streamsOf("azure-openai-responses");
export const googleGenerativeAIApi = (): Streams => streamsOf("google-generative-ai");
export const googleVertexApi = (): Streams => streamsOf("google-vertex");
export const bedrockConverseStreamApi = (): Streams => streamsOf("bedrock-converse-stream");
export const mistralConversationsApi = (): Streams => streamsOf("mistral-conversations");

export const { stream: streamAnthropic, streamSimple: streamSimpleAnthropic } =
  anthropicMessagesApi();
export const { stream: streamOpenAICompletions, streamSimple: streamSimpleOpenAICompletions } =
  openAICompletionsApi();
export const { stream: streamOpenAIResponses, streamSimple: streamSimpleOpenAIResponses } =
  openAIResponsesApi();
export const { stream: streamGoogle, streamSimple: streamSimpleGoogle } = googleGenerativeAIApi();

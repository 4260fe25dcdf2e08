import type { ProviderConfig } from "../models/config.ts";
import type { ModelRuntime } from "../models/runtime.ts";
import type { AssistantMessage } from "../protocol/messages.ts";
import type {
  AssistantMessageEvent,
  Model,
  ModelContext,
  StreamOptions,
} from "../protocol/model.ts";
import { errorText } from "../support/errors.ts";
import { lacking } from "./failures.ts";
import type { ExtensionLink } from "./link.ts";

export type ReplyStream = AsyncIterable<AssistantMessageEvent> & {
  result(): Promise<AssistantMessage>;
};

function finalMessage(event: AssistantMessageEvent): AssistantMessage | undefined {
  if (event.type === "done") return event.message;
  return event.type === "error" ? event.error : undefined;
}

/** Can be read event by event, asked for its result, or both. */
export function replyStream(events: AsyncGenerator<AssistantMessageEvent>): ReplyStream {
  const seen: AssistantMessageEvent[] = [];
  let wake = (): void => {};

  async function readToEnd(): Promise<AssistantMessage> {
    for await (const event of events) {
      seen.push(event);
      wake();
    }
    return finalMessage(seen.at(-1) as AssistantMessageEvent) as AssistantMessage;
  }

  async function eventAt(index: number): Promise<AssistantMessageEvent> {
    if (index === seen.length) {
      await new Promise<void>((resolve) => {
        wake = resolve;
      });
    }
    return seen[index] as AssistantMessageEvent;
  }

  const outcome = readToEnd();
  return {
    result: () => outcome,
    async *[Symbol.asyncIterator]() {
      for (let index = 0; ; index++) {
        const event = await eventAt(index);
        yield event;
        if (finalMessage(event)) return;
      }
    },
  };
}

/** `ctx.modelRegistry`: the model runtime under the names that pi's extensions use. */
export function modelRegistryOf(runtime: ModelRuntime, link: ExtensionLink) {
  const stream = (model: Model, context: ModelContext, options?: StreamOptions): ReplyStream =>
    replyStream(runtime.stream(model, context, options));
  const complete = runtime.complete.bind(runtime);

  return {
    getAll: () => runtime.getModels(),
    getAvailable: () => runtime.getAvailable(),
    find: (provider: string, id: string) => runtime.getModel(provider, id),
    hasConfiguredAuth: (model: Model) => runtime.hasConfiguredAuth(model.provider),
    isUsingOAuth: (model: Model) => runtime.isUsingOAuth(model.provider),
    getApiKeyAndHeaders: (model: Model) =>
      runtime.getAuth(model).then(
        (auth) => ({ ok: true as const, ...auth }),
        (error: unknown) => ({ ok: false as const, error: errorText(error) }),
      ),
    getApiKeyForProvider: (provider: string) =>
      runtime.getAuth({ provider }).then(
        ({ apiKey }) => apiKey,
        () => undefined,
      ),
    refresh: async () => runtime.reload(),
    registerProvider: (id: string, config: ProviderConfig) =>
      link.providers.add(id, config, link.scope),
    stream,
    streamSimple: stream,
    complete,
    completeSimple: complete,
    classify(): never {
      throw lacking("decision models (classify)");
    },
  };
}

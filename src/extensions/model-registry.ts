import type { ModelRuntime } from "../models/runtime.ts";
import type { AssistantMessage } from "../protocol/messages.ts";
import type {
  AssistantMessageEvent,
  Model,
  ModelContext,
  StreamOptions,
} from "../protocol/model.ts";
import { errorText } from "../support/errors.ts";
import { lacking } from "./link.ts";

export type ReplyStream = AsyncIterable<AssistantMessageEvent> & {
  result(): Promise<AssistantMessage>;
};

/** Can be read event by event, asked for its result, or both. */
export function replyStream(events: AsyncGenerator<AssistantMessageEvent>): ReplyStream {
  const seen: AssistantMessageEvent[] = [];
  let wake = (): void => {};
  const outcome = (async () => {
    for await (const event of events) {
      seen.push(event);
      wake();
    }
    const last = seen.at(-1);
    return (
      last?.type === "error" ? last.error : last?.type === "done" && last.message
    ) as AssistantMessage;
  })();
  return {
    result: () => outcome,
    async *[Symbol.asyncIterator]() {
      for (let at = 0; seen[at - 1]?.type !== "done" && seen[at - 1]?.type !== "error"; at++) {
        if (at === seen.length)
          await new Promise<void>((resolve) => {
            wake = resolve;
          });
        yield seen[at] as AssistantMessageEvent;
      }
    },
  };
}

/** `ctx.modelRegistry`: the model runtime under the names that pi's extensions use. */
export function modelRegistryOf(runtime: ModelRuntime) {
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
    registerProvider: runtime.registerProvider.bind(runtime),
    stream,
    streamSimple: stream,
    complete,
    completeSimple: complete,
    classify(): never {
      throw lacking("decision models (classify)");
    },
  };
}

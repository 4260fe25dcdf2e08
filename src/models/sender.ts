import {
  type AssistantMessageEvent,
  type Model,
  type ModelContext,
  modelKey,
  type StreamOptions,
} from "../protocol/model.ts";
import type { Authorized } from "../providers/adapter.ts";
import { failureEvent, streamForeign } from "../providers/foreign.ts";
import { streamReply } from "../providers/stream.ts";
import { isVirtual, route } from "./added/route.ts";
import { platformOf } from "./cloud/access.ts";
import type { Keyring } from "./keyring.ts";
import { mayBeCutByOllama } from "./providers.ts";
import type { ModelRuntime, RequestAuth } from "./runtime.ts";

type Events = AsyncGenerator<AssistantMessageEvent>;

/** Takes a request to its model: through a router, an extension's own function, or an adapter. */
export class Sender {
  /** The models whose window has been checked against Ollama's. */
  private readonly watched = new Set<string>();

  constructor(
    private readonly models: ModelRuntime,
    private readonly keyring: Keyring,
  ) {}

  stream(model: Model, context: ModelContext, options: StreamOptions): Events {
    if (isVirtual(model)) return this.streamRouted(model, context, options);

    const foreign = this.models.added.senderFor(model);
    const send = foreign ? streamForeign.bind(undefined, foreign) : streamReply;
    const events = send(model, context, options, () => this.authorize(model, options));
    return mayBeCutByOllama(model) ? this.watchingWindow(events, model, options) : events;
  }

  async authorize(wanted: Model, options: StreamOptions = {}): Promise<Authorized> {
    const { models, keyring } = this;
    const { provider } = wanted;
    let auth: RequestAuth = { apiKey: options.apiKey, headers: {} };
    if (!auth.apiKey) auth = await models.requestAuth(wanted);

    const { apiKey, baseUrl } = auth;
    const model = baseUrl ? { ...wanted, baseUrl } : wanted;
    const headers = { ...auth.headers, ...options.headers };
    if (provider === "openai" && models.isUsingOAuth(provider)) {
      const compat = { ...model.compat, chatgptPlan: true };
      return { model: { ...model, compat }, apiKey, headers };
    }

    const platform = models.added.serves(model) ? undefined : await platformOf(model);
    if (!platform) return { model, apiKey, headers };

    const variable = (name: string) => keyring.variable(provider, name);
    const access = await platform.authorize({ model, apiKey, variable, keep: keyring.keep });
    return { ...access, headers: { ...access.headers, ...headers } };
  }

  private async *streamRouted(model: Model, context: ModelContext, options: StreamOptions): Events {
    const { models } = this;
    const { reasoning: thinkingLevel = "off", signal } = options;
    const { messages } = context;
    try {
      const real = await route(models, {
        model,
        thinkingLevel,
        reason: "direct",
        messages,
        signal,
      });
      yield* models.stream(real.model, context, { ...options, reasoning: real.thinkingLevel });
    } catch (error) {
      yield failureEvent(model, error, signal);
    }
  }

  /** Once for each model, after a reply has had Ollama load it. */
  private async *watchingWindow(events: Events, model: Model, { onNotice }: StreamOptions): Events {
    for await (const event of events) {
      if (event.type === "done" && onNotice && !this.watched.has(modelKey(model))) {
        this.watched.add(modelKey(model));
        const { windowWarning } = await import("./ollama.ts");
        const warning = await windowWarning(await this.authorize(model));
        if (warning) onNotice(warning);
      }
      yield event;
    }
  }
}

import { expandPrompt } from "../config/expand.ts";
import {
  type ImageContent,
  imagesOf,
  textOf,
  type UserContent,
  type UserMessage,
} from "../protocol/messages.ts";
import type { SessionExtensions } from "./bindings.ts";
import type { CustomMessageInput, Delivery, InputSource } from "./hooks.ts";
import type { QueuedMessage, QueuedTexts } from "./queue.ts";
import { customMessage, Run } from "./run/run.ts";
import { ModelSelection } from "./selection.ts";

export type Disposition = "started" | "queued" | "handled";

export interface PromptOptions {
  images?: ImageContent[];
  /** Where the prompt goes if a run is in progress. Without it, such a prompt is refused. */
  streamingBehavior?: Delivery;
  /** Whether a leading slash runs an extension's command or expands a skill or template. True by default. */
  expandPromptTemplates?: boolean;
  source?: InputSource;
  /** Called once the prompt is accepted, before any event of its run. */
  preflightResult?(disposition: Disposition): void;
}

/** How a message enters a session: it starts a run, waits in a queue, or is taken by an extension. */
export abstract class Prompting extends ModelSelection {
  abstract override readonly extensionRunner: SessionExtensions;
  private readonly forNextPrompt: QueuedMessage[] = [];

  /** Starts the extensions, unless a front end has. */
  protected abstract start(): Promise<void>;

  /** Resolves when the run that the prompt starts has settled, or at once if it was queued or handled. */
  async prompt(text: string, options: PromptOptions = {}): Promise<void> {
    await this.start();
    const [, name = "", args = ""] = /^\/(\S+)\s*([\s\S]*)$/.exec(text) ?? [];
    if (options.expandPromptTemplates === false || !this.isExtensionCommand(name))
      return this.track(this.submit(text, options));
    await this.extensionRunner.runCommand(name, args);
    options.preflightResult?.("handled");
  }

  /** Queues a message to follow the current turn's tool calls. */
  steer(text: string, images?: ImageContent[], source?: InputSource): Promise<Disposition> {
    return this.enqueue(text, { images, source, streamingBehavior: "steer" });
  }

  /** Queues a message for when the agent would otherwise stop. */
  followUp(text: string, images?: ImageContent[], source?: InputSource): Promise<Disposition> {
    return this.enqueue(text, { images, source, streamingBehavior: "followUp" });
  }

  sendUserMessage(
    content: string | UserContent[],
    options: { deliverAs?: Delivery; expandPromptTemplates?: boolean } = {},
  ): Promise<void> {
    const images = imagesOf(content);
    const { deliverAs: streamingBehavior, expandPromptTemplates = false } = options;
    return this.prompt(textOf(content, "\n"), {
      images,
      streamingBehavior,
      expandPromptTemplates,
      source: "extension",
    });
  }

  async sendCustomMessage(
    input: CustomMessageInput,
    options: { triggerTurn?: boolean; deliverAs?: Delivery | "nextTurn" } = {},
  ): Promise<void> {
    const message = customMessage(input);
    const { triggerTurn, deliverAs = "steer" } = options;
    if (deliverAs === "nextTurn") this.forNextPrompt.push(message);
    else if (triggerTurn ?? this.isStreaming)
      await this.track(this.send(message, { streamingBehavior: deliverAs }));
    else this.addAside(message);
  }

  clearQueue(): QueuedTexts {
    return this.queue.clear();
  }

  private isExtensionCommand(name: string): boolean {
    return name !== "" && this.extensionRunner.commands().some((command) => command.name === name);
  }

  private async submit(text: string, options: PromptOptions): Promise<void> {
    const message = await this.compose(text, options);
    if (message) await this.send(message, options);
    else options.preflightResult?.("handled");
  }

  private async enqueue(
    text: string,
    options: PromptOptions & { streamingBehavior: Delivery },
  ): Promise<Disposition> {
    const name = /^\/(\S+)/.exec(text)?.[1] ?? "";
    if (this.isExtensionCommand(name))
      throw new Error(`/${name} is a command, so it cannot be queued. Send it as a prompt.`);
    const message = await this.compose(text, options);
    if (message) this.queue.add(options.streamingBehavior, message);
    return message ? "queued" : "handled";
  }

  /** Lets extensions change or take the input, then expands it. `undefined` means that one took it. */
  private async compose(text: string, options: PromptOptions): Promise<UserMessage | undefined> {
    const streamingBehavior = this.isStreaming ? options.streamingBehavior : undefined;
    const input = {
      type: "input" as const,
      text,
      images: options.images,
      source: options.source ?? "interactive",
      streamingBehavior,
    };
    for await (const result of this.extensionRunner.results(input)) {
      if (result.action === "handled") return undefined;
      if (result.action === "transform")
        Object.assign(input, { text: String(result.text), images: result.images ?? input.images });
    }
    const known = { ...this.resourceLoader.getSkills(), ...this.resourceLoader.getPrompts() };
    const expanded =
      options.expandPromptTemplates === false ? input.text : expandPrompt(input.text, known);
    if (!expanded.trim() && !input.images?.length)
      throw new Error("The message is empty. Give it some text or an image.");
    return {
      role: "user",
      content: [{ type: "text", text: expanded.toWellFormed() }, ...(input.images ?? [])],
      timestamp: Date.now(),
    };
  }

  private async send(
    message: QueuedMessage,
    { streamingBehavior, preflightResult }: PromptOptions,
  ): Promise<void> {
    while (this.occupant && !this.isStreaming) await this.occupant;
    if (this.isStreaming) {
      if (!streamingBehavior)
        throw new Error(
          'The agent is working. Set streamingBehavior to "steer" or "followUp" to queue the message.',
        );
      this.queue.add(streamingBehavior, message);
      return preflightResult?.("queued");
    }
    this.requireModel();
    const opening = [message, ...this.forNextPrompt.splice(0)];
    const run = this.occupy("running", (signal) => new Run(this, signal, opening).complete());
    preflightResult?.("started");
    await run;
  }
}

import { expandPrompt } from "../config/expand.ts";
import {
  type ImageContent,
  imagesOf,
  textOf,
  type UserContent,
  type UserMessage,
} from "../protocol/messages.ts";
import type { SlashCommandInfo } from "../protocol/resources.ts";
import type { Extensions } from "./extensions.ts";
import type { CustomMessageInput, Delivery, InputSource } from "./hooks.ts";
import type { QueuedMessage } from "./inbox.ts";
import { customMessage } from "./recorder.ts";
import type { SessionResources } from "./resources.ts";
import { Run, type RunParts } from "./run/run.ts";

export type Disposition = "started" | "queued" | "handled";

export interface PromptOptions {
  images?: ImageContent[];
  /** Where the prompt goes if a run is in progress. Without it, such a prompt is refused. */
  streamingBehavior?: Delivery;
  /** Whether a leading slash runs a command, or expands a skill or template. True by default. */
  expandPromptTemplates?: boolean;
  /** Whether the files that the text names with `@` are attached. False by default. */
  attachMentions?: boolean;
  source?: InputSource;
  /** Called once the prompt is accepted, before any event of its run. */
  preflightResult?(disposition: Disposition): void;
}

export interface UserMessageOptions {
  deliverAs?: Delivery;
  expandPromptTemplates?: boolean;
}

export interface CustomMessageOptions {
  triggerTurn?: boolean;
  deliverAs?: Delivery | "nextTurn";
}

const SLASH_COMMAND = /^\/(\S+)\s*([\s\S]*)$/;

function userMessage(text: string, images: ImageContent[] = []): UserMessage {
  return {
    role: "user",
    content: [{ type: "text", text: text.toWellFormed() }, ...images],
    timestamp: Date.now(),
  };
}

/** Turns text into a command, a run or an item in the inbox. */
export class Intake {
  constructor(
    private readonly parts: RunParts & { resources: SessionResources },
    private readonly extensions: Extensions,
  ) {}

  async prompt(text: string, options: PromptOptions): Promise<void> {
    const { state, hooks } = this.parts;
    state.requireOpen();
    // A prompt that a session_start handler sends must not wait for that same handler.
    if (!this.extensions.hasStarted) await this.extensions.start();

    // What the text means depends on the extensions, so it is not read while they are replaced.
    while (state.phase === "reloading") {
      const isDue = await state.track(this.hold(userMessage(text, options.images), options));
      if (!isDue) return options.preflightResult?.("queued");
    }

    const command = this.commandIn(text);
    if (!command || options.expandPromptTemplates === false) {
      return state.track(this.submit(text, options));
    }
    await hooks.extensions.runCommand(command.name, command.args);
    options.preflightResult?.("handled");
  }

  async enqueue(text: string, delivery: Delivery, options: PromptOptions): Promise<Disposition> {
    const { state, inbox } = this.parts;
    while (state.phase === "reloading") await state.activity?.over;
    state.requireOpen();

    const command = this.commandIn(text);
    if (command) {
      throw new Error(
        `/${command.name} is a command, so it cannot be queued. Send it as a prompt.`,
      );
    }

    const message = await this.compose(text, { ...options, streamingBehavior: delivery });
    if (!message) return "handled";
    inbox.add(delivery, message);
    return "queued";
  }

  sendUserMessage(content: string | UserContent[], options: UserMessageOptions): Promise<void> {
    return this.prompt(textOf(content, "\n"), {
      images: imagesOf(content),
      streamingBehavior: options.deliverAs,
      expandPromptTemplates: options.expandPromptTemplates ?? false,
      source: "extension",
    });
  }

  async sendCustomMessage(input: CustomMessageInput, options: CustomMessageOptions): Promise<void> {
    const { state, inbox } = this.parts;
    const { triggerTurn = state.isStreaming, deliverAs = "steer" } = options;
    const message = customMessage(input);

    if (deliverAs === "nextTurn") inbox.forNextPrompt.push(message);
    else if (triggerTurn) await state.track(this.send(message, { streamingBehavior: deliverAs }));
    else inbox.addAside(message);
  }

  /** What may follow a slash. */
  commands(): SlashCommandInfo[] {
    const { hooks, resources } = this.parts;
    const commands = hooks.extensions.commands();

    for (const { name, description, argumentHint, sourceInfo } of resources.getPrompts().prompts) {
      commands.push({ name, description, argumentHint, source: "prompt", sourceInfo });
    }
    for (const { name, description, sourceInfo } of resources.getSkills().skills) {
      commands.push({ name: `skill:${name}`, description, source: "skill", sourceInfo });
    }
    return commands;
  }

  /** The extension's command that a text calls, if it calls one. */
  private commandIn(text: string): { name: string; args: string } | undefined {
    const [, name, args = ""] = SLASH_COMMAND.exec(text) ?? [];
    if (!name) return undefined;

    const isKnown = this.parts.hooks.extensions.commands().some((one) => one.name === name);
    return isKnown ? { name, args } : undefined;
  }

  private async submit(text: string, options: PromptOptions): Promise<void> {
    const message = await this.compose(text, options);
    if (message) await this.send(message, options);
    else options.preflightResult?.("handled");
  }

  /** Lets extensions change the input, then expands it. `undefined` means that one took it. */
  private async compose(text: string, options: PromptOptions): Promise<UserMessage | undefined> {
    const { state, hooks, resources } = this.parts;
    const input = {
      type: "input" as const,
      text,
      images: options.images,
      source: options.source ?? "interactive",
      streamingBehavior: state.isStreaming ? options.streamingBehavior : undefined,
    };

    for await (const result of hooks.results(input)) {
      if (result.action === "handled") return undefined;
      if (result.action !== "transform") continue;
      input.text = String(result.text);
      input.images = result.images ?? input.images;
    }

    let expanded = input.text;
    if (options.expandPromptTemplates !== false) {
      expanded = expandPrompt(expanded, { ...resources.getSkills(), ...resources.getPrompts() });
    }
    if (!expanded.trim() && !input.images?.length) {
      throw new Error("The message is empty. Give it some text or an image.");
    }
    if (!options.attachMentions || !text.includes("@")) return userMessage(expanded, input.images);

    const { attachMentions } = await import("./attach.ts");
    const attached = await attachMentions(this.parts, text);
    return userMessage(expanded + attached.text, [...(input.images ?? []), ...attached.images]);
  }

  private async send(message: QueuedMessage, options: PromptOptions): Promise<void> {
    const { state, inbox, choice } = this.parts;
    while (state.activity && !state.isStreaming) {
      const isDue = await this.hold(message, options);
      if (!isDue) return options.preflightResult?.("queued");
    }

    state.requireOpen();
    if (state.isStreaming) return this.queue(message, options);

    choice.requireModel();
    const opening = [message, ...inbox.forNextPrompt.splice(0)];
    const run = state.occupy("running", (signal) => new Run(this.parts, signal).complete(opening));
    options.preflightResult?.("started");
    await run;
  }

  private queue(message: QueuedMessage, options: PromptOptions): void {
    if (!options.streamingBehavior) {
      throw new Error(
        "The agent is working. " +
          'Set streamingBehavior to "steer" or "followUp" to queue the message.',
      );
    }
    this.parts.inbox.add(options.streamingBehavior, message);
    options.preflightResult?.("queued");
  }

  /** Waits for the present activity. Resolves to whether the message should go ahead after it. */
  private async hold(message: QueuedMessage, options: PromptOptions): Promise<boolean> {
    const { state, inbox } = this.parts;
    const { activity } = state;

    let isDue = true;
    // To its caller a run that is settling is over, so that wait is not shown.
    if (activity?.phase === "settling") await activity.over;
    else if (activity) {
      isDue = await inbox.hold(message, options.streamingBehavior ?? "followUp", activity);
    }

    state.requireOpen();
    return isDue;
  }
}

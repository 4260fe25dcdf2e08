import { existsSync } from "node:fs";
import type { ImageContent } from "../../../protocol/messages.ts";
import type { Delivery } from "../../../session/hooks.ts";
import { nearest } from "../../../support/text.ts";
import type { CommandTable } from "../commands/table.ts";
import type { Connection } from "../connection.ts";
import type { Display } from "../screen/display.ts";
import type { Feedback } from "../screen/feedback.ts";
import { type Composer, messagesIn } from "./composer.ts";

interface SenderParts {
  connection: Connection;
  display: Display;
  feedback: Feedback;
  composer: Composer;
  commands: CommandTable;
}

/** Captures the one or two marks, and the command. */
const SHELL_COMMAND = /^(!!?)\s*(.*)$/s;
/** Captures the name, and any argument. */
const SLASH_COMMAND = /^\/([^\s/]+)(?:\s+(.*))?$/s;

/** Turns what the user submits into a shell command, a slash command or a prompt. */
export class Sender {
  constructor(private readonly parts: SenderParts) {}

  async submit(text: string, delivery: Delivery, images: ImageContent[] = []): Promise<void> {
    const { display, feedback, composer } = this.parts;
    if (!text) return;
    composer.remember(text);
    display.scrollToEnd();

    const [first = "", ...later] = messagesIn(text);
    await feedback.attempt(() => this.dispatch(first, delivery, images));
    for (const message of later) {
      await feedback.attempt(() => this.dispatch(message, "followUp", []));
    }
  }

  private dispatch(text: string, delivery: Delivery, images: ImageContent[]): unknown {
    const [, marks, command] = SHELL_COMMAND.exec(text) ?? [];
    if (marks) return this.runShell(text, command, marks === "!!");

    const [, name, argument] = SLASH_COMMAND.exec(text) ?? [];
    if (name && this.parts.commands.has(name)) return this.parts.commands.run(name, argument);
    if (name && this.isMistyped(name)) throw this.refuse(text, this.adviceOn(name));
    return this.prompt(text, delivery, images);
  }

  private async runShell(
    text: string,
    command: string | undefined,
    excludeFromContext: boolean,
  ): Promise<void> {
    const { connection, display } = this.parts;
    if (display.isShellRunning) {
      throw this.refuse(text, "A command is running already. Wait for it, or stop it first.");
    }
    if (command) await connection.operate("bash", { command, excludeFromContext });
  }

  /** That of an extension, a template or a skill. */
  private isSessionCommand(name: string): boolean {
    return this.parts.connection.session.getCommands().some((one) => one.name === name);
  }

  /** A prompt may start with a path, such as `/tmp`. */
  private isMistyped(name: string): boolean {
    return !this.isSessionCommand(name) && !existsSync(`/${name}`);
  }

  private adviceOn(name: string): string {
    const known = this.parts.commands.offers().map((offer) => offer.name);
    const [close] = nearest(name, known);
    const advice = close ? `Did you mean /${close}?` : "/help lists them.";
    return `There is no command /${name}. ${advice}`;
  }

  /** The text goes back into the editor, so that nothing is lost. */
  private refuse(text: string, reason: string): Error {
    this.parts.composer.restore(text);
    return new Error(reason);
  }

  private async prompt(message: string, delivery: Delivery, given: ImageContent[]): Promise<void> {
    const { connection, composer } = this.parts;
    try {
      const images = [...given];
      for (const file of composer.imagesIn(message)) {
        const image = await this.readImage(file);
        if (image) images.push(image);
      }
      await connection.operate("prompt", {
        message,
        images,
        streamingBehavior: delivery,
        attachMentions: true,
      });
    } catch (error) {
      composer.restore(message);
      throw error;
    }
  }

  private async readImage(file: string): Promise<ImageContent | undefined> {
    const { session, settings } = this.parts.connection;
    const { attachFile } = await import("../../../tools/attachments.ts");
    const { image } = await attachFile(session.cwd, file, settings.images.autoResize);
    return image;
  }
}

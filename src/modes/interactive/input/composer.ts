import { existsSync } from "node:fs";
import { Editor } from "../../../components/editor/editor.tsx";
import { theme } from "../../../components/theme.ts";
import type { EditorComponent, EditorFactory } from "../../../extensions/ui-types.ts";
import type { AutocompleteProvider } from "../../../protocol/completion.ts";
import { type ImageContent, textOf } from "../../../protocol/messages.ts";
import type { Delivery } from "../../../session/hooks.ts";
import { nearest } from "../../../support/text.ts";
import { keybindings } from "../../../terminal/keybindings.ts";
import { PASTE_END, PASTE_START, pastedText } from "../../../terminal/keys.ts";
import type { App } from "../app.ts";
import { COMMANDS, commandOffers } from "../commands/table.ts";
import { createCompleter } from "./completion.ts";
import { droppedFiles } from "./dropped.ts";
import { PromptHistory } from "./history.ts";

const PLACEHOLDER = "Ask anything · / commands · @ files · ! shell";
/** In a draft, parts steering from follow-ups, so that a queue which was taken back can be sent again as it was. */
const DIVIDER = "--- afterwards ---";
const RECALLED_FROM_SESSION = 100;

/** The draft, and what becomes of it when it is sent. */
export class Composer {
  editor: EditorComponent;
  factory: EditorFactory | undefined;
  /** Earlier prompts, oldest first. */
  prompts: string[] = [];
  private completer: AutocompleteProvider | undefined;
  /** Images that were dropped or pasted. Each is attached to a prompt that still names it. */
  private readonly images = new Set<string>();

  constructor(
    private readonly app: App,
    private readonly onAppKey: (data: string) => boolean,
  ) {
    this.editor = new Editor(app.display.tui);
  }

  get draft(): string {
    return this.editor.getExpandedText?.() ?? this.editor.getText();
  }

  /** For a session that is new or was reloaded. */
  reset(): void {
    const { session } = this.app;
    const said = session.sessionManager
      .getContext()
      .messages.filter((message) => message.role === "user");
    const own = said.slice(-RECALLED_FROM_SESSION).map(({ content }) => textOf(content));
    this.prompts = [...new Set([...this.history().read(), ...own].reverse())].reverse();
    this.completer = createCompleter(session.cwd, () => commandOffers(this.app));
    this.useEditor(undefined);
  }

  useEditor(factory: EditorFactory | undefined): void {
    const { draft, app } = this;
    const borderColor = (text: string): string =>
      theme.fg(this.editor.getText().startsWith("!") ? "bashMode" : "border", text);
    const editor =
      factory?.(app.display.tui, { borderColor }, keybindings) ?? new Editor(app.display.tui);
    this.editor.dispose?.();
    Object.assign(this, { editor, factory });
    Object.assign(editor, {
      borderColor,
      onAppKey: this.onAppKey,
      placeholder: PLACEHOLDER,
      focused: true,
    });
    editor.onSubmit = (text) => void this.submit(text, "steer");
    editor.setText(draft);
    editor.setAutocompleteMaxVisible?.(app.settings.autocompleteMaxVisible);
    for (const text of this.prompts) editor.addToHistory?.(text);
    this.wrapCompleter((current) => current);
  }

  wrapCompleter(wrap: (current: AutocompleteProvider) => AutocompleteProvider): void {
    this.completer &&= wrap(this.completer);
    if (this.completer) this.editor.setAutocompleteProvider?.(this.completer);
  }

  handleInput(data: string): void {
    const pasted = pastedText(data);
    if (pasted !== undefined) this.paste(pasted);
    else if (this.editor instanceof Editor || !this.onAppKey(data)) this.editor.handleInput?.(data);
  }

  paste(text: string): void {
    const files = droppedFiles(text);
    for (const file of files ?? [])
      if (/\.(png|jpe?g|gif|webp)$/i.test(file)) this.images.add(file);
    const named = files?.map((file) => (/\s/.test(file) ? `"${file}" ` : `${file} `)).join("");
    this.editor.handleInput?.(PASTE_START + (named ?? text) + PASTE_END);
  }

  takeQueueBack(): void {
    const { session } = this.app;
    const { steering, followUp } = session.queue.texts();
    if (steering.length + followUp.length > 0) session.clearQueue();
    this.restore(
      ...steering,
      ...(steering.length > 0 && followUp.length > 0 ? [DIVIDER] : []),
      ...followUp,
    );
  }

  /** Puts text ahead of whatever has been typed since. */
  restore(...texts: string[]): void {
    if (texts.length > 0) this.editor.setText([...texts, this.draft].filter(Boolean).join("\n\n"));
  }

  async submit(text: string, delivery: Delivery, images: ImageContent[] = []): Promise<void> {
    const { app } = this;
    if (!text) return;
    this.prompts.push(text);
    this.editor.addToHistory?.(text);
    if (app.session.sessionManager.isPersisted()) this.history().add(text);
    app.display.viewport.top = undefined;
    const [first = "", ...later] = text.split(`\n${DIVIDER}\n`).map((part) => part.trim());
    await app.attempt(() => this.dispatch(first, delivery, images));
    for (const part of later) await app.attempt(() => this.dispatch(part, "followUp", []));
  }

  private async dispatch(
    text: string,
    delivery: Delivery,
    images: ImageContent[],
  ): Promise<unknown> {
    const { app } = this;
    const [, marks, command] = /^(!!?)\s*(.*)$/s.exec(text) ?? [];
    if (marks && app.isShellRunning)
      throw this.refuse(text, "A command is running already. Wait for it, or stop it first.");
    if (marks)
      return command && app.operate("bash", { command, excludeFromContext: marks === "!!" });
    const [, name = "", argument = ""] = /^\/([^\s/]+)(?:\s+(.*))?$/s.exec(text) ?? [];
    const isTheirs = name !== "" && app.session.getCommands().some((one) => one.name === name);
    // pi has no /help, so a user may have made their own.
    if (Object.hasOwn(COMMANDS, name) && !(isTheirs && name === "help"))
      return COMMANDS[name]?.run(app, argument);
    if (name && !isTheirs && !existsSync(`/${name}`)) {
      const [close] = nearest(
        name,
        commandOffers(app).map((offer) => offer.name),
      );
      throw this.refuse(
        text,
        `There is no command /${name}. ${close ? `Did you mean /${close}?` : "/help lists them."}`,
      );
    }
    return this.send(text, delivery, images).catch((error: unknown) => {
      this.restore(text);
      throw error;
    });
  }

  private refuse(text: string, reason: string): Error {
    this.restore(text);
    return new Error(reason);
  }

  private async send(
    message: string,
    streamingBehavior: Delivery,
    given: ImageContent[],
  ): Promise<void> {
    const { session, dock, settings } = this.app;
    const images = [...given];
    for (const file of [...this.images].filter((one) => message.includes(one))) {
      const { image } = await (await import("../../../tools/attachments.ts")).attachFile(
        session.cwd,
        file,
        settings.images.autoResize,
      );
      if (image) images.push(image);
    }
    const isHeld = session.phase === "compacting";
    if (isHeld) dock.held.push(message);
    await this.app
      .operate("prompt", { message, images, streamingBehavior })
      .finally(() => isHeld && dock.held.shift());
  }

  private history(): PromptHistory {
    return new PromptHistory(this.app.session.agentDir, this.app.session.cwd);
  }
}

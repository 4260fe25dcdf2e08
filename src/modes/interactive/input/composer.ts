import { Editor } from "../../../components/editor/editor.tsx";
import { foldedText } from "../../../components/editor/state.ts";
import { theme } from "../../../components/theme.ts";
import type { EditorComponent, EditorFactory, TUI } from "../../../extensions/ui-types.ts";
import type { AutocompleteProvider } from "../../../protocol/completion.ts";
import { textOf } from "../../../protocol/messages.ts";
import type { AgentSession } from "../../../session/agent-session.ts";
import { keybindings } from "../../../terminal/keybindings.ts";
import { PASTE_END, PASTE_START, pastedText } from "../../../terminal/keys.ts";
import { asTyped, splitAttachments } from "../../../tools/mentions.ts";
import type { CommandOffer } from "../commands/command.ts";
import type { Connection } from "../connection.ts";
import { createCompleter } from "./completion.ts";
import { droppedFiles } from "./dropped.ts";
import { PromptHistory } from "./history.ts";

interface ComposerHooks {
  onSubmit(text: string): void;
  /** Runs the application's action for a key, and says whether there was one. */
  onAppKey(data: string): boolean;
  commandOffers(): CommandOffer[];
}

const PLACEHOLDER = "Ask anything · / commands · @ files · ! shell";
/**
 * In a draft, parts steering from follow-ups, so that a queue which was taken back can be sent
 * again as it was.
 */
const DIVIDER = "--- afterwards ---";
const RECALLED_FROM_SESSION = 100;
const IMAGE_FILE = /\.(png|jpe?g|gif|webp)$/i;

/** The messages in a draft: one, unless it holds a queue that was taken back. */
export function messagesIn(draft: string): string[] {
  return draft.split(`\n${DIVIDER}\n`).map((part) => part.trim());
}

function promptsIn({ sessionManager: log }: AgentSession): string[] {
  const prompts = log.getContext().messages.filter((message) => message.role === "user");
  return prompts.slice(-RECALLED_FROM_SESSION).map(({ content }) => asTyped(textOf(content)));
}

function historyOf({ agentDir, cwd }: AgentSession): PromptHistory {
  return new PromptHistory(agentDir, cwd);
}

/** Of a text that comes more than once, the last stays. */
function withoutRepeats(texts: string[]): string[] {
  return [...new Set(texts.toReversed())].reverse();
}

function asWord(file: string): string {
  return /\s/.test(file) ? `"${file}" ` : `${file} `;
}

/** The draft, the editor that holds it, and the prompts that came before it. */
export class Composer {
  editor: EditorComponent;
  /** Set when the editor is an extension's. */
  factory: EditorFactory | undefined;
  /** Earlier prompts, oldest first. */
  prompts: string[] = [];
  private completer: AutocompleteProvider | undefined;
  /** The files of images that were dropped or pasted. */
  private readonly images = new Set<string>();
  /** The pastes that were folded, trimmed as a prompt is. */
  private readonly pastes = new Set<string>();
  private offered: string | undefined;

  constructor(
    private readonly connection: Connection,
    private readonly tui: TUI,
    private readonly hooks: ComposerHooks,
  ) {
    this.editor = new Editor(tui);
  }

  get draft(): string {
    return this.editor.getExpandedText?.() ?? this.editor.getText();
  }

  get isEmpty(): boolean {
    return this.editor.getText() === "";
  }

  /** For a session that is new or was reloaded. */
  reset(): void {
    const { session } = this.connection;
    const { prompts, pastes } = historyOf(session).read();
    for (const paste of pastes) this.pastes.add(paste);
    this.prompts = withoutRepeats([...prompts, ...promptsIn(session)]);
    this.completer = createCompleter(session.cwd, this.hooks.commandOffers);
    this.useEditor(undefined);
  }

  /** Moves the draft into a new editor: an extension's, or without a factory our own. */
  useEditor(factory: EditorFactory | undefined): void {
    const { draft, tui, borderColor } = this;
    const editor = factory?.(tui, { borderColor }, keybindings) ?? new Editor(tui);
    this.editor.dispose?.();
    this.editor = editor;
    this.factory = factory;

    const { onSubmit, onAppKey } = this.hooks;
    Object.assign(editor, {
      borderColor,
      onSubmit,
      onAppKey,
      placeholder: PLACEHOLDER,
      earlierPastes: this.pastes,
      focused: true,
    });

    editor.setText(draft);
    this.applySettings();
    for (const text of this.prompts) editor.addToHistory?.(text);
    if (this.completer) editor.setAutocompleteProvider?.(this.completer);
  }

  /** An extension's editor may have modes of its own, so it gets no vim keys. */
  applySettings(): void {
    const { editor, factory } = this;
    const { autocompleteMaxVisible, editorMode } = this.connection.settings;
    editor.setAutocompleteMaxVisible?.(autocompleteMaxVisible);
    if (!factory && editor instanceof Editor) editor.useVimKeys(editorMode === "vim");
  }

  wrapCompleter(wrap: (current: AutocompleteProvider) => AutocompleteProvider): void {
    if (!this.completer) return;
    this.completer = wrap(this.completer);
    // An extension's wrapper may give nothing back.
    if (this.completer) this.editor.setAutocompleteProvider?.(this.completer);
  }

  /** Puts back an earlier prompt, which goes again if the user's next key starts a command. */
  offer(text: string): void {
    this.editor.setText(asTyped(text));
    this.offered = this.draft;
  }

  handleInput(data: string): void {
    if (data.startsWith("/") && this.draft === this.offered) this.editor.setText("");
    this.offered = undefined;

    const pasted = pastedText(data);
    if (pasted !== undefined) {
      this.paste(pasted);
      return;
    }

    // Our editor, and any that extends it, offers each key to the application itself.
    const offersKeys = this.editor instanceof Editor;
    if (!offersKeys && this.hooks.onAppKey(data)) return;
    this.editor.handleInput?.(data);
  }

  paste(text: string): void {
    const files = droppedFiles(text);
    for (const file of files ?? []) {
      if (IMAGE_FILE.test(file)) this.images.add(file);
    }

    const inserted = files ? files.map(asWord).join("") : text;
    const folded = foldedText(inserted)?.trim();
    if (folded) this.pastes.add(folded);
    this.editor.handleInput?.(PASTE_START + inserted + PASTE_END);
  }

  /** The dropped or pasted images that a message still names. */
  imagesIn(message: string): string[] {
    return [...this.images].filter((file) => message.includes(file));
  }

  /** Adds to the earlier prompts. They outlast the program only if the session does. */
  remember(text: string): void {
    const { session } = this.connection;
    this.prompts.push(text);
    this.editor.addToHistory?.(text);
    if (session.sessionManager.isPersisted()) historyOf(session).add(text, this.pastes);
  }

  takeQueueBack(): void {
    const { session } = this.connection;
    const { steering, followUp } = session.queue.texts();
    if (steering.length === 0 && followUp.length === 0) return;
    void this.connection.operate("clear_queue", {});

    const hasBothKinds = steering.length > 0 && followUp.length > 0;
    if (hasBothKinds) this.restore(...steering, DIVIDER, ...followUp);
    else this.restore(...steering, ...followUp);
  }

  /** Puts text ahead of whatever has been typed since. */
  restore(...texts: string[]): void {
    // A command counts only at the start of a draft, so a later skill stays written out.
    const [first = "", ...later] = texts.map((text) => splitAttachments(text).words);
    this.editor.setText([asTyped(first), ...later, this.draft].filter(Boolean).join("\n\n"));
  }

  private readonly borderColor = (text: string): string => {
    const isShellCommand = this.editor.getText().startsWith("!");
    return theme.fg(isShellCommand ? "bashMode" : "border", text);
  };
}

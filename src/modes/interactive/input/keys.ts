import { runnerOf } from "../../../extensions/runner.ts";
import { type Action, keybindings } from "../../../terminal/keybindings.ts";
import { matchesKey } from "../../../terminal/keys.ts";
import { oneLine } from "../../../terminal/text.ts";
import { WHOLE_REPLY } from "../commands/copy.ts";
import type { CommandTable } from "../commands/table.ts";
import type { Connection } from "../connection.ts";
import type { Preferences } from "../preferences.ts";
import type { Display } from "../screen/display.ts";
import type { Feedback } from "../screen/feedback.ts";
import { editElsewhere, suspend } from "../screen/hand-over.ts";
import type { Questions } from "../screen/questions.ts";
import type { Composer } from "./composer.ts";
import type { Interrupts } from "./interrupts.ts";
import type { Sender } from "./sender.ts";

interface KeyParts {
  connection: Connection;
  display: Display;
  questions: Questions;
  feedback: Feedback;
  composer: Composer;
  preferences: Preferences;
  commands: CommandTable;
  sender: Sender;
  interrupts: Interrupts;
}

type Handler = () => unknown;

/** The keys that act on the application rather than on the draft. */
export class AppKeys {
  /** A key that is bound to two actions goes to the earlier one. */
  private readonly actions: Partial<Record<Action, Handler>>;

  constructor(private readonly parts: KeyParts) {
    const { display, composer, commands, interrupts } = parts;
    this.actions = {
      "app.interrupt": () => interrupts.interrupt(),
      "app.clear": () => interrupts.clear(),
      "app.exit": () => interrupts.exit(),
      "app.suspend": () => suspend(display),
      "app.message.followUp": () => this.sendAsFollowUp(),
      "app.message.dequeue": () => composer.takeQueueBack(),
      "app.tools.expand": () => display.openViewer(),
      "tui.altScreen.search": () => display.openViewer().startSearch(),
      "app.history.search": () => this.searchHistory(),
      "app.model.cycleForward": () => this.cycleModel("forward"),
      "app.model.cycleBackward": () => this.cycleModel("backward"),
      "app.thinking.cycle": () => this.cycleThinking(),
      "app.thinking.toggle": () => this.toggleThinking(),
      "app.editor.external": () => this.editDraftElsewhere(),
      "app.clipboard.pasteImage": () => this.pasteClipboard(),
      "app.message.copy": () => commands.run("copy", WHOLE_REPLY),
      "app.model.select": () => commands.run("model"),
      "app.session.new": () => commands.run("new"),
      "app.session.tree": () => commands.run("tree"),
      "app.session.fork": () => commands.run("fork"),
      "app.session.resume": () => commands.run("resume"),
    };
  }

  /** Says whether the key was one of them, or an extension's shortcut. */
  handle(data: string): boolean {
    const { feedback, interrupts } = this.parts;
    interrupts.nextKey();

    const handler = this.actionFor(data) ?? this.shortcutFor(data);
    if (!handler) return false;
    void feedback.attempt(handler);
    return true;
  }

  private actionFor(data: string): Handler | undefined {
    const handler = keybindings.lookUp(data, this.actions);
    // In a draft, the key that exits is the editor's: Ctrl+D deletes a character.
    if (handler === this.actions["app.exit"] && !this.parts.composer.isEmpty) return undefined;
    return handler;
  }

  private shortcutFor(data: string): Handler | undefined {
    const { extensions, link, context } = runnerOf(this.parts.connection.session);
    for (const extension of extensions) {
      for (const [key, { handler }] of extension.shortcuts) {
        if (matchesKey(data, key)) return () => link.guard(extension, key, () => handler(context));
      }
    }
    return undefined;
  }

  private sendAsFollowUp(): Promise<void> {
    const { composer, sender } = this.parts;
    const text = composer.draft.trim();
    composer.editor.setText("");
    return sender.submit(text, "followUp");
  }

  private async searchHistory(): Promise<void> {
    const { composer, questions } = this.parts;
    const newestFirst = [...new Set(composer.prompts.toReversed())];
    const text = await questions.pick({
      title: "Earlier prompts",
      choices: () => newestFirst.map((value) => ({ value, label: oneLine(value) })),
      search: true,
      query: oneLine(composer.draft),
      empty: "No prompts yet.",
    });
    if (text !== undefined) composer.editor.setText(text);
  }

  private async cycleModel(direction: "forward" | "backward"): Promise<void> {
    const { connection, feedback } = this.parts;
    const next = await connection.operate("cycle_model", { direction });
    if (!next) feedback.flash("There is no other model. /login adds a provider.");
  }

  private async cycleThinking(): Promise<void> {
    const { connection, feedback } = this.parts;
    const next = await connection.operate("cycle_thinking_level", {});
    if (!next) feedback.flash("This model does not think.");
  }

  private toggleThinking(): Promise<void> {
    const { connection, feedback, preferences } = this.parts;
    const hides = !connection.settings.hideThinkingBlock;
    feedback.flash(`Thinking is ${hides ? "hidden" : "shown"} from here on.`);
    return preferences.change("hideThinkingBlock", hides);
  }

  private async editDraftElsewhere(): Promise<void> {
    const { connection, display, composer } = this.parts;
    const edited = await editElsewhere(display, composer.draft, connection.settings.externalEditor);
    composer.editor.setText(edited);
  }

  private async pasteClipboard(): Promise<void> {
    const { readClipboard } = await import("../../../terminal/clipboard.ts");
    this.parts.composer.paste(await readClipboard());
  }
}

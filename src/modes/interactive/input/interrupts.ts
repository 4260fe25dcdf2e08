import { keyText } from "../../../terminal/keybindings.ts";
import type { CommandTable } from "../commands/table.ts";
import type { Connection } from "../connection.ts";
import type { Display } from "../screen/display.ts";
import type { Feedback } from "../screen/feedback.ts";
import type { Composer } from "./composer.ts";

interface InterruptParts {
  connection: Connection;
  display: Display;
  feedback: Feedback;
  composer: Composer;
  commands: CommandTable;
  quit(): void;
}

const TWICE_WITHIN_MS = { interrupt: 500, clear: 1500 };

/** A key that means more if it is pressed again at once. */
interface FirstPress {
  key: keyof typeof TWICE_WITHIN_MS;
  at: number;
}

/** The keys that stop and leave: by default Esc, Ctrl+C and Ctrl+D. */
export class Interrupts {
  private thisKey: FirstPress | undefined;
  private keyBefore: FirstPress | undefined;

  constructor(private readonly parts: InterruptParts) {}

  /** Called ahead of every key, so that two presses with another between them are not a pair. */
  nextKey(): void {
    this.keyBefore = this.thisKey;
    this.thisKey = undefined;
  }

  /** Stops what is going on. With nothing to stop and no draft, twice opens a picker. */
  async interrupt(): Promise<void> {
    const { connection, composer, commands } = this.parts;
    if (this.stopInnermost()) return;
    if (!composer.isEmpty || !this.isSecondPress("interrupt")) return;

    const { doubleEscapeAction } = connection.settings;
    if (doubleEscapeAction !== "none") await commands.run(doubleEscapeAction);
  }

  /** Clears the draft, or else stops what is going on, or else, pressed twice, quits. */
  clear(): void {
    const { feedback, composer } = this.parts;
    if (!composer.isEmpty) {
      composer.editor.setText("");
      return;
    }
    if (this.stopInnermost()) return;

    if (this.isSecondPress("clear")) this.exit();
    else feedback.flash(`${keyText("app.clear")} again to quit`, TWICE_WITHIN_MS.clear);
  }

  exit(): void {
    this.parts.quit();
  }

  /** False when nothing is going on. */
  private stopInnermost(): boolean {
    const { connection, display, feedback, composer } = this.parts;
    if (feedback.stopTask()) return true;

    if (display.isShellRunning) {
      void connection.operate("abort_bash", {});
      return true;
    }

    if (connection.session.isIdle) return false;
    composer.takeQueueBack();
    void connection.operate("abort", {});
    return true;
  }

  /** If it is not, it counts as the first. */
  private isSecondPress(key: FirstPress["key"]): boolean {
    const { keyBefore } = this;
    if (keyBefore?.key === key && Date.now() - keyBefore.at < TWICE_WITHIN_MS[key]) return true;

    this.thisKey = { key, at: Date.now() };
    return false;
  }
}

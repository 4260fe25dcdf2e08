import fs from "node:fs";
import { PALETTES, Theme, theme } from "../../../components/theme.ts";
import { readTheme } from "../../../components/theme-file.ts";
import { isLight, type Rgb, withTints } from "../../../components/tints.ts";
import { errorText } from "../../../support/errors.ts";
import type { Display } from "./display.ts";

const BACKGROUND_QUESTION = "\x1b]11;?\x07";
/** Captures the high byte of red, green and blue. */
const BACKGROUND_ANSWER = /^\x1b\]11;rgba?:([\da-f]{2})\w*\/([\da-f]{2})\w*\/([\da-f]{2})/i;
const ANSWER_WITHIN_MS = 150;
const WATCHING = { persistent: false, interval: 500 };

/** The themes on offer, and which of them is in use. */
export class Themes {
  /** By the name of the theme in each. */
  private readonly files = new Map<string, string>();
  private background: Rgb | undefined;
  private watchedFile: string | undefined;

  constructor(private readonly display: Display) {}

  load(files: string[]): void {
    this.files.clear();
    for (const file of files) {
      const found = this.read(file);
      if (found) this.files.set(found.name, file);
    }
  }

  names(): string[] {
    return [...new Set([...Object.keys(PALETTES), ...this.files.keys()])];
  }

  all(): { name: string; path?: string }[] {
    return this.names().map((name) => ({ name, path: this.files.get(name) }));
  }

  get(name: string): Theme | undefined {
    const file = this.files.get(name);
    if (file) return this.read(file);
    if (!Object.hasOwn(PALETTES, name)) return undefined;
    return new Theme(name, PALETTES[name] ?? {});
  }

  /** Takes a name, or a `light/dark` pair. Returns why it could not. */
  use(wanted: string | Theme): string | undefined {
    const chosen = typeof wanted === "string" ? this.get(this.nameIn(wanted)) : wanted;
    if (!chosen) return `There is no theme "${wanted}". There are: ${this.names().join(", ")}.`;

    theme.become(withTints(chosen, this.background));
    this.watch(chosen.name);
    this.display.drawSoon();
    return undefined;
  }

  /** Asks the terminal for its background colour, which tints diffs and decides a pair. */
  senseBackground(): Promise<void> {
    const { listeners, terminal } = this.display;
    return new Promise((resolve) => {
      // The listener stays, so that a late answer is not typed into the editor.
      listeners.add((data) => {
        const answer = BACKGROUND_ANSWER.exec(data);
        if (!answer) return undefined;

        this.background = answer.slice(1).map((channel) => Number.parseInt(channel, 16));
        theme.become(withTints(theme, this.background));
        resolve();
        return { consume: true };
      });

      terminal.write(BACKGROUND_QUESTION);
      // If loading has used up the time, an answer that is waiting to be read still counts.
      setTimeout(() => setImmediate(resolve), ANSWER_WITHIN_MS);
    });
  }

  private nameIn(nameOrPair: string): string {
    const names = nameOrPair.split("/");
    const name = isLight(this.background) ? names[0] : names.at(-1);
    return name?.trim() ?? "";
  }

  /** Edits to the file of the theme in use show at once. */
  private watch(name: string): void {
    if (this.watchedFile) fs.unwatchFile(this.watchedFile);
    this.watchedFile = this.files.get(name);
    if (this.watchedFile) fs.watchFile(this.watchedFile, WATCHING, () => this.use(name));
  }

  private read(file: string): Theme | undefined {
    try {
      return readTheme(file);
    } catch (error) {
      this.display.note(`A theme is not loaded. ${errorText(error)}`, "warning");
      return undefined;
    }
  }
}

import fs from "node:fs";
import { PALETTES, Theme, theme } from "../../../components/theme.ts";
import { readTheme } from "../../../components/theme-file.ts";
import { errorText } from "../../../support/errors.ts";
import type { Display } from "./display.ts";

const ANSWER_WITHIN_MS = 150;

/** The themes on offer, and which of them is in use. */
export class Themes {
  private files = new Map<string, string>();
  private isLight: boolean | undefined;
  private watched: string | undefined;

  constructor(private readonly display: Display) {}

  load(files: string[]): void {
    this.files = new Map(files.flatMap((file) => this.read(file).map(({ name }) => [name, file])));
  }

  all(): { name: string; path?: string }[] {
    return [...new Set([...Object.keys(PALETTES), ...this.files.keys()])].map((name) => ({
      name,
      path: this.files.get(name),
    }));
  }

  get(name: string): Theme | undefined {
    const file = this.files.get(name);
    if (file) return this.read(file)[0];
    return Object.hasOwn(PALETTES, name) ? new Theme(name, PALETTES[name] ?? {}) : undefined;
  }

  /** Takes a name, or a `light/dark` pair. Returns why it could not. */
  use(wanted: string | Theme): string | undefined {
    const chosen =
      typeof wanted === "string"
        ? this.get(
            wanted
              .split("/")
              .at(this.isLight ? 0 : -1)
              ?.trim() ?? "",
          )
        : wanted;
    if (!chosen)
      return `There is no theme "${wanted}". There are: ${this.all()
        .map(({ name }) => name)
        .join(", ")}.`;
    theme.become(chosen);
    if (this.watched) fs.unwatchFile(this.watched);
    this.watched = this.files.get(chosen.name);
    if (this.watched)
      fs.watchFile(this.watched, { persistent: false, interval: 500 }, () => this.use(chosen.name));
    this.display.drawSoon();
    return undefined;
  }

  /** Asks the terminal for its background colour, which decides between the two themes of a pair. */
  senseBackground(): Promise<void> {
    const { listeners, terminal } = this.display;
    return new Promise((resolve) => {
      listeners.add((data) => {
        const [, ...channels] = /^\x1b\]11;rgba?:(\w\w)\w*\/(\w\w)\w*\/(\w\w)/.exec(data) ?? [];
        if (channels.length === 0) return undefined;
        this.isLight =
          channels.reduce((sum, channel) => sum + Number.parseInt(channel, 16), 0) > 3 * 128;
        resolve();
        return { consume: true };
      });
      terminal.write("\x1b]11;?\x07");
      setTimeout(resolve, ANSWER_WITHIN_MS);
    });
  }

  private read(file: string): Theme[] {
    try {
      return [readTheme(file)];
    } catch (error) {
      this.display.note(`A theme is not loaded. ${errorText(error)}`, "warning");
      return [];
    }
  }
}

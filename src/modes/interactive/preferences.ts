import path from "node:path";
import { look } from "../../components/look.ts";
import { setTrueColour } from "../../components/theme.ts";
import type { ResolvedSettings } from "../../config/settings.ts";
import { capabilitiesOf } from "../../terminal/capabilities.ts";
import { keybindings } from "../../terminal/keybindings.ts";
import { displayable } from "../../terminal/text.ts";
import type { Connection } from "./connection.ts";
import type { Composer } from "./input/composer.ts";
import type { Display } from "./screen/display.ts";
import type { Themes } from "./screen/themes.ts";

interface PreferenceParts {
  connection: Connection;
  display: Display;
  themes: Themes;
  composer: Composer;
}

function applyLook({ terminal, markdown, outputPad, editorPaddingX }: ResolvedSettings): void {
  const { images, hyperlinks, trueColor } = capabilitiesOf(terminal);
  setTrueColour(trueColor);

  look.codeIndent = displayable(markdown.codeBlockIndent).replaceAll("\n", "");
  look.mermaid = markdown.mermaid;
  look.isPadded = outputPad > 0;
  look.editorPadding = editorPaddingX;
  look.images = terminal.showImages && images;
  look.imageColumns = terminal.imageWidthCells;
  look.hasLinks = hyperlinks;
}

/** Keeps the interface in step with the user's settings, keys and themes. */
export class Preferences {
  constructor(
    private readonly parts: PreferenceParts,
    /** Goes before the theme in the settings, until the user changes that. */
    private themeOverride: string | undefined,
  ) {
    parts.display.terminal.onIdentity = () => this.fitToTerminal();
  }

  /** A name, or a `light/dark` pair. */
  get theme(): string {
    return this.themeOverride ?? this.parts.connection.settings.theme;
  }

  /** Reads the files of keys and themes, for a session that is new or was reloaded. */
  load(): void {
    const { connection, display, themes } = this.parts;
    const { agentDir, resourceLoader } = connection.session;

    const problems = keybindings.load(path.join(agentDir, "keybindings.json"));
    for (const { message, type } of problems) display.note(message, type);

    themes.load(resourceLoader.getThemes().themes.map((source) => source.path));
    this.apply();
  }

  /** The change shows at once. Resolves when it is saved. */
  async change(key: string, value: unknown): Promise<void> {
    const saving = this.parts.connection.operate("set_setting", { key, value });
    if (key === "theme") this.themeOverride = undefined;
    this.apply();
    await saving;
  }

  private fitToTerminal(): void {
    if (this.parts.display.terminal.isOldKitty) look.images = false;
  }

  private apply(): void {
    const { connection, display, themes, composer } = this.parts;
    const { settings } = connection;

    applyLook(settings);
    this.fitToTerminal();
    display.terminal.screen.paintsCursor = !settings.showHardwareCursor;
    display.scrollbar = settings.fullscreenScrollbar;
    display.pointer.wheelRows = settings.fullscreenWheelScrollLines;
    display.pointer.copiesOnRelease = settings.fullscreenCopyOnSelect;

    const problem = themes.use(this.theme);
    if (problem) display.note(problem, "warning");

    display.transcript.painter.hidesThinking = settings.hideThinkingBlock;
    display.transcript.painter.forget();
    composer.applySettings();
  }
}

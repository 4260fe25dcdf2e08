import { accent } from "../../../components/theme.ts";
import type { Block } from "../../../components/transcript/blocks.ts";
import { Scrollback } from "../../../components/transcript/scrollback.ts";
import { withScrollbar } from "../../../components/transcript/scrollbar.ts";
import { Transcript } from "../../../components/transcript/transcript.ts";
import { Viewer } from "../../../components/transcript/viewer.ts";
import { Viewport } from "../../../components/transcript/viewport.ts";
import type { Component, InputListener, TUI } from "../../../extensions/ui-types.ts";
import type { NoticeLevel } from "../../../protocol/ui.ts";
import { errorText } from "../../../support/errors.ts";
import { inert } from "../../../support/text.ts";
import { forgetPictures } from "../../../terminal/graphics.ts";
import { keyText } from "../../../terminal/keybindings.ts";
import { isKeyRelease, matchesKey, printable } from "../../../terminal/keys.ts";
import { parseMouse } from "../../../terminal/mouse.ts";
import { Terminal } from "../../../terminal/terminal.ts";
import { oneLine, truncateToWidth } from "../../../terminal/text.ts";
import { Frames } from "./frames.ts";
import { hostedRows } from "./hosting.ts";
import { Overlays } from "./overlays.ts";
import { Pointer, type Scrollable } from "./pointer.ts";
import { tuiOf } from "./tui.ts";

/** What stays at the bottom of the screen. `panel` takes the editor's place. */
export interface Bottom {
  rows(width: number, panel: readonly string[] | undefined): readonly string[];
  handleInput(data: string): void;
  editor(): Component;
}

/** What takes the editor's place. */
export interface PanelComponent extends Component {
  /** Its text, while that is too long for the screen. */
  overflow?(): Scrollable | undefined;
}

/** A question that opens while the user is typing takes no keys until they pause this long. */
const TYPING_PAUSE_MS = 700;
/** Anything but Ctrl+C, Esc and the keys that are sent as an escape sequence. */
const PLAIN_KEY = /^[^\x03\x1b]/;
const NEVER = Number.NEGATIVE_INFINITY;
const INTERRUPTED_EXIT_CODE = 130;

/** Decides what is on the screen, and who gets each key. */
export class Display {
  readonly transcript = new Transcript();
  readonly viewport = new Viewport(this.transcript, () => this.transcript.isExpanded);
  readonly terminal = new Terminal(
    (data) => this.receive(data),
    () => this.drawIn(0),
  );
  readonly overlays = new Overlays(() => this.drawSoon());
  readonly pointer = new Pointer(() => this.drawSoon());
  readonly listeners = new Set<InputListener>();
  readonly tui: TUI = tuiOf(this);
  scrollbar: "auto" | "always" | "hidden" = "auto";
  private readonly frames = new Frames(() => this.draw());
  private bottom: Bottom | undefined;
  private panels: PanelComponent[] = [];
  private viewer: Viewer | undefined;
  private scrollback = new Scrollback(this.transcript);
  /** After the transcript was replaced: how many screens of it are still to be printed. */
  private backlog: number | undefined;
  private readonly earlyKeys: string[] = [];
  /** When the last key came, if it was a character for the editor. */
  private typedAt = NEVER;
  /** A panel has opened, but the user may not have noticed. */
  private mayBeTypingOn = false;

  constructor(public isFullscreen: boolean) {}

  /** What gets the next key. */
  get focused(): Component | undefined {
    return this.overlays.focused ?? this.panels.at(-1) ?? this.bottom?.editor();
  }

  /** Whether a `!command` of the user's is running. */
  get isShellRunning(): boolean {
    return this.transcript.isShellRunning;
  }

  start(): void {
    this.terminal.start(this.isFullscreen);
    this.drawIn(0);
  }

  /** Keys that were typed while the program was starting go to `bottom` now. */
  attach(bottom: Bottom): void {
    this.bottom = bottom;
    for (const data of this.earlyKeys.splice(0)) this.receive(data);
  }

  /** Prints what has not reached the scrollback yet, and gives the terminal back. */
  stop(printsTranscript: boolean): void {
    this.frames.cancel();
    if (printsTranscript && this.terminal.isActive) this.flush();
    this.terminal.stop();
  }

  setTitle(title: string): void {
    this.terminal.write(`\x1b]0;${oneLine(title)}\x07`);
  }

  async copy(text: string): Promise<void> {
    const { copyToClipboard } = await import("../../../terminal/clipboard.ts");
    await copyToClipboard(text, (data) => this.terminal.write(data));
  }

  add(block: Block): void {
    this.transcript.take({ type: "block", block });
    this.drawSoon();
  }

  note(text: string, level: NoticeLevel = "info"): void {
    this.add({ kind: "note", level, text: inert(text) });
  }

  /** The first block is a heading. Of the rest, the scrollback gets only the last few `screens`. */
  replace(blocks: Block[], screens: number): void {
    const usesScrollback = !this.isFullscreen && this.terminal.isActive;
    if (usesScrollback && this.transcript.length > 0) this.flush();

    forgetPictures();
    this.pointer.clear();
    this.transcript.reset(blocks);
    this.scrollToEnd();
    this.viewer = undefined;
    this.backlog = screens;
    this.drawIn(0);
  }

  scrollToEnd(): void {
    this.viewport.top = undefined;
  }

  /** Returns a function that closes the panel. */
  open(panel: PanelComponent): () => void {
    this.panels = [...this.panels, panel];
    this.mayBeTypingOn = this.panels.length === 1;
    this.viewer = undefined;
    panel.focused = true;
    this.drawIn(0);

    return () => {
      this.panels = this.panels.filter((other) => other !== panel);
      this.drawIn(0);
    };
  }

  openViewer(): Viewer {
    this.viewer = new Viewer(this.transcript, () => {
      this.viewer = undefined;
    });
    return this.viewer;
  }

  /** However often it is called, frames keep their distance. */
  drawSoon(): void {
    this.frames.drawSoon();
  }

  drawIn(delayMs: number): void {
    this.frames.drawIn(delayMs);
  }

  private draw(): void {
    const { columns: width, rows: height, isActive } = this.terminal;
    if (!isActive) return;

    this.takeUpBacklog();
    const bottom = this.bottomRows(width).slice(1 - height);
    if (this.viewer) this.drawFull(this.viewer.render(width, height), width);
    else if (this.hasMouse || this.overlays.isShowing) this.drawWhole(bottom, width, height);
    else this.drawBelowScrollback(bottom, width, height);
    this.terminal.reportMouse(this.hasMouse);
    this.terminal.reportReleases(this.focused?.wantsKeyRelease === true);
  }

  /**
   * A panel that overflows is drawn on the alternate screen, like a pager. On the main one, a
   * narrower window would push its first rows into the scrollback, where they cannot be erased.
   */
  private get overflow(): Scrollable | undefined {
    return this.viewer ? undefined : this.panels.at(-1)?.overflow?.();
  }

  /** Without reports, the wheel would send arrow keys, which move a question's choice. */
  private get hasMouse(): boolean {
    return this.isFullscreen || this.overflow !== undefined;
  }

  private bottomRows(width: number): readonly string[] {
    const top = this.panels.at(-1);
    const panel = top && hostedRows(top, width);
    if (this.bottom) return this.bottom.rows(width, panel);
    return panel ?? [];
  }

  private drawWhole(bottom: readonly string[], width: number, height: number): void {
    const room = height - bottom.length;
    const textWidth = this.isFullscreen && this.scrollbar === "always" ? width - 1 : width;
    const conversation = this.viewport.view(textWidth, room).map(({ text }) => text);
    const rows = [...conversation, ...bottom];

    const isScrolledUp = Boolean(this.viewport.top);
    if (isScrolledUp) {
      const hint = accent(`  ↓ ${keyText("tui.altScreen.bottom")} for the latest`);
      rows[room - 1] = truncateToWidth(hint, width);
    }
    this.drawFull(this.overlays.cover(rows, width), width);
  }

  private drawFull(rows: readonly string[], width: number): void {
    const { viewport } = this.viewer ?? this;
    const isCovered = !this.viewer && this.overlays.isShowing;
    const marked = this.pointer.mark({ rows, width, viewport, isCovered });
    const hasBar = this.wantsScrollbar && !isCovered;
    this.terminal.screen.drawFull(hasBar ? withScrollbar(marked, viewport, width) : marked);
  }

  private get wantsScrollbar(): boolean {
    if (!this.isFullscreen || this.viewer || this.scrollbar === "hidden") return false;
    return this.scrollbar === "always" || this.viewport.top !== undefined;
  }

  private drawBelowScrollback(bottom: readonly string[], width: number, height: number): void {
    // Live rows that a resize pushes off the screen can no longer be erased, so there are few.
    const mostLiveRows = Math.min(Math.floor(height / 2), height - 1 - bottom.length);
    const { settled, live } = this.scrollback.take(width, mostLiveRows);
    this.terminal.screen.draw(settled, [...live, ...bottom]);
  }

  /** Left until a frame needs it, so that an extension's header is in time for the heading. */
  private takeUpBacklog(): void {
    if (this.backlog === undefined) return;
    const { columns, rows } = this.terminal;
    this.scrollback = Scrollback.fromEnd(this.transcript, columns, rows * this.backlog);
    this.backlog = undefined;
  }

  private flush(): void {
    this.takeUpBacklog();
    const { settled } = this.scrollback.take(this.terminal.columns, 0);
    this.terminal.screen.draw(settled, []);
  }

  private receive(original: string): void {
    if (isKeyRelease(original) && !this.focused?.wantsKeyRelease) return;

    this.drawIn(0);
    try {
      const data = this.afterListeners(original);
      if (data !== undefined) this.route(data);
    } catch (error) {
      this.note(errorText(error), "error");
    }
  }

  /** The input as the listeners have changed it, or nothing if one of them took it. */
  private afterListeners(original: string): string | undefined {
    let data = original;
    for (const listener of this.listeners) {
      const outcome = listener(data);
      if (outcome?.consume) return undefined;
      data = outcome?.data ?? data;
    }
    return data;
  }

  private route(data: string): void {
    const mouse = this.hasMouse && parseMouse(data);
    if (mouse) return this.pointer.handle(mouse, this.overflow);
    if (this.pointer.handleKey(data)) return;

    const target = this.targetOf(data);
    const isTyped = !target && printable(data);
    this.typedAt = isTyped ? performance.now() : NEVER;

    const mayScroll = this.isFullscreen && !target;
    if (mayScroll && this.viewport.handleInput(data)) return;

    if (target) target.handleInput?.(data);
    else if (this.bottom) this.bottom.handleInput(data);
    else if (matchesKey(data, "ctrl+c")) process.exit(INTERRUPTED_EXIT_CODE);
    else this.earlyKeys.push(data);
  }

  /** What takes a key in the editor's place, if anything does. */
  private targetOf(data: string): Pick<Component, "handleInput"> | undefined {
    if (this.mayBeTypingOn) {
      const hasPaused = performance.now() - this.typedAt >= TYPING_PAUSE_MS;
      this.mayBeTypingOn = !hasPaused && PLAIN_KEY.test(data);
    }
    const panel = this.mayBeTypingOn ? undefined : this.panels.at(-1);
    return this.viewer ?? this.overlays.focused ?? panel;
  }
}

import { accent } from "../../../components/theme.ts";
import type { Block } from "../../../components/transcript/blocks.ts";
import { Scrollback } from "../../../components/transcript/scrollback.ts";
import { Transcript } from "../../../components/transcript/transcript.ts";
import { Viewer } from "../../../components/transcript/viewer.ts";
import { Viewport } from "../../../components/transcript/viewport.ts";
import type { Component, InputListener, TUI } from "../../../extensions/ui-types.ts";
import type { NoticeLevel } from "../../../protocol/ui.ts";
import { errorText } from "../../../support/errors.ts";
import { inert } from "../../../support/text.ts";
import { keyText } from "../../../terminal/keybindings.ts";
import { matchesKey, printable, wheelRows } from "../../../terminal/keys.ts";
import { Terminal } from "../../../terminal/terminal.ts";
import { truncateToWidth } from "../../../terminal/text.ts";
import { hostedRows } from "./hosting.ts";
import { Overlays } from "./overlays.ts";

/** What stays at the bottom of the screen. `panel` takes the editor's place. */
export interface Bottom {
  rows(width: number, panel: readonly string[] | undefined): readonly string[];
  handleInput(data: string): void;
}

const FRAME_MS = 40;
/** A question that opens while the user is typing takes no keys until they have paused this long. */
const TYPING_PAUSE_MS = 700;

/** Decides what is on the screen, when it is drawn, and who gets each key. */
export class Display {
  readonly transcript = new Transcript();
  readonly viewport = new Viewport(this.transcript, () => this.transcript.isExpanded);
  readonly terminal = new Terminal(
    (data) => this.receive(data),
    () => this.drawIn(0),
  );
  readonly overlays = new Overlays(() => this.drawSoon());
  readonly listeners = new Set<InputListener>();
  readonly tui: TUI = {
    terminal: this.terminal,
    requestRender: () => this.drawSoon(),
    stop: this.terminal.stop,
    start: () => this.start(),
    showOverlay: (component, options) => this.overlays.show(component, options),
    hasOverlay: () => this.overlays.isShowing,
    setFocus: (component) => this.overlays.focus(component),
  };
  private bottom: Bottom | undefined;
  private panels: Component[] = [];
  private viewer: Viewer | undefined;
  private scrollback = new Scrollback(this.transcript);
  /** After the transcript was replaced: how many screens of it are still to be printed. */
  private backlog: number | undefined;
  private early: string[] = [];
  private typing = { at: Number.NEGATIVE_INFINITY, goesOn: false };
  private frame = { drawnAt: 0, dueAt: Number.POSITIVE_INFINITY, cancel: (): void => {} };

  constructor(public isFullscreen: boolean) {}

  start(): void {
    this.terminal.start(this.isFullscreen);
    this.drawIn(0);
  }

  /** Keys that were typed while the program was starting go to `bottom` now. */
  attach(bottom: Bottom): void {
    this.bottom = bottom;
    for (const data of this.early.splice(0)) this.receive(data);
  }

  /** Prints what has not reached the scrollback yet, and gives the terminal back. */
  stop(printsTranscript: boolean): void {
    this.frame.cancel();
    if (printsTranscript && this.terminal.isActive) this.flush();
    this.terminal.stop();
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
    if (!this.isFullscreen && this.terminal.isActive && this.transcript.length > 0) this.flush();
    this.transcript.reset(blocks);
    this.viewport.top = undefined;
    this.viewer = undefined;
    this.backlog = screens;
    this.drawIn(0);
  }

  /** Returns a function that closes the panel. */
  open(panel: Component): () => void {
    this.panels = [...this.panels, panel];
    this.typing.goesOn = this.panels.length === 1;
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
    this.drawIn(this.frame.drawnAt + FRAME_MS - performance.now());
  }

  drawIn(delayMs: number): void {
    const { frame } = this;
    const dueAt = performance.now() + Math.max(0, delayMs);
    if (dueAt > frame.dueAt - 2) return;
    frame.cancel();
    frame.dueAt = dueAt;
    if (delayMs > 0) frame.cancel = clearTimeout.bind(null, setTimeout(this.draw, delayMs));
    else frame.cancel = clearImmediate.bind(null, setImmediate(this.draw));
  }

  private readonly draw = (): void => {
    const { terminal, overlays, viewport } = this;
    const { columns: width, rows: height, screen } = terminal;
    Object.assign(this.frame, { drawnAt: performance.now(), dueAt: Number.POSITIVE_INFINITY });
    if (!terminal.isActive) return;
    this.restart();
    const top = this.panels.at(-1);
    const panel = top && hostedRows(top, width);
    const bottom = (this.bottom?.rows(width, panel) ?? panel ?? []).slice(1 - height);
    if (this.viewer) screen.drawFull(this.viewer.render(width, height));
    else if (this.isFullscreen || overlays.isShowing) {
      const rows = [
        ...viewport.view(width, height - bottom.length).map(({ text }) => text),
        ...bottom,
      ];
      if (viewport.top)
        rows[height - bottom.length - 1] = truncateToWidth(
          accent(`  ↓ ${keyText("tui.altScreen.bottom")} for the latest`),
          width,
        );
      screen.drawFull(overlays.cover(rows, width));
    } else {
      // Live rows that a resize pushes off the screen can no longer be erased, so there are few of them.
      const { settled, live } = this.scrollback.take(
        width,
        Math.min(height >> 1, height - 1 - bottom.length),
      );
      screen.draw(settled, [...live, ...bottom]);
    }
  };

  /** Left until a frame needs it, so that an extension's header is in time for the heading. */
  private restart(): void {
    const { columns, rows } = this.terminal;
    if (this.backlog !== undefined)
      this.scrollback = Scrollback.fromEnd(this.transcript, columns, rows * this.backlog);
    this.backlog = undefined;
  }

  private flush(): void {
    this.restart();
    this.terminal.screen.draw(this.scrollback.take(this.terminal.columns, 0).settled, []);
  }

  private receive(original: string): void {
    this.drawIn(0);
    try {
      let data = original;
      for (const listener of this.listeners) {
        const outcome = listener(data);
        if (outcome?.consume) return;
        data = outcome?.data ?? data;
      }
      this.route(data);
    } catch (error) {
      this.note(errorText(error), "error");
    }
  }

  private route(data: string): void {
    const { typing, bottom } = this;
    typing.goesOn &&= performance.now() - typing.at < TYPING_PAUSE_MS && /^[^\x03\x1b]/.test(data);
    const target =
      this.viewer ?? this.overlays.focused ?? (typing.goesOn ? undefined : this.panels.at(-1));
    typing.at = !target && printable(data) ? performance.now() : Number.NEGATIVE_INFINITY;
    const mayScroll =
      this.isFullscreen && !this.viewer && (!target || wheelRows(data) !== undefined);
    if (mayScroll && this.viewport.handleInput(data)) return;
    if (target) target.handleInput?.(data);
    else if (bottom) bottom.handleInput(data);
    else if (matchesKey(data, "ctrl+c")) process.exit(130);
    else this.early.push(data);
  }
}

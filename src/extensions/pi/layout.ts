import { markdownRows } from "../../components/markdown/markdown.ts";
import { accent, muted, type Paint, plain, SPINNER_FRAMES, theme } from "../../components/theme.ts";
import { keybindings, keyText } from "../../terminal/keybindings.ts";
import { padToWidth, styledOnly, wrap } from "../../terminal/text.ts";
import type { Component, TUI } from "../ui-types.ts";

const SPINNER_FRAME_MS = 100;

function blankRows(count: number): string[] {
  return Array<string>(count).fill("");
}

export class Container implements Component {
  children: Component[] = [];

  addChild(child: Component): void {
    this.children.push(child);
  }

  removeChild(child: Component): void {
    this.children = this.children.filter((other) => other !== child);
  }

  clear(): void {
    this.children = [];
  }

  invalidate(): void {
    for (const child of this.children) child.invalidate?.();
  }

  render(width: number): string[] {
    return this.children.flatMap((child) => child.render(width));
  }
}

/** Pads its content, and paints the background. */
export class Box extends Container {
  constructor(
    private paddingX = 1,
    private readonly paddingY = 1,
    private background?: Paint,
  ) {
    super();
  }

  setPaddingX(paddingX: number): void {
    this.paddingX = paddingX;
  }

  setBgFn(background?: Paint): void {
    this.background = background;
  }

  override render(width: number): string[] {
    const { paddingX, paddingY, background } = this;
    const content = this.content(Math.max(1, width - 2 * paddingX));
    if (content.length === 0) return [];

    const blank = blankRows(paddingY);
    const indented = content.map((row) => " ".repeat(paddingX) + row);
    const rows = [...blank, ...indented, ...blank];
    if (!background) return rows;
    return rows.map((row) => background(padToWidth(row, width)));
  }

  protected content(width: number): string[] {
    return super.render(width);
  }
}

export class Text extends Box {
  readonly setCustomBgFn = this.setBgFn;

  constructor(
    protected text = "",
    paddingX = 1,
    paddingY = 1,
    background?: Paint,
  ) {
    super(paddingX, paddingY, background);
  }

  setText(text: string): void {
    this.text = text;
  }

  protected override content(width: number): string[] {
    if (!this.text.trim()) return [];
    return wrap(styledOnly(this.text), width);
  }
}

/** Drawn in the theme that is in use, whichever one it is given. */
export class Markdown extends Text {
  constructor(
    text: string,
    paddingX: number,
    paddingY: number,
    _theme?: unknown,
    private readonly style: { color?: Paint; bgColor?: Paint } = {},
  ) {
    super(text, paddingX, paddingY, style.bgColor);
  }

  protected override content(width: number): string[] {
    return markdownRows(this.text, width).map((row) => this.style.color?.(row) ?? row);
  }
}

export class Spacer implements Component {
  constructor(private lines = 1) {}

  setLines(lines: number): void {
    this.lines = lines;
  }

  invalidate(): void {}

  render(): string[] {
    return blankRows(this.lines);
  }
}

export class DynamicBorder implements Component {
  constructor(private readonly paint: Paint = (text) => theme.fg("border", text)) {}

  invalidate(): void {}

  render(width: number): string[] {
    return [this.paint("─".repeat(Math.max(1, width)))];
  }
}

/**
 * A spinner with a message. It asks for the next frame only while it is being drawn, so it leaves
 * no timer behind.
 */
export class Loader extends Text {
  onAbort?: () => void;
  private readonly controller = new AbortController();
  readonly signal = this.controller.signal;
  readonly setMessage = this.setText;
  private isTurning = true;

  constructor(
    private readonly tui: TUI,
    private readonly paintSpinner: Paint,
    private readonly paintMessage: Paint,
    message = "Working…",
  ) {
    super(message, 1, 0);
  }

  start(): void {
    this.isTurning = true;
  }

  stop(): void {
    this.isTurning = false;
  }

  dispose(): void {
    this.stop();
  }

  handleInput(data: string): void {
    if (!keybindings.matches(data, "tui.select.cancel")) return;
    this.controller.abort();
    this.onAbort?.();
  }

  protected override content(width: number): string[] {
    if (this.isTurning) this.tui.requestRender();

    const turn = Math.floor(Date.now() / SPINNER_FRAME_MS);
    const frame = SPINNER_FRAMES[turn % SPINNER_FRAMES.length] ?? "";
    return wrap(`${this.paintSpinner(frame)} ${this.paintMessage(this.text)}`, width);
  }
}

function withCancelHint(message: string): string {
  return message + muted(` · ${keyText("tui.select.cancel")} to stop`);
}

export class BorderedLoader extends Loader {
  constructor(tui: TUI, _theme: unknown, message: string, { cancellable = true } = {}) {
    super(tui, accent, cancellable ? withCancelHint : plain, message);
    if (!cancellable) this.handleInput = () => {};
  }

  override render(width: number): string[] {
    const rule = new DynamicBorder().render(width);
    return [...rule, ...super.render(width), ...rule];
  }
}

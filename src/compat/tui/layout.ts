import { markdownRows } from "../../components/markdown/markdown.ts";
import {
  accent,
  muted,
  type Paint,
  plain,
  SPINNER_FRAMES,
  type TextStyle,
  theme,
} from "../../components/theme.ts";
import type { Component, TUI } from "../../extensions/ui-types.ts";
import { keybindings, keyText } from "../../terminal/keybindings.ts";
import { padToWidth, styledOnly, truncateToWidth, wrap } from "../../terminal/text.ts";

const SPINNER_FRAME_MS = 100;

interface Indicator {
  frames?: string[];
  intervalMs?: number;
}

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

/** One row: the first line, cut to fit. */
export class TruncatedText extends Text {
  constructor(text: string, paddingX = 0, paddingY = 0) {
    super(text, paddingX, paddingY);
  }

  protected override content(width: number): string[] {
    const [first = ""] = styledOnly(this.text).split("\n");
    return [truncateToWidth(first, width, "...")];
  }
}

/** Our token for each paint of pi's Markdown theme. */
export const MARKDOWN_TOKENS = {
  heading: "mdHeading",
  link: "mdLink",
  linkUrl: "mdLinkUrl",
  code: "mdCode",
  codeBlock: "mdCodeBlock",
  codeBlockBorder: "mdCodeBlockBorder",
  quote: "mdQuote",
  quoteBorder: "mdQuoteBorder",
  hr: "mdHr",
  listBullet: "mdListBullet",
};

type MarkdownTheme = Record<string, Paint | undefined>;

interface ProseStyle extends TextStyle {
  color?: Paint;
  bgColor?: Paint;
}

export class Markdown extends Text {
  private drawn = { look: "", text: "", rows: [] as string[] };

  constructor(
    text: string,
    paddingX: number,
    paddingY: number,
    private readonly theme: MarkdownTheme = {},
    private readonly style: ProseStyle = {},
    private readonly options: { transform?(markdown: string, width: number): string } = {},
  ) {
    super(text, paddingX, paddingY, style.bgColor);
  }

  override invalidate(): void {
    this.drawn.look = "";
  }

  protected override content(width: number): string[] {
    const { text } = this;
    const look = `${width} ${theme.version}`;
    const isCurrent = look === this.drawn.look && text === this.drawn.text;
    if (!isCurrent) this.drawn = { look, text, rows: this.draw(width) };
    return this.drawn.rows;
  }

  private draw(width: number): string[] {
    const paints = { ...this.theme };
    for (const [name, token] of Object.entries(MARKDOWN_TOKENS)) paints[token] = this.theme[name];

    const text = this.options.transform?.(this.text, width) ?? this.text;
    const rows = theme.drawWith(paints, () => markdownRows(text, width));
    const { color = plain } = this.style;
    return rows.map((row) => color(theme.style(row, this.style)));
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
    private indicator: Indicator = {},
  ) {
    super(message, 1, 0);
  }

  setIndicator(indicator: Indicator = {}): void {
    this.indicator = indicator;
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

    const { frames = SPINNER_FRAMES, intervalMs = SPINNER_FRAME_MS } = this.indicator;
    const frame = frames[Math.floor(Date.now() / intervalMs) % frames.length] ?? "";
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

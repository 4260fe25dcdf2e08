import { Chalk, type ForegroundColorName, type ModifierName } from "chalk";
import type { ThinkingLevel } from "../protocol/model.ts";
import { capabilitiesOf } from "../terminal/capabilities.ts";
import { type Color, colorOf, hexOf, rgbOf } from "./colour-values.ts";

/** A hex colour, an index into the 256, one of chalk's names, or "" for the terminal's own. */
export type Colour = string | number;
export type Palette = Record<string, Colour>;
export type Paint = (text: string) => string;

const ATTRIBUTES = ["bold", "dim", "italic", "underline", "inverse", "strikethrough"] as const;
type Attribute = (typeof ATTRIBUTES)[number];

/** A colour is a token's name, or a value. */
export type TextStyle = Partial<Record<"fg" | "bg", string | Color> & Record<Attribute, boolean>>;

/** The tokens are those of pi's theme files. Here each takes one of a few inks. */
const TOKENS = {
  accent: [
    "accent",
    "borderAccent",
    "mdHeading",
    "mdListBullet",
    "customMessageLabel",
    "syntaxKeyword",
    "thinkingHigh",
    "thinkingXhigh",
    "thinkingMax",
  ],
  muted: [
    "muted",
    "dim",
    "thinkingText",
    "toolOutput",
    "toolDiffContext",
    "mdLinkUrl",
    "mdQuote",
    "syntaxComment",
    "scrollbarTrack",
  ],
  line: [
    "border",
    "borderMuted",
    "mdHr",
    "mdQuoteBorder",
    "mdCodeBlockBorder",
    "thinkingOff",
    "thinkingMinimal",
    "thinkingLow",
    "thinkingMedium",
  ],
  green: ["success", "toolDiffAdded", "syntaxString", "bashMode"],
  red: ["error", "toolDiffRemoved"],
  yellow: ["warning", "syntaxNumber"],
  blue: ["mdLink", "syntaxFunction"],
  cyan: ["mdCode", "syntaxType", "syntaxVariable"],
  panel: [
    "selectedBg",
    "userMessageBg",
    "customMessageBg",
    "toolPendingBg",
    "toolSuccessBg",
    "toolErrorBg",
  ],
};

type Ink = keyof typeof TOKENS;

function paletteOf(inks: Record<Ink, Colour>): Palette {
  const palette: Palette = {};
  for (const [ink, tokens] of Object.entries(TOKENS)) {
    for (const token of tokens) palette[token] = inks[ink as Ink];
  }
  return palette;
}

export const PALETTES: Record<string, Palette> = {
  system: paletteOf({
    accent: "magenta",
    muted: "dim",
    line: "dim",
    green: "green",
    red: "red",
    yellow: "yellow",
    blue: "blue",
    cyan: "cyan",
    panel: "",
  }),
  dark: paletteOf({
    accent: "#f48fc0",
    muted: "#9a96a5",
    line: "#5a5566",
    green: "#8fd19e",
    red: "#ff8a85",
    yellow: "#ecc77a",
    blue: "#8ab8ff",
    cyan: "#7fd6d6",
    panel: "#2c2833",
  }),
  light: paletteOf({
    accent: "#b5236f",
    muted: "#6b6775",
    line: "#b3aebb",
    green: "#1c7a3a",
    red: "#bf2a22",
    yellow: "#8f6200",
    blue: "#1f5bc4",
    cyan: "#0b7285",
    panel: "#efecf2",
  }),
};

const chalk = new Chalk({ level: 2 });

/** It shows once the theme is next chosen. */
export function setTrueColour(isWanted: boolean): void {
  chalk.level = isWanted ? 3 : 2;
}
setTrueColour(capabilitiesOf({}).trueColor);

export const plain: Paint = (text) => text;

function paintOf(colour: Colour | undefined, isBackground: boolean): Paint {
  if (colour === "" || colour === undefined) return plain;
  // NO_COLOR is about colour, so faint and bold text stay.
  if (process.env.NO_COLOR && colour !== "dim") return plain;

  if (typeof colour === "number") {
    return isBackground ? chalk.bgAnsi256(colour) : chalk.ansi256(colour);
  }
  if (colour.startsWith("#")) return isBackground ? chalk.bgHex(colour) : chalk.hex(colour);
  return chalk[colour as ForegroundColorName | ModifierName] ?? plain;
}

/** The code that comes before any text, from a sample that was painted around a NUL. */
function openingCode(sample: string): string {
  return sample.split("\0")[0] ?? "";
}

export class Theme {
  /** Changes with the palette, to tell what was drawn in the old one from what is current. */
  version = 0;
  private paints = new Map<string, Paint>();
  /** By token or attribute: what stands in for it during `drawWith`. */
  private lent: Record<string, Paint | undefined> | undefined;

  constructor(
    public name: string,
    public palette: Palette,
  ) {}

  become({ name, palette }: Theme): void {
    this.name = name;
    this.palette = palette;
    this.paints = new Map();
    this.version++;
  }

  // These are bound, as extensions pass them around.
  fg = (token: string, text: string): string => this.apply(token, this.paint(token, false), text);
  bg = (token: string, text: string): string => this.paint(token, true)(text);
  bold: Paint = (text) => this.apply("bold", chalk.bold, text);
  italic: Paint = (text) => this.apply("italic", chalk.italic, text);
  underline: Paint = (text) => this.apply("underline", chalk.underline, text);
  inverse: Paint = (text) => chalk.inverse(text);
  strikethrough: Paint = (text) => this.apply("strikethrough", chalk.strikethrough, text);

  getFgAnsi = (token: string): string => openingCode(this.fg(token, "\0"));
  getBgAnsi = (token: string): string => openingCode(this.bg(token, "\0"));
  getColorMode = (): string => (chalk.level === 3 ? "truecolor" : "256color");
  getBashModeBorderColor = (): Paint => this.paint("bashMode", false);

  getThinkingBorderColor = (level: ThinkingLevel): Paint => {
    const capitalized = level.charAt(0).toUpperCase() + level.slice(1);
    return this.paint(`thinking${capitalized}`, false);
  };

  style = (text: string, style: TextStyle): string => {
    const paintFor = (given: TextStyle["fg"], isBackground: boolean): Paint => {
      if (typeof given === "string") return this.paint(given, isBackground);
      return paintOf(given?.kind === "indexed" ? given.index : given && hexOf(given), isBackground);
    };

    const attributes = ATTRIBUTES.filter((name) => style[name]).map((name) => chalk[name]);
    const paints = [...attributes, paintFor(style.fg, false), paintFor(style.bg, true)];
    return paints.reduce((painted, paint) => paint(painted), text);
  };

  /** Judged by the panels' colour. One that leaves that to the terminal is taken to be dark. */
  get appearance(): "dark" | "light" {
    const { r, g, b } = rgbOf(colorOf(this.palette.userMessageBg ?? "", "#000"));
    return (r + g + b) / 3 > 127 ? "light" : "dark";
  }

  get colors(): Record<string, Color> {
    const [ink, paper] = this.appearance === "dark" ? ["#ddd", "#111"] : ["#111", "#eee"];
    const tokens = Object.entries({ text: "", ...this.palette });
    return Object.fromEntries(
      tokens.map(([token, colour]) => [token, colorOf(colour, token.endsWith("Bg") ? paper : ink)]),
    );
  }

  /** Draws with other paints for some tokens, as for a component that has a theme of its own. */
  drawWith<Drawn>(paints: Theme["lent"], draw: () => Drawn): Drawn {
    const before = this.lent;
    this.lent = paints;
    try {
      return draw();
    } finally {
      this.lent = before;
    }
  }

  private apply(name: string, own: Paint, text: string): string {
    const lent = this.lent?.[name];
    // A lent paint may well use this theme.
    return lent && text ? this.drawWith(undefined, () => lent(text)) : own(text);
  }

  private paint(token: string, isBackground: boolean): Paint {
    const key = `${token}:${isBackground}`;
    const known = this.paints.get(key);
    if (known) return known;

    const paint = paintOf(this.palette[token], isBackground);
    this.paints.set(key, paint);
    return paint;
  }
}

/** The theme in use. It stays one object, so whoever holds it sees a change. */
export const theme = new Theme("system", PALETTES.system ?? {});

export const muted: Paint = (text) => theme.fg("muted", text);
export const accent: Paint = (text) => theme.fg("accent", text);

export const SPINNER_FRAMES = [..."⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"];

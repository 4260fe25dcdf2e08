/** A colour that extensions can compute with. */
export type Color = { kind: "indexed"; index: number } | ({ kind: "rgb" } & Rgb);
type Rgb = { r: number; g: number; b: number };

const BASIC_NAMES = ["black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"];
const CUBE_START = 16;
const GREYS_START = 232;
const CUBE_LEVELS = [0, 95, 135, 175, 215, 255];

/** `usual` is a guess at the terminal's own colour, for a token that leaves it alone. */
export function colorOf(colour: string | number, usual = "#808080"): Color {
  if (typeof colour === "number") return { kind: "indexed", index: colour };
  if (BASIC_NAMES.includes(colour)) return colorOf(BASIC_NAMES.indexOf(colour));
  if (!colour.startsWith("#")) return colorOf(usual);

  const digits = colour.length === 4 ? colour.slice(1).replace(/./g, "$&$&") : colour.slice(1);
  const [r = 0, g = 0, b = 0] = Buffer.from(digits, "hex");
  return { kind: "rgb", r, g, b };
}

/** The first 16 depend on the terminal, so theirs are only typical values. */
export function rgbOf(color: Color): Rgb {
  if (color.kind === "rgb") return { r: color.r, g: color.g, b: color.b };

  const { index } = color;
  if (index >= GREYS_START) {
    const grey = 8 + 10 * (index - GREYS_START);
    return { r: grey, g: grey, b: grey };
  }
  if (index >= CUBE_START) {
    const level = (step: number) => CUBE_LEVELS[Math.floor((index - CUBE_START) / step) % 6] ?? 0;
    return { r: level(36), g: level(6), b: level(1) };
  }

  const [off, on] = index < 8 ? [0, 205] : [85, 255];
  const level = (bit: number) => (index & bit ? on : off);
  return { r: level(1), g: level(2), b: level(4) };
}

export function hexOf(color: Color): string {
  const { r, g, b } = rgbOf(color);
  return `#${Buffer.from([r, g, b].map(Math.round)).toString("hex")}`;
}

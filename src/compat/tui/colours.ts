import { createRequire } from "node:module";
import { type Color, colorOf, hexOf, rgbOf } from "../../components/colour-values.ts";
import { type TextStyle, theme } from "../../components/theme.ts";
import { perceptualHex } from "../../components/theme-file.ts";

export { hexOf as colorToHex, rgbOf as colorToRgb };

function culori(): typeof import("culori") {
  return createRequire(import.meta.url)("culori");
}

export const indexedColor = (index: number): Color => ({ kind: "indexed", index });
export const rgbColor = (r: number, g: number, b: number): Color => ({ kind: "rgb", r, g, b });
export const oklchColor = (l: number, c: number, h: number) => parseColor(`oklch(${l} ${c} ${h})`);
export const okhslColor = (h: number, s: number, l: number) => parseColor(`okhsl(${h} ${s} ${l})`);

export function parseColor(value: string | number): Color {
  const isPlain = typeof value === "number" || /^#([\da-f]{3}){1,2}$/i.test(value);
  const colour = isPlain ? value : perceptualHex(value);
  if (colour === undefined) throw new Error(`"${value}" is not a colour.`);
  return colorOf(colour);
}

export function colorToOklch(color: Color): { l: number; c: number; h: number } {
  const { l = 0, c = 0, h = 0 } = culori().oklch(hexOf(color)) ?? {};
  return { l, c, h };
}

export function mixColors(first: Color, second: Color, amount: number, space = "oklch"): Color {
  const { interpolate, formatHex } = culori();
  const between = interpolate([hexOf(first), hexOf(second)], space === "srgb" ? "rgb" : "oklch");
  return colorOf(formatHex(between(amount)));
}

export function styleText(text: string, style: TextStyle): string {
  return theme.style(text, style);
}

import { createRequire } from "node:module";
import path from "node:path";
import type { Okhsl } from "culori";
import * as Type from "typebox/type";
import { readJsonFile } from "../support/json-file.ts";
import { conforms, describeProblem, findProblems } from "../support/schema.ts";
import { type Colour, PALETTES, type Palette, Theme } from "./theme.ts";

const Colours = Type.Record(
  Type.String(),
  Type.Union([Type.String(), Type.Integer({ minimum: 0, maximum: 255 })]),
);
const ThemeFile = Type.Object({
  name: Type.Optional(Type.String()),
  vars: Type.Optional(Colours),
  colors: Colours,
});

const HEX = /^#([\da-f]{3}){1,2}$/i;
const OKHSL = /^okhsl\(\s*([\d.]+)(?:deg)?\s+([\d.]+%?)\s+([\d.]+%?)\s*\)$/;
/** A variable may name another. A chain longer than this is taken for a circle. */
const LONGEST_CHAIN = 20;

/** Reads one of pi's theme files. A token that it leaves out keeps the terminal's own colour. */
export function readTheme(file: string): Theme {
  const data = readJsonFile(file);
  if (!conforms(ThemeFile, data)) {
    const [problem] = findProblems(ThemeFile, data).map(describeProblem);
    throw new Error(`${file}: ${problem}.`);
  }

  const { name = path.basename(file, ".json"), vars = {}, colors } = data;
  const resolved = Object.entries(colors).map(([token, value]) => [
    token,
    resolveColour(value, vars, `${file}: colors.${token}`),
  ]);
  return new Theme(name, { ...PALETTES.system, ...Object.fromEntries(resolved) });
}

/** `origin` names the value in an error. */
function resolveColour(value: Colour, vars: Palette, origin: string, depth = 0): Colour {
  if (typeof value === "number" || value === "" || HEX.test(value)) return value;

  const isVariable = Object.hasOwn(vars, value) && depth < LONGEST_CHAIN;
  if (isVariable) return resolveColour(vars[value] ?? "", vars, origin, depth + 1);

  const hex = perceptualHex(value);
  if (!hex) throw new Error(`${origin}: "${value}" is neither a colour nor a name in vars.`);
  return hex;
}

/** The nearest hex colour to one such as `oklch(…)` or `okhsl(…)`. */
export function perceptualHex(text: string): string | undefined {
  if (!text.startsWith("ok")) return undefined;

  const culori: typeof import("culori") = createRequire(import.meta.url)("culori");
  const colour = parseOkhsl(text) ?? culori.parse(text);
  if (!colour) return undefined;
  return culori.formatHex(culori.clampChroma(colour, "oklch"));
}

function parseOkhsl(text: string): Okhsl | undefined {
  const match = OKHSL.exec(text);
  if (!match) return undefined;

  const [, hue, saturation = "", lightness = ""] = match;
  return { mode: "okhsl", h: Number(hue), s: parseShare(saturation), l: parseShare(lightness) };
}

/** Takes `0.5` or `50%`. */
function parseShare(text: string): number {
  const number = Number.parseFloat(text);
  return text.endsWith("%") ? number / 100 : number;
}

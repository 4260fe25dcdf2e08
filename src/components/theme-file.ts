import { createRequire } from "node:module";
import path from "node:path";
import * as Type from "typebox/type";
import { readJsonFile } from "../support/json-file.ts";
import { conforms, describeProblem, findProblems } from "../support/schema.ts";
import { type Colour, PALETTES, Theme } from "./theme.ts";

const Colours = Type.Record(
  Type.String(),
  Type.Union([Type.String(), Type.Integer({ minimum: 0, maximum: 255 })]),
);
const ThemeFile = Type.Object({
  name: Type.Optional(Type.String()),
  vars: Type.Optional(Colours),
  colors: Colours,
});

function perceptualHex(text: string): string | undefined {
  const culori: typeof import("culori") = createRequire(import.meta.url)("culori");
  const [, h, s, l] =
    /^okhsl\(\s*([\d.]+)(?:deg)?\s+([\d.]+%?)\s+([\d.]+%?)\s*\)$/.exec(text) ?? [];
  const share = (value = ""): number => Number.parseFloat(value) / (value.endsWith("%") ? 100 : 1);
  const colour = h
    ? { mode: "okhsl" as const, h: Number(h), s: share(s), l: share(l) }
    : culori.parse(text);
  return colour && culori.formatHex(culori.clampChroma(colour, "oklch"));
}

/** Reads one of pi's theme files. A token that it leaves out keeps the terminal's own colour. */
export function readTheme(file: string): Theme {
  const data = readJsonFile(file);
  if (!conforms(ThemeFile, data))
    throw new Error(`${file}: ${findProblems(ThemeFile, data).map(describeProblem)[0]}.`);
  const { name = path.basename(file, ".json"), vars = {}, colors } = data;
  const resolve = (token: string, value: Colour, depth = 0): Colour => {
    if (typeof value === "number" || /^(#([\da-f]{3}){1,2})?$/i.test(value)) return value;
    if (Object.hasOwn(vars, value) && depth < 20)
      return resolve(token, vars[value] ?? "", depth + 1);
    const hex = value.startsWith("ok") && perceptualHex(value);
    if (!hex)
      throw new Error(
        `${file}: colors.${token}: "${value}" is neither a colour nor a name in vars.`,
      );
    return hex;
  };
  return new Theme(name, {
    ...PALETTES.system,
    ...Object.fromEntries(
      Object.entries(colors).map(([token, value]) => [token, resolve(token, value)]),
    ),
  });
}

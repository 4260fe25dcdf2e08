// The backgrounds of a diff's rows. Only a colour near the terminal's own keeps all text readable.
import { type Palette, Theme } from "./theme.ts";

export type Rgb = readonly number[];

const GREEN: Rgb = [46, 190, 80];
const RED: Rgb = [248, 70, 70];
const STRENGTH = { row: 0.15, word: 0.36 };
const MID_GREY = 128;

/** What the built-in themes are made for, while the terminal has not said what it has. */
const USUAL_BACKGROUNDS = new Map<string, Rgb>([
  ["dark", [27, 25, 33]],
  ["light", [255, 255, 255]],
]);

/** The nearest of 256 colours to a faint tint is a grey, so these are chosen by hand. */
const INDEXED = {
  dark: { addedRow: 22, addedWord: 28, removedRow: 52, removedWord: 88 },
  light: { addedRow: 194, addedWord: 157, removedRow: 224, removedWord: 217 },
};

export function isLight(background: Rgb | undefined): boolean {
  const total = background?.reduce((sum, channel) => sum + channel, 0) ?? 0;
  return total / 3 > MID_GREY;
}

function blend(background: Rgb, colour: Rgb, strength: number): string {
  const channels = background.map((base, index) => {
    const mixed = base + ((colour[index] ?? 0) - base) * strength;
    return Math.round(mixed).toString(16).padStart(2, "0");
  });
  return `#${channels.join("")}`;
}

function tintsOn(background: Rgb, hasTrueColour: boolean): Palette {
  if (!hasTrueColour) return isLight(background) ? INDEXED.light : INDEXED.dark;
  return {
    addedRow: blend(background, GREEN, STRENGTH.row),
    addedWord: blend(background, GREEN, STRENGTH.word),
    removedRow: blend(background, RED, STRENGTH.row),
    removedWord: blend(background, RED, STRENGTH.word),
  };
}

/** On a background that is not known, a theme has no tints. */
export function withTints(plain: Theme, sensed: Rgb | undefined): Theme {
  const background = sensed ?? USUAL_BACKGROUNDS.get(plain.name);
  if (!background) return plain;

  const tints = tintsOn(background, plain.getColorMode() === "truecolor");
  return new Theme(plain.name, { ...plain.palette, ...tints });
}

import { onLatinLayout } from "./layouts.ts";

export const PASTE_START = "\x1b[200~";
export const PASTE_END = "\x1b[201~";

/** Terminals report the modifiers that are held as these bits. */
const SHIFT = 1;
const ALT = 2;
const CTRL = 4;
const SUPER = 8;
/** With any of these held, a key types nothing. */
const SHORTCUT = ALT | CTRL | SUPER;
/** In the order in which a key's name spells them. */
const MODIFIERS = new Map([
  ["shift", SHIFT],
  ["alt", ALT],
  ["ctrl", CTRL],
  ["super", SUPER],
]);

/** Keys that are sent as a character's code. */
const BY_CODE = new Map([
  [8, "backspace"],
  [9, "tab"],
  [13, "enter"],
  [27, "escape"],
  [32, "space"],
  [127, "backspace"],
  [57414, "enter"],
]);
/** Keys whose sequence ends in a letter. */
const BY_LETTER = new Map([
  ["A", "up"],
  ["B", "down"],
  ["C", "right"],
  ["D", "left"],
  ["H", "home"],
  ["F", "end"],
  ["P", "f1"],
  ["Q", "f2"],
  ["R", "f3"],
  ["S", "f4"],
]);
/** Keys whose sequence holds a number, and ends in `~`. */
const BY_NUMBER = new Map([
  ["1", "home"],
  ["2", "insert"],
  ["3", "delete"],
  ["4", "end"],
  ["5", "pageUp"],
  ["6", "pageDown"],
  ["7", "home"],
  ["8", "end"],
  ["11", "f1"],
  ["12", "f2"],
  ["13", "f3"],
  ["14", "f4"],
  ["15", "f5"],
  ["17", "f6"],
  ["18", "f7"],
  ["19", "f8"],
  ["20", "f9"],
  ["21", "f10"],
  ["23", "f11"],
  ["24", "f12"],
]);
const NAMES = new Set([...BY_CODE.values(), ...BY_LETTER.values(), ...BY_NUMBER.values()]);
const SYNONYMS = new Map(
  Object.entries({
    esc: "escape",
    return: "enter",
    pageup: "pageUp",
    pagedown: "pageDown",
    _: "-",
  }),
);

/** The kitty protocol gives the keypad's keys codes of their own, from here on. */
const KEYPAD = { first: 57399, keys: "0123456789./*-+" };

const KITTY_KEY = /^\x1b\[(\d+)(?::(\d*)(?::(\d+))?)?(?:;(\d+)(?::\d+)?)?u$/;
const KITTY_EVENT = /^\x1b\[[\d:]*;\d+:(\d)[A-Zu~]$/;
const XTERM_KEY = /^\x1b\[27;(\d+);(\d+)~$/;
const FUNCTION_KEY = /^(\x1b)?\x1b[[O](\d*)(?:;(\d+)(?::\d+)?)?([A-Z~])$/;
const LONGEST_KEY = 32;
const LAST_CODE_POINT = 0x10ffff;

/** A key in the kitty protocol or in xterm's modifyOtherKeys. */
interface ExtendedKey {
  code: number;
  /** The code of what the key types with Shift, if the terminal says. */
  shifted?: number;
  /** The code of the same key on a US keyboard, if the terminal says. */
  base?: number;
  modifiers: number;
}

function withModifiers(key: string, modifiers: number): string {
  let prefix = "";
  for (const [name, bit] of MODIFIERS) {
    if (modifiers & bit) prefix += `${name}+`;
  }
  return prefix + key;
}

/** The one spelling of a key's name, such as `shift+ctrl+p`; `undefined` when it names no key. */
export function normalizeKey(id: string): string | undefined {
  const compact = id.replace(/\s*\+\s*/g, "+").trim();
  const [, held = "", typed = ""] = /^((?:\w+\+)*)(.+)$/.exec(compact.toLowerCase()) ?? [];

  let modifiers = 0;
  for (const name of held.split("+").slice(0, -1)) {
    const bit = MODIFIERS.get(name);
    if (bit === undefined) return undefined;
    modifiers |= bit;
  }

  const key = SYNONYMS.get(typed) ?? typed;
  const isKey = NAMES.has(key) || [...key].length === 1;
  return isKey ? withModifiers(key, modifiers) : undefined;
}

/** A sequence holds the bits plus one. Caps Lock and Num Lock, above our four, are left out. */
function parseModifiers(field = "1"): number {
  return (Number(field) - 1) & (SHIFT | ALT | CTRL | SUPER);
}

function parseExtended(data: string): ExtendedKey | undefined {
  const kitty = KITTY_KEY.exec(data);
  if (kitty) {
    const [, code, shifted = 0, base = 0, modifiers] = kitty;
    return extendedKey(Number(code), parseModifiers(modifiers), Number(shifted), Number(base));
  }

  const xterm = XTERM_KEY.exec(data);
  if (!xterm) return undefined;
  const [, modifiers, code] = xterm;
  return extendedKey(Number(code), parseModifiers(modifiers));
}

function extendedKey(
  code: number,
  modifiers: number,
  shifted = 0,
  base = 0,
): ExtendedKey | undefined {
  if (Math.max(code, shifted, base) > LAST_CODE_POINT) return undefined;

  const onKeypad = KEYPAD.keys[code - KEYPAD.first]?.charCodeAt(0);
  return { code: onKeypad ?? code, shifted: shifted || undefined, base, modifiers };
}

function nameOfCode(typed: number, modifiers: number, base?: number): string {
  const code = modifiers & SHORTCUT ? onLatinLayout(typed, base) : typed;
  const named = BY_CODE.get(code);
  if (named) return withModifiers(named, modifiers);

  const character = String.fromCodePoint(code);
  // Most terminals send the same for these two.
  if (character === "_" && modifiers & CTRL) return withModifiers("-", modifiers);

  const lowerCase = character.toLowerCase();
  if (lowerCase !== character) return withModifiers(lowerCase, modifiers | SHIFT);
  return withModifiers(character, modifiers);
}

function nameOfCharacter(character: string, modifiers: number): string {
  const code = character.codePointAt(0) ?? 0;
  if (code >= 32 || BY_CODE.has(code)) return nameOfCode(code, modifiers);
  return nameOfCode(codeWithoutCtrl(code), modifiers | CTRL);
}

/** The key that sends a control character when Ctrl is held. */
function codeWithoutCtrl(control: number): number {
  if (control === 0) return 32; // Space
  if (control < 27) return control + 96; // A letter
  return control + 64; // One of \ ] ^ _
}

function nameOfFunctionKey(data: string): string | undefined {
  const [, altPrefix, number = "", field, last = ""] = FUNCTION_KEY.exec(data) ?? [];
  const key = last === "~" ? BY_NUMBER.get(number) : BY_LETTER.get(last);
  if (!key) return undefined;

  let modifiers = parseModifiers(field);
  if (altPrefix) modifiers |= ALT;
  return withModifiers(key, modifiers);
}

/** The name of the key that a terminal sent. */
export function parseKey(data: string): string | undefined {
  if (data.length > LONGEST_KEY) return undefined;
  if (data === "\x1b[Z") return "shift+tab";

  const characters = [...data].length;
  if (characters === 1) return nameOfCharacter(data, 0);
  if (characters === 2 && data[0] === "\x1b") return nameOfCharacter(data.slice(1), ALT);

  const key = parseExtended(data);
  if (key) return nameOfCode(key.code, key.modifiers, key.base);
  return nameOfFunctionKey(data);
}

export function isKeyRepeat(data: string): boolean {
  return KITTY_EVENT.exec(data)?.[1] === "2";
}

export function isKeyRelease(data: string): boolean {
  return KITTY_EVENT.exec(data)?.[1] === "3";
}

export function matchesKey(data: string, id: string): boolean {
  const key = parseKey(data);
  return key !== undefined && key === normalizeKey(id);
}

/** The text that a key types, if it types any. */
export function printable(data: string): string | undefined {
  const key = parseExtended(data);
  if (key) return typedBy(key);

  if (!data || /[\x00-\x1f\x7f-\x9f]/.test(data)) return undefined;
  return data;
}

function typedBy({ code, shifted, modifiers }: ExtendedKey): string | undefined {
  const character = String.fromCodePoint(shifted ?? code);
  const isShortcut = (modifiers & SHORTCUT) !== 0;
  // Keys that type nothing have control codes, or codes for private use.
  if (isShortcut || /[\p{Cc}\p{Co}]/u.test(character)) return undefined;

  return modifiers === SHIFT ? character.toUpperCase() : character;
}

export function pastedText(data: string): string | undefined {
  if (!data.startsWith(PASTE_START)) return undefined;
  return data.slice(PASTE_START.length, -PASTE_END.length);
}

export const PASTE_START = "\x1b[200~";
export const PASTE_END = "\x1b[201~";

const MODIFIERS = ["shift", "alt", "ctrl", "super"];
const BY_CODE: Record<number, string> = {
  8: "backspace",
  9: "tab",
  13: "enter",
  27: "escape",
  32: "space",
  127: "backspace",
  57414: "enter",
};
const BY_LETTER: Record<string, string> = {
  A: "up",
  B: "down",
  C: "right",
  D: "left",
  H: "home",
  F: "end",
  P: "f1",
  Q: "f2",
  R: "f3",
  S: "f4",
};
const BY_NUMBER: Record<string, string> = {
  ...{
    1: "home",
    2: "insert",
    3: "delete",
    4: "end",
    5: "pageUp",
    6: "pageDown",
    7: "home",
    8: "end",
  },
  ...Object.fromEntries(
    [11, 12, 13, 14, 15, 17, 18, 19, 20, 21, 23, 24].map((number, at) => [number, `f${at + 1}`]),
  ),
};
const SYNONYMS: Record<string, string> = {
  esc: "escape",
  return: "enter",
  pageup: "pageUp",
  pagedown: "pageDown",
  _: "-",
};
const NAMES = new Set([
  ...Object.values(BY_CODE),
  ...Object.values(BY_LETTER),
  ...Object.values(BY_NUMBER),
]);
/** The kitty protocol gives the keypad's keys codes of their own, from here on. */
const KEYPAD = { first: 57399, keys: "0123456789./*-+" };

function withModifiers(key: string | undefined, bits: number): string | undefined {
  return key && [...MODIFIERS.filter((_, at) => bits & (1 << at)), key].join("+");
}

/** The one spelling of a key's name, such as `shift+ctrl+p`; `undefined` when it names no key. */
export function normalizeKey(id: string): string | undefined {
  const [, held = "", typed = ""] =
    /^((?:\w+\+)*)(.+)$/.exec(
      id
        .toLowerCase()
        .replace(/\s*\+\s*/g, "+")
        .trim(),
    ) ?? [];
  const ranks = held
    .split("+")
    .slice(0, -1)
    .map((name) => MODIFIERS.indexOf(name));
  const key = SYNONYMS[typed] ?? typed;
  if (ranks.includes(-1) || !(NAMES.has(key) || [...key].length === 1)) return undefined;
  return withModifiers(
    key,
    ranks.reduce((bits, rank) => bits | (1 << rank), 0),
  );
}

/** A key in the kitty protocol or in xterm's modifyOtherKeys. */
function extended(data: string): { code: number; shifted?: number; bits: number } | undefined {
  const [, code, shifted, modifiers = "1"] =
    /^\x1b\[(\d+)(?::(\d*)(?::\d+)?)?(?:;(\d+)(?::\d+)?)?u$/.exec(data) ?? [];
  const [, otherModifiers = modifiers, otherCode = code] =
    /^\x1b\[27;(\d+);(\d+)~$/.exec(data) ?? [];
  if (otherCode === undefined || Math.max(Number(otherCode), Number(shifted ?? 0)) > 0x10ffff)
    return undefined;
  const onKeypad = KEYPAD.keys[Number(otherCode) - KEYPAD.first]?.charCodeAt(0);
  // Caps Lock and Num Lock are reported as modifiers, above these four bits.
  return {
    code: onKeypad ?? Number(otherCode),
    shifted: Number(shifted) || undefined,
    bits: (Number(otherModifiers) - 1) & 15,
  };
}

function fromCode(code: number, bits: number): string | undefined {
  const character = String.fromCodePoint(code);
  const key = BY_CODE[code] ?? SYNONYMS[bits & 4 ? character : ""] ?? character.toLowerCase();
  return withModifiers(key, character === character.toLowerCase() ? bits : bits | 1);
}

function fromCharacter(character: string, bits: number): string | undefined {
  const code = character.codePointAt(0) ?? 0;
  if (code >= 32 || code in BY_CODE) return fromCode(code, bits);
  return fromCode(code === 0 ? 32 : code + (code < 27 ? 96 : 64), bits | 4);
}

/** The name of the key that a terminal sent. */
export function parseKey(data: string): string | undefined {
  if (data.length > 32) return undefined;
  if (data === "\x1b[Z") return "shift+tab";
  if ([...data].length === 1) return fromCharacter(data, 0);
  if (data[0] === "\x1b" && [...data].length === 2) return fromCharacter(data.slice(1), 2);
  const key = extended(data);
  if (key) return fromCode(key.code, key.bits);
  const [, meta, number = "", modifiers = "1", last = ""] =
    /^(\x1b)?\x1b[[O](\d*)(?:;(\d+)(?::\d+)?)?([A-Z~])$/.exec(data) ?? [];
  return withModifiers(
    last === "~" ? BY_NUMBER[number] : BY_LETTER[last],
    ((Number(modifiers) - 1) & 15) | (meta ? 2 : 0),
  );
}

export function matchesKey(data: string, id: string): boolean {
  const key = parseKey(data);
  return key !== undefined && key === normalizeKey(id);
}

/** The text that a key types, if it types any. */
export function printable(data: string): string | undefined {
  const key = extended(data);
  if (!key) return data && !/[\x00-\x1f\x7f-\x9f]/.test(data) ? data : undefined;
  const character = String.fromCodePoint(key.shifted ?? key.code);
  if (key.bits > 1 || /[\p{Cc}\p{Co}]/u.test(character)) return undefined;
  return key.bits === 1 ? character.toUpperCase() : character;
}

export function pastedText(data: string): string | undefined {
  return data.startsWith(PASTE_START)
    ? data.slice(PASTE_START.length, -PASTE_END.length)
    : undefined;
}

/** Rows to scroll for a turn of the mouse wheel, negative for up; 0 for any other mouse report. */
export function wheelRows(data: string): number | undefined {
  const button = /^\x1b\[<(\d+);/.exec(data)?.[1];
  return button === undefined ? undefined : ({ 64: -3, 65: 3 }[button] ?? 0);
}

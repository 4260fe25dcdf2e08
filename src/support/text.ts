import { distance as editDistance } from "fastest-levenshtein";

/** Where Unicode keeps a visible symbol for each control character, in the same order. */
const CONTROL_PICTURES = 0x2400;

const LONGEST_NAME = 100;
const MOST_SUGGESTIONS = 3;
/** Swapped letters are the likeliest slip, so they count for less than one edit. */
const SWAP_DISTANCE = 0.5;
/** A name that holds the typed text ranks between those that are one and two edits away. */
const PART_DISTANCE = 1.5;

function pictureOf(control: string): string {
  return String.fromCharCode(CONTROL_PICTURES + control.charCodeAt(0));
}

/**
 * Makes control characters visible, so that a terminal shows them instead of obeying them. Keeps
 * tabs and LF.
 */
export function inert(text: string): string {
  return text
    .replaceAll("\r\n", "\n")
    .replace(/[\x00-\x08\x0b-\x1f]/g, pictureOf)
    .replace(/[\x7f-\x9f]/g, "\ufffd");
}

/** Tells the user something on stderr. */
export function warn(message: string): void {
  process.stderr.write(`pink: ${inert(message)}\n`);
}

/** Writes a line of a subcommand's output. */
export function print(text: string): void {
  process.stdout.write(`${inert(text)}\n`);
}

/** Text as one word of a shell command. */
export function shellWord(text: string): string {
  return /^[\w./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

export function plural(count: number, noun: string): string {
  if (count === 1) return `1 ${noun}`;
  return `${count} ${noun}s`;
}

/** Such as `950`, `1.2k`, `128k` and `1M`. */
export function formatTokens(count: number): string {
  if (count < 1000) return String(count);
  // From here on, the thousands would round to `1000k`.
  if (count >= 999_500) return `${roundShort(count / 1e6)}M`;
  return `${roundShort(count / 1000)}k`;
}

function roundShort(value: number): number {
  const decimals = value < 10 ? 1 : 0;
  return Number(value.toFixed(decimals));
}

/** Matches a name against a pattern in which `*` stands for any run of characters. */
export function matchesWildcard(pattern: string, name: string): boolean {
  const [prefix = "", ...middle] = pattern.split("*");
  const suffix = middle.pop();
  if (suffix === undefined) return name === prefix;
  if (!name.startsWith(prefix)) return false;

  let position = prefix.length;
  for (const part of middle) {
    const found = name.indexOf(part, position);
    if (found < 0) return false;
    position = found + part.length;
  }

  return name.endsWith(suffix) && name.length - suffix.length >= position;
}

function sortedLetters(text: string): string {
  return [...text].sort().join();
}

/** How many edits lie between what was typed and a name, whatever their case. */
function slipSize(typed: string, name: string): number {
  const lowerTyped = typed.toLowerCase();
  const lowerName = name.toLowerCase();
  const distance = editDistance(lowerTyped, lowerName);
  const isSwap = distance === 2 && sortedLetters(lowerTyped) === sortedLetters(lowerName);
  return isSwap ? SWAP_DISTANCE : distance;
}

/**
 * The name that `typed` is almost surely a slip for. Stricter than `nearest`, for input that may be
 * right as it is.
 */
export function slipFor(typed: string, names: readonly string[]): string | undefined {
  if (typed.length < 3 || typed.length > LONGEST_NAME || names.includes(typed)) return undefined;

  const allowedEdits = typed.length < 10 ? 1 : 2;
  return names.find((name) => slipSize(typed, name) <= allowedEdits);
}

/** Up to three of `names` that `typed` may be a slip for, nearest first. */
export function nearest(typed: string, names: readonly string[]): string[] {
  const wanted = typed.toLowerCase().slice(0, LONGEST_NAME);
  const allowedEdits = Math.max(2, wanted.length / 3);

  const candidates: { name: string; distance: number }[] = [];
  for (const name of new Set(names)) {
    const holdsWanted = name.toLowerCase().includes(wanted);
    const distance = holdsWanted ? PART_DISTANCE : slipSize(wanted, name);
    if (distance <= allowedEdits) candidates.push({ name, distance });
  }

  candidates.sort((a, b) => a.distance - b.distance);
  return candidates.slice(0, MOST_SUGGESTIONS).map(({ name }) => name);
}

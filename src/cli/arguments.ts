import { existsSync } from "node:fs";
import path from "node:path";
import type { Option } from "commander";
import type { Extension } from "../extensions/types.ts";
import type { FlagValues } from "../session/bindings.ts";
import { SANDBOX_FLAG } from "../session/confinement.ts";
import { nearest } from "../support/text.ts";
import { type Flags, mainCommand, TWO_LETTER_FLAGS } from "./flags.ts";

/**
 * A long flag that is not ours. Whether the word after it is its value depends on the extension
 * that owns it.
 */
interface ForeignFlag {
  name: string;
  value?: string;
  /** The position of the word after it. */
  next?: number;
}

export interface Arguments {
  flags: Flags;
  /** Prompts and `@files`. */
  words: string[];
  foreign: ForeignFlag[];
  flagValues: FlagValues;
}

interface SortedWords extends Pick<Arguments, "words" | "foreign"> {
  /** Our own flags and their values, for commander. */
  ours: string[];
}

/** An extension may have flags of these names, so they are read as extensions' flags are. */
const YIELDING_FLAGS = [
  SANDBOX_FLAG,
  "verify",
  "protect",
  "output-schema",
  "max-turns",
  "max-cost",
];
/** Its values are kept one to a line. */
const REPEATABLE_FLAG = "protect";

const FLAG = /^--?[a-z][\w-]*(=|$)/i;

export function parseArguments(argv: string[]): Arguments {
  const program = mainCommand();
  const options = program.options.filter((option) => !YIELDING_FLAGS.includes(option.name()));
  const { ours, words, foreign } = sortWords(argv, options);
  const flags = program.parse(ours, { from: "user" }).opts<Flags>();

  const flagValues: FlagValues = new Map();
  for (const { name, value, next } of foreign) {
    const nextWord = next === undefined ? undefined : words[next];
    const given = value ?? nextWord ?? true;
    const earlier = name === REPEATABLE_FLAG ? flagValues.get(name) : undefined;
    flagValues.set(name, earlier === undefined ? given : `${earlier}\n${given}`);
  }

  // It belongs to a built-in extension, though commander reads it and lists it in the help.
  if (flags.permissionMode !== undefined) flagValues.set("permission-mode", flags.permissionMode);
  return { flags, words, foreign, flagValues };
}

function sortWords(argv: string[], options: readonly Option[]): SortedWords {
  const ours: string[] = [];
  const words: string[] = [];
  const foreign: ForeignFlag[] = [];

  const rest = [...argv];
  while (rest.length > 0) {
    const word = longFormOf(rest.shift() ?? "");
    if (word === "--") {
      words.push(...rest);
      break;
    }
    if (!FLAG.test(word)) {
      words.push(word);
      continue;
    }

    const [name = "", value] = word.split(/=(.*)/s);
    const option = options.find(({ long, short }) => name === long || name === short);
    const lacksValue = value === undefined;
    if (!option && name.startsWith("--")) {
      const next = lacksValue && isPlainWord(rest[0]) ? words.length : undefined;
      foreign.push({ name: name.slice(2), value, next });
      continue;
    }

    ours.push(word);
    const wantsNext = option?.required || (option?.optional && isPlainWord(rest[0]));
    if (lacksValue && wantsNext) ours.push(...rest.splice(0, 1));
  }
  return { ours, words, foreign };
}

function longFormOf(word: string): string {
  if (!Object.hasOwn(TWO_LETTER_FLAGS, word)) return word;
  return TWO_LETTER_FLAGS[word] ?? word;
}

function isPlainWord(word: string | undefined): boolean {
  return word !== undefined && word !== "--" && !FLAG.test(word);
}

/**
 * The words that are left once extensions' flags have taken their values. Throws for a flag that
 * nobody owns, or whose owner refuses its value.
 */
export async function claimFlags(
  { words, foreign, flagValues }: Arguments,
  extensions: readonly Extension[],
  cwd: string,
): Promise<string[]> {
  const known = new Map(extensions.flatMap(({ flags }) => [...flags]));
  if (!known.has(SANDBOX_FLAG)) known.set(SANDBOX_FLAG, { type: "boolean" });

  for (const name of flagValues.keys()) {
    if (!known.has(name)) throw unownedFlag(name, [...known.keys()]);
  }

  const takenPositions = new Set<number>();
  for (const { name, value, next } of foreign) {
    const type = known.get(name)?.type;
    if (type === "boolean") {
      flagValues.set(name, value !== "false");
      continue;
    }

    if (value === undefined && next === undefined) throw new Error(`--${name} needs a value.`);
    if (type === "string" && next !== undefined) takenPositions.add(next);
  }

  for (const { name, next } of foreign) {
    const mayBeExpanded = name === REPEATABLE_FLAG && next !== undefined;
    if (mayBeExpanded && !takenPositions.has(next + 1)) requireQuoted(words[next + 1], cwd);
  }

  await checkFlagValues(flagValues, extensions, cwd);
  return words.filter((_, position) => !takenPositions.has(position));
}

/** A shell makes a list of a bare glob. All but its first file would go unprotected, as prompts. */
function requireQuoted(wordAfterValue: string | undefined, cwd: string): void {
  const looksLikePath = wordAfterValue !== undefined && /\w[./]\w/.test(wordAfterValue);
  if (!looksLikePath || !existsSync(path.resolve(cwd, wordAfterValue))) return;

  const fault = `--protect takes one glob, so ${wordAfterValue} would be sent as a prompt.`;
  throw new Error(`${fault} Put the glob in quotes, as in --protect "tests/**".`);
}

/** Lets each flag's owner refuse the value that was typed. */
async function checkFlagValues(
  flagValues: FlagValues,
  extensions: readonly Extension[],
  cwd: string,
): Promise<void> {
  for (const [name, { check }] of extensions.flatMap(({ flags }) => [...flags])) {
    const value = flagValues.get(name);
    if (typeof value === "string") await check?.(value, cwd);
  }
}

function unownedFlag(name: string, namesFromExtensions: string[]): Error {
  const flag = `--${name}`;
  const ours = mainCommand().options.map(({ long = "" }) => long);
  const theirs = namesFromExtensions.map((known) => `--${known}`);

  const [closest] = nearest(flag, [...ours, ...theirs]);
  if (closest === flag) {
    return new Error(`${flag} needs a built-in extension that your settings switch off.`);
  }
  if (closest) return new Error(`Unknown option ${flag}. Did you mean ${closest}?`);
  return new Error(`Unknown option ${flag}. See pink --help.`);
}

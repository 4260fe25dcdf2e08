import type { FlagValues } from "../extensions/link.ts";
import type { Extension } from "../extensions/types.ts";
import { nearest } from "../support/text.ts";
import { type Flags, mainCommand, TWO_LETTER_FLAGS } from "./flags.ts";

/** A long flag that is not ours. Whether the word after it is its value depends on the extension that owns it. */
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

export function parseArguments(argv: string[]): Arguments {
  const program = mainCommand();
  const ours: string[] = [];
  const words: string[] = [];
  const foreign: ForeignFlag[] = [];
  const isFlag = (word = "-x"): boolean => /^--?[a-z][\w-]*(=|$)/i.test(word) || word === "--";
  for (const rest = [...argv]; rest.length > 0; ) {
    const given = rest.shift() ?? "";
    const word = TWO_LETTER_FLAGS[given] ?? given;
    const [name = "", value] = word.split(/=(.*)/s);
    const option = program.options.find(({ long, short }) => name === long || name === short);
    if (word === "--") words.push(...rest.splice(0));
    else if (!isFlag(word)) words.push(word);
    else if (!option && name.startsWith("--")) {
      foreign.push({
        name: name.slice(2),
        value,
        next: value === undefined && !isFlag(rest[0]) ? words.length : undefined,
      });
    } else {
      const takesNext =
        value === undefined && (option?.required || (option?.optional && !isFlag(rest[0])));
      ours.push(word, ...(takesNext ? rest.splice(0, 1) : []));
    }
  }
  const flags = program.parse(ours, { from: "user" }).opts<Flags>();
  const flagValues: FlagValues = new Map(
    foreign.map(({ name, value, next }) => [name, value ?? words[next ?? -1] ?? true]),
  );
  const builtIn = {
    "permission-mode": flags.permissionMode,
    "max-turns": flags.maxTurns,
    "max-cost": flags.maxCost,
  };
  for (const [name, value] of Object.entries(builtIn)) if (value) flagValues.set(name, value);
  return { flags, words, foreign, flagValues };
}

/** The words that are left once extensions' flags have taken their values. Throws for a flag that nobody owns. */
export function claimFlags(
  { words, foreign, flagValues }: Arguments,
  extensions: readonly Extension[],
): string[] {
  const known = new Map(extensions.flatMap(({ flags }) => [...flags]));
  for (const name of flagValues.keys()) {
    if (known.has(name)) continue;
    const [close] = nearest(`--${name}`, [
      ...mainCommand().options.map(({ long = "" }) => long),
      ...[...known.keys()].map((one) => `--${one}`),
    ]);
    if (close === `--${name}`)
      throw new Error(`--${name} needs a built-in extension that your settings switch off.`);
    throw new Error(
      `Unknown option --${name}. ${close ? `Did you mean ${close}?` : "See pink --help."}`,
    );
  }
  const taken = foreign.flatMap(({ name, value, next }) => {
    if (known.get(name)?.type === "boolean") flagValues.set(name, value !== "false");
    else if (value === undefined && next === undefined) throw new Error(`--${name} needs a value.`);
    return known.get(name)?.type === "string" ? [next] : [];
  });
  return words.filter((_, position) => !taken.includes(position));
}

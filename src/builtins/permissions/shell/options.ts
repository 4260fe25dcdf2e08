import { type Arg, literal } from "./words.ts";

export interface Parsed {
  /** `-rf` counts as `-r` and `-f`. */
  options: { name: string; value?: Arg }[];
  operands: Arg[];
}

/** The words of a list that is written as one text. */
export function list(text: string): string[] {
  return text.trim().split(/\s+/);
}

export function isOption({ text }: Arg): boolean {
  return /^-./.test(text);
}

/**
 * Reads arguments as most programs do. `valued` lists the options that take a value. With
 * `stopsAtOperand`, everything from the first operand on is an operand, as for a wrapper.
 */
export function parseArgs(args: Arg[], valued = "", { stopsAtOperand = false } = {}): Parsed {
  const takesValue = new Set(list(valued));
  const parsed: Parsed = { options: [], operands: [] };

  for (let at = 0; at < args.length; at++) {
    const arg = args[at] as Arg;
    if (arg.text === "--")
      return { ...parsed, operands: parsed.operands.concat(args.slice(at + 1)) };

    if (!isOption(arg)) {
      if (stopsAtOperand) return { ...parsed, operands: args.slice(at) };
      parsed.operands.push(arg);
      continue;
    }

    for (const option of optionsIn(arg, takesValue)) {
      if (!option.value && takesValue.has(option.name)) option.value = args[++at];
      parsed.options.push(option);
    }
  }
  return parsed;
}

function optionsIn(arg: Arg, takesValue: Set<string>): Parsed["options"] {
  const { text } = arg;
  if (text.startsWith("--")) {
    const equals = text.indexOf("=");
    if (equals < 0) return [{ name: text }];
    return [{ name: text.slice(0, equals), value: restOf(arg, equals + 1) }];
  }

  const options: Parsed["options"] = [];
  for (let at = 1; at < text.length; at++) {
    const name = `-${text[at]}`;
    const hasValue = takesValue.has(name) && at + 1 < text.length;
    if (hasValue) return [...options, { name, value: restOf(arg, at + 1) }];
    options.push({ name });
  }
  return options;
}

export function restOf(arg: Arg, from: number): Arg {
  const guesses = arg.guesses.map((guess) => guess.slice(from));
  return { ...literal(arg.text.slice(from)), kind: arg.kind, guesses };
}

/** A long option may be shortened, as `--out` is for `--output`. */
function isAmong(name: string, names: string): boolean {
  const isLong = name.startsWith("--") && name.length > 2;
  return list(names).some((full) => full === name || (isLong && full.startsWith(name)));
}

export function hasOption({ options }: Parsed, names: string): boolean {
  return options.some(({ name }) => isAmong(name, names));
}

/** The values of these options, under their full names only. */
export function valuesOf({ options }: Parsed, names: string): Arg[] {
  const wanted = list(names);
  return options.flatMap(({ name, value }) => (value && wanted.includes(name) ? [value] : []));
}

/** git's own options that take a value. They come before the subcommand. */
export const GIT_VALUED = "-C -c --git-dir --work-tree --namespace --config-env --attr-source";

export function parseGit(args: Arg[]): { own: Parsed; subcommand: Arg | undefined; rest: Arg[] } {
  const own = parseArgs(args, GIT_VALUED, { stopsAtOperand: true });
  const [subcommand, ...rest] = own.operands;
  return { own, subcommand, rest };
}

import type { Command, Option } from "commander";
import { mainCommand, type Subcommands, TWO_LETTER_FLAGS } from "../flags.ts";
import { takeGlobalFlags } from "../global-flags.ts";
import { type Candidate, matching, NOTHING, type Offer, offerValues } from "./values.ts";

/** Where the words before the cursor have led. */
interface Position {
  command: Command;
  /** How many words of this command were neither flags nor their values. */
  operands: number;
  /** The flag whose value comes next. */
  pending?: Option;
  /** After `--`. */
  flagsEnded: boolean;
}

/** What the last of the words after `pink` may become. */
export async function offerFor(words: string[], subcommands: Subcommands): Promise<Offer> {
  const typed = words.at(-1) ?? "";
  const earlier = takeGlobalFlags(words.slice(0, -1));

  const subcommand = await definitionOf(earlier[0] ?? "", subcommands);
  const position = subcommand ? walk(subcommand, earlier.slice(1)) : walk(mainCommand(), earlier);
  const { command, pending, flagsEnded } = position;

  const isFlag = typed.startsWith("-") && !flagsEnded;
  if (pending && (pending.required || !isFlag)) return offerForFlag(pending, typed);
  if (isFlag) return offerFlags(command, typed);
  if (subcommand) return offerOperand(position, typed);
  if (typed.startsWith("@")) return { kind: "files", prefix: "@" };
  if (earlier.length === 0) return matching(await subcommandNames(subcommands), typed);

  // The rest is a prompt, except for the path that an export is written to.
  return earlier.includes("--export") ? { kind: "files", prefix: "" } : NOTHING;
}

/** A module defines either its one subcommand, or a `pink` that holds several. */
async function definitionOf(name: string, subcommands: Subcommands): Promise<Command | undefined> {
  const defined = (await subcommands.get(name)?.())?.define();
  return defined?.name() === "pink" ? childOf(defined, name) : defined;
}

async function subcommandNames(subcommands: Subcommands): Promise<Candidate[]> {
  const names: Candidate[] = [];
  for (const word of subcommands.keys()) {
    const defined = await definitionOf(word, subcommands);
    if (defined) names.push({ word, note: defined.description() });
  }
  return names;
}

function childOf({ commands }: Command, name: string): Command | undefined {
  return commands.find((child) => child.name() === name || child.aliases().includes(name));
}

function optionOf({ options }: Command, flag: string): Option | undefined {
  const name = new Map(Object.entries(TWO_LETTER_FLAGS)).get(flag) ?? flag;
  return options.find(({ long, short }) => name === long || name === short);
}

function walk(command: Command, words: string[]): Position {
  return words.reduce(step, { command, operands: 0, flagsEnded: false });
}

function step({ pending, ...position }: Position, word: string): Position {
  const isFlag = word.startsWith("-") && !position.flagsEnded;
  if (pending && (pending.required || !isFlag)) return position;
  if (isFlag && word === "--") return { ...position, flagsEnded: true };

  if (isFlag) {
    const option = optionOf(position.command, word);
    return option?.required || option?.optional ? { ...position, pending: option } : position;
  }

  const child = position.operands === 0 && childOf(position.command, word);
  if (child) return { ...position, command: child };
  return { ...position, operands: position.operands + 1 };
}

async function offerFlags(command: Command, typed: string): Promise<Offer> {
  const [flag = "", value] = typed.split(/=(.*)/s);
  if (value !== undefined) {
    const option = optionOf(command, flag);
    return option ? offerForFlag(option, value, `${flag}=`) : NOTHING;
  }

  const options = command.createHelp().visibleOptions(command);
  const flags = options.map(({ long = "", description }) => ({ word: long, note: description }));
  return matching(flags, typed);
}

function offerForFlag(option: Option, typed: string, prefix = ""): Promise<Offer> {
  const placeholder = /[<[](.*)[>\]]/.exec(option.flags)?.[1] ?? "";
  const slot = { name: option.name(), placeholder, choices: option.argChoices };
  return offerValues(slot, typed, prefix);
}

async function offerOperand({ command, operands }: Position, typed: string): Promise<Offer> {
  if (operands === 0 && command.commands.length > 0) {
    const names = command.commands.map((child) => {
      return { word: child.name(), note: child.description() };
    });
    return matching(names, typed);
  }

  const last = command.registeredArguments.at(-1);
  const argument = command.registeredArguments[operands] ?? (last?.variadic ? last : undefined);
  if (!argument) return NOTHING;

  const name = argument.name();
  return offerValues({ name, placeholder: name, choices: argument.argChoices }, typed);
}

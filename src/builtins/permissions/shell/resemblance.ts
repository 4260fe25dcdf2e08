// Deny and ask rules catch a command whatever the order and spelling of its options.
import path from "node:path";
import { matchesWildcard } from "../../../support/text.ts";
import { GIT_VALUED, list } from "./options.ts";

const FORCE: [string, string] = ["--force", "-f"];
const RECURSIVE: [string, string][] = [
  ["--recursive", "-r"],
  ["-R", "-r"],
];

/** For each program, other spellings of an option. */
const SYNONYMS = new Map([
  ["rm", new Map([FORCE, ...RECURSIVE])],
  ["cp", new Map([FORCE, ...RECURSIVE])],
  ["mv", new Map([FORCE])],
  ["chmod", new Map(RECURSIVE)],
  ["chown", new Map(RECURSIVE)],
  ["git", new Map([FORCE, ["--delete", "-d"]])],
]);

/** A longer word with one dash is one option, as in `-auto-approve`. */
const CLUSTER = /^-[a-zA-Z]{2,4}\*?$/;

function isOption(word: string): boolean {
  return /^-./.test(word);
}

/**
 * Whether the command has the pattern's program, its other words in order, and its options in any
 * place. So `git -C . push origin -f` resembles `git push --force *`.
 */
export function resembles(pattern: string, [program = "", ...args]: string[]): boolean {
  const [wantedProgram = "", ...wanted] = pattern.split(" ");
  const name = path.basename(program).replace(/(?<=.)@.*/, "");
  const spellings = [name, path.normalize(program)];
  if (!spellings.some((one) => matchesWildcard(path.normalize(wantedProgram), one))) return false;

  const given = args.filter(isOption).flatMap((option) => spellingsOf(option, name));
  const options = wanted.filter(isOption).flatMap((option) => partsOf(option, name));
  const isGiven = (option: string): boolean => given.some((one) => isSame(option, one, name));
  if (!options.every(isGiven)) return false;

  const operands = wanted.filter((word) => !isOption(word));
  if (pattern.endsWith("*")) return hasOperands([...operands, "*"], args, name);

  // Without a final `*` the pattern is the whole command, apart from options before its words.
  const first = args.indexOf(operands[0] ?? "");
  const later = args.slice(Math.max(0, first));
  const hasMore =
    later.filter(isOption).flatMap((option) => partsOf(option, name)).length > options.length;
  const hasMoreWords = later.filter((arg) => !isOption(arg)).length > operands.length;
  return !hasMore && !hasMoreWords && hasOperands(operands, args, name);
}

function partsOf(option: string, program: string): string[] {
  if (program === "find" || !CLUSTER.test(option)) return [option];
  return [...option.slice(1).replace("*", "")].map((letter) => `-${letter}`);
}

function spellingsOf(option: string, program: string): string[] {
  return [option, option.split("=")[0] ?? "", ...partsOf(option, program)];
}

function isSame(wanted: string, given: string, program: string): boolean {
  const usual = (option: string): string => SYNONYMS.get(program)?.get(option) ?? option;
  return matchesWildcard(wanted, given) || usual(wanted.replace(/\*$/, "")) === usual(given);
}

/** Follows every way to read the arguments, since the word after an option may be its value. */
function hasOperands(wanted: string[], args: string[], program: string): boolean {
  const pastStars = (at: number): number[] =>
    wanted[at] === "*" ? [at, ...pastStars(at + 1)] : [at];
  let reached = new Set(pastStars(0));

  for (const [index, arg] of args.entries()) {
    const wordBefore = args[index - 1] ?? "";
    const isGitValue = program === "git" && list(GIT_VALUED).includes(wordBefore);
    if (isOption(arg) || isGitValue) continue;

    // `+nightly` is an option to cargo.
    const isSkippable = mayBeValue(wordBefore, program) || /^\+\w/.test(arg);
    const next = new Set(isSkippable ? reached : []);
    for (const at of reached) {
      const word = wanted[at];
      if (word === undefined || !matchesWildcard(word, arg)) continue;
      for (const further of pastStars(word === "*" ? at : at + 1)) next.add(further);
    }
    reached = next;
  }
  return reached.has(wanted.length);
}

function mayBeValue(wordBefore: string, program: string): boolean {
  return program !== "git" && isOption(wordBefore) && !wordBefore.includes("=");
}

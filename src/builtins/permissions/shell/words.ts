import { homedir } from "node:os";
import type { AnsiCQuotedPart, LiteralPart, SingleQuotedPart, Word, WordPart } from "unbash";

/** A word of a command, as far as it can be told without running anything. */
export interface Arg {
  /** Without its quotes. */
  text: string;
  /** `glob` stands for the files that it matches, and `unknown` is worked out at run time. */
  kind: "literal" | "glob" | "unknown";
  /** What it probably becomes, with `~` and the script's own variables filled in. */
  guesses: string[];
}

/** The values that the script has given each variable so far. */
export type Variables = Map<string, string[]>;

const MOST_GUESSES = 64;

export function literal(text: string): Arg {
  return { text, kind: "literal", guesses: [text] };
}

/** Stands for what a program such as `xargs` adds to a command. */
export const UNSEEN: Arg = { text: "{}", kind: "unknown", guesses: [] };

export function textOf(args: Arg[]): string {
  return args.map(({ text }) => text).join(" ");
}

export function argOf(word: Word, variables: Variables): Arg {
  const parts = flatParts(word.parts ?? []);
  let guesses = [word.parts ? "" : word.value];
  for (const part of parts) {
    const endings = guessesFor(part, variables);
    guesses = guesses.flatMap((start) => endings.map((end) => start + end)).slice(0, MOST_GUESSES);
  }

  if (/^~(\/|$)/.test(word.text)) guesses = guesses.map((guess) => homedir() + guess.slice(1));
  const isOtherHome = /^~[^/]/.test(word.text);
  return { text: word.value, kind: isOtherHome ? "unknown" : kindOf(parts), guesses };
}

function flatParts(parts: readonly WordPart[]): WordPart[] {
  return parts.flatMap((part) => (part.type === "DoubleQuoted" ? part.parts : part));
}

function isText(part: WordPart): part is LiteralPart | SingleQuotedPart | AnsiCQuotedPart {
  return part.type === "Literal" || part.type === "SingleQuoted" || part.type === "AnsiCQuoted";
}

function kindOf(parts: WordPart[]): Arg["kind"] {
  if (parts.every(isText)) return "literal";
  return parts.every((part) => isText(part) || part.type === "Glob") ? "glob" : "unknown";
}

function guessesFor(part: WordPart, variables: Variables): string[] {
  if (isText(part)) return [part.value];
  if (part.type === "BraceExpansion") return part.text.slice(1, -1).split(",");

  const [, name = ""] = /^\$\{?(\w+)\}?$/.exec(part.text) ?? [];
  return variables.get(name) ?? [part.text];
}

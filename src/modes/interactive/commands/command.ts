import type { ArgumentCompleter, AutocompleteItem } from "../../../protocol/completion.ts";

export type ArgumentOffer = Omit<AutocompleteItem, "label">;

/**
 * A slash command: it parses its argument, perhaps shows a picker, and leaves the work to an
 * operation.
 */
export interface Command {
  description: string;
  argumentHint?: string;
  /** pi has no such command, so an extension or a template of the same name goes first. */
  givesWay?: boolean;
  /** Every argument that it could take. */
  offers?(): ArgumentOffer[];
  run(argument: string): unknown;
}

export type Commands = Record<string, Command>;

/** A command, ours or the session's, as completion and /help show it. */
export interface CommandOffer {
  name: string;
  description?: string;
  argumentHint?: string;
  complete?: ArgumentCompleter;
}

/** A path as completion or a drop leaves it: perhaps after an `@`, perhaps in quotes. */
export function pathIn(argument: string): string {
  const unquoted = argument.trim().replace(/^@?(["'])(.*)\1$/, "$2");
  return unquoted.replace(/^@/, "");
}

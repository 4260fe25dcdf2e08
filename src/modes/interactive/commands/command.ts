import type { AutocompleteItem } from "../../../protocol/completion.ts";
import type { App } from "../app.ts";

/** A slash command: it parses its argument, perhaps shows a picker, and leaves the work to an operation. */
interface Command {
  description: string;
  argumentHint?: string;
  /** Every argument that it could take. */
  offers?(app: App): Omit<AutocompleteItem, "label">[];
  run(app: App, argument: string): unknown;
}

export type Commands = Record<string, Command>;

/** A path as completion or a drop leaves it. */
export const pathIn = (argument: string): string =>
  argument
    .trim()
    .replace(/^@?(["'])(.*)\1$/, "$2")
    .replace(/^@/, "");

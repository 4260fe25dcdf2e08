import { fuzzyFilter } from "../../../components/selector.tsx";
import type {
  AutocompleteItem,
  AutocompleteProvider,
  AutocompleteSuggestions,
} from "../../../protocol/completion.ts";
import type { CommandOffer } from "../commands/command.ts";
import { completePath, FileSearch } from "./file-search.ts";

/** The word that ends at the cursor. */
interface Word {
  whole: string;
  /** `@`, or nothing. */
  mark: string;
  /** Without the mark and an opening quote. */
  path: string;
}

/** Captures the last word, which may have an open quote, and within it any `@`. */
const LAST_WORD = /(?:^|\s)((@?)(?:"[^"]*|\S*))$/;
const LONGEST_WORD = 1000;
/** Starts with `/`, `./`, `../` or `~/`. */
const ANCHORED_PATH = /^(\.\.?|~)?\//;
/** Captures a command's name and, once a space follows it, its argument. */
const COMMAND_SO_FAR = /^\/([^\s/]*)(?: +(.*))?$/;

function lastWord(text: string): Word {
  const [, whole = "", mark = ""] = LAST_WORD.exec(text.slice(-LONGEST_WORD)) ?? [];
  return { whole, mark, path: whole.slice(mark.length).replace(/^"/, "") };
}

function quoted(path: string): string {
  if (!/\s/.test(path)) return path;
  // A folder's quote stays open, so that the path can go on.
  if (path.endsWith("/")) return `"${path}`;
  return `"${path}"`;
}

function pathSuggestions(paths: string[], { whole, mark }: Word): AutocompleteSuggestions {
  const items = paths.map((path) => ({ value: mark + quoted(path), label: path }));
  return { prefix: whole, items };
}

/** The exact name comes first, then those that start as typed. */
function commandItems(commands: CommandOffer[], typed: string): AutocompleteItem[] {
  const rank = ({ name }: CommandOffer): number => {
    if (name === typed) return 0;
    if (name.startsWith(typed)) return 1;
    return 2;
  };

  return fuzzyFilter(commands, typed, ({ name }) => name)
    .sort((a, b) => rank(a) - rank(b))
    .map(({ name, description, argumentHint }) => ({
      value: `/${name}`,
      label: `/${name}`,
      description: [description, argumentHint].filter(Boolean).join("  "),
    }));
}

const applyCompletion: AutocompleteProvider["applyCompletion"] = (
  lines,
  cursorLine,
  column,
  { value },
  prefix,
) => {
  const line = lines[cursorLine] ?? "";
  const gap = value.endsWith("/") ? "" : " ";
  const start = line.slice(0, column - prefix.length) + value + gap;
  const rest = line.slice(column).replace(/^ /, "");
  return { lines: lines.with(cursorLine, start + rest), cursorLine, cursorCol: start.length };
};

/** Completes `/commands` and their arguments, `@files`, and on Tab any path. */
export function createCompleter(cwd: string, commands: () => CommandOffer[]): AutocompleteProvider {
  const files = new FileSearch(cwd);

  async function mentionedPaths(typed: string): Promise<string[]> {
    if (ANCHORED_PATH.test(typed)) return completePath(cwd, typed);
    return files.find(typed);
  }

  async function commandSuggestions(
    before: string,
    isForced: boolean | undefined,
  ): Promise<AutocompleteSuggestions | undefined> {
    const [, name, argument] = COMMAND_SO_FAR.exec(before) ?? [];
    if (name === undefined) return undefined;

    if (argument === undefined) {
      const items = commandItems(commands(), name);
      const mayBePath = isForced && items.length === 0;
      return mayBePath ? undefined : { prefix: before, items };
    }

    const command = commands().find((one) => one.name === name);
    const items = await command?.complete?.(argument);
    if (!items?.length) return undefined;
    return { prefix: argument, items };
  }

  return {
    async getSuggestions(lines, line, column, { force }) {
      const before = lines[line]?.slice(0, column) ?? "";
      const word = lastWord(before);
      const isWithinMention = word.mark !== "" && word.path !== "";
      if (!isWithinMention) files.expire();
      if (word.mark) return pathSuggestions(await mentionedPaths(word.path), word);

      if (line === 0) {
        const suggestions = await commandSuggestions(before, force);
        if (suggestions) return suggestions;
      }

      if (!force) return null;
      return pathSuggestions(completePath(cwd, word.path), word);
    },
    applyCompletion,
  };
}

import { fuzzyFilter } from "../../../components/selector.tsx";
import type {
  ArgumentCompleter,
  AutocompleteItem,
  AutocompleteProvider,
} from "../../../protocol/completion.ts";
import { completePath, FileSearch } from "./file-search.ts";

export interface CommandOffer {
  name: string;
  description?: string;
  argumentHint?: string;
  complete?: ArgumentCompleter;
}

function pathItems(paths: string[], mark: string): AutocompleteItem[] {
  // A folder's quote stays open, so that the path can go on.
  const quoted = (path: string): string =>
    /\s/.test(path) ? `"${path}${path.endsWith("/") ? "" : '"'}` : path;
  return paths.map((path) => ({ value: mark + quoted(path), label: path }));
}

function commandItems(commands: CommandOffer[], typed: string): AutocompleteItem[] {
  const isStarted = ({ name }: CommandOffer): number =>
    Number(name.startsWith(typed)) + Number(name === typed);
  return fuzzyFilter(commands, typed, ({ name }) => name)
    .sort((a, b) => isStarted(b) - isStarted(a))
    .map(({ name, description, argumentHint }) => ({
      value: `/${name}`,
      label: `/${name}`,
      description: [description, argumentHint].filter(Boolean).join("  "),
    }));
}

/** Completes `/commands` and their arguments, `@files`, and on Tab any path. */
export function createCompleter(cwd: string, commands: () => CommandOffer[]): AutocompleteProvider {
  const files = new FileSearch(cwd);
  return {
    async getSuggestions(lines, line, column, { force }) {
      const before = lines[line]?.slice(0, column) ?? "";
      const [, word = "", mark = ""] =
        /(?:^|\s)((@?)(?:"[^"]*|\S*))$/.exec(before.slice(-1000)) ?? [];
      const typed = word.slice(mark.length).replace(/^"/, "");
      if (mark)
        return {
          prefix: word,
          items: pathItems(
            /^(\.\.?|~)?\//.test(typed) ? completePath(cwd, typed) : await files.find(typed),
            mark,
          ),
        };
      const [, name, argument] = (line === 0 && /^\/([^\s/]*)(?: +(.*))?$/.exec(before)) || [];
      if (name !== undefined && argument === undefined) {
        const items = commandItems(commands(), name);
        if (items.length > 0 || !force) return { prefix: before, items };
      }
      const items =
        argument === undefined
          ? undefined
          : await commands()
              .find((one) => one.name === name)
              ?.complete?.(argument);
      if (items?.length) return { prefix: argument ?? "", items };
      return force ? { prefix: word, items: pathItems(completePath(cwd, typed), "") } : null;
    },

    applyCompletion(lines, cursorLine, column, { value }, prefix) {
      const line = lines[cursorLine] ?? "";
      const start =
        line.slice(0, column - prefix.length) + value + (value.endsWith("/") ? "" : " ");
      return {
        lines: lines.with(cursorLine, start + line.slice(column).replace(/^ /, "")),
        cursorLine,
        cursorCol: start.length,
      };
    },
  };
}

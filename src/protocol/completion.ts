export interface AutocompleteItem {
  value: string;
  label: string;
  description?: string;
}

export interface AutocompleteSuggestions {
  items: AutocompleteItem[];
  /** The text before the cursor that a chosen item replaces. */
  prefix: string;
}

/** The editor's text and cursor, once a chosen item is in it. */
type CompletedInput = { lines: string[]; cursorLine: number; cursorCol: number };

export interface AutocompleteProvider {
  /** `force` is set when the user asked with Tab. */
  getSuggestions(
    lines: string[],
    cursorLine: number,
    cursorCol: number,
    options: { signal: AbortSignal; force?: boolean },
  ): Promise<AutocompleteSuggestions | null>;
  applyCompletion(
    lines: string[],
    cursorLine: number,
    cursorCol: number,
    item: AutocompleteItem,
    prefix: string,
  ): CompletedInput;
}

export type ArgumentCompleter = (
  prefix: string,
) => AutocompleteItem[] | null | Promise<AutocompleteItem[] | null>;

import type { AutocompleteProvider, AutocompleteSuggestions } from "../../protocol/completion.ts";
import type { Draft } from "./state.ts";

export function linesOf({ text, cursor }: Draft): [lines: string[], line: number, column: number] {
  const before = text.slice(0, cursor).split("\n");
  const line = before.length - 1;
  const column = before.at(-1)?.length ?? 0;
  return [text.split("\n"), line, column];
}

function draftOf(lines: string[], line: number, column: number): Draft {
  let cursor = column;
  for (const above of lines.slice(0, line)) cursor += above.length + 1;
  return { text: lines.join("\n"), cursor };
}

/** The suggestions for a draft. An answer that comes after the draft has changed is dropped. */
export class Completion {
  provider: AutocompleteProvider | undefined;
  suggestions: AutocompleteSuggestions | undefined;
  selected = 0;
  /** The user has moved in the list, so Enter means the item and not what they typed. */
  private isChosen = false;
  private shownFor: Draft | undefined;
  private request = new AbortController();

  close(): void {
    this.request.abort();
    this.suggestions = undefined;
  }

  /** The list stays up while the next one is on its way, but it must not be acted on. */
  isCurrent(draft: Draft): boolean {
    if (!this.suggestions || !this.shownFor) return false;
    return this.shownFor.text === draft.text && this.shownFor.cursor === draft.cursor;
  }

  /** Whether what is on offer is a command or its argument, and not a file named with `@`. */
  isForCommand({ text }: Draft): boolean {
    const prefix = this.suggestions?.prefix ?? "";
    return text.startsWith("/") && !/@[^ ]*$/.test(prefix);
  }

  /**
   * Enter sends a command as it was typed, unless it is the start of the one on offer, or that was
   * picked.
   */
  isTakenByEnter(draft: Draft): boolean {
    if (this.isChosen) return true;

    const { items = [], prefix = "" } = this.suggestions ?? {};
    const isTypedInFull = items.some(({ value }) => value === prefix);
    if (isTypedInFull) return false;
    if (!this.isForCommand(draft)) return true;

    const offered = items[0]?.value ?? "";
    return prefix !== "" && offered.startsWith(prefix);
  }

  async update(draft: Draft, force = false): Promise<void> {
    this.request.abort();
    this.request = new AbortController();
    const { signal } = this.request;

    const answer = this.provider?.getSuggestions(...linesOf(draft), { signal, force });
    const found = await Promise.resolve(answer).catch(() => null);
    if (signal.aborted) return;

    this.suggestions = found?.items.length ? found : undefined;
    this.shownFor = draft;
    this.selected = 0;
    this.isChosen = false;
  }

  move(step: number): void {
    const count = this.suggestions?.items.length ?? 1;
    this.selected = (this.selected + step + count) % count;
    this.isChosen = true;
  }

  /** The draft with the selected item in it. */
  apply(draft: Draft): Draft {
    const { items = [], prefix = "" } = this.suggestions ?? {};
    const item = items[this.selected];
    if (!item) return draft;

    const result = this.provider?.applyCompletion(...linesOf(draft), item, prefix);
    if (!result) return draft;
    return draftOf(result.lines, result.cursorLine, result.cursorCol);
  }
}

/** Whether a completed draft has more to complete: a command's argument, or a folder's files. */
export function leadsOn({ text, cursor }: Draft): boolean {
  if (text.startsWith("/")) return /^\S+ $/.test(text);
  return text[cursor - 1] === "/";
}

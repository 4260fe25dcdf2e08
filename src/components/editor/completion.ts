import type { AutocompleteProvider, AutocompleteSuggestions } from "../../protocol/completion.ts";
import type { EditorState } from "./state.ts";

type Draft = Pick<EditorState, "text" | "cursor">;

export function linesOf({ text, cursor }: Draft): [lines: string[], line: number, column: number] {
  const before = text.slice(0, cursor).split("\n");
  return [text.split("\n"), before.length - 1, before.at(-1)?.length ?? 0];
}

/** The suggestions for a draft. An answer that comes after the draft has changed is dropped. */
export class Completion {
  provider: AutocompleteProvider | undefined;
  suggestions: AutocompleteSuggestions | undefined;
  selected = 0;
  /** The user has moved in the list, so Enter means the item and not what they typed. */
  isChosen = false;
  private shownFor: Draft | undefined;
  private request = new AbortController();

  close(): void {
    this.request.abort();
    this.suggestions = undefined;
  }

  /** The list stays up while the next one is on its way, but it must not be acted on. */
  isCurrent(draft: Draft): boolean {
    return (
      this.suggestions !== undefined &&
      this.shownFor?.text === draft.text &&
      this.shownFor.cursor === draft.cursor
    );
  }

  async update(draft: Draft, force = false): Promise<void> {
    this.request.abort();
    this.request = new AbortController();
    const { signal } = this.request;
    const found = await Promise.resolve(
      this.provider?.getSuggestions(...linesOf(draft), { signal, force }),
    ).catch(() => null);
    if (!signal.aborted)
      Object.assign(this, {
        suggestions: found?.items.length ? found : undefined,
        shownFor: draft,
        selected: 0,
        isChosen: false,
      });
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
    const result = item && this.provider?.applyCompletion(...linesOf(draft), item, prefix);
    if (!result) return draft;
    const cursor = result.lines
      .slice(0, result.cursorLine)
      .reduce((sum, line) => sum + line.length + 1, result.cursorCol);
    return { text: result.lines.join("\n"), cursor };
  }
}

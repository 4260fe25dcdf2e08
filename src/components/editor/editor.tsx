import { Box, Text } from "ink";
import type { ReactNode } from "react";
import type { AutocompleteProvider } from "../../protocol/completion.ts";
import { keybindings } from "../../terminal/keybindings.ts";
import { printable } from "../../terminal/keys.ts";
import { oneLine, truncateToWidth } from "../../terminal/text.ts";
import { List } from "../list.tsx";
import { Gutter, memoized, Rows } from "../render.tsx";
import { accent, muted, theme } from "../theme.ts";
import { Completion, linesOf } from "./completion.ts";
import { actionOf } from "./keys.ts";
import { columnOf, layOut, positionAt, rowOf, withCursor } from "./layout.ts";
import { BLANK, type EditorAction, edit, expandedText } from "./state.ts";

export interface EditorHost {
  terminal: { readonly rows: number };
  requestRender(): void;
}

function EditorText({ rows, mark }: { rows: string[]; mark: string }): ReactNode {
  return (
    <Gutter mark={mark}>
      <Rows rows={rows} />
    </Gutter>
  );
}

/** The multi-line editor: keys in, rows out. pi's extensions subclass it, so its public names are theirs. */
export class Editor {
  focused = true;
  placeholder = "";
  onSubmit?: (text: string) => void;
  onChange?: (text: string) => void;
  onAppKey?: (data: string) => boolean;
  borderColor = (text: string): string => theme.fg("border", text);
  #state = BLANK;
  #width = 80;
  #scroll = 0;
  #column: number | undefined;
  #seeking: 1 | -1 | undefined;
  #maxSuggestions = 5;
  #history = { entries: [] as string[], at: -1, draft: "" };
  readonly #completion = new Completion();
  readonly #draw = { text: memoized(), list: memoized() };

  constructor(protected readonly tui: EditorHost) {}

  getText(): string {
    return this.#state.text;
  }

  getExpandedText(): string {
    return expandedText(this.#state);
  }

  getLines(): string[] {
    return this.#state.text.split("\n");
  }

  getCursor(): { line: number; col: number } {
    const [, line, col] = linesOf(this.#state);
    return { line, col };
  }

  setText(text: string): void {
    this.#history.at = -1;
    this.#apply({ type: "set", text });
  }

  insertTextAtCursor(text: string): void {
    this.#apply({ type: "insert", text });
  }

  addToHistory(text: string): void {
    if (text.trim() && this.#history.entries[0] !== text) this.#history.entries.unshift(text);
  }

  setAutocompleteProvider(provider: AutocompleteProvider): void {
    this.#completion.provider = provider;
  }

  setAutocompleteMaxVisible(count: number): void {
    this.#maxSuggestions = count;
  }

  isShowingAutocomplete(): boolean {
    return this.#completion.suggestions !== undefined;
  }

  invalidate(): void {}

  handleInput(data: string): void {
    if (this.#seek(data) || this.#complete(data) || this.onAppKey?.(data)) return;
    const page = this.#height();
    const own = keybindings.lookUp(data, {
      "tui.input.newLine": () => this.insertTextAtCursor("\n"),
      "tui.input.submit": () => this.#submit(),
      "tui.input.tab": () => void this.#suggest(true),
      "tui.editor.historyPrevious": () => this.#recall(1),
      "tui.editor.historyNext": () => this.#recall(-1),
      "tui.editor.cursorUp": () => this.#moveRows(-1),
      "tui.editor.cursorDown": () => this.#moveRows(1),
      "tui.editor.pageUp": () => this.#moveRows(-page),
      "tui.editor.pageDown": () => this.#moveRows(page),
    });
    const action = own ? undefined : actionOf(data);
    this.#seeking = keybindings.lookUp<1 | -1>(data, {
      "tui.editor.jumpForward": 1,
      "tui.editor.jumpBackward": -1,
    });
    own?.();
    if (action) this.#apply(action, action.type === "insert" || action.type === "delete");
  }

  render(width: number): string[] {
    const { text, cursor } = this.#state;
    const { suggestions, selected } = this.#completion;
    this.#width = width;
    const rows = this.#rows();
    const [current, height] = [rowOf(rows, cursor), this.#height()];
    this.#scroll = Math.max(
      0,
      current - height + 1,
      Math.min(this.#scroll, current, rows.length - height),
    );
    const shown = rows
      .slice(this.#scroll, this.#scroll + height)
      .map((row) =>
        row === rows[current] && this.focused ? withCursor(row.text, cursor - row.start) : row.text,
      );
    if (!text && this.placeholder)
      shown[0] = muted(withCursor(truncateToWidth(this.placeholder, width - 3), 0));
    const mark =
      this.#scroll > 0 ? "" : text.startsWith("!") ? theme.fg("bashMode", "$") : accent("›");
    const room = Math.max(1, Math.min(this.#maxSuggestions, this.tui.terminal.rows - 6));
    const from = Math.max(
      0,
      Math.min(selected - (room >> 1), (suggestions?.items.length ?? 0) - room),
    );
    const items = suggestions?.items
      .slice(from, from + room)
      .map(({ label, value, description = "" }) => ({
        label: oneLine(label ?? value),
        detail: oneLine(description),
      }));
    const counter =
      suggestions && suggestions.items.length > room
        ? muted(`  ${selected + 1}/${suggestions.items.length}`)
        : "";
    return [
      this.renderTopBorder(width, this.#scroll),
      ...this.#draw.text(<EditorText rows={shown} mark={mark} />, width),
      this.renderBottomBorder(width, Math.max(0, rows.length - this.#scroll - height)),
      ...(items
        ? this.#draw.list(
            <Suggestions
              items={items}
              selected={selected - from}
              counter={counter}
              width={width}
            />,
            width,
          )
        : []),
    ];
  }

  protected renderTopBorder(width: number, hidden: number): string {
    return this.#rule(width, hidden ? `── ↑ ${hidden} more ` : "");
  }

  protected renderBottomBorder(width: number, hidden: number): string {
    return this.#rule(width, hidden ? `── ↓ ${hidden} more ` : "");
  }

  #rule(width: number, label: string): string {
    return this.borderColor(label.padEnd(width, "─").slice(0, width));
  }

  /** Leaves the gutter, and room for a hanging space and the cursor. */
  #rows(): ReturnType<typeof layOut> {
    return layOut(this.#state.text, this.#width - 4);
  }

  #height(): number {
    return Math.max(3, Math.floor(this.tui.terminal.rows * 0.3));
  }

  #apply(action: EditorAction, suggests = false): void {
    const before = this.#state.text;
    this.#state = edit(this.#state, action);
    this.#column = undefined;
    if (suggests) void this.#suggest(false);
    else this.#completion.close();
    if (this.#state.text !== before) this.onChange?.(this.#state.text);
  }

  async #suggest(force: boolean): Promise<void> {
    const completion = this.#completion;
    const wasShown = this.isShowingAutocomplete();
    await completion.update(this.#state, force);
    if (force && completion.isCurrent(this.#state) && completion.suggestions?.items.length === 1)
      this.#accept();
    if (force || wasShown || this.isShowingAutocomplete()) this.tui.requestRender();
  }

  #accept(): void {
    const draft = this.#completion.apply(this.#state);
    this.#apply(
      { type: "replace", draft },
      draft.text.startsWith("/") ? /^\S+ $/.test(draft.text) : draft.text[draft.cursor - 1] === "/",
    );
  }

  #complete(data: string): boolean {
    const completion = this.#completion;
    if (!completion.suggestions) return false;
    const isEnter = keybindings.matches(data, "tui.input.submit");
    const step = keybindings.lookUp(data, { "tui.select.up": -1, "tui.select.down": 1 });
    if (step) completion.move(step);
    else if (keybindings.matches(data, "app.interrupt")) completion.close();
    else if (
      !completion.isCurrent(this.#state) ||
      !(isEnter || keybindings.matches(data, "tui.input.tab"))
    )
      return false;
    else {
      const { text } = this.#state;
      const { prefix, items } = completion.suggestions;
      const isCommand = text.startsWith("/") && !/@[^ ]*$/.test(prefix);
      const isStarted = prefix !== "" && items[0]?.value.startsWith(prefix);
      // Enter sends a command as it was typed, unless it is the start of the one on offer, or that was picked.
      if (
        isEnter &&
        !completion.isChosen &&
        (items.some(({ value }) => value === prefix) || (isCommand && !isStarted))
      )
        return false;
      this.#accept();
      if (isEnter && isCommand && !this.#state.text.endsWith("/")) this.#submit();
    }
    return true;
  }

  #seek(data: string): boolean {
    const [direction, wanted] = [this.#seeking, printable(data)];
    const { text, cursor } = this.#state;
    this.#seeking = undefined;
    if (!direction || !wanted) return false;
    const found =
      direction > 0 ? text.indexOf(wanted, cursor + 1) : text.slice(0, cursor).lastIndexOf(wanted);
    if (found >= 0) this.#apply({ type: "moveTo", cursor: found });
    return true;
  }

  #submit(): void {
    const { text, cursor, kills } = this.#state;
    if (text[cursor - 1] === "\\") {
      this.#apply({ type: "delete", motion: "left" });
      this.insertTextAtCursor("\n");
      return;
    }
    const whole = this.getExpandedText().trim();
    this.setText("");
    this.#state = { ...BLANK, kills };
    this.onSubmit?.(whole);
  }

  #moveRows(step: number): void {
    const rows = this.#rows();
    const from = rowOf(rows, this.#state.cursor);
    const to = Math.max(0, Math.min(rows.length - 1, from + step));
    const column = this.#column ?? columnOf(rows, this.#state.cursor);
    if (to === from && Math.abs(step) === 1) this.#recall(-step);
    else this.#apply({ type: "moveTo", cursor: positionAt(rows, to, column) });
    if (to !== from) this.#column = column;
  }

  /** The draft is kept, and is what comes after the newest entry. */
  #recall(step: number): void {
    const history = this.#history;
    const at = history.at + step;
    if (at < -1 || at >= history.entries.length) return;
    if (history.at === -1) history.draft = this.#state.text;
    history.at = at;
    this.#apply({ type: "set", text: history.entries[at] ?? history.draft });
  }
}

function Suggestions({
  counter,
  ...list
}: Parameters<typeof List>[0] & { counter: string }): ReactNode {
  return (
    <Box flexDirection="column">
      <List {...list} />
      {counter && <Text>{counter}</Text>}
    </Box>
  );
}

import type { AutocompleteProvider } from "../../protocol/completion.ts";
import { keybindings } from "../../terminal/keybindings.ts";
import { printable } from "../../terminal/keys.ts";
import { restyle, truncateToWidth } from "../../terminal/text.ts";
import { look } from "../look.ts";
import { memoized } from "../render.tsx";
import { accent, muted, theme } from "../theme.ts";
import { Completion, leadsOn, linesOf } from "./completion.ts";
import { PromptHistory } from "./history.ts";
import { actionOf } from "./keys.ts";
import { columnOf, layOut, positionAt, type Row, rowOf, withCursor } from "./layout.ts";
import { BLANK, type EditorAction, edit, expandedText } from "./state.ts";
import { besideMark, pageOf, Suggestions } from "./views.tsx";
import { splitEscape, vimOutcome } from "./vim/keys.ts";
import { Vim } from "./vim/vim.ts";

export interface EditorHost {
  terminal: { readonly rows: number };
  requestRender(): void;
}

type Direction = "forward" | "backward";

/**
 * The multi-line editor: keys in, rows out. pi's extensions subclass it, so its public names are
 * theirs.
 */
export class Editor {
  focused = true;
  placeholder = "";
  /** Long pastes from earlier on. They are folded again when a text that holds one comes back. */
  earlierPastes: Iterable<string> = [];
  disableSubmit = false;
  onSubmit?: (text: string) => void;
  onChange?: (text: string) => void;
  onAppKey?: (data: string) => boolean;
  borderColor = (text: string): string => theme.fg("border", text);
  #state = BLANK;
  #width = 80;
  /** The first row in view. */
  #scroll = 0;
  /** The column that moving up and down keeps to, even past shorter rows. */
  #column: number | undefined;
  /** Set after a jump key, until the character to jump to is typed. */
  #seeking: Direction | undefined;
  #maxSuggestions = 5;
  #vim: Vim | undefined;
  readonly #history = new PromptHistory();
  readonly #completion = new Completion();
  readonly #drawSuggestions = memoized();

  constructor(
    protected readonly tui: EditorHost,
    given?: { borderColor?(text: string): string },
  ) {
    if (given?.borderColor) this.borderColor = given.borderColor;
  }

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
    this.#history.leave();
    // Each prompt starts in insert mode, with nothing to undo.
    if (this.#vim && !text) this.#vim = new Vim();
    this.#set(text);
  }

  insertTextAtCursor(text: string): void {
    this.#apply({ type: "insert", text });
  }

  addToHistory(text: string): void {
    this.#history.add(text);
  }

  setAutocompleteProvider(provider: AutocompleteProvider): void {
    this.#completion.provider = provider;
  }

  setAutocompleteMaxVisible(count: number): void {
    this.#maxSuggestions = count;
  }

  useVimKeys(isWanted: boolean): void {
    this.#vim = isWanted ? (this.#vim ?? new Vim()) : undefined;
  }

  isShowingAutocomplete(): boolean {
    return this.#completion.suggestions !== undefined;
  }

  invalidate(): void {}

  handleInput(data: string): void {
    const keys = this.#vim ? splitEscape(data) : [data];
    if (keys.length > 1 && this.onAppKey?.(data)) return;
    for (const key of keys) this.#handleKey(key);
  }

  #handleKey(data: string): void {
    if (this.#handleSeek(data)) return;
    if (this.#handleVim(data)) return;
    if (this.#handleCompletion(data)) return;
    if (this.onAppKey?.(data)) return;

    this.#seeking = keybindings.lookUp<Direction>(data, {
      "tui.editor.jumpForward": "forward",
      "tui.editor.jumpBackward": "backward",
    });

    const command = keybindings.lookUp(data, {
      "tui.input.newLine": () => this.insertTextAtCursor("\n"),
      "tui.input.submit": () => this.#submit(),
      "tui.input.tab": () => void this.#suggest(true),
      "tui.editor.historyPrevious": () => this.#recall(1),
      "tui.editor.historyNext": () => this.#recall(-1),
      "tui.editor.cursorUp": () => this.#moveRows(-1),
      "tui.editor.cursorDown": () => this.#moveRows(1),
      "tui.editor.pageUp": () => this.#moveRows(-this.#height()),
      "tui.editor.pageDown": () => this.#moveRows(this.#height()),
    });
    if (command) return command();

    const action = actionOf(data);
    if (!action) return;
    const isTyping = action.type === "insert" || action.type === "delete";
    this.#apply(action, isTyping);
  }

  render(width: number): string[] {
    this.#width = width - 2 * look.editorPadding;
    const rows = this.#rows();
    const height = this.#height();
    const cursorRow = rowOf(rows, this.#state.cursor);
    this.#scrollTo(cursorRow, rows.length, height);

    const inView = rows.slice(this.#scroll, this.#scroll + height);
    const shown = this.#textOf(inView, rows[cursorRow]);
    const hiddenBelow = Math.max(0, rows.length - this.#scroll - height);

    return [
      this.renderTopBorder(width, this.#scroll),
      ...besideMark(this.#mark(), shown).map((row) => " ".repeat(look.editorPadding) + row),
      this.renderBottomBorder(width, hiddenBelow),
      ...this.#suggestionRows(width),
    ];
  }

  protected renderTopBorder(width: number, hidden: number): string {
    return this.#rule(width, "↑", hidden);
  }

  protected renderBottomBorder(width: number, hidden: number): string {
    return this.#rule(width, "↓", hidden, this.#vim?.mode.toUpperCase());
  }

  #rule(width: number, arrow: string, hidden: number, mode = ""): string {
    const remarks = [mode, hidden ? `${arrow} ${hidden} more` : ""].filter(Boolean);
    const label = remarks.map((remark) => `── ${remark} `).join("");
    return this.borderColor(label.padEnd(width, "─").slice(0, width));
  }

  /** Leaves the gutter, and room for a hanging space and the cursor. */
  #rows(): Row[] {
    return layOut(this.#state.text, this.#width - 4);
  }

  #height(): number {
    return Math.max(3, Math.floor(this.tui.terminal.rows * 0.3));
  }

  /** Scrolls no further than it takes to show a row and to fill the view. */
  #scrollTo(row: number, rowCount: number, height: number): void {
    const least = Math.max(0, row - height + 1);
    const most = Math.min(row, rowCount - height);
    this.#scroll = Math.max(least, Math.min(this.#scroll, most));
  }

  #textOf(rows: Row[], cursorRow: Row | undefined): string[] {
    const { text, cursor } = this.#state;
    if (!text && this.placeholder) {
      const placeholder = truncateToWidth(this.placeholder, this.#width - 3);
      return [muted(withCursor(placeholder, 0))];
    }

    const selected = this.#vim?.selected(this.#state);
    return rows.map((row) => {
      const hasCursor = row === cursorRow && this.focused;
      const shown = hasCursor ? withCursor(row.text, cursor - row.start) : row.text;
      if (!selected) return shown;
      return restyle(shown, selected.start - row.start, selected.end - row.start, theme.inverse);
    });
  }

  #mark(): string {
    if (this.#scroll > 0) return "";
    if (this.#state.text.startsWith("!")) return theme.fg("bashMode", "$");
    return accent("›");
  }

  #suggestionRows(width: number): string[] {
    const { suggestions, selected } = this.#completion;
    if (!suggestions) return [];

    const room = Math.max(1, Math.min(this.#maxSuggestions, this.tui.terminal.rows - 6));
    const page = pageOf(suggestions.items, selected, room);
    return this.#drawSuggestions(<Suggestions page={page} width={width} />, width);
  }

  #apply(action: EditorAction, suggests = false): void {
    const before = this.#state.text;
    this.#state = edit(this.#state, action);
    if (this.#vim) this.#state = { ...this.#state, cursor: this.#vim.cursorIn(this.#state) };
    this.#column = undefined;

    if (suggests) void this.#suggest(false);
    else this.#completion.close();

    if (this.#state.text !== before) this.onChange?.(this.#state.text);
  }

  async #suggest(force: boolean): Promise<void> {
    const completion = this.#completion;
    const wasShown = this.isShowingAutocomplete();
    await completion.update(this.#state, force);

    const hasOneAnswer = completion.suggestions?.items.length === 1;
    if (force && hasOneAnswer && completion.isCurrent(this.#state)) this.#accept();
    if (force || wasShown || this.isShowingAutocomplete()) this.tui.requestRender();
  }

  #accept(): void {
    const draft = this.#completion.apply(this.#state);
    this.#apply({ type: "replace", draft }, leadsOn(draft));
  }

  /** Says whether the key is used up. */
  #handleVim(data: string): boolean {
    const outcome = this.#vim && vimOutcome(this.#vim, data, this.#state);
    if (!outcome) return false;

    if ("rows" in outcome) {
      this.#moveRows(outcome.rows);
      return true;
    }
    this.#apply({ type: "replace", draft: outcome.draft });
    return !outcome.passesOn;
  }

  /** Says whether the list of suggestions took the key. */
  #handleCompletion(data: string): boolean {
    const completion = this.#completion;
    if (!completion.suggestions) return false;

    const step = keybindings.lookUp(data, { "tui.select.up": -1, "tui.select.down": 1 });
    if (step) {
      completion.move(step);
      return true;
    }
    if (keybindings.matches(data, "app.interrupt")) {
      completion.close();
      return true;
    }

    if (!completion.isCurrent(this.#state)) return false;
    if (keybindings.matches(data, "tui.input.submit")) return this.#completeWithEnter();
    if (!keybindings.matches(data, "tui.input.tab")) return false;
    this.#accept();
    return true;
  }

  /** Says whether Enter meant the suggestion. A command that this makes whole is sent. */
  #completeWithEnter(): boolean {
    if (!this.#completion.isTakenByEnter(this.#state)) return false;

    const isCommand = this.#completion.isForCommand(this.#state);
    this.#accept();
    if (isCommand && !this.#state.text.endsWith("/")) this.#submit();
    return true;
  }

  /** Says whether the key was the character that a jump key was waiting for. */
  #handleSeek(data: string): boolean {
    const direction = this.#seeking;
    if (!direction) return false;
    this.#seeking = undefined;

    const wanted = printable(data);
    if (!wanted) return false;

    const found = this.#find(wanted, direction);
    if (found >= 0) this.#apply({ type: "moveTo", cursor: found });
    return true;
  }

  #find(wanted: string, direction: Direction): number {
    const { text, cursor } = this.#state;
    if (direction === "forward") return text.indexOf(wanted, cursor + 1);
    return text.slice(0, cursor).lastIndexOf(wanted);
  }

  #submit(): void {
    if (this.disableSubmit) return;

    const { text, cursor, kills } = this.#state;
    const wantsNewLine = text[cursor - 1] === "\\";
    if (wantsNewLine) {
      this.#apply({ type: "delete", motion: "left" });
      this.insertTextAtCursor("\n");
      return;
    }

    const whole = this.getExpandedText().trim();
    this.setText("");
    this.#state = { ...BLANK, kills };
    this.onSubmit?.(whole);
  }

  /** One step past the first or the last row goes into the history. */
  #moveRows(step: number): void {
    const rows = this.#rows();
    const from = rowOf(rows, this.#state.cursor);
    const to = Math.max(0, Math.min(rows.length - 1, from + step));
    if (to === from && Math.abs(step) === 1) return this.#recall(-step);

    const column = this.#column ?? columnOf(rows, this.#state.cursor);
    this.#apply({ type: "moveTo", cursor: positionAt(rows, to, column) });
    if (to !== from) this.#column = column;
  }

  #recall(step: number): void {
    const text = this.#history.recall(step, this.#state.text);
    if (text !== undefined) this.#set(text);
  }

  #set(text: string): void {
    this.#apply({ type: "set", text, folded: this.earlierPastes });
  }
}

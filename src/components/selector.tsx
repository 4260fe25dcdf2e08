import fuzzysort from "fuzzysort";
import { type Action, keybindings, keyText } from "../terminal/keybindings.ts";
import { parseKey } from "../terminal/keys.ts";
import { truncateToWidth, unstyled } from "../terminal/text.ts";
import { Input } from "./editor/input.tsx";
import { firstInView, List, type ListItem } from "./list.tsx";
import { hintRowsOf, Panel, titleRows } from "./panel.tsx";
import { Gutter, Rows, renderRows } from "./render.tsx";
import { Subject } from "./subject.ts";
import { muted } from "./theme.ts";

export interface Choice<Value> extends ListItem {
  value: Value;
  /** What a search looks through, in place of the label and the detail. */
  keywords?: string;
}

type Handler<Value> = (value: Value | undefined, selector: Selector<Value>) => unknown;

/** A hint, or "" for none, and what the key does. */
type Binding<Value> = [hint: string, handler: Handler<Value>];
type NamedKey = "tab" | "space" | "left" | "right";

export interface SelectorOptions<Value> {
  title: string | (() => string);
  /** Asked for again by `refresh`. */
  choices(): Choice<Value>[];
  /** Whether typing narrows the list, and how. */
  search?: boolean | ((query: string, choices: Choice<Value>[]) => Choice<Value>[]);
  query?: string;
  initial?(value: Value): boolean;
  /** Above the list: what the question is about. It scrolls when it is long. */
  subject?(width: number): string[];
  /** Below the list: more on the selected choice. */
  preview?(value: Value, width: number): string[];
  /** More keys, by action or by name. One for `tui.select.confirm` keeps the list open. */
  keys?: Partial<Record<Action | NamedKey, Binding<Value>>>;
  empty?: string;
  /** The most choices on screen at once. */
  visible?: number;
  /** Leaves out the title and the hints, for an extension that draws its own. */
  isBare?: boolean;
}

/** Keys that belong to the search once something has been typed into it. */
const TYPING_KEY = /^(space|left|right|shift\+\w)$/;
/** Stands in for the position in the list while the title is measured. */
const SAMPLE_POSITION = "00/00";
const USUALLY_VISIBLE = 10;

/** Choices whose text holds each word's letters in order, the best first. */
export function fuzzyFilter<Item>(
  items: readonly Item[],
  query: string,
  textOf: (item: Item) => string,
): Item[] {
  if (!query.trim()) return [...items];

  const results = fuzzysort.go(query, items, { key: textOf, threshold: 0, limit: items.length });
  return results.map(({ obj }) => obj);
}

export function keywordsOf({ keywords, label, detail = "" }: Choice<unknown>): string {
  return keywords ?? unstyled(`${label} ${detail}`);
}

/** The one list to pick from, for every picker and dialog. */
export class Selector<Value> {
  shown: Choice<Value>[] = [];
  index = 0;
  aside = "";
  /** Hears of a key's handler that failed, or that finished later. */
  afterKey: (error?: unknown) => void = () => {};
  private all: Choice<Value>[] = [];
  /** How many choices the last frame had room for. */
  private page = 1;
  private readonly subject = new Subject((width) => this.options.subject?.(width) ?? []);
  private readonly input = new Input({ prompt: "  ", placeholder: "type to search" });

  constructor(
    private readonly options: SelectorOptions<Value>,
    readonly close: (value: Value | undefined) => void,
    private readonly height: () => number = () => 24,
  ) {
    this.input.setValue(options.query ?? "");
    this.refresh(options.initial ?? (() => false));
  }

  get value(): Value | undefined {
    return this.shown[this.index]?.value;
  }

  /** Gets the choices again, staying on the same one if it is still there. */
  refresh(isWanted?: (value: Value) => boolean): void {
    const { value: current, index } = this;
    this.all = this.options.choices();
    this.filter();

    const found = this.shown.findIndex(({ value }) => isWanted?.(value) ?? value === current);
    this.index = found >= 0 ? found : this.nearestIndex(index);
  }

  /** A single step goes round the ends, and a longer one stops at them. */
  move(step: number): void {
    const count = this.shown.length || 1;
    if (Math.abs(step) === 1) this.index = (this.index + step + count) % count;
    else this.index = this.nearestIndex(this.index + step);
  }

  handleInput(data: string): void {
    const name = parseKey(data) ?? "";
    const handler = this.handlerOf(data, name);
    if (handler) return this.run(handler);

    const step = keybindings.lookUp(data, {
      "tui.select.up": -1,
      "tui.select.down": 1,
      "tui.select.pageUp": -this.page,
      "tui.select.pageDown": this.page,
    });
    const scrollsSubject = name.startsWith("page") && this.subject.overflows;

    if (step && scrollsSubject) this.subject.turnPage(Math.sign(step));
    else if (step) this.move(step);
    else if (keybindings.matches(data, "tui.select.cancel")) this.close(undefined);
    else if (keybindings.matches(data, "tui.select.confirm")) this.confirm();
    else if (this.options.search) this.typeQuery(data);
  }

  render(width: number): string[] {
    const { options, shown, index } = this;
    const title = typeof options.title === "string" ? options.title : options.title();
    const hints = this.hints();
    const hintLimit = this.height() > 16 ? 2 : 1;
    const hintHeight = hintRowsOf(hints, width, hintLimit).length;
    const searchRows = options.search ? [this.input.row(width)] : [];

    const titleHeight = titleRows(title, SAMPLE_POSITION, width).length;
    const room = this.height() - titleHeight - hintHeight - searchRows.length;
    this.page = this.pageSize(room);

    const spare = room - this.page;
    const subjectRows = this.subject.render(width - 2, spare);
    const hasRoomToWrap = !options.search && spare - subjectRows.length > 2 * this.page;
    const from = firstInView(index, shown.length, this.page);
    const items = shown.slice(from, from + this.page);
    const belowRows = this.rowsBelowList(width - 2, spare);

    const panel = (
      <Panel
        title={title}
        aside={this.asideText()}
        hints={hints}
        hintRows={hintLimit}
        width={width}
      >
        <Gutter>
          <Rows rows={subjectRows} />
        </Gutter>
        <Rows rows={searchRows} />
        <List items={items} selected={index - from} width={width} wraps={hasRoomToWrap} />
        <Gutter>
          <Rows rows={belowRows} />
        </Gutter>
      </Panel>
    );

    const rows = renderRows(panel, width);
    if (!options.isBare) return rows;
    // A list with keys of its own keeps the hints that name them.
    if (options.keys) return rows.slice(1);
    return rows.slice(1, -hintHeight);
  }

  private nearestIndex(index: number): number {
    return Math.max(0, Math.min(index, this.shown.length - 1));
  }

  private handlerOf(data: string, name: string): Handler<Value> | undefined {
    const { keys = {}, search } = this.options;
    const isSearching = search && this.input.getValue() !== "";
    if (isSearching && TYPING_KEY.test(name)) return undefined;

    const [, handler] = keybindings.lookUp(data, keys) ?? keys[name as NamedKey] ?? [];
    return handler;
  }

  private run(handler: Handler<Value>): void {
    const attempt = async (): Promise<unknown> => handler(this.value, this);
    void attempt().then(() => this.afterKey(), this.afterKey);
  }

  private confirm(): void {
    if (this.shown.length > 0) this.close(this.value);
  }

  private typeQuery(data: string): void {
    const before = this.input.getValue();
    this.input.handleInput(data);
    if (this.input.getValue() !== before) this.filter();
  }

  private filter(): void {
    const { search } = this.options;
    const query = this.input.getValue().trim();

    if (query && typeof search === "function") this.shown = search(query, this.all);
    else this.shown = fuzzyFilter(this.all, query, keywordsOf);
    this.index = 0;
  }

  private hints(): string[] {
    const { keys = {} } = this.options;
    const hints: string[] = [];
    if (!keys["tui.select.confirm"]) hints.push(`${keyText("tui.select.confirm")} choose`);

    for (const [key, [hint]] of Object.entries(keys)) {
      if (!hint) continue;
      const isAction = key.includes(".");
      hints.push(`${isAction ? keyText(key) : key} ${hint}`);
    }

    if (!keys["tui.select.cancel"]) hints.push(`${keyText("tui.select.cancel")} cancel`);
    return hints;
  }

  /** Leaves a few rows for the subject, if there is one. */
  private pageSize(room: number): number {
    const visible = this.options.visible ?? USUALLY_VISIBLE;
    const listRoom = this.options.subject ? Math.max(2, room - 4) : room;
    return Math.max(1, Math.min(visible, this.all.length, listRoom));
  }

  private asideText(): string {
    if (this.aside) return this.aside;
    if (this.shown.length <= this.page) return "";
    return `${this.index + 1}/${this.shown.length}`;
  }

  /** The preview of the selected choice, or why there is none to select. */
  private rowsBelowList(width: number, room: number): string[] {
    const current = this.shown[this.index];
    if (!current) return [muted(truncateToWidth(this.emptyText(), width))];
    if (room <= 2) return [];

    const preview = this.options.preview?.(current.value, width) ?? [];
    if (preview.length === 0) return [];
    return ["", ...preview.slice(0, room - 1)];
  }

  private emptyText(): string {
    if (this.all.length > 0) return "Nothing matches.";
    return this.options.empty ?? "Nothing here.";
  }
}

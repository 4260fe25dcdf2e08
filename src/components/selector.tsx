import fuzzysort from "fuzzysort";
import { type Action, keybindings, keyText } from "../terminal/keybindings.ts";
import { parseKey } from "../terminal/keys.ts";
import { truncateToWidth, unstyled } from "../terminal/text.ts";
import { Input } from "./editor/input.tsx";
import { List, type ListItem } from "./list.tsx";
import { hintRowsOf, Panel, titleRows } from "./panel.tsx";
import { Gutter, Rows, renderRows } from "./render.tsx";
import { muted } from "./theme.ts";

export interface Choice<Value> extends ListItem {
  value: Value;
  /** What a search looks through, in place of the label and the detail. */
  keywords?: string;
}

type Handler<Value> = (value: Value | undefined, selector: Selector<Value>) => unknown;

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
  /** More keys, by action or by name, each with a hint or "". One for `tui.select.confirm` keeps the list open. */
  keys?: Partial<
    Record<Action | "tab" | "space" | "left" | "right", [hint: string, handler: Handler<Value>]>
  >;
  empty?: string;
  /** The most choices on screen at once. */
  visible?: number;
  /** Leaves out the title and the hints, for an extension that draws its own. */
  isBare?: boolean;
}

/** Choices whose text holds each word's letters in order, the best first. */
export function fuzzyFilter<Item>(
  items: readonly Item[],
  query: string,
  textOf: (item: Item) => string,
): Item[] {
  if (!query.trim()) return [...items];
  return fuzzysort
    .go(query, items, { key: textOf, threshold: 0, limit: items.length })
    .map(({ obj }) => obj);
}

export const keywordsOf = ({ keywords, label, detail = "" }: Choice<unknown>): string =>
  keywords ?? unstyled(`${label} ${detail}`);

/** The one list to pick from, for every picker and dialog. */
export class Selector<Value> {
  shown: Choice<Value>[] = [];
  index = 0;
  aside = "";
  /** Hears of a key's handler that failed, or that finished later. */
  afterKey: (error?: unknown) => void = () => {};
  private all: Choice<Value>[] = [];
  private page = 1;
  private subject = { rows: [] as string[], width: 0, from: 0, height: 0 };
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
    this.index = found < 0 ? Math.max(0, Math.min(index, this.shown.length - 1)) : found;
  }

  move(step: number): void {
    const count = this.shown.length || 1;
    this.index =
      Math.abs(step) === 1
        ? (this.index + step + count) % count
        : Math.max(0, Math.min(count - 1, this.index + step));
  }

  handleInput(data: string): void {
    const { keys = {}, search } = this.options;
    const name = parseKey(data);
    const isTyped =
      search && this.input.getValue() !== "" && /^(space|left|right|shift\+\w)$/.test(name ?? "");
    const own = isTyped ? undefined : (keybindings.lookUp(data, keys) ?? keys[name as "tab"]);
    const step = keybindings.lookUp(data, {
      "tui.select.up": -1,
      "tui.select.down": 1,
      "tui.select.pageUp": -this.page,
      "tui.select.pageDown": this.page,
    });
    const { subject } = this;
    if (own)
      void (async () => own[1](this.value, this))().then(() => this.afterKey(), this.afterKey);
    else if (step && name?.startsWith("page") && subject.height < subject.rows.length)
      subject.from += Math.sign(step) * Math.max(1, subject.height - 1);
    else if (step) this.move(step);
    else if (keybindings.matches(data, "tui.select.cancel")) this.close(undefined);
    else if (keybindings.matches(data, "tui.select.confirm"))
      this.shown.length > 0 && this.close(this.value);
    else if (search) {
      const before = this.input.getValue();
      this.input.handleInput(data);
      if (this.input.getValue() !== before) this.filter();
    }
  }

  render(width: number): string[] {
    const { options, shown, index } = this;
    const title = typeof options.title === "string" ? options.title : options.title();
    const keyHints = Object.entries(options.keys ?? {}).flatMap(([key, [hint]]) =>
      hint ? [`${key.includes(".") ? keyText(key) : key} ${hint}`] : [],
    );
    const confirm = options.keys?.["tui.select.confirm"]
      ? []
      : [`${keyText("tui.select.confirm")} choose`];
    const hints = [...confirm, ...keyHints, `${keyText("tui.select.cancel")} cancel`];
    const hintRows = this.height() > 16 ? 2 : 1;
    let room =
      this.height() -
      titleRows(title, "00/00", width).length -
      hintRowsOf(hints, width, hintRows).length -
      Number(Boolean(options.search));
    this.page = Math.max(
      1,
      Math.min(
        options.visible ?? 10,
        this.all.length,
        options.subject ? Math.max(2, room - 4) : room,
      ),
    );
    room -= this.page;
    const subject = this.subjectRows(width, room);
    const from = Math.max(0, Math.min(index - (this.page >> 1), shown.length - this.page));
    const current = shown[index];
    const preview =
      current && room > 2
        ? (options.preview?.(current.value, width - 2) ?? []).slice(0, room - 1)
        : [];
    const rows = renderRows(
      <Panel
        title={title}
        aside={this.aside || (shown.length > this.page ? `${index + 1}/${shown.length}` : "")}
        hints={hints}
        hintRows={hintRows}
        width={width}
      >
        <Gutter>
          <Rows rows={subject} />
        </Gutter>
        <Rows rows={options.search ? [this.input.row(width)] : []} />
        <List
          items={shown.slice(from, from + this.page)}
          selected={index - from}
          width={width}
          wraps={!options.search && room - subject.length > 2 * this.page}
        />
        <Gutter>
          <Rows
            rows={
              current
                ? preview.length > 0
                  ? ["", ...preview]
                  : []
                : [
                    muted(
                      truncateToWidth(
                        this.all.length > 0
                          ? "Nothing matches."
                          : (options.empty ?? "Nothing here."),
                        width - 2,
                      ),
                    ),
                  ]
            }
          />
        </Gutter>
      </Panel>,
      width,
    );
    return options.isBare
      ? rows.slice(1, options.keys ? undefined : -hintRowsOf(hints, width, hintRows).length)
      : rows;
  }

  private subjectRows(width: number, room: number): string[] {
    const { subject } = this;
    if (subject.width !== width)
      Object.assign(subject, { width, rows: this.options.subject?.(width - 2) ?? [] });
    const { length } = subject.rows;
    subject.height = length < room ? length : Math.max(1, room - 1);
    subject.from = Math.max(0, Math.min(subject.from, length - subject.height));
    const rest = muted(
      truncateToWidth(
        `… ${subject.from + subject.height}/${length} lines (pageUp, pageDown)`,
        width - 2,
      ),
    );
    return length > 0
      ? [
          ...subject.rows.slice(subject.from, subject.from + subject.height),
          subject.height < length ? rest : "",
        ]
      : [];
  }

  private filter(): void {
    const { search } = this.options;
    const query = this.input.getValue().trim();
    this.shown =
      query && typeof search === "function"
        ? search(query, this.all)
        : fuzzyFilter(this.all, query, keywordsOf);
    this.index = 0;
  }
}

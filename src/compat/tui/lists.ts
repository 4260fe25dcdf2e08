import { type Choice, Selector, type SelectorOptions } from "../../components/selector.tsx";
import { muted, type Paint, plain, theme } from "../../components/theme.ts";
import type { Component } from "../../extensions/ui-types.ts";
import type { AutocompleteItem } from "../../protocol/completion.ts";
import { styledOnly, truncateToWidth, wrap } from "../../terminal/text.ts";

interface SettingItem {
  id: string;
  label: string;
  description?: string;
  currentValue: string;
  values?: string[];
  submenu?(currentValue: string, done: (value?: string) => void): Component;
}

type SelectListTheme = Partial<Record<"selectedPrefix" | "selectedText" | "description", Paint>>;

interface SettingsListTheme {
  label?(text: string, isSelected: boolean): string;
  value?(text: string, isSelected: boolean): string;
  description?: Paint;
  hint?: Paint;
  cursor?: string;
}

/** A list draws this, and the selected label, in the accent colour. */
const MARK = "› ";

/** Stands in for the accent colour. `undefined` leaves it. */
function selection(mark: Paint | undefined, label: Paint | undefined): Paint {
  return (text) => (text === MARK ? mark : label)?.(text) ?? theme.fg("accent", text);
}

function singleRow(text = ""): string {
  return styledOnly(text).replace(/\s*\n\s*/g, " ");
}

function choiceOfItem(item: AutocompleteItem): Choice<AutocompleteItem> {
  const label = singleRow(item.label || item.value);
  return { value: item, label, detail: singleRow(item.description) };
}

/** Our own selector without its frame, under the names of pi's list. */
export class SelectList implements Component {
  onSelect?: (item: AutocompleteItem) => void;
  onCancel?: () => void;
  onSelectionChange?: (item: AutocompleteItem) => void;
  private filter = "";
  private readonly selector: Selector<AutocompleteItem>;

  constructor(
    items: AutocompleteItem[],
    visible: number,
    private readonly theme: SelectListTheme = {},
  ) {
    const passesFilter = ({ value }: AutocompleteItem): boolean =>
      value.toLowerCase().startsWith(this.filter);
    const options: SelectorOptions<AutocompleteItem> = {
      title: "",
      isBare: true,
      visible,
      choices: () => items.filter(passesFilter).map(choiceOfItem),
    };

    this.selector = new Selector(options, (item) => {
      if (item) this.onSelect?.(item);
      else this.onCancel?.();
    });
  }

  setFilter(filter: string): void {
    this.filter = filter.toLowerCase();
    this.selector.refresh();
  }

  setSelectedIndex(index: number): void {
    this.selector.index = Math.max(0, Math.min(index, this.selector.shown.length - 1));
  }

  getSelectedItem(): AutocompleteItem | null {
    return this.selector.value ?? null;
  }

  handleInput(data: string): void {
    const before = this.selector.value;
    this.selector.handleInput(data);

    const after = this.selector.value;
    if (after && after !== before) this.onSelectionChange?.(after);
  }

  invalidate(): void {}

  render(width: number): string[] {
    const { selectedPrefix, selectedText, description } = this.theme;
    const accent = selection(selectedPrefix, selectedText);
    return theme.drawWith({ accent, muted: description }, () => this.selector.render(width));
  }
}

function choiceOfSetting(
  item: SettingItem,
  { value = plain }: SettingsListTheme,
): Choice<SettingItem> {
  const detail = value(singleRow(item.currentValue), false);
  return { value: item, label: singleRow(item.label), detail };
}

function descriptionRows({ description }: SettingItem, width: number, paint = muted): string[] {
  if (!description) return [];
  return wrap(paint(styledOnly(description)), width);
}

/** The first value follows the last. */
function nextValue({ values, currentValue }: SettingItem): string | undefined {
  if (!values) return undefined;
  return values[(values.indexOf(currentValue) + 1) % values.length];
}

export class SettingsList implements Component {
  private readonly selector: Selector<SettingItem>;
  private submenu: Component | undefined;

  constructor(
    private readonly items: SettingItem[],
    visible: number,
    private readonly theme: SettingsListTheme = {},
    onChange: (id: string, value: string) => void,
    onCancel: () => void,
    { enableSearch: search = false } = {},
  ) {
    const change = (item: SettingItem | undefined): void => {
      if (!item) return;

      const done = (value?: string): void => {
        this.submenu = undefined;
        if (value === undefined) return;
        this.updateValue(item.id, value);
        onChange(item.id, value);
      };
      if (item.submenu) this.submenu = item.submenu(item.currentValue, done);
      else done(nextValue(item));
    };

    const options: SelectorOptions<SettingItem> = {
      title: "",
      isBare: true,
      visible,
      search,
      choices: () => items.map((item) => choiceOfSetting(item, theme)),
      preview: (item, width) => descriptionRows(item, width, theme.description),
      keys: { "tui.select.confirm": ["change", change], space: ["", change] },
    };
    this.selector = new Selector(options, onCancel);
  }

  updateValue(id: string, currentValue: string): void {
    const item = this.items.find((other) => other.id === id);
    if (item) item.currentValue = currentValue;
    this.selector.refresh();
  }

  selectItem(id: string): void {
    this.selector.refresh((item) => item.id === id);
  }

  handleInput(data: string): void {
    const inFront = this.submenu ?? this.selector;
    inFront.handleInput?.(data);
  }

  invalidate(): void {}

  render(width: number): readonly string[] {
    if (this.submenu) return this.submenu.render(width);

    const { cursor, label, hint } = this.theme;
    const mark = cursor ? () => truncateToWidth(cursor, MARK.length, "", true) : undefined;
    const accent = selection(mark, label && ((text) => label(text, true)));
    return theme.drawWith({ accent, muted: hint }, () => this.selector.render(width));
  }
}

import { type Choice, Selector, type SelectorOptions } from "../../components/selector.tsx";
import { muted } from "../../components/theme.ts";
import type { AutocompleteItem } from "../../protocol/completion.ts";
import { styledOnly, wrap } from "../../terminal/text.ts";
import type { Component } from "../ui-types.ts";

interface SettingItem {
  id: string;
  label: string;
  description?: string;
  currentValue: string;
  values?: string[];
  submenu?(currentValue: string, done: (value?: string) => void): Component;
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

  constructor(items: AutocompleteItem[], visible: number) {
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
    return this.selector.render(width);
  }
}

function choiceOfSetting(item: SettingItem): Choice<SettingItem> {
  return { value: item, label: singleRow(item.label), detail: singleRow(item.currentValue) };
}

function descriptionRows({ description }: SettingItem, width: number): string[] {
  if (!description) return [];
  return wrap(muted(styledOnly(description)), width);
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
    _theme: unknown,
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
      choices: () => items.map(choiceOfSetting),
      preview: descriptionRows,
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
    const inFront = this.submenu ?? this.selector;
    return inFront.render(width);
  }
}

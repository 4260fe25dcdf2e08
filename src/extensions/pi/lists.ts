import { Selector } from "../../components/selector.tsx";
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

const singleRow = (text = ""): string => styledOnly(text).replace(/\s*\n\s*/g, " ");

/** Our own selector without its frame, under the names of pi's list. */
export class SelectList implements Component {
  onSelect?: (item: AutocompleteItem) => void;
  onCancel?: () => void;
  onSelectionChange?: (item: AutocompleteItem) => void;
  private filter = "";
  private readonly selector: Selector<AutocompleteItem>;

  constructor(items: AutocompleteItem[], visible: number) {
    const choices = () =>
      items
        .filter(({ value }) => value.toLowerCase().startsWith(this.filter))
        .map((value) => ({
          value,
          label: singleRow(value.label || value.value),
          detail: singleRow(value.description),
        }));
    this.selector = new Selector({ title: "", isBare: true, choices, visible }, (item) =>
      item ? this.onSelect?.(item) : this.onCancel?.(),
    );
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
    if (this.selector.value && this.selector.value !== before)
      this.onSelectionChange?.(this.selector.value);
  }

  invalidate(): void {}

  render(width: number): string[] {
    return this.selector.render(width);
  }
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
      const done = (value?: string): void => {
        this.submenu = undefined;
        if (!item || value === undefined) return;
        this.updateValue(item.id, value);
        onChange(item.id, value);
      };
      if (item?.submenu) this.submenu = item.submenu(item.currentValue, done);
      else done(item?.values?.[(item.values.indexOf(item.currentValue) + 1) % item.values.length]);
    };
    this.selector = new Selector<SettingItem>(
      {
        ...{ title: "", isBare: true, visible, search },
        choices: () =>
          items.map((value) => ({
            value,
            label: singleRow(value.label),
            detail: singleRow(value.currentValue),
          })),
        preview: ({ description }, width) =>
          description ? wrap(muted(styledOnly(description)), width) : [],
        keys: { "tui.select.confirm": ["change", change], space: ["", change] },
      },
      onCancel,
    );
  }

  updateValue(id: string, currentValue: string): void {
    Object.assign(this.items.find((item) => item.id === id) ?? {}, { currentValue });
    this.selector.refresh();
  }

  selectItem(id: string): void {
    this.selector.refresh((item) => item.id === id);
  }

  handleInput(data: string): void {
    (this.submenu ?? this.selector).handleInput?.(data);
  }

  invalidate(): void {}

  render(width: number): readonly string[] {
    return (this.submenu ?? this.selector).render(width);
  }
}

export interface OutlineRow<Item> {
  item: Item;
  /** The connectors that go before it. */
  lead: string;
  /** Whether a branch starts with it. */
  isHead: boolean;
}

const LONGEST_LEAD = 24;

/** A tree as rows, depth first. An only child stays in line with its parent, unless `nestsEvery` is set. */
export function outline<Item>(
  items: readonly Item[],
  parentOf: (item: Item) => Item | undefined,
  { nestsEvery = false, folded }: { nestsEvery?: boolean; folded?: ReadonlySet<Item> },
): OutlineRow<Item>[] {
  const children = new Map<Item | undefined, Item[]>();
  for (const item of items) {
    const parent = parentOf(item);
    if (!children.get(parent)?.push(item)) children.set(parent, [item]);
  }
  const rows: OutlineRow<Item>[] = [];
  const waiting: (OutlineRow<Item> & { below: string })[] = [];
  const expect = (parent: Item | undefined, indent: string): void => {
    const own = children.get(parent) ?? [];
    const isHead = nestsEvery ? parent !== undefined : own.length > 1;
    for (const [fromEnd, item] of own.toReversed().entries()) {
      const [mark, bar] = isHead ? (fromEnd === 0 ? ["└ ", "  "] : ["├ ", "│ "]) : ["", ""];
      waiting.push({
        item,
        isHead,
        lead: indent + mark,
        below: (indent + bar).slice(-LONGEST_LEAD),
      });
    }
  };
  expect(undefined, "");
  for (let row = waiting.pop(); row; row = waiting.pop()) {
    rows.push(row);
    if (!folded?.has(row.item)) expect(row.item, row.below);
  }
  return rows;
}

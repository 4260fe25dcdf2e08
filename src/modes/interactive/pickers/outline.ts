export interface OutlineRow<Item> {
  item: Item;
  /** The connectors that go before it. */
  lead: string;
  /** Whether a branch starts with it. */
  isHead: boolean;
}

interface WaitingRow<Item> extends OutlineRow<Item> {
  /** The connectors that go before its children. */
  childIndent: string;
}

interface OutlineOptions<Item> {
  /** Indents an only child too, which otherwise stays in line with its parent. */
  nestsEvery?: boolean;
  /** Items whose children are left out. */
  folded?: ReadonlySet<Item>;
}

/** What goes before an item's own row, and before the rows below it. */
interface Connector {
  own: string;
  below: string;
}

const IN_LINE: Connector = { own: "", below: "" };
const BRANCH: Connector = { own: "├ ", below: "│ " };
const LAST_BRANCH: Connector = { own: "└ ", below: "  " };
const LONGEST_LEAD = 24;

function connectorFor(isHead: boolean, isLast: boolean): Connector {
  if (!isHead) return IN_LINE;
  return isLast ? LAST_BRANCH : BRANCH;
}

function childrenByParent<Item>(
  items: readonly Item[],
  parentOf: (item: Item) => Item | undefined,
): Map<Item | undefined, Item[]> {
  const children = new Map<Item | undefined, Item[]>();
  for (const item of items) {
    const parent = parentOf(item);
    const siblings = children.get(parent);
    if (siblings) siblings.push(item);
    else children.set(parent, [item]);
  }
  return children;
}

/** A tree as rows, depth first. */
export function outline<Item>(
  items: readonly Item[],
  parentOf: (item: Item) => Item | undefined,
  { nestsEvery = false, folded }: OutlineOptions<Item>,
): OutlineRow<Item>[] {
  const children = childrenByParent(items, parentOf);
  // A stack of our own, since a long session is deeper than recursion may go.
  const waiting: WaitingRow<Item>[] = [];

  function stackChildren(parent: Item | undefined, indent: string): void {
    const siblings = children.get(parent) ?? [];
    const isHead = nestsEvery ? parent !== undefined : siblings.length > 1;
    for (const [fromEnd, item] of siblings.toReversed().entries()) {
      const { own, below } = connectorFor(isHead, fromEnd === 0);
      const childIndent = (indent + below).slice(-LONGEST_LEAD);
      waiting.push({ item, isHead, lead: indent + own, childIndent });
    }
  }

  const rows: OutlineRow<Item>[] = [];
  stackChildren(undefined, "");
  for (let row = waiting.pop(); row; row = waiting.pop()) {
    rows.push(row);
    if (!folded?.has(row.item)) stackChildren(row.item, row.childIndent);
  }
  return rows;
}

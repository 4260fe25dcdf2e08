import { createScanner, type JSONPath, type Node, parseTree } from "jsonc-parser";

// jsonc-parser's own `modify` lays out the neighbouring lines afresh, and moves or drops their
// comments.

/** The text of a JSON file, with the layout that new lines copy. */
interface Source {
  text: string;
  newline: string;
  /** One level of indentation. */
  indentStep: string;
}

/**
 * Stores a value in the text of a JSON object, or removes it if `undefined`. All other text stays
 * as it is.
 */
export function editJson(text: string, path: JSONPath, value: unknown): string {
  const newline = text.includes("\r\n") ? "\r\n" : "\n";
  const root = parseTree(text, [], { allowTrailingComma: true });
  if (!root) {
    const comments = text.trim() ? text.trimEnd() + newline : "";
    return editJson(`${comments}{}${newline}`, path, value);
  }

  if (value !== undefined) {
    const indentStep = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
    return store({ text, newline, indentStep }, root, path, value);
  }

  const edited = remove(text, root, path);
  // An object may hold a key twice, and the earlier one would count from now on.
  const mayHaveTwin = edited !== text && typeof path.at(-1) === "string";
  return mayHaveTwin ? editJson(edited, path, undefined) : edited;
}

function store(source: Source, node: Node, path: JSONPath, value: unknown): string {
  const [key, ...deeper] = path;
  if (key === undefined || !canHold(node, key)) return replace(source, node, nest(path, value));

  const item = node.children?.[indexOfKey(node, key)];
  if (item) return store(source, valueNode(item), deeper, value);
  return append(source, node, key, nest(deeper, value));
}

function remove(text: string, node: Node, [key, ...deeper]: JSONPath): string {
  if (key === undefined || !canHold(node, key)) return text;

  const items = node.children ?? [];
  const index = indexOfKey(node, key);
  const item = items[index];
  if (!item) return text;
  if (deeper.length > 0) return remove(text, valueNode(item), deeper);
  return removeWithComma(text, item, items[index - 1]);
}

function replace(source: Source, node: Node, value: unknown): string {
  const { text } = source;
  const json = render(source, value, indentAt(text, node.offset));
  return text.slice(0, node.offset) + json + text.slice(endOf(node));
}

/** Adds an item at the end of an object or array, laid out as the items before it are. */
function append(source: Source, holder: Node, key: string | number, value: unknown): string {
  const { text, newline, indentStep } = source;
  const label = holder.type === "object" ? `${JSON.stringify(key)}: ` : "";
  const last = holder.children?.at(-1);
  const bracket = endOf(holder) - 1;
  const bracketLine = lineStart(text, bracket);
  const bracketStandsAlone = text.slice(bracketLine, bracket).trim() === "";

  if (!last) {
    const outerIndent = indentAt(text, holder.offset);
    const indent = outerIndent + indentStep;
    const line = indent + label + render(source, value, indent) + newline;
    if (bracketStandsAlone) return insert(text, bracketLine, line);
    return insert(text, bracket, newline + line + outerIndent);
  }

  if (!bracketStandsAlone) return insert(text, endOf(last), `, ${label}${JSON.stringify(value)}`);

  const indent = indentAt(text, last.offset);
  const item = indent + label + render(source, value, indent);
  const hasTrailingComma = commaAfter(text, last) !== undefined;
  if (hasTrailingComma) return insert(text, bracketLine, `${item},${newline}`);

  const withItem = insert(text, bracketLine, item + newline);
  return insert(withItem, endOf(last), ",");
}

/** Takes an item out with its own comma or, if it has none, with that of the item before it. */
function removeWithComma(text: string, item: Node, previous: Node | undefined): string {
  const ownComma = commaAfter(text, item);
  if (ownComma !== undefined) return removeWithSpace(removeCharacter(text, ownComma), item);

  const spareComma = previous && commaAfter(text, previous);
  const withoutItem = removeWithSpace(text, item);
  return spareComma === undefined ? withoutItem : removeCharacter(withoutItem, spareComma);
}

/** Takes an item out with the space before it, unless that space now indents what follows. */
function removeWithSpace(text: string, item: Node): string {
  const lineBreakStart = Math.max(0, lineStart(text, item.offset) - "\r\n".length);
  const before = text.slice(lineBreakStart, item.offset);
  const after = text.slice(endOf(item));
  const space = /(\r?\n)?[ \t]*$/.exec(before)?.[0] ?? "";

  const startsLine = space.includes("\n");
  const endsLine = /^[ \t]*\r?\n/.test(after);
  if (startsLine && !endsLine) return text.slice(0, item.offset) + after;
  return text.slice(0, item.offset - space.length) + after;
}

function canHold(node: Node, key: string | number): boolean {
  return node.type === (typeof key === "number" ? "array" : "object");
}

/** Of two keys with one name, the last counts. */
function indexOfKey(holder: Node, key: string | number): number {
  if (typeof key === "number") return key;
  const properties = holder.children ?? [];
  return properties.findLastIndex(({ children }) => children?.[0]?.value === key);
}

/** An array's item is its own value; an object's is a property, which holds a key and a value. */
function valueNode(item: Node): Node {
  if (item.type !== "property") return item;
  return item.children?.[1] ?? item;
}

/** Wraps a value in the objects and arrays that `path` leads through. */
function nest([key, ...deeper]: JSONPath, value: unknown): unknown {
  if (key === undefined) return value;
  if (typeof key === "number") return [nest(deeper, value)];
  return { [key]: nest(deeper, value) };
}

function render({ newline, indentStep }: Source, value: unknown, indent: string): string {
  return JSON.stringify(value, null, indentStep).replaceAll("\n", newline + indent);
}

/** The offset of the comma that follows a node, past any comments. */
function commaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(node));
  scanner.scan();

  const offset = scanner.getTokenOffset();
  return text[offset] === "," ? offset : undefined;
}

function endOf(node: Node): number {
  return node.offset + node.length;
}

function lineStart(text: string, offset: number): number {
  return text.lastIndexOf("\n", offset) + 1;
}

function indentAt(text: string, offset: number): string {
  const fromLineStart = text.slice(lineStart(text, offset));
  return /^[ \t]*/.exec(fromLineStart)?.[0] ?? "";
}

function insert(text: string, offset: number, addition: string): string {
  return text.slice(0, offset) + addition + text.slice(offset);
}

function removeCharacter(text: string, offset: number): string {
  return text.slice(0, offset) + text.slice(offset + 1);
}

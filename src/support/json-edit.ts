import { createScanner, type JSONPath, type Node, parseTree } from "jsonc-parser";

// jsonc-parser's own `modify` lays out the neighbouring lines afresh, and moves or drops their comments.

const endOf = (node: Node): number => node.offset + node.length;
const splice = (text: string, from: number, to: number, put = ""): string =>
  text.slice(0, from) + put + text.slice(to);
const lineStart = (text: string, at: number): number => text.lastIndexOf("\n", at) + 1;
const indentAt = (text: string, at: number): string =>
  /^[ \t]*/.exec(text.slice(lineStart(text, at)))?.[0] ?? "";
const nest = (path: JSONPath, value: unknown): unknown =>
  path.reduceRight((inner, key) => (typeof key === "number" ? [inner] : { [key]: inner }), value);

function commaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
}

function remove(text: string, item: Node, previous: Node | undefined): string {
  const own = commaAfter(text, item);
  const rest = own === undefined ? text : splice(text, own, own + 1);
  const lead = /(\r?\n)?[ \t]*$/.exec(
    rest.slice(Math.max(0, lineStart(rest, item.offset) - 2), item.offset),
  );
  const keepsLine = lead?.[1] && !/^[ \t]*\r?\n/.test(rest.slice(endOf(item)));
  const without = splice(
    rest,
    item.offset - (keepsLine ? 0 : (lead?.[0].length ?? 0)),
    endOf(item),
  );
  const spare = own === undefined && previous ? commaAfter(text, previous) : undefined;
  return spare === undefined ? without : splice(without, spare, spare + 1);
}

/** Stores a value in the text of a JSON object, or removes it if `undefined`. All other text stays as it is. */
export function editJson(text: string, path: JSONPath, value: unknown): string {
  const eol = text.includes("\r\n") ? "\r\n" : "\n";
  const step = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const render = (data: unknown, indent: string): string =>
    JSON.stringify(data, null, step).replaceAll("\n", eol + indent);

  function append(holder: Node, key: string | number, data: unknown): string {
    const last = holder.children?.at(-1);
    const label = holder.type === "object" ? `${JSON.stringify(key)}: ` : "";
    const start = lineStart(text, endOf(holder) - 1);
    const closesAlone = !text.slice(start, endOf(holder) - 1).trim();
    if (last && !closesAlone)
      return splice(text, endOf(last), endOf(last), `, ${label}${JSON.stringify(data)}`);
    const outer = indentAt(text, holder.offset);
    const indent = last ? indentAt(text, last.offset) : outer + step;
    const hasComma = last && commaAfter(text, last) !== undefined;
    const line = `${indent}${label}${render(data, indent)}${hasComma ? "," : ""}${eol}`;
    if (!closesAlone) return splice(text, endOf(holder) - 1, endOf(holder) - 1, eol + line + outer);
    const added = splice(text, start, start, line);
    return last && !hasComma ? splice(added, endOf(last), endOf(last), ",") : added;
  }

  function edit(node: Node, rest: JSONPath): string {
    const [key, ...deeper] = rest;
    if (key === undefined || node.type !== (typeof key === "number" ? "array" : "object")) {
      if (value === undefined) return text;
      return splice(
        text,
        node.offset,
        endOf(node),
        render(nest(rest, value), indentAt(text, node.offset)),
      );
    }
    const items = node.children ?? [];
    // Of two keys with one name, the last counts.
    const at =
      typeof key === "number"
        ? key
        : items.findLastIndex(({ children }) => children?.[0]?.value === key);
    const item = items[at];
    if (!item) return value === undefined ? text : append(node, key, nest(deeper, value));
    if (value !== undefined || deeper.length > 0)
      return edit(item.type === "property" ? (item.children?.[1] ?? item) : item, deeper);
    const without = remove(text, item, items[at - 1]);
    return typeof key === "number" ? without : editJson(without, path, value);
  }

  const root = parseTree(text, [], { allowTrailingComma: true });
  return root
    ? edit(root, path)
    : editJson(`${text.trim() && text.trimEnd() + eol}{}${eol}`, path, value);
}

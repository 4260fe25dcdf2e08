import fuzzysort from "fuzzysort";
import { theme } from "../../components/theme.ts";
import { inert } from "../../support/text.ts";
import { type Keybindings, keybindings } from "../../terminal/keybindings.ts";
import { truncateToWidth as truncate } from "../../terminal/text.ts";

export { Marked } from "marked";
export { Editor } from "../../components/editor/editor.tsx";
export { Input } from "../../components/editor/input.tsx";
export { fuzzyFilter } from "../../components/selector.tsx";
export { Keybindings as KeybindingsManager } from "../../terminal/keybindings.ts";
export {
  isKeyRelease,
  isKeyRepeat,
  matchesKey,
  parseKey,
  printable as decodePrintableKey,
  printable as decodeKittyPrintable,
} from "../../terminal/keys.ts";
export {
  CURSOR_MARKER,
  sliceByColumn,
  unstyled as stripTerminalSequences,
  visibleWidth,
  wrap as wrapTextWithAnsi,
} from "../../terminal/text.ts";
export * from "./colours.ts";
export {
  Box,
  Container,
  Loader,
  Loader as CancellableLoader,
  Markdown,
  Spacer,
  Text,
  TruncatedText,
} from "./layout.ts";
export { SelectList, SettingsList } from "./lists.ts";
export * from "./regions.ts";
export { inert as replaceControlCharacters };

const PUNCTUATION = new Map(
  Object.entries({
    slash: "/",
    backslash: "\\",
    comma: ",",
    period: ".",
    hyphen: "-",
    equals: "=",
    question: "?",
  }),
);

function memberOfKey(name: string): string | ((key: string) => string) {
  const namesModifiers = /^(ctrl|shift|alt|super)/.test(name);
  if (!namesModifiers) return PUNCTUATION.get(name) ?? name;

  const modifiers = name.replace(/[A-Z]/g, "+$&").toLowerCase();
  return (key) => `${modifiers}+${key}`;
}

/** `Key.escape` is a key's name, and `Key.ctrlShift("p")` makes one. */
export const Key = new Proxy<Record<string, unknown>>(
  {},
  { get: (_, property) => memberOfKey(String(property)) },
);

export const getKeybindings = (): Keybindings => keybindings;
export const isFocusable = (component: object | null): boolean => "focused" in (component ?? {});
export const renderFakeCursor = theme.inverse;

/** pi's ellipsis is three full stops. */
export function truncateToWidth(
  text: string,
  width: number,
  ellipsis = "...",
  pad = false,
): string {
  return truncate(text, width, ellipsis, pad);
}

/** As in pi, a lower score is better. */
export function fuzzyMatch(query: string, text: string): { matches: boolean; score: number } {
  const found = fuzzysort.single(query, text);
  return { matches: query === "" || found !== null, score: -(found?.score ?? 0) };
}

export function hyperlink(text: string, url: string): string {
  return `\x1b]8;;${inert(url)}\x1b\\${text}\x1b]8;;\x1b\\`;
}

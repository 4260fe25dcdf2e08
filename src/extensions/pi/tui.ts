import { theme } from "../../components/theme.ts";
import { type Keybindings, keybindings } from "../../terminal/keybindings.ts";
import { truncateToWidth as truncate } from "../../terminal/text.ts";

export { Editor } from "../../components/editor/editor.tsx";
export { Input } from "../../components/editor/input.tsx";
export { fuzzyFilter } from "../../components/selector.tsx";
export {
  matchesKey,
  parseKey,
  printable as decodePrintableKey,
  printable as decodeKittyPrintable,
} from "../../terminal/keys.ts";
export {
  CURSOR_MARKER,
  sliceByColumn,
  visibleWidth,
  wrap as wrapTextWithAnsi,
} from "../../terminal/text.ts";
export {
  Box,
  Container,
  Loader,
  Loader as CancellableLoader,
  Markdown,
  Spacer,
  Text,
} from "./layout.ts";
export { SelectList, SettingsList } from "./lists.ts";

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

/** The terminal is never asked to report releases or repeats. */
export const isKeyRelease = (): boolean => false;
export const isKeyRepeat = (): boolean => false;

export const getKeybindings = (): Keybindings => keybindings;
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

import { Highlighter } from "../../components/markdown/highlight.ts";
import { accent, muted, theme } from "../../components/theme.ts";
import { keyText } from "../../terminal/keybindings.ts";

export { Editor as CustomEditor } from "../../components/editor/editor.tsx";
export { Theme } from "../../components/theme.ts";
export { copyToClipboard } from "../../terminal/clipboard.ts";
export { createBashTool as createBashToolDefinition } from "../../tools/bash.ts";
export { createEditTool as createEditToolDefinition } from "../../tools/edit.ts";
export { createReadTool as createReadToolDefinition } from "../../tools/read.ts";
export {
  createFindTool as createFindToolDefinition,
  createGrepTool as createGrepToolDefinition,
  createLsTool as createLsToolDefinition,
} from "../../tools/search.ts";
export { createWriteTool as createWriteToolDefinition } from "../../tools/write.ts";
export { BorderedLoader, DynamicBorder } from "./layout.ts";
export { keyText };

const ink =
  (token: string) =>
  (text: string): string =>
    theme.fg(token, text);

export const rawKeyHint = (key: string, description: string): string =>
  muted(`${key} ${description}`);
export const keyHint = (action: string, description: string): string =>
  rawKeyHint(keyText(action), description);

export function highlightCode(code: string, language = ""): string[] {
  const highlighter = new Highlighter(language);
  return code.split("\n").map((line) => highlighter.line(line));
}

/** Such as `:10-29`, to follow a path. */
export function formatReadLineRange(offset: unknown, limit: unknown): string {
  const from = Number(offset ?? 1);
  return offset === undefined && limit === undefined
    ? ""
    : `:${from}${limit === undefined ? "" : `-${from + Number(limit) - 1}`}`;
}

export function isToolCallEventType(toolName: string, event: { toolName: string }): boolean {
  return event.toolName === toolName;
}

export function getMarkdownTheme(): object {
  const parts = [
    "Heading",
    "Link",
    "LinkUrl",
    "Code",
    "CodeBlock",
    "CodeBlockBorder",
    "Quote",
    "QuoteBorder",
    "Hr",
    "ListBullet",
  ];
  const inks = parts.map((part) => [
    part.charAt(0).toLowerCase() + part.slice(1),
    ink(`md${part}`),
  ]);
  const { bold, italic, underline, strikethrough } = theme;
  return { ...Object.fromEntries(inks), bold, italic, underline, strikethrough, highlightCode };
}

export function getSelectListTheme(): object {
  return {
    selectedPrefix: accent,
    selectedText: accent,
    description: muted,
    scrollInfo: muted,
    noMatch: muted,
  };
}

export function getSettingsListTheme(): object {
  const label = (text: string, isSelected: boolean): string => (isSelected ? accent(text) : text);
  return { label, value: label, description: muted, hint: muted, cursor: accent("› ") };
}

import { Highlighter } from "../../components/markdown/highlight.ts";
import { accent, muted, type Paint, theme } from "../../components/theme.ts";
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

export function rawKeyHint(key: string, description: string): string {
  return muted(`${key} ${description}`);
}

export function keyHint(action: string, description: string): string {
  return rawKeyHint(keyText(action), description);
}

export function highlightCode(code: string, language = ""): string[] {
  const highlighter = new Highlighter(language);
  return code.split("\n").map((line) => highlighter.line(line));
}

/** Such as `:10-29`, to follow a path. */
export function formatReadLineRange(offset: unknown, limit: unknown): string {
  if (offset === undefined && limit === undefined) return "";

  const from = Number(offset ?? 1);
  if (limit === undefined) return `:${from}`;
  return `:${from}-${from + Number(limit) - 1}`;
}

export function isToolCallEventType(toolName: string, event: { toolName: string }): boolean {
  return event.toolName === toolName;
}

function ink(token: string): Paint {
  return (text) => theme.fg(token, text);
}

export function getMarkdownTheme(): object {
  return {
    heading: ink("mdHeading"),
    link: ink("mdLink"),
    linkUrl: ink("mdLinkUrl"),
    code: ink("mdCode"),
    codeBlock: ink("mdCodeBlock"),
    codeBlockBorder: ink("mdCodeBlockBorder"),
    quote: ink("mdQuote"),
    quoteBorder: ink("mdQuoteBorder"),
    hr: ink("mdHr"),
    listBullet: ink("mdListBullet"),
    bold: theme.bold,
    italic: theme.italic,
    underline: theme.underline,
    strikethrough: theme.strikethrough,
    highlightCode,
  };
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

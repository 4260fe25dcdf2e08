import path from "node:path";
import { diffRows } from "../../components/diff.tsx";
import { Highlighter } from "../../components/markdown/highlight.ts";
import { accent, muted, type Paint, theme } from "../../components/theme.ts";
import { ALIASES } from "../../support/syntax.ts";
import { keyText } from "../../terminal/keybindings.ts";
import { MARKDOWN_TOKENS, Text } from "../tui/layout.ts";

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

/** The name that `highlightCode` takes. A file without an extension has none. */
export function getLanguageFromPath(file: string): string | undefined {
  const ending = path.extname(file).slice(1).toLowerCase();
  return ALIASES.get(ending) ?? (ending || undefined);
}

/** Rows are not wrapped, as no width is known. */
export function renderDiff(diff: string): string {
  const rows = diffRows(diff, Infinity);
  return rows.map((row) => row.trimEnd()).join("\n");
}

export function truncateToVisualLines(
  text: string,
  limit: number,
  width: number,
  paddingX = 0,
  keep: "start" | "end" = "end",
): { visualLines: string[]; skippedCount: number } {
  const rows = new Text(text, paddingX, 0).render(width);
  const skippedCount = Math.max(0, rows.length - limit);
  const visualLines = keep === "end" ? rows.slice(skippedCount) : rows.slice(0, limit);
  return { visualLines, skippedCount };
}

function ink(token: string): Paint {
  return (text) => theme.fg(token, text);
}

export function getMarkdownTheme(): object {
  const inks = Object.entries(MARKDOWN_TOKENS).map(([name, token]) => [name, ink(token)]);
  return {
    ...Object.fromEntries(inks),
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

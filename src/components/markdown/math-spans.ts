// Finds TeX within a paragraph. Dollars are far more often prices and shell variables.
import type { TokenizerAndRendererExtension } from "marked";
import { mathText } from "./math.ts";

const OPENING = /\$|\\[([]/;
const SPANS = [
  /^\$\$([^$`]{1,2000})\$\$/,
  /^\$(?!\s)([^$`\n]{1,500})(?<![\s\\])\$(?![\w{(])/,
  /^\\\((.{1,500}?)\\\)/s,
  // Without a sign of TeX, such brackets are only escaped.
  /^\\\[(?=[^\]]{0,200}?(?:\\[a-z]|[=^]))(.{1,2000}?)\\\]/s,
];

/** A formula has a command, or else no words, and does not break off at an operator. */
function looksLikeMath(tex: string): boolean {
  if (/\\[a-zA-Z]/.test(tex)) return true;
  return !/[a-zA-Z]{4}|[A-Z]{3}|\w [a-zA-Z]{2}|["']\s*$|[-+/:,;=(–]\s*$/.test(tex);
}

export const inlineMath: TokenizerAndRendererExtension = {
  name: "math",
  level: "inline",
  start(source) {
    const index = source.search(OPENING);
    return index < 0 ? undefined : index;
  },
  tokenizer(source) {
    const [raw = "", tex = ""] = SPANS.map((span) => span.exec(source)).find(Boolean) ?? [];
    const text = raw && looksLikeMath(tex) ? mathText(tex) : undefined;
    return text ? { type: "math", raw, text } : undefined;
  },
  renderer: ({ text }) => text,
};

import { createRequire } from "node:module";
import type { HLJSApi } from "highlight.js";
import { theme } from "../theme.ts";

export const ALIASES = new Map(
  Object.entries({
    js: "javascript",
    jsx: "javascript",
    mjs: "javascript",
    cjs: "javascript",
    ts: "typescript",
    tsx: "typescript",
    sh: "bash",
    zsh: "bash",
    shell: "bash",
    py: "python",
    rb: "ruby",
    rs: "rust",
    kt: "kotlin",
    cs: "csharp",
    "c#": "csharp",
    "c++": "cpp",
    cc: "cpp",
    h: "c",
    hpp: "cpp",
    yml: "yaml",
    md: "markdown",
    html: "xml",
    svg: "xml",
    toml: "ini",
    jsonc: "json",
    jsonl: "json",
    golang: "go",
    ex: "elixir",
    hs: "haskell",
    ps1: "powershell",
    patch: "diff",
  }),
);

/** The scopes of highlight.js that each of the theme's tokens colours. */
const SCOPES = {
  syntaxComment: ["comment", "quote", "meta"],
  syntaxKeyword: ["keyword", "selector-tag", "name", "doctag"],
  syntaxFunction: ["title", "section"],
  syntaxVariable: ["attr", "attribute", "variable", "template-variable", "selector-class"],
  syntaxString: ["string", "regexp"],
  syntaxNumber: ["number", "literal", "symbol", "bullet"],
  syntaxType: ["type", "built_in"],
  toolDiffAdded: ["addition"],
  toolDiffRemoved: ["deletion"],
};
const TOKENS = new Map<string, string>();
for (const [token, scopes] of Object.entries(SCOPES)) {
  for (const scope of scopes) TOKENS.set(scope, token);
}

const ENTITIES = new Map([
  ["&amp;", "&"],
  ["&lt;", "<"],
  ["&gt;", ">"],
  ["&quot;", '"'],
  ["&#x27;", "'"],
]);
/** An opening tag with its scope, a closing tag, or text. */
const HTML_PART = /<span class="(?:hljs-)?([\w-]+)[^>]*>|<\/span>|[^<]+/g;
/** What starts a comment or a string that can run over several lines. */
const OPENER = /\/\*|"""|'''|`|<!--/g;
/** Stands in for the next line, so that its colour tells what this line leaves open. */
const PROBE = "\0";
const LONGEST_LINE = 1000;

interface Grammar {
  hljs: HLJSApi;
  language: string;
}

/** A stretch of code in one colour. */
interface Span {
  text: string;
  token: string | undefined;
}

const load = createRequire(import.meta.url);

/** Only the grammar that is asked for is loaded, and a language is never guessed. */
function grammarOf(name: string): Grammar | undefined {
  const lowerCase = name.toLowerCase();
  const language = ALIASES.get(lowerCase) ?? lowerCase;
  if (!/^[\w-]+$/.test(language)) return undefined;

  const hljs: HLJSApi = load("highlight.js/lib/core");
  if (hljs.getLanguage(language)) return { hljs, language };

  try {
    hljs.registerLanguage(language, load(`highlight.js/lib/languages/${language}`));
    return { hljs, language };
  } catch {
    return undefined;
  }
}

function spansOf(code: string, { hljs, language }: Grammar): Span[] {
  const html = hljs.highlight(code, { language, ignoreIllegals: true }).value;
  const spans: Span[] = [];
  const openTokens: Span["token"][] = [];

  for (const [part, scope] of html.matchAll(HTML_PART)) {
    if (scope) openTokens.push(TOKENS.get(scope));
    else if (part === "</span>") openTokens.pop();
    else spans.push({ text: decodeEntities(part), token: openTokens.at(-1) });
  }
  return spans;
}

function decodeEntities(html: string): string {
  return html.replace(/&[#\w]+;/g, (entity) => ENTITIES.get(entity) ?? entity);
}

/** Leaves out the first `skipped` characters, and the probe. */
function paintSpans(spans: Span[], skipped: number): string {
  let painted = "";
  let leftToSkip = skipped;

  for (const { text, token = "mdCodeBlock" } of spans) {
    painted += theme.fg(token, text.slice(leftToSkip).replace(/[\n\0]/g, ""));
    leftToSkip = Math.max(0, leftToSkip - text.length);
  }
  return painted;
}

/**
 * Colours code a line at a time, so that a long block costs no more for each line than a short one.
 */
export class Highlighter {
  private readonly grammar: Grammar | undefined;
  /**
   * What opened the comment or string that the last line ended in. The next line is read with it in
   * front.
   */
  private carried = "";

  constructor(language: string) {
    this.grammar = grammarOf(language);
  }

  /** `isFinished` is false for a line that is still arriving, and will be given again. */
  line(text: string, isFinished = true): string {
    if (!this.grammar || text.length > LONGEST_LINE) return theme.fg("mdCodeBlock", text);

    const spans = spansOf(`${this.carried}${text}\n${PROBE}`, this.grammar);
    const painted = paintSpans(spans, this.carried.length);
    if (isFinished) this.carried = this.leftOpen(text, spans);
    return painted;
  }

  private leftOpen(line: string, spans: Span[]): string {
    const token = spans.findLast(({ text }) => text.includes(PROBE))?.token;
    const isOpen = token === "syntaxComment" || token === "syntaxString";
    if (!isOpen) return "";
    if (this.carried) return this.carried;
    return line.match(OPENER)?.at(-1) ?? "";
  }
}

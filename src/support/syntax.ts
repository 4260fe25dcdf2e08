import { createRequire } from "node:module";
import type { HLJSApi } from "highlight.js";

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

export interface Grammar {
  hljs: HLJSApi;
  language: string;
}

/** A stretch of code in one colour. */
export interface Span {
  text: string;
  token: string | undefined;
}

const load = createRequire(import.meta.url);

/** Only the grammar that is asked for is loaded, and a language is never guessed. */
export function grammarOf(name: string): Grammar | undefined {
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

export function spansOf(code: string, { hljs, language }: Grammar): Span[] {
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

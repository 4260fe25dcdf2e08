import { createRequire } from "node:module";
import type { HLJSApi } from "highlight.js";
import { theme } from "../theme.ts";

const ALIASES: Record<string, string> = {
  ...{
    js: "javascript",
    jsx: "javascript",
    mjs: "javascript",
    cjs: "javascript",
    ts: "typescript",
    tsx: "typescript",
  },
  ...{
    sh: "bash",
    zsh: "bash",
    shell: "bash",
    py: "python",
    rb: "ruby",
    rs: "rust",
    kt: "kotlin",
    cs: "csharp",
    "c#": "csharp",
  },
  ...{
    "c++": "cpp",
    cc: "cpp",
    h: "c",
    hpp: "cpp",
    yml: "yaml",
    md: "markdown",
    html: "xml",
    svg: "xml",
    toml: "ini",
  },
  ...{
    jsonc: "json",
    jsonl: "json",
    golang: "go",
    ex: "elixir",
    hs: "haskell",
    ps1: "powershell",
    patch: "diff",
  },
};
const SCOPES = {
  syntaxComment: "comment quote meta",
  syntaxKeyword: "keyword selector-tag name doctag",
  syntaxFunction: "title section",
  syntaxVariable: "attr attribute variable template-variable selector-class",
  syntaxString: "string regexp",
  syntaxNumber: "number literal symbol bullet",
  syntaxType: "type built_in",
  toolDiffAdded: "addition",
  toolDiffRemoved: "deletion",
};
const TOKENS = new Map(
  Object.entries(SCOPES).flatMap(([token, scopes]) =>
    scopes.split(" ").map((scope) => [scope, token]),
  ),
);
const ENTITIES: Record<string, string> = {
  "&amp;": "&",
  "&lt;": "<",
  "&gt;": ">",
  "&quot;": '"',
  "&#x27;": "'",
};
const OPENER = /\/\*|"""|'''|`|<!--/g;
const LONGEST_LINE = 1000;

const load = createRequire(import.meta.url);

/** Only the grammar that is asked for is loaded, and a language is never guessed. */
function grammarOf(language: string): { hljs: HLJSApi; language: string } | undefined {
  const name = ALIASES[language.toLowerCase()] ?? language.toLowerCase();
  if (!/^[\w-]+$/.test(name)) return undefined;
  const hljs: HLJSApi = load("highlight.js/lib/core");
  try {
    if (!hljs.getLanguage(name))
      hljs.registerLanguage(name, load(`highlight.js/lib/languages/${name}`));
    return { hljs, language: name };
  } catch {
    return undefined;
  }
}

/** Colours code a line at a time, so that a long block costs no more for each line than a short one. */
export class Highlighter {
  private readonly grammar: ReturnType<typeof grammarOf>;
  /** What opened the comment or string that the last line ended in. The next line is read with it in front. */
  private carried = "";

  constructor(language: string) {
    this.grammar = grammarOf(language);
  }

  /** `isFinished` is false for a line that is still arriving, and will be given again. */
  line(text: string, isFinished = true): string {
    if (!this.grammar || text.length > LONGEST_LINE) return theme.fg("mdCodeBlock", text);
    const { hljs, language } = this.grammar;
    const html = hljs.highlight(`${this.carried}${text}\n\0`, {
      language,
      ignoreIllegals: true,
    }).value;
    const open: (string | undefined)[] = [];
    let [out, skip, endsIn] = ["", this.carried.length, "" as string | undefined];
    for (const [whole, scope] of html.matchAll(
      /<span class="(?:hljs-)?([\w-]+)[^>]*>|<\/span>|[^<]+/g,
    )) {
      if (scope) open.push(TOKENS.get(scope));
      else if (whole === "</span>") open.pop();
      else {
        const part = whole.replace(/&[#\w]+;/g, (entity) => ENTITIES[entity] ?? entity);
        out += theme.fg(open.at(-1) ?? "mdCodeBlock", part.slice(skip).replace(/[\n\0]/g, ""));
        skip = Math.max(0, skip - part.length);
        if (part.includes("\0")) endsIn = open.at(-1);
      }
    }
    const isOpen = endsIn === "syntaxComment" || endsIn === "syntaxString";
    if (isFinished) this.carried = isOpen ? this.carried || (text.match(OPENER)?.at(-1) ?? "") : "";
    return out;
  }
}

import { Marked } from "marked";
import { inert } from "../support/text.ts";
import { preformattedHtml } from "./code.ts";
import { escapeHtml } from "./escape.ts";

/** A block that the reader can open and close. `summary` and `body` are HTML. */
interface Fold {
  className: string;
  summary: string;
  body: string;
  isOpen?: boolean;
}

/** A table's cell with more text than this may wrap, and a shorter one stays on one line. */
const LONGEST_UNWRAPPED_CELL = 30;

/** Any other kind of address, such as `javascript:`, is shown and not linked. */
function linkHtml(href: string, labelHtml: string): string {
  const isWebOrMail = /^(https?:|mailto:)/i.test(href);
  if (isWebOrMail) return `<a href="${escapeHtml(href)}" rel="noreferrer">${labelHtml}</a>`;
  return `${labelHtml} (${escapeHtml(href)})`;
}

const markdown = new Marked({
  // HTML in a message is text, so the lexer is not to recognise any.
  tokenizer: { html: () => undefined, tag: () => undefined },
  renderer: {
    code({ text, lang = "" }) {
      // A fence may say more than its language, as in `ts title="a.ts"` or `ts:a.ts`.
      return preformattedHtml(text, lang.split(/[\s:,{]/)[0]);
    },
    tablecell({ text, tokens, header, align }) {
      const tag = header ? "th" : "td";
      const alignment = align ? ` align="${align}"` : "";
      const wrapping = text.length > LONGEST_UNWRAPPED_CELL ? ' class="long"' : "";
      return `<${tag}${alignment}${wrapping}>${this.parser.parseInline(tokens)}</${tag}>`;
    },
    link({ href, tokens }) {
      return linkHtml(href, this.parser.parseInline(tokens));
    },
    image({ href, text }) {
      return linkHtml(href, escapeHtml(text || "image"));
    },
  },
});

export function markdownHtml(text: string): string {
  try {
    return markdown.parse(inert(text), { async: false });
  } catch {
    // Quotes or lists can nest deeper than the parser can recurse.
    return preformattedHtml(text);
  }
}

export function noteHtml(text: string, className = ""): string {
  return `<p class="note ${className}">${escapeHtml(text)}</p>`;
}

export function foldHtml({ className, summary, body, isOpen }: Fold): string {
  const open = isOpen ? " open" : "";
  return `<details class="${className}"${open}><summary>${summary}</summary>${body}</details>`;
}

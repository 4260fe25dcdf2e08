import { Marked } from "marked";
import { inert } from "../support/text.ts";

/** A block that the reader can open and close. `summary` and `body` are HTML. */
interface Fold {
  className: string;
  summary: string;
  body: string;
  isOpen?: boolean;
}

export function escapeHtml(text: unknown): string {
  return inert(String(text)).replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`);
}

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

export function preformattedHtml(text: string): string {
  if (!text.trim()) return "";
  return `<pre>${escapeHtml(text.trimEnd())}</pre>`;
}

export function noteHtml(text: string, className = ""): string {
  return `<p class="note ${className}">${escapeHtml(text)}</p>`;
}

export function foldHtml({ className, summary, body, isOpen }: Fold): string {
  const open = isOpen ? " open" : "";
  return `<details class="${className}"${open}><summary>${summary}</summary>${body}</details>`;
}

export function diffHtml(diff: string): string {
  const rows = diff.split("\n").map((row) => {
    return `<span class="${diffClassOf(row)}">${escapeHtml(row)}</span>`;
  });
  return `<pre class="diff">${rows.join("")}</pre>`;
}

function diffClassOf(row: string): string {
  if (row.startsWith("+")) return "added";
  if (row.startsWith("-")) return "removed";
  return "";
}

import { Marked, type Token } from "marked";
import { markedTerminal } from "marked-terminal";
import { inert } from "../../support/text.ts";
import { unstyled } from "../../terminal/text.ts";
import { theme } from "../theme.ts";

const ENTITIES: Record<string, string> = {
  amp: "&",
  lt: "<",
  gt: ">",
  quot: '"',
  "#39": "'",
  nbsp: "\u00a0",
};

function link(label: string, href: string): string {
  const isBare = [href, href.replace(/^(mailto:|https?:\/\/)/, "")].includes(unstyled(label));
  return (
    theme.fg("mdLink", theme.underline(label)) +
    (isBare ? "" : theme.fg("mdLinkUrl", ` (${inert(href)})`))
  );
}

const styles = {
  strong: theme.bold,
  em: theme.italic,
  del: theme.strikethrough,
  // Without colour, code would look like any other word.
  codespan: (text: string) =>
    theme.getFgAnsi("mdCode") ? theme.fg("mdCode", text) : `\`${text}\``,
  paragraph: (text: string) => text,
};

export const marked = new Marked(markedTerminal({ ...styles, emoji: false, unescape: false }), {
  // A terminal has no use for HTML, so it stays as it was written. So do link definitions, which no piece could see.
  tokenizer: { html: () => undefined, tag: () => undefined, def: () => undefined },
  renderer: {
    text: ({ text }) => inert(text.replace(/&(#?\w+);/g, (whole, name) => ENTITIES[name] ?? whole)),
    image: ({ text, href }) => link(inert(text || "image"), href),
    link({ tokens, href }) {
      return link(this.parser.parseInline(tokens), href);
    },
  },
});

export function styleInline(tokens: Token[]): string {
  return marked.parser([{ type: "paragraph", raw: "", text: "", tokens }]).trimEnd();
}

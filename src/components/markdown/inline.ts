import { Marked, type Token } from "marked";
import { markedTerminal } from "marked-terminal";
import { inert } from "../../support/text.ts";
import { hyperlink, unstyled } from "../../terminal/text.ts";
import { look } from "../look.ts";
import { theme } from "../theme.ts";
import { inlineMath } from "./math-spans.ts";

const ENTITIES = new Map(
  Object.entries({
    amp: "&",
    lt: "<",
    gt: ">",
    quot: '"',
    "#39": "'",
    nbsp: "\u00a0",
  }),
);

function plainText(source: string): string {
  const decoded = source.replace(/&(#?\w+);/g, (entity, name) => ENTITIES.get(name) ?? entity);
  return inert(decoded);
}

/** The address follows the label, unless the label says the same. */
function link(label: string, href: string): string {
  const underlined = theme.fg("mdLink", theme.underline(label));
  const styled = look.hasLinks ? hyperlink(underlined, href) : underlined;
  const plain = unstyled(label);
  const isAddress = plain === href || plain === href.replace(/^(mailto:|https?:\/\/)/, "");
  if (isAddress) return styled;

  return styled + theme.fg("mdLinkUrl", ` (${inert(href)})`);
}

function codeSpan(text: string): string {
  // Without colour, code would look like any other word.
  const hasColour = theme.getFgAnsi("mdCode") !== "";
  return hasColour ? theme.fg("mdCode", text) : `\`${text}\``;
}

function createMarked(): Marked {
  const terminalStyles = markedTerminal({
    strong: theme.bold,
    em: theme.italic,
    del: theme.strikethrough,
    codespan: codeSpan,
    paragraph: (text: string) => text,
    emoji: false,
    unescape: false,
  });

  return new Marked(terminalStyles, {
    extensions: [inlineMath],
    // A terminal has no use for HTML, so it stays as it was written. So do link definitions, which no
    // piece could see.
    tokenizer: {
      html: () => undefined,
      tag: () => undefined,
      def: () => undefined,
      // These two patterns are slow, and most pieces are one line that cannot match.
      lheading: (source) => (source.includes("\n") ? false : undefined),
      blockquote: (source) => (source.trimStart().startsWith(">") ? false : undefined),
      // One tilde means "about" or a range. `false` leaves two of them to the usual rule.
      del: (source) => (source.startsWith("~~") ? false : undefined),
    },
    renderer: {
      text: ({ text }) => plainText(text),
      image: ({ text, href }) => link(inert(text || "image"), href),
      link({ tokens, href }) {
        return link(this.parser.parseInline(tokens), href);
      },
    },
  });
}

let made: Marked | undefined;

export function marked(): Marked {
  made ??= createMarked();
  return made;
}

export function styleInline(tokens: Token[]): string {
  return marked()
    .parser([{ type: "paragraph", raw: "", text: "", tokens }])
    .trimEnd();
}

import { expect, onTestFinished, test } from "vitest";
import { diffRows } from "../../src/components/diff.tsx";
import { MarkdownStream, markdownRows } from "../../src/components/markdown/markdown.ts";
import { PALETTES, Theme, theme } from "../../src/components/theme.ts";
import { withTints } from "../../src/components/tints.ts";
import { capabilitiesOf } from "../../src/terminal/capabilities.ts";
import { unstyled, visibleWidth } from "../../src/terminal/text.ts";

const drawn = (text, width = 60) => unstyled(markdownRows(text, width).join("\n"));
const mermaid = (source) => `\`\`\`mermaid\n${source}\n\`\`\``;
const tex = String.raw;

test.each([
  [tex`$x=\frac{-b\pm\sqrt{b^2-4ac}}{2a}$`, "x = (−b ± √(b² − 4ac))/(2a)"],
  [tex`It is \(O(n \log n)\).`, "It is O(n log n)."],
  [tex`$\sum_{i=1}^n \alpha_i \in \mathbb{R}$`, "∑ᵢ₌₁ⁿ αᵢ ∈ ℝ"],
  [tex`$\frac{a}{b}^2$`, "(a/b)²"],
  [tex`\[E = mc^2\]`, "E = mc²"],
  ["$$\n\\begin{aligned} a+b &= c \\\\\nd &= e \\end{aligned}\n$$", "  a + b = c\n  d     = e"],
])("the formula %s is written in Unicode", (source, text) => {
  expect(drawn(source)).toBe(text);
});

test.each([
  "It costs $5 to $10, or $5-$10.",
  "US$5 or CA$ 7",
  "Look in $HOME/$USER",
  'Compare "$a" and "$b"',
  tex`$\nosuch{x}$`,
])("%s is no formula", (text) => {
  expect(drawn(text)).toBe(text);
});

test("escaped brackets are no formula, even before one", () => {
  expect(drawn(tex`See \[1\]: $x^2$`)).toBe("See [1]: x²");
});

test("a flowchart is drawn, with wide characters in line", () => {
  expect(drawn(mermaid("graph LR; A[Read]-->B[日本];")).split("\n")).toEqual([
    "┌────┐     ┌────┐",
    "│Read├────►│日本│",
    "└────┘     └────┘",
  ]);
});

test("a flowchart that is too wide is turned to run down", () => {
  const chart = mermaid("graph LR\nA[Read the file] --> B[Parse the file] --> C[Write the file]");
  expect(drawn(chart, 30)).toMatch(/│ ?Read the file ?│.*▼.*Parse the file.*▼/s);
});

test.each([
  ["of an unknown kind", 'pie\n"a": 1', 60],
  ["broken", "graph TD\n???", 60],
  ["too wide", "sequenceDiagram\nAlice->>Bob: hi", 18],
])("a diagram that is %s shows its source", (_, source, width) => {
  expect(drawn(mermaid(source), width)).toBe(`mermaid\n${source.replace(/^/gm, "  ")}`);
});

test("figures that are streamed a character at a time settle as they would whole", () => {
  const text = `Before\n\n${mermaid("graph TD\nA --> B")}\n\n$$\nx^2\n$$\n\nAfter`;
  const stream = new MarkdownStream();
  const rows = [...text].flatMap((_, index) => {
    const sofar = text.slice(0, index + 1);
    const settled = stream.advance(sofar, sofar === text, 60);
    stream.preview(sofar, 60);
    return settled;
  });
  expect(rows).toEqual(markdownRows(text, 60));
});

const DIFF = "-1 const total = price;\n+1 const total = price * count;\n 2 return total;";

function useTheme(name, background) {
  const before = new Theme(theme.name, theme.palette);
  onTestFinished(() => theme.become(before));
  theme.become(withTints(new Theme(name, PALETTES[name]), background));
}

test.each(["dark", "light"])("in the %s theme a diff has syntax colour on tinted rows", (name) => {
  useTheme(name);
  const [removed, added, kept] = diffRows(DIFF, 40, "cart.js");

  expect(removed).toContain(theme.bg("removedRow", "\0").split("\0")[0]);
  expect(added).toContain(theme.fg("syntaxKeyword", "const"));
  expect(added).toContain(theme.bg("addedWord", " * count").split("\x1b[49m")[0]);
  expect([removed, added].map(visibleWidth)).toEqual([40, 40]);
  expect(kept).not.toContain("\x1b[48;");
});

test("with no width to fill, a tinted row ends with its text", () => {
  useTheme("dark");
  expect(diffRows("+1 a", Infinity).map(unstyled)).toEqual(["1 + a"]);
});

test("on a background that is not known, the text's colour tells the sides apart", () => {
  useTheme("system");
  const [removed] = diffRows(DIFF, 40, "cart.js");
  expect(removed).toContain(theme.fg("toolDiffRemoved", "const total = price;"));
});

test.each([
  [{ TERM: "xterm-kitty" }, {}, "kitty"],
  [{ TERM_PROGRAM: "iTerm.app" }, {}, "iterm2"],
  [{ TERM_PROGRAM: "iTerm.app", TMUX: "1" }, {}, false],
  [{ TERM_PROGRAM: "WezTerm" }, { images: "kitty" }, "iterm2"],
  [{ TERM: "xterm-256color" }, {}, false],
  [{ TERM: "xterm-kitty", PI_IMAGE_PROTOCOL: "none" }, { images: "auto" }, false],
  [{ PI_IMAGE_PROTOCOL: "none" }, { images: "kitty" }, "kitty"],
])("with %j and the settings %j, images are %s", (env, settings, protocol) => {
  expect(capabilitiesOf(settings, env).images).toBe(protocol);
});

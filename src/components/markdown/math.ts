// TeX as Unicode text. Temml parses it into MathML, and this writes that tree on a line.
import { createRequire } from "node:module";
import { inert } from "../../support/text.ts";
import { padToWidth, visibleWidth } from "../../terminal/text.ts";

interface MathNode {
  /** The MathML element's name. Text and fragments have none. */
  type?: string;
  text?: string;
  attributes?: Record<string, string>;
  children?: MathNode[];
}

function pairs(plain: string, changed: string): Map<string, string> {
  const forms = [...changed];
  return new Map([...plain].map((character, index) => [character, forms[index] ?? character]));
}

const RAISED = pairs(
  "0123456789+−=()abcdefghijklmnoprstuvwxyzT⊤′∗∘",
  "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻᵀᵀ′*°",
);
const LOWERED = pairs("0123456789+−=()aehijklmnoprstuvx", "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ");
/** Each accent, and its form that joins the character before it. */
const ACCENTS = pairs("ˆ^˜~¯‾˙¨→", "\u0302\u0302\u0303\u0303\u0304\u0304\u0307\u0308\u20d7");

const SPACED_OPERATOR = /^(?:[=<>+−±∓×÷⋅∗∘∧∨∩∪∖⊕⊗∣←-⇿⟵-⟿∈-∍∝∼-⊋]|:=)$/;
const LARGE_OPERATOR = /^[∑∏∫-∮⋀-⋃]/;
/** Needs no brackets as a part of a fraction: one number or name, with any scripts. */
const SIMPLE = /^(?:[\d.]+|√?[∂d]?\p{L}\p{M}*|∞|\([^()]*\))[\p{Lm}\p{No}′!]*$/u;
const INVISIBLE = /[\u2061-\u2064\u200b]|\ufe00/g;
const LONGEST_FORMULA = 4000;

function grouped(text: string): string {
  return SIMPLE.test(text) ? text : `(${text})`;
}

/** Unicode has only some characters raised and lowered. For the others, the sign stays. */
function script(text: string, sign: "^" | "_"): string {
  const forms = sign === "^" ? RAISED : LOWERED;
  const characters = [...text.replaceAll(" ", "")];
  if (characters.every((one) => forms.has(one))) {
    return characters.map((one) => forms.get(one)).join("");
  }
  return sign + grouped(text);
}

/** A sign in front of its operand takes no spaces. */
function operatorText(text: string, { attributes }: MathNode): string {
  if (attributes?.linebreak === "newline") return "\n";
  if (attributes?.separator) return `${text} `;

  const isInfix = SPACED_OPERATOR.test(text) && attributes?.form !== "prefix";
  return isInfix ? ` ${text} ` : text;
}

function scripted(base: string, lower: string, upper: string): string {
  const accent = lower ? undefined : ACCENTS.get(upper);
  if (accent) return grouped(base) + accent;

  const whole = base.includes("/") ? grouped(base) : base;
  const text = whole + script(lower, "_") + script(upper, "^");
  const endsOpenly = LARGE_OPERATOR.test(base) || /[_^][^(]*$/.test(text);
  return endsOpenly ? `${text} ` : text;
}

/** Rows go below one another only where the table is the whole formula. */
function tableText(table: MathNode, isWhole: boolean): string {
  const rows = (table.children ?? []).map((row) => (row.children ?? []).map(trimmedText));
  if (!isWhole) return rows.map((cells) => cells.filter(Boolean).join(", ")).join("; ");

  const widthOf = (column: number): number =>
    Math.max(...rows.map((cells) => visibleWidth(cells[column] ?? "")));
  const lines = rows.map((cells) => cells.map((cell, column) => padToWidth(cell, widthOf(column))));
  return lines.map((cells) => cells.join(" ").trimEnd()).join("\n");
}

function textOf(node: MathNode): string {
  if (node.text !== undefined) return node.text.replace(INVISIBLE, "").replaceAll("\u00a0", " ");
  if (node.type === "mtable") return tableText(node, false);

  const parts = (node.children ?? []).map(textOf);
  const [first = "", second = "", third = ""] = parts.map(tidied);
  switch (node.type) {
    case "mo":
      return operatorText(first, node);
    case "mspace":
      return node.attributes?.width?.startsWith("-") ? "" : " ";
    case "mphantom":
      return "";
    case "mfrac":
      if (node.attributes?.linethickness === "0px") return `${first} choose ${second}`;
      return ` ${grouped(first)}/${grouped(second)} `;
    case "msqrt":
      return `√${grouped(tidied(parts.join("")))}`;
    case "mroot":
      return `${script(second, "^")}√${grouped(first)}`;
    case "msub":
    case "munder":
      return scripted(first, second, "");
    case "msup":
    case "mover":
      return scripted(first, "", second);
    case "msubsup":
    case "munderover":
      return scripted(first, second, third);
    case "menclose":
      if (node.attributes?.notation === "top") return scripted(tidied(parts.join("")), "", "‾");
      return parts.join("");
    default:
      return parts.join("");
  }
}

function tidied(text: string): string {
  return text
    .replace(/ +/g, " ")
    .replace(/(?<=[(\n]) | (?=[),\n])/g, "")
    .trim();
}

function trimmedText(node: MathNode): string {
  return tidied(textOf(node));
}

function innermost(node: MathNode): MathNode {
  const [only, ...others] = node.children ?? [];
  const isWrapper = [undefined, "math", "mrow"].includes(node.type) && others.length === 0;
  return isWrapper && only ? innermost(only) : node;
}

/** `undefined` for what is not valid TeX. */
export function mathText(tex: string): string | undefined {
  if (tex.length > LONGEST_FORMULA) return undefined;
  const temml: typeof import("temml").default = createRequire(import.meta.url)("temml");

  try {
    const root = innermost(
      temml.__renderToMathMLTree(tex, { displayMode: true, throwOnError: true }),
    );
    const text = root.type === "mtable" ? tableText(root, true) : trimmedText(root);
    return inert(text) || undefined;
  } catch {
    return undefined;
  }
}

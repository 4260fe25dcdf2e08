import { createRequire } from "node:module";
import { errorText } from "../support/errors.ts";
import { isRecord } from "../support/schema.ts";

export interface Markdown<Fields = Record<string, unknown>> {
  frontmatter: Fields;
  body: string;
}

const HEADER = /^\s*---[ \t]*\n(.*?)^---[ \t]*$/ms;

// People write `description: Use when: …` and `argument-hint: [a] [b]`, which YAML takes only in
// quotes. Each of these matches the key before such a value.
const LOOSE_DESCRIPTION = /description: +(?=[[`@*]|[^\s"'|>].*: )/;
const LOOSE_HINT = /argument-hint: +(?=[[<])/;
const LOOSE_FIELD = new RegExp(`^(${LOOSE_DESCRIPTION.source}|${LOOSE_HINT.source})(.*\\S)`, "gm");

/**
 * Splits Markdown into its YAML header, if it has one, and its body. Throws when the header is not
 * YAML.
 */
export function parseFrontmatter<Fields = Record<string, unknown>>(
  content: string,
): Markdown<Fields> {
  const text = content.replace(/^\ufeff/, "").replace(/\r\n?/g, "\n");
  const match = text.trimStart().startsWith("---") ? HEADER.exec(text) : null;
  if (!match) return { frontmatter: {} as Fields, body: text };

  const [whole, header = ""] = match;
  return { frontmatter: parseHeader(header) as Fields, body: text.slice(whole.length).trim() };
}

function parseHeader(header: string): Record<string, unknown> {
  const yaml: typeof import("yaml") = createRequire(import.meta.url)("yaml");
  const quoted = header.replace(LOOSE_FIELD, (_, key, value) => key + JSON.stringify(value));

  try {
    const fields: unknown = yaml.parse(quoted, { logLevel: "error" });
    return isRecord(fields) ? fields : {};
  } catch (error) {
    const [firstLine = ""] = errorText(error).split("\n");
    throw new Error(`its header is not valid YAML (${firstLine.replace(/:$/, "")})`);
  }
}

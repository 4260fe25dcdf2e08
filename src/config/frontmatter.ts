import { createRequire } from "node:module";
import { errorText } from "../support/errors.ts";
import { isRecord } from "../support/schema.ts";

/** Splits Markdown into its YAML header, if it has one, and its body. Throws when the header is not YAML. */
export function parseFrontmatter<Fields = Record<string, unknown>>(
  content: string,
): { frontmatter: Fields; body: string } {
  const text = content.replace(/^\ufeff/, "").replace(/\r\n?/g, "\n");
  const [whole, header] =
    /^\s*---[ \t]*\n(.*?)^---[ \t]*$/ms.exec(text.trimStart().startsWith("---") ? text : "") ?? [];
  if (!whole) return { frontmatter: {} as Fields, body: text };
  const yaml: typeof import("yaml") = createRequire(import.meta.url)("yaml");
  // People write `description: Use when: …` and `argument-hint: [a] [b]`, which YAML takes only in quotes.
  const quoted = (header ?? "").replace(
    /^(description: +(?=[[`@*]|[^\s"'|>].*: )|argument-hint: +(?=[[<]))(.*\S)/gm,
    (_, key, value) => key + JSON.stringify(value),
  );
  try {
    const fields: unknown = yaml.parse(quoted, { logLevel: "error" });
    return {
      frontmatter: (isRecord(fields) ? fields : {}) as Fields,
      body: text.slice(whole.length).trim(),
    };
  } catch (error) {
    throw new Error(
      `its header is not valid YAML (${errorText(error).split("\n")[0]?.replace(/:$/, "")})`,
    );
  }
}

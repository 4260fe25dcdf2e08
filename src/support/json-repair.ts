import { type ParseError, parse } from "jsonc-parser";

/** A string, or what there is of one. */
const STRING = /"[^"\\]*(?:\\.[^"\\]*)*"?/gs;
const ESCAPE_OR_CONTROL = /\\.|[\0-\x1f]/gs;

/**
 * Parses JSON that a model wrote, forgiving only what has one meaning: raw line ends and tabs in
 * strings, trailing commas and comments. Anything else, above all a text that was cut short, throws.
 */
export function parseModelJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    const faults: ParseError[] = [];
    const escaped = text.replace(STRING, escapeControls);
    const value: unknown = parse(escaped, faults, { allowTrailingComma: true });
    if (faults.length > 0) throw error;
    // The parser would let a key named __proto__ set a prototype, which a copy does not have.
    return structuredClone(value);
  }
}

function escapeControls(literal: string): string {
  return literal.replace(ESCAPE_OR_CONTROL, (token) => {
    const isEscaped = token.startsWith("\\");
    return isEscaped ? token : JSON.stringify(token).slice(1, -1);
  });
}

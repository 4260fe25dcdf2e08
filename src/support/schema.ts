import type { Static, TSchema } from "typebox";
import { Check, Errors } from "typebox/schema";

export interface Problem {
  path: string[];
  /** Such as `missing` or `must be one of "low", "high"`. */
  message: string;
}

/** For the `pattern` of a string that holds a web address. */
export const WEB_ADDRESS = "^https?://";

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The value in some JSON, or `undefined` when it is not JSON. */
export function parseJson(text: string | undefined): unknown {
  try {
    return JSON.parse(text ?? "");
  } catch {
    return undefined;
  }
}

export function conforms<Schema extends TSchema>(
  schema: Schema,
  value: unknown,
): value is Static<Schema> {
  return Check(schema, value);
}

/** What is wrong with a value under a JSON Schema, with one problem for each field at fault. */
export function findProblems(schema: TSchema, value: unknown): Problem[] {
  if (Check(schema, value)) return [];
  const wanted = new Map<string, Set<string>>();
  const add = (pointer: string, text: string) =>
    wanted.set(pointer, (wanted.get(pointer) ?? new Set()).add(text));
  for (const error of Errors(schema, value)[1]) {
    const at = error.instancePath;
    if (error.keyword === "required")
      for (const name of error.params.requiredProperties) add(`${at}/${name}`, "missing");
    else if (error.keyword === "additionalProperties") {
      for (const name of error.params.additionalProperties)
        if (!wanted.has(`${at}/${name}`)) add(`${at}/${name}`, "not allowed");
    } else if (error.keyword === "enum")
      add(at, `must be one of ${error.params.allowedValues.map(quote).join(", ")}`);
    else if (error.keyword === "const") add(at, `must be ${quote(error.params.allowedValue)}`);
    else if (error.keyword === "pattern" && error.params.pattern === WEB_ADDRESS)
      add(at, "must start with http:// or https://");
    else if (error.keyword === "boolean") add(at, "not allowed");
    else if (error.keyword !== "anyOf") add(at, error.message);
  }
  return [...wanted].map(([pointer, texts]) => ({
    path: pointer
      .split("/")
      .slice(1)
      .map((part) => part.replaceAll("~1", "/").replaceAll("~0", "~")),
    message: [...texts].join(" or ").replaceAll(" or must be ", " or "),
  }));
}

const quote = (value: unknown): string => JSON.stringify(value);

export function describeProblem({ path, message }: Problem): string {
  return path.length ? `${path.join(".")}: ${message}` : message;
}

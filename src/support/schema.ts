import type { Static, TSchema } from "typebox";
import type { TLocalizedValidationError as SchemaError } from "typebox/error";
import { Check, Errors } from "typebox/schema";

export interface Problem {
  path: string[];
  /** Such as `missing` or `must be one of "low", "high"`. */
  message: string;
}

/** What is wrong with each field, by its JSON Pointer. */
type Complaints = Map<string, Set<string>>;

/** For the `pattern` of a string that holds a web address. */
export const WEB_ADDRESS = "^https?://";
/** The same for a host or `*.domain`, with or without a port. */
export const HOST_NAME = String.raw`^(\*\.)?[\w.-]+(:\d+)?$`;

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

  const complaints: Complaints = new Map();
  const [, errors] = Errors(schema, value);
  for (const error of errors) noteError(complaints, error);

  return [...complaints].map(([pointer, texts]) => ({
    path: pathOfPointer(pointer),
    message: [...texts].join(" or ").replaceAll(" or must be ", " or "),
  }));
}

export function describeProblem({ path, message }: Problem): string {
  if (path.length === 0) return message;
  return `${path.join(".")}: ${message}`;
}

function noteError(complaints: Complaints, error: SchemaError): void {
  const { instancePath } = error;
  const complain = (pointer: string, text: string): void => {
    const texts = complaints.get(pointer) ?? new Set();
    complaints.set(pointer, texts.add(text));
  };

  switch (error.keyword) {
    case "required":
      for (const name of error.params.requiredProperties) {
        complain(`${instancePath}/${name}`, "missing");
      }
      return;
    case "additionalProperties":
      for (const name of error.params.additionalProperties) {
        const pointer = `${instancePath}/${name}`;
        if (!complaints.has(pointer)) complain(pointer, "not allowed");
      }
      return;
    case "anyOf":
      // Each of the union's forms has made its own complaint.
      return;
    default:
      complain(instancePath, complaintOf(error));
  }
}

function complaintOf(error: SchemaError): string {
  if (error.keyword === "enum") {
    const choices = error.params.allowedValues.map((choice) => JSON.stringify(choice));
    return `must be one of ${choices.join(", ")}`;
  }
  if (error.keyword === "const") return `must be ${JSON.stringify(error.params.allowedValue)}`;
  if (error.keyword === "pattern" && error.params.pattern === WEB_ADDRESS) {
    return "must start with http:// or https://";
  }
  if (error.keyword === "pattern" && error.params.pattern === HOST_NAME) {
    return "must be a host, such as example.com, *.example.com or localhost:8080";
  }
  if (error.keyword === "boolean") return "not allowed";
  return error.message;
}

/** The keys in a JSON Pointer, such as `/providers/local`. */
function pathOfPointer(pointer: string): string[] {
  const escapedKeys = pointer.split("/").slice(1);
  return escapedKeys.map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));
}

import type { Static, TSchema } from "typebox";
import type { Diagnostic } from "../protocol/resources.ts";
import { errorText } from "./errors.ts";
import { readJsonFile } from "./json-file.ts";
import { describeProblem, findProblems, isRecord, type Problem } from "./schema.ts";
import { slipFor } from "./text.ts";

/** The parts of a JSON Schema that say which keys a value may have. */
interface Shape {
  properties?: Record<string, Shape>;
  patternProperties?: Record<string, Shape>;
  items?: Shape;
  anyOf?: Shape[];
}

/**
 * Reads a JSON file that people type. A wrong value is reported and left out, and so is an object
 * that lacks a required key; the rest is kept. A file that cannot be parsed is reported and counts
 * as empty.
 */
export function readChecked<Schema extends TSchema>(
  file: string,
  schema: Schema,
  diagnostics: Diagnostic[],
): Static<Schema> {
  try {
    const data = readJsonFile(file);
    for (const slip of misspeltKeys(data, schema, "")) {
      diagnostics.push({ type: "warning", path: file, message: `${file}: ${slip}` });
    }
    return withoutFaults(data, schema, file, diagnostics);
  } catch (error) {
    const message = `${errorText(error)} Until then it is ignored.`;
    diagnostics.push({ type: "error", path: file, message });
    return {} as Static<Schema>;
  }
}

/**
 * Unknown keys are normal in files that other programs share, so only those close to a known one
 * are reported.
 */
function misspeltKeys(value: unknown, shape: Shape | undefined, prefix: string): string[] {
  if (!shape || typeof value !== "object" || value === null) return [];

  const form = shape.anyOf?.find((one) => one.properties) ?? shape;
  const knownKeys = Object.keys(form.properties ?? {});

  return Object.entries(value).flatMap(([key, inner]) => {
    const meant = slipFor(key, knownKeys);
    if (meant) return `${prefix}${key} is not a known key, and is ignored. Did you mean ${meant}?`;
    return misspeltKeys(inner, shapeAt(form, key), `${prefix}${key}.`);
  });
}

function shapeAt(shape: Shape, key: string): Shape | undefined {
  const { properties = {}, patternProperties = {}, items } = shape;
  return properties[key] ?? items ?? Object.values(patternProperties)[0];
}

/** Reports each value that breaks the schema, and removes it from `data`, in place. */
export function withoutFaults<Schema extends TSchema>(
  data: object,
  schema: Schema,
  origin: string,
  diagnostics: Diagnostic[],
): Static<Schema> {
  while (true) {
    const problem = deepestProblem(schema, data);
    if (!problem) return data as Static<Schema>;

    // A missing key cannot be removed, so the object that lacks it goes.
    const isMissing = problem.message === "missing";
    const faultyPath = isMissing ? problem.path.slice(0, -1) : problem.path;
    const fault = `${origin}: ${describeProblem(problem)}.`;
    if (faultyPath.length === 0) throw new Error(fault);

    const lost = isMissing ? faultyPath.join(".") : "It";
    diagnostics.push({ type: "warning", path: origin, message: `${fault} ${lost} is ignored.` });
    removeAt(data, faultyPath);
  }
}

/** A fault inside one of a union's forms also shows as a fault of the whole, so it goes first. */
function deepestProblem(schema: TSchema, data: object): Problem | undefined {
  const problems = findProblems(schema, data);
  problems.sort((a, b) => b.path.length - a.path.length);
  return problems[0];
}

function removeAt(holder: unknown, [key = "", ...deeper]: string[]): void {
  if (deeper.length > 0) removeAt(Reflect.get(holder as object, key), deeper);
  else if (Array.isArray(holder)) holder.splice(Number(key), 1);
  else if (isRecord(holder)) delete holder[key];
}

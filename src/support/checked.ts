import type { Static, TSchema } from "typebox";
import type { Diagnostic } from "../protocol/resources.ts";
import { errorText } from "./errors.ts";
import { readJsonFile } from "./json-file.ts";
import { describeProblem, findProblems, isRecord, type Problem } from "./schema.ts";
import { slipFor } from "./text.ts";

/**
 * Reads a JSON file that people type. A wrong value is reported and left out, and so is an object that lacks a
 * required key; the rest is kept. A file that cannot be parsed is reported and counts as empty.
 */
export function readChecked<Schema extends TSchema>(
  file: string,
  schema: Schema,
  diagnostics: Diagnostic[],
): Static<Schema> {
  try {
    const data = readJsonFile(file);
    for (const slip of misspeltKeys(data, schema, ""))
      diagnostics.push({ type: "warning", path: file, message: `${file}: ${slip}` });
    return withoutFaults(data, schema, file, diagnostics);
  } catch (error) {
    diagnostics.push({
      type: "error",
      path: file,
      message: `${errorText(error)} Until then it is ignored.`,
    });
    return {} as Static<Schema>;
  }
}

type Shape = {
  properties?: Record<string, Shape>;
  patternProperties?: Record<string, Shape>;
  items?: Shape;
  anyOf?: Shape[];
};

/** Unknown keys are normal in files that other programs share, so only those close to a known one are reported. */
function misspeltKeys(value: unknown, shape: Shape | undefined, at: string): string[] {
  if (!shape || typeof value !== "object" || value === null) return [];
  const {
    properties = {},
    patternProperties = {},
    items,
  } = shape.anyOf?.find((form) => form.properties) ?? shape;
  return Object.entries(value).flatMap(([key, inner]) => {
    const meant = slipFor(key, Object.keys(properties));
    if (meant) return `${at}${key} is not a known key, and is ignored. Did you mean ${meant}?`;
    return misspeltKeys(
      inner,
      properties[key] ?? items ?? Object.values(patternProperties)[0],
      `${at}${key}.`,
    );
  });
}

/** Changes `data` in place. */
export function withoutFaults<Schema extends TSchema>(
  data: object,
  schema: Schema,
  origin: string,
  diagnostics: Diagnostic[],
): Static<Schema> {
  // The deepest first, because a fault inside one of a union's forms also shows as a fault of the whole.
  const next = (): Problem | undefined =>
    findProblems(schema, data).sort((a, b) => b.path.length - a.path.length)[0];
  for (let problem = next(); problem; problem = next()) {
    const path = problem.message === "missing" ? problem.path.slice(0, -1) : problem.path;
    const key = path.at(-1);
    const holder = path
      .slice(0, -1)
      .reduce<unknown>((value, part) => Reflect.get(value as object, part), data);
    if (key === undefined) throw new Error(`${origin}: ${describeProblem(problem)}.`);
    const loss = path === problem.path ? "It is ignored." : `${path.join(".")} is ignored.`;
    diagnostics.push({
      type: "warning",
      path: origin,
      message: `${origin}: ${describeProblem(problem)}. ${loss}`,
    });
    if (Array.isArray(holder)) holder.splice(Number(key), 1);
    else if (isRecord(holder)) delete holder[key];
  }
  return data as Static<Schema>;
}

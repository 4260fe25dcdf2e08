import { conforms, isRecord, parseJson } from "../../support/schema.ts";

/**
 * Forgives the slips that models make with types: numbers and booleans in quotes, JSON in a string, one item for a
 * list, `null` for an optional field. Returns a copy; what it cannot mend is left for validation to name.
 */
export function coerce(schema: unknown, value: unknown): unknown {
  if (!isRecord(schema)) return structuredClone(value);
  const choices =
    schema.anyOf ??
    schema.oneOf ??
    (Array.isArray(schema.type) && schema.type.map((type) => ({ ...schema, type })));
  if (Array.isArray(choices)) {
    if (conforms(schema, value)) return structuredClone(value);
    return (
      choices.map((choice) => coerce(choice, value)).find((mended) => conforms(schema, mended)) ??
      value
    );
  }
  switch (schema.type ?? (schema.properties && "object")) {
    case "number":
    case "integer":
      return typeof value === "string" && value.trim() && Number.isFinite(Number(value))
        ? Number(value)
        : value;
    case "boolean":
      return value === "true" || value === "false" ? value === "true" : value;
    case "string":
      return typeof value === "number" || typeof value === "boolean" ? String(value) : value;
    case "array": {
      const list = decoded(value, "[");
      if (list === null || list === undefined) return list;
      return (Array.isArray(list) ? list : [list]).map((item) => coerce(schema.items, item));
    }
    case "object":
      return coerceFields(schema, decoded(value, "{"));
    default:
      return structuredClone(value);
  }
}

function coerceFields(schema: Record<string, unknown>, value: unknown): unknown {
  if (!isRecord(value)) return value;
  const properties = new Map(Object.entries(isRecord(schema.properties) ? schema.properties : {}));
  const required: unknown[] = Array.isArray(schema.required) ? schema.required : [];
  const isSpareNull = ([name, field]: [string, unknown]): boolean => {
    const wanted = properties.get(name);
    return (
      field === null && !required.includes(name) && isRecord(wanted) && !conforms(wanted, null)
    );
  };
  const fields = Object.entries(value).filter((field) => !isSpareNull(field));
  return Object.fromEntries(
    fields.map(([name, field]) => [
      name,
      coerce(properties.get(name) ?? schema.additionalProperties, field),
    ]),
  );
}

function decoded(value: unknown, opening: "[" | "{"): unknown {
  if (typeof value !== "string" || !value.trimStart().startsWith(opening)) return value;
  return parseJson(value) ?? value;
}

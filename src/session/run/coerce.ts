import { parseModelJson } from "../../support/json-repair.ts";
import { conforms, isRecord } from "../../support/schema.ts";

type Schema = Record<string, unknown>;

/**
 * Forgives the slips that models make with types: numbers and booleans in quotes, JSON in a string,
 * one item for a list, `null` for an optional field. Returns a copy; what it cannot mend is left
 * for validation to name.
 */
export function coerce(schema: unknown, value: unknown): unknown {
  if (!isRecord(schema)) return structuredClone(value);

  const forms = formsOf(schema);
  if (Array.isArray(forms)) return coerceUnion(schema, forms, value);

  const impliedType = schema.properties ? "object" : undefined;
  switch (schema.type ?? impliedType) {
    case "number":
    case "integer":
      return coerceNumber(value);
    case "boolean":
      return coerceBoolean(value);
    case "string":
      return coerceString(value);
    case "array":
      return coerceItems(schema, decoded(value, "["));
    case "object":
      return coerceFields(schema, decoded(value, "{"));
    default:
      return structuredClone(value);
  }
}

/** The schemas that a union chooses among, however it is written. */
function formsOf(schema: Schema): unknown {
  const listed = schema.anyOf ?? schema.oneOf;
  if (listed) return listed;
  if (Array.isArray(schema.type)) return schema.type.map((type) => ({ ...schema, type }));
  return undefined;
}

function coerceUnion(schema: Schema, forms: unknown[], value: unknown): unknown {
  if (conforms(schema, value)) return structuredClone(value);

  const attempts = forms.map((form) => coerce(form, value));
  return attempts.find((attempt) => conforms(schema, attempt)) ?? value;
}

function coerceNumber(value: unknown): unknown {
  if (typeof value !== "string" || !value.trim()) return value;

  const number = Number(value);
  return Number.isFinite(number) ? number : value;
}

function coerceBoolean(value: unknown): unknown {
  if (value === "true") return true;
  if (value === "false") return false;
  return value;
}

function coerceString(value: unknown): unknown {
  if (typeof value === "number" || typeof value === "boolean") return String(value);
  return value;
}

function coerceItems(schema: Schema, value: unknown): unknown {
  if (value === null || value === undefined) return value;
  if (!Array.isArray(value)) return [coerce(schema.items, value)];
  return value.map((item) => coerce(schema.items, item));
}

function coerceFields(schema: Schema, value: unknown): unknown {
  if (!isRecord(value)) return value;

  const fields = new Map<string, unknown>();
  for (const [name, field] of Object.entries(value)) {
    if (field === null && isNullSpare(schema, name)) continue;

    const fieldSchema = propertyOf(schema, name) ?? schema.additionalProperties;
    fields.set(name, coerce(fieldSchema, field));
  }
  return Object.fromEntries(fields);
}

function propertyOf({ properties }: Schema, name: string): unknown {
  if (!isRecord(properties) || !Object.hasOwn(properties, name)) return undefined;
  return properties[name];
}

/** Whether a field may be left out but may not be `null`. */
function isNullSpare(schema: Schema, name: string): boolean {
  const isRequired = Array.isArray(schema.required) && schema.required.includes(name);
  const fieldSchema = propertyOf(schema, name);
  return !isRequired && isRecord(fieldSchema) && !conforms(fieldSchema, null);
}

/** The value in a string of JSON that starts with `opening`. Anything else stays as it is. */
function decoded(value: unknown, opening: "[" | "{"): unknown {
  if (typeof value !== "string" || !value.trimStart().startsWith(opening)) return value;

  try {
    return parseModelJson(value);
  } catch {
    return value;
  }
}

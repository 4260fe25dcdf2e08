// Works out which tool a call means, and with what arguments.
import type { ToolCall } from "../../protocol/messages.ts";
import { isRecord } from "../../support/schema.ts";
import { respell, takesOurArguments, toolNameFor } from "../../tools/spellings.ts";
import type { SessionTool, Toolbox } from "../toolbox.ts";
import { coerce } from "./coerce.ts";

/** The active tool that a call's name means. A tool that is off is never taken for another. */
export function toolFor(toolbox: Toolbox, name: string): SessionTool | undefined {
  const offered = toolbox.activeNames();
  const meant = toolbox.find(name) ? name : toolNameFor(name, offered);
  return meant !== undefined && offered.includes(meant) ? toolbox.find(meant) : undefined;
}

/** A call's arguments, ready to be validated. Throws when the tool would ignore one of them. */
export function repairedArguments(tool: SessionTool, call: ToolCall): unknown {
  const { name, parameters } = tool;
  const declared = [...propertiesOf(parameters).keys()];
  const args = structuredClone(call.arguments);
  const prepare = (given: unknown): unknown => tool.prepareArguments?.(given) ?? given;

  // Other tools get every argument, as in pi, and their own schema says what is allowed.
  if (!takesOurArguments(name, declared)) return prepare(args);

  // Coercion comes first, since a list that came as a string may hold other spellings too.
  const decoded = coerce(parameters, args) as typeof args;
  const repaired = prepare(respell(name, decoded, declared));

  const unknown = unknownFields(parameters, repaired, "");
  if (unknown.length === 0) return repaired;
  throw new Error(`${name} does not take ${unknown.join(", ")}. It takes ${shapeOf(parameters)}.`);
}

function propertiesOf(schema: unknown): Map<string, unknown> {
  const hasProperties = isRecord(schema) && isRecord(schema.properties);
  return new Map(hasProperties ? Object.entries(schema.properties as object) : []);
}

function unknownFields(schema: unknown, value: unknown, prefix: string): string[] {
  if (!isRecord(schema)) return [];
  if (Array.isArray(value)) {
    return value.flatMap((item, index) => unknownFields(schema.items, item, `${prefix}${index}.`));
  }

  const properties = propertiesOf(schema);
  if (!isRecord(value) || properties.size === 0 || schema.additionalProperties) return [];
  return Object.entries(value).flatMap(([name, field]) => {
    if (properties.has(name))
      return unknownFields(properties.get(name), field, `${prefix}${name}.`);
    return field === null ? [] : `${prefix}${name}`;
  });
}

/** Such as `{path, edits: [{oldText, newText, replaceAll?}]}`. */
export function shapeOf(schema: unknown): string {
  const required = isRecord(schema) && Array.isArray(schema.required) ? schema.required : [];
  const fields = [...propertiesOf(schema)].map(([name, field]) => {
    const label = required.includes(name) ? name : `${name}?`;
    const items = isRecord(field) ? field.items : undefined;
    return propertiesOf(items).size > 0 ? `${label}: [${shapeOf(items)}]` : label;
  });
  return `{${fields.join(", ")}}`;
}

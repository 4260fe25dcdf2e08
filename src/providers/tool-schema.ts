import type { ToolDeclaration } from "../protocol/tool.ts";
import { digest } from "../support/digest.ts";
import { isRecord } from "../support/schema.ts";

// Services take less than JSON Schema allows, and one tool that they refuse fails every request.
// What is sent may be looser than the tool's own schema, against which a call is still checked.

type Schema = Record<string, unknown>;
type Arguments = Record<string, unknown>;

const COMBINATORS = ["allOf", "anyOf", "oneOf"];
const UNFIT_FOR_ROOT = [...COMBINATORS, "$ref", "enum", "const", "not"];
const SAFE_NAME = /^[\w.-]{1,64}$/;
/** A limit to how far references are followed, as they may go round in a circle. */
const DEEPEST = 6;
const PLAIN_TYPES = new Set(["string", "number", "integer", "boolean", "array", "object"]);

/** The tool with a root that is simply an object, as Anthropic and OpenAI require. */
export function withObjectRoot(tool: ToolDeclaration): ToolDeclaration {
  const root = tool.parameters as Schema;
  const isFit = root.type === "object" && !UNFIT_FOR_ROOT.some((keyword) => keyword in root);
  if (isFit) return tool;

  const kept = Object.entries(root).filter(([keyword]) => !UNFIT_FOR_ROOT.includes(keyword));
  const parameters = { ...Object.fromEntries(kept), type: "object", ...fieldsOf(root, root, 0) };
  return { ...tool, parameters };
}

/** Every property that any form of a schema has, and those that all of its forms require. */
function fieldsOf(
  schema: Schema,
  root: Schema,
  depth: number,
): { properties: Schema; required: string[] } {
  const properties = new Map(Object.entries(schemaOf(schema.properties)));
  const required = new Set(listOf(schema.required).map(String));
  const groups = depth < DEEPEST ? groupsOf(schema, root) : [];

  for (const group of groups) {
    const forms = group.map((form) => fieldsOf(schemaOf(form), root, depth + 1));
    for (const name of new Set(forms.flatMap((form) => Object.keys(form.properties)))) {
      const variants = forms.flatMap((form) => form.properties[name] ?? []);
      if (!properties.has(name)) properties.set(name, unionOf(variants));
    }
    for (const name of forms[0]?.required ?? []) {
      if (forms.every((form) => form.required.includes(name))) required.add(name);
    }
  }
  return { properties: Object.fromEntries(properties), required: [...required] };
}

/** A value matches at least one schema of each group. */
function groupsOf(schema: Schema, root: Schema): unknown[][] {
  const always = [...listOf(schema.allOf), targetOf(schema, root)];
  return [...always.map((form) => [form]), listOf(schema.anyOf), listOf(schema.oneOf)];
}

function unionOf(variants: unknown[]): unknown {
  const distinct = [...new Map(variants.map((form) => [JSON.stringify(form), form])).values()];
  return distinct.length === 1 ? distinct[0] : { anyOf: distinct };
}

/** What a schema's `$ref` points to, within its own document. */
function targetOf({ $ref }: Schema, root: Schema): unknown {
  if (typeof $ref !== "string" || !$ref.startsWith("#/")) return undefined;

  const keys = $ref.split("/").slice(1);
  return keys.reduce<unknown>((schema, key) => schemaOf(schema)[key], root);
}

/** The tool in the few keywords that every service knows, for one that has refused it. */
export function withPlainSchema(tool: ToolDeclaration): ToolDeclaration {
  const root = withObjectRoot(tool).parameters as Schema;
  return { ...tool, parameters: plain(root, root, 0) };
}

function plain(given: unknown, root: Schema, depth: number): Schema {
  const own = schemaOf(given);
  const forms = COMBINATORS.flatMap((keyword) => listOf(own[keyword])).map(schemaOf);
  const form = forms.find(({ type }) => type !== "null") ?? own;
  const schema = { ...schemaOf(targetOf(form, root)), ...form, ...own };

  const type = plainTypeOf(schema);
  const result: Schema = { type };
  if (typeof schema.description === "string") result.description = schema.description;

  const choices = listOf(schema.enum).filter((choice) => typeof choice === "string");
  if (type === "string" && choices.length > 0) result.enum = choices;

  const inner = depth < DEEPEST ? schema : {};
  if (type === "array") result.items = plain(inner.items, root, depth + 1);
  if (type === "object") {
    const fields = Object.entries(schemaOf(inner.properties));
    const plainFields = fields.map(([name, field]) => [name, plain(field, root, depth + 1)]);
    result.properties = Object.fromEntries(plainFields);
    result.required = listOf(inner.required).filter((name) => fields.some(([key]) => key === name));
  }
  return result;
}

function plainTypeOf({ type, properties, items }: Schema): unknown {
  const stated = [type].flat().find((name) => PLAIN_TYPES.has(String(name)));
  if (stated) return stated;
  if (properties) return "object";
  return items ? "array" : "string";
}

/** Stands in for the names of arguments that Claude refuses, such as `$filter` and `ids[]`. */
export class ArgumentNames {
  /** For each tool that needs any: the name on the wire, by the tool's own. */
  private readonly aliases = new Map<string, Map<string, string>>();

  /** The tool as it is sent. From here on, its calls are translated. */
  declare(tool: ToolDeclaration): ToolDeclaration {
    const schema = tool.parameters as Schema;
    const properties = schemaOf(schema.properties);
    const aliases = aliasesFor(Object.keys(properties));
    if (aliases.size === 0) return tool;

    this.aliases.set(tool.name, aliases);
    const required = listOf(schema.required).map((name) => aliases.get(String(name)) ?? name);
    const parameters = { ...schema, properties: renamed(properties, aliases), required };
    return { ...tool, parameters };
  }

  toWire(tool: string, input: Arguments): Arguments {
    const aliases = this.aliases.get(tool);
    return aliases ? renamed(input, aliases) : input;
  }

  fromWire(tool: string, input: Arguments): Arguments {
    const aliases = this.aliases.get(tool);
    if (!aliases) return input;
    return renamed(input, new Map([...aliases].map(([own, alias]) => [alias, own])));
  }
}

function aliasesFor(names: string[]): Map<string, string> {
  const taken = new Set(names);
  const aliases = new Map<string, string>();
  for (const name of names.filter((each) => !SAFE_NAME.test(each))) {
    const cleaned = name.replace(/[^\w.-]/g, "_").slice(0, 55);
    const alias = cleaned && !taken.has(cleaned) ? cleaned : `${cleaned}_${digest(name, 8)}`;
    taken.add(alias);
    aliases.set(name, alias);
  }
  return aliases;
}

function renamed(fields: Arguments, names: Map<string, string>): Arguments {
  const entries = Object.entries(fields);
  return Object.fromEntries(entries.map(([name, value]) => [names.get(name) ?? name, value]));
}

function schemaOf(value: unknown): Schema {
  return isRecord(value) ? value : {};
}

function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

// Writes tools as compact TypeScript, which costs fewer tokens than their schemas.
import type { ToolFacts } from "../../protocol/tool.ts";
import { isRecord } from "../../support/schema.ts";
import { identifierOf } from "./names.ts";

/** How much of a tool is shown. */
interface Detail {
  noteCharacters: number;
  outputDepth: number;
}

const WHOLE: Detail = { noteCharacters: Number.POSITIVE_INFINITY, outputDepth: 6 };
const BRIEF: Detail = { noteCharacters: 120, outputDepth: 2 };
const INPUT_DEPTH = 6;
const LONGEST_SENTENCE = 200;

const PLAIN_TYPES = new Map([
  ["string", "string"],
  ["number", "number"],
  ["integer", "number"],
  ["boolean", "boolean"],
  ["null", "null"],
]);

const BUILT_IN_RESULTS = new Map([
  ["bash", "{output: string, exit_code: number, truncated: boolean, full_output_path?: string}"],
  ["read", "string | ImageBlock"],
]);

/** With the whole description, and the guidelines that the prompt has only for declared tools. */
export function fullDeclaration(tool: ToolFacts): string {
  return `${commentOf(fullDescription(tool))}\n${signatureOf(tool, WHOLE)}`;
}

export function briefDeclaration(tool: ToolFacts): string {
  return `${commentOf(firstSentence(tool.description))}\n${signatureOf(tool, BRIEF)}`;
}

export function fullDescription({ description, promptGuidelines = [] }: ToolFacts): string {
  return [description, ...promptGuidelines].join("\n");
}

export function firstSentence(text = ""): string {
  const whole = text.trim();
  const [sentence = ""] = whole.split(/(?<=[.!?])\s|\n/, 1);
  const shown = sentence.slice(0, LONGEST_SENTENCE).toWellFormed();
  return shown === whole ? shown : `${shown} …`;
}

function commentOf(text = ""): string {
  return text.replace(/^/gm, "// ");
}

function signatureOf({ name, parameters, outputSchema }: ToolFacts, detail: Detail): string {
  const input = new TypeWriter(parameters, detail).write(parameters, INPUT_DEPTH);
  const output = outputSchema
    ? new TypeWriter(outputSchema, detail).write(outputSchema, detail.outputDepth)
    : (BUILT_IN_RESULTS.get(name) ?? "string");
  return `tools.${identifierOf(name)}(${input}): Promise<${output}>`;
}

class TypeWriter {
  /** A reference is spelled out once, so that a schema which refers to itself stays short. */
  private readonly followed = new Set<string>();

  constructor(
    private readonly root: object,
    private readonly detail: Detail,
  ) {}

  write(schema: unknown, depth: number): string {
    if (!isRecord(schema)) return "unknown";

    const { $ref, type, allOf, anyOf = schema.oneOf } = schema;
    const each = (list: unknown[]): string[] => [...new Set(list.map((s) => this.write(s, depth)))];
    if (typeof $ref === "string") return this.referred($ref, depth);
    if ("const" in schema) return JSON.stringify(schema.const);
    if (Array.isArray(schema.enum)) return schema.enum.map((v) => JSON.stringify(v)).join(" | ");
    if (isRecord(schema.properties)) return this.fields(schema.properties, schema.required, depth);
    if (Array.isArray(anyOf)) return each(anyOf).join(" | ");
    if (Array.isArray(allOf)) return each(allOf).join(" & ");
    if (Array.isArray(type)) return each(type.map((one) => ({ ...schema, type: one }))).join(" | ");
    if (type === "array") return `Array<${this.write(schema.items, depth)}>`;
    return type === "object" ? "object" : (PLAIN_TYPES.get(String(type)) ?? "unknown");
  }

  private referred(reference: string, depth: number): string {
    const steps = reference.split("/").slice(1);
    const name = steps.at(-1) ?? "object";
    if (this.followed.has(reference)) return name;
    this.followed.add(reference);

    let target: unknown = this.root;
    for (const step of steps) target = isRecord(target) ? target[step] : undefined;
    return `/* ${name} */ ${this.write(target, depth)}`;
  }

  private fields(properties: object, required: unknown, depth: number): string {
    if (depth === 0) return "object";

    const fields = Object.entries(properties).map(([name, field]) => {
      const key = identifierOf(name) === name ? name : JSON.stringify(name);
      const mark = Array.isArray(required) && required.includes(name) ? "" : "?";
      return `${key}${mark}: ${this.write(field, depth - 1)}${this.noteOn(field)}`;
    });
    return `{${fields.join(", ")}}`;
  }

  private noteOn(field: unknown): string {
    if (!isRecord(field) || typeof field.description !== "string") return "";
    const note = field.description.slice(0, this.detail.noteCharacters).toWellFormed();
    return ` /* ${note.replace(/\s+/g, " ").replaceAll("*/", "* /")} */`;
  }
}

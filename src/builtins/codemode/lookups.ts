// The globals with which a script finds out about tools.
import type { ToolFacts } from "../../protocol/tool.ts";
import { isRecord } from "../../support/schema.ts";
import { rank } from "../tool-search.ts";
import type { Catalogue } from "./catalogue.ts";
import { briefDeclaration, firstSentence, fullDeclaration } from "./declarations.ts";
import { type Group, groupsOf, identifierOf, keyOf } from "./names.ts";

const LONGEST_LISTING = 6000;
const LONGEST_INSTRUCTIONS = 1000;
const MOST_NAMESAKES = 5;
const USUAL_HITS = { api: 6, declared: 2, searchTools: 8 };

type Lookup = (catalogue: Catalogue, ...args: unknown[]) => Promise<unknown>;

export const LOOKUPS = new Map<string, Lookup>(
  Object.entries({ api, searchTools, describeTool, describeNamespace }),
);

async function api(catalogue: Catalogue, ...subjects: unknown[]): Promise<string> {
  if (subjects.length === 0) return overview(catalogue.tools);

  const answers = subjects.flat().map((subject) => answerAbout(catalogue, subject));
  return (await Promise.all(answers)).join("\n\n");
}

async function searchTools(catalogue: Catalogue, query: unknown, options?: unknown) {
  const { limit = USUAL_HITS.searchTools, namespace } = isRecord(options) ? options : {};
  const { tools } = namespace ? await requireGroup(catalogue, namespace) : catalogue;
  return rank(tools, String(query))
    .slice(0, Number(limit))
    .map(({ name, description }) => ({ name: identifierOf(name), description }));
}

async function describeTool(catalogue: Catalogue, name: unknown): Promise<string | undefined> {
  const [tool] = await catalogue.toolsNamed(String(name));
  return tool && fullDeclaration(tool);
}

async function describeNamespace(catalogue: Catalogue, name: unknown) {
  const group = await catalogue.group(String(name));
  return group && { ...group.namespace, tools: namesOf(group.tools) };
}

async function answerAbout(catalogue: Catalogue, subject: unknown): Promise<string> {
  if (isRecord(subject)) return search(catalogue, subject);

  const name = String(subject);
  const group = await catalogue.group(name);
  if (group) return listing(group);

  const named = await catalogue.toolsNamed(name);
  const found = named.length > 0 ? named : namesakes(catalogue.tools, name);
  if (found.length === 0 || found.length > MOST_NAMESAKES)
    return search(catalogue, { query: name });
  return found.map(fullDeclaration).join("\n");
}

/** The tools that have this name within their namespace. */
function namesakes(tools: readonly ToolFacts[], name: string): ToolFacts[] {
  return tools.filter((tool) => keyOf(tool.name.split("__").at(-1) ?? "") === keyOf(name));
}

async function search(
  catalogue: Catalogue,
  { query = "", namespace, limit = USUAL_HITS.api }: Record<string, unknown>,
): Promise<string> {
  const group = namespace ? await requireGroup(catalogue, namespace) : undefined;
  if (group && (!query || isSmall(group))) return listing(group);

  const hits = rank((group ?? catalogue).tools, String(query)).slice(0, Number(limit));
  const lines = hits.map((tool, index) => {
    if (index < USUAL_HITS.declared) return fullDeclaration(tool);
    return `// tools.${identifierOf(tool.name)}: ${firstSentence(tool.description)}`;
  });
  if (hits.length === 0) lines.push(`// No tool matches "${query}". api() lists what there is.`);

  const { connecting } = catalogue;
  if (!group && connecting.length > 0) {
    lines.push(`// Not searched, as they are still connecting: ${connecting.join(", ")}`);
  }
  return lines.join("\n");
}

async function requireGroup(catalogue: Catalogue, name: unknown): Promise<Group> {
  const group = await catalogue.group(String(name));
  if (group) return group;
  throw new Error(`There is no namespace "${name}". api() lists what there is.`);
}

function isSmall({ tools }: Group): boolean {
  return tools.map(briefDeclaration).join("\n").length <= LONGEST_LISTING;
}

function listing(group: Group): string {
  const { name, description, instructions } = group.namespace;
  const isBrief = instructions && instructions.length <= LONGEST_INSTRUCTIONS;
  const about = isBrief ? instructions : description;
  const heading = about ? `// ${name}: ${about.replaceAll("\n", "\n// ")}` : `// ${name}`;

  if (isSmall(group)) return [heading, ...group.tools.map(briefDeclaration)].join("\n");
  return `${heading}\n// Give api() the ones that you need: ${namesOf(group.tools).join(", ")}`;
}

function overview(tools: readonly ToolFacts[]): string {
  const loose = namesOf(tools.filter(({ namespace }) => !namespace));
  const namespaces = groupsOf(tools).map(({ namespace }) => namespace.name);
  return `// Tools: ${loose.join(", ") || "none"}\n// Namespaces: ${namespaces.join(", ") || "none"}`;
}

function namesOf(tools: readonly ToolFacts[]): string[] {
  return tools.map(({ name }) => identifierOf(name));
}

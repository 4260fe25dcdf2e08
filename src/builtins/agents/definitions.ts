// Reads agents' Markdown files, as pi's sub-agent example and Claude Code write them.
import fs from "node:fs";
import path from "node:path";
import { parseFrontmatter } from "../../config/frontmatter.ts";
import { skippedNote } from "../../config/trust.ts";
import type { ExtensionContext } from "../../extensions/context.ts";
import { errorText } from "../../support/errors.ts";
import { readTypedText } from "../../support/files.ts";
import { CONFIG_DIR_NAME } from "../../support/paths.ts";

export interface Definition {
  name: string;
  description: string;
  instructions: string;
  /** As written. Without the list, it has the parent's tools. */
  tools?: string[];
  disallowedTools?: string[];
  model?: string;
  isIsolated?: boolean;
  /** Ours have none. */
  file?: string;
}

type Warn = (message: string) => void;

const PROJECT_FOLDER = path.join(CONFIG_DIR_NAME, "agents");
/** A name, with what Claude Code puts in brackets after it. */
const TOOL_ENTRY = /[^\s,(]+(?:\([^)]*\))?/g;

export const GENERAL = "general";

const OURS: Definition[] = [
  { name: GENERAL, description: "Does any task, with your tools.", instructions: "" },
  {
    name: "explorer",
    description: "Finds and explains code. It can only read and search.",
    tools: ["read", "grep", "find", "ls"],
    instructions:
      "Search widely, and read only what bears on the question. Report what you found with paths " +
      "and line numbers, and say what you looked for and did not find.",
  },
];

/** Ours, the user's and the project's. A later one replaces an earlier one of the same name. */
export function loadDefinitions(ctx: ExtensionContext, warn: Warn): Map<string, Definition> {
  const files = markdownIn(path.join(ctx.agentDir, "agents"));
  const projects = markdownIn(path.join(ctx.cwd, PROJECT_FOLDER));
  if (ctx.isProjectTrusted()) files.push(...projects);
  else if (projects.length > 0) warn(skippedNote([PROJECT_FOLDER]));

  const definitions = new Map(OURS.map((definition) => [definition.name, definition]));
  for (const file of files) {
    try {
      const definition = readDefinition(file);
      if (definition) definitions.set(definition.name, definition);
    } catch (error) {
      warn(`${file} is left out: ${errorText(error).replace(/\.$/, "")}.`);
    }
  }
  return definitions;
}

function markdownIn(folder: string): string[] {
  if (!fs.statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return [];

  const names = fs.readdirSync(folder, { recursive: true, encoding: "utf8" });
  const isWanted = (name: string): boolean => /^[^.].*\.md$/i.test(path.basename(name));
  return names
    .filter(isWanted)
    .sort()
    .map((name) => path.join(folder, name));
}

function readDefinition(file: string): Definition | undefined {
  const { frontmatter, body } = parseFrontmatter(readTypedText(file));
  const fields = new Map(Object.entries(frontmatter).map(([key, value]) => [plain(key), value]));
  const stem = path.parse(file).name;
  if (fields.size === 0 && stem.toUpperCase() === "README") return undefined;

  const text = (key: string): string | undefined =>
    String(fields.get(key) ?? "").trim() || undefined;
  const description = text("description");
  if (!description) throw new Error("it needs a description, between two lines of --- at its top");

  // Without its worktree, an agent would change the files that it was meant to stay away from.
  const isolation = text("isolation")?.toLowerCase() ?? "none";
  if (isolation !== "worktree" && isolation !== "none") {
    throw new Error(`isolation is "${isolation}", and must be worktree or none`);
  }

  const model = text("model");
  return {
    name: text("name") ?? stem,
    description,
    instructions: body,
    tools: toolList(fields.get("tools") ?? fields.get("allowedtools")),
    disallowedTools: toolList(fields.get("disallowedtools")),
    model: model === "inherit" ? undefined : model,
    isIsolated: isolation === "worktree",
    file,
  };
}

function plain(key: string): string {
  return key.toLowerCase().replace(/[-_]/g, "");
}

/** From a YAML list, or from names with commas or spaces between them. */
function toolList(field: unknown): string[] | undefined {
  if (field === undefined || field === null || field === "") return undefined;

  const entries: string[] = String(field).match(TOOL_ENTRY) ?? [];
  return entries.includes("*") ? undefined : entries;
}

import { formatSkillsForPrompt } from "../config/skills.ts";
import type { SystemMessage } from "../protocol/messages.ts";
import type { ContextFile, Skill } from "../protocol/resources.ts";
import type { ToolDeclaration } from "../protocol/tool.ts";
import type { Declared } from "./log/context.ts";

/** What the system prompt is made from. Extensions may change it for one run. */
export interface SystemPromptOptions {
  /** Stands in for our own opening, tool list and rules. */
  customPrompt?: string;
  /** Stands in for everything. */
  forceSystemPrompt?: string;
  selectedTools: string[];
  /** Those of them that the model reaches only through another tool. */
  hiddenTools?: string[];
  toolSnippets: Record<string, string>;
  toolGuidelines: Record<string, string[]>;
  promptGuidelines: string[];
  /** More sections, by tag name. */
  sections: Record<string, string>;
  appendSystemPrompt?: string;
  cwd: string;
  contextFiles: ContextFile[];
  skills: Skill[];
}

const PREAMBLE =
  "You are pink, a coding agent in the user's terminal. Use your tools to look into their " +
  "project and carry the task through, rather than describing what could be done.";

const RULES = [
  "Look at the relevant code before changing it, and follow the conventions you find.",
  "Change only what the task needs. Ask before anything destructive that was not requested.",
  "Make independent tool calls in the same turn.",
  "Check your work by running the project's tests or the code itself, and report what you saw, " +
    "failures included.",
  "Answer briefly, in Markdown, and name files by their paths.",
];

/** Nothing here depends on the time or the model, so a provider's cached prefix stays valid. */
export function buildSections(options: SystemPromptOptions): Map<string, string> {
  const sections = new Map<string, string>();
  sections.set("preamble", options.customPrompt ?? PREAMBLE);
  if (options.customPrompt === undefined) {
    sections.set("tools", toolsSection(options));
    sections.set("rules", rulesSection(options));
  }
  sections.set("addendum", options.appendSystemPrompt ?? "");
  sections.set("project_context", instructionsSection(options));
  sections.set("skills", skillsSection(options));
  sections.set("cwd", `Working directory: ${options.cwd} (${process.platform})`);

  // One that has the name of a section above takes its place, so the empty ones go only afterwards.
  for (const [tag, body] of Object.entries(options.sections)) sections.set(tag, tagged(tag, body));
  return new Map([...sections].filter(([, text]) => text));
}

function shownTools({ selectedTools, hiddenTools = [] }: SystemPromptOptions): string[] {
  return selectedTools.filter((name) => !hiddenTools.includes(name));
}

function toolsSection(options: SystemPromptOptions): string {
  const snippets = new Map(Object.entries(options.toolSnippets));
  const lines: string[] = [];
  for (const name of shownTools(options)) {
    const snippet = snippets.get(name);
    if (snippet) lines.push(`${name}: ${snippet}`);
  }
  return tagged("tools", bullets(lines));
}

function rulesSection(options: SystemPromptOptions): string {
  const { toolGuidelines, promptGuidelines } = options;
  const toolRules = shownTools(options).flatMap((name) => toolGuidelines[name] ?? []);
  return tagged("rules", bullets([...RULES, ...toolRules, ...promptGuidelines]));
}

function instructionsSection({ contextFiles }: SystemPromptOptions): string {
  const texts = contextFiles.map(({ path, content }) => `From ${path}:\n\n${content.trim()}`);
  return tagged("project_instructions", texts.join("\n\n"));
}

function skillsSection({ selectedTools, skills }: SystemPromptOptions): string {
  const canReadSkills = selectedTools.includes("read") || selectedTools.includes("bash");
  return canReadSkills ? formatSkillsForPrompt(skills) : "";
}

function tagged(tag: string, body: string): string {
  if (!body) return "";
  return `<${tag}>\n${body}\n</${tag}>`;
}

function bullets(lines: string[]): string {
  return [...new Set(lines)].map((line) => `- ${line}`).join("\n");
}

export function renderSystemPrompt(options: SystemPromptOptions): string {
  return options.forceSystemPrompt ?? [...buildSections(options).values()].join("\n\n");
}

export function declarationOf({ name, description, parameters }: ToolDeclaration): ToolDeclaration {
  return { name, description, parameters };
}

/** The system message that takes the log from `before` to `after`, or nothing when they agree. */
export function systemPatch(before: Declared, after: Declared): SystemMessage | undefined {
  const sections = changedSections(before, after);
  const toolsAdded = [...after.tools.values()].filter((tool) => !isDeclared(tool, before));
  const removedNames = [...before.tools.keys()].filter((name) => !after.tools.has(name));

  const changes: Pick<SystemMessage, "sections" | "toolsAdded" | "toolsRemoved"> = {};
  if (sections.size > 0) changes.sections = Object.fromEntries(sections);
  if (toolsAdded.length > 0) changes.toolsAdded = toolsAdded;
  if (removedNames.length > 0) changes.toolsRemoved = removedNames.map((name) => ({ name }));

  if (Object.keys(changes).length === 0) return undefined;
  return { role: "system", content: "", ...changes, timestamp: Date.now() };
}

/** The new text of each section that differs, or `null` for one that is gone. */
function changedSections(before: Declared, after: Declared): Map<string, string | null> {
  const changed = new Map<string, string | null>();
  for (const [name, text] of after.sections) {
    if (before.sections.get(name) !== text) changed.set(name, text);
  }
  for (const name of before.sections.keys()) {
    if (!after.sections.has(name)) changed.set(name, null);
  }
  return changed;
}

function isDeclared(tool: ToolDeclaration, declared: Declared): boolean {
  const known = declared.tools.get(tool.name);
  if (known?.description !== tool.description) return false;
  if (known.parameters === tool.parameters) return true;
  return JSON.stringify(known.parameters) === JSON.stringify(tool.parameters);
}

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
  "You are pink, a coding agent in the user's terminal. Use your tools to look into their project and carry the " +
  "task through, rather than describing what could be done.";

const RULES = [
  "Look at the relevant code before changing it, and follow the conventions you find.",
  "Change only what the task needs. Ask before anything destructive that was not requested.",
  "Make independent tool calls in the same turn.",
  "Check your work by running the project's tests or the code itself, and report what you saw, failures included.",
  "Answer briefly, in Markdown, and name files by their paths.",
];

const tagged = (tag: string, body: string): string => body && `<${tag}>\n${body}\n</${tag}>`;
const bullets = (lines: string[]): string =>
  [...new Set(lines)].map((line) => `- ${line}`).join("\n");

/** Nothing here depends on the time or the model, so a provider's cached prefix stays valid. */
export function buildSections(options: SystemPromptOptions): Map<string, string> {
  const { customPrompt, selectedTools, toolSnippets, toolGuidelines } = options;
  const tools = selectedTools.flatMap((name) =>
    toolSnippets[name] ? [`${name}: ${toolSnippets[name]}`] : [],
  );
  const rules = [
    ...RULES,
    ...selectedTools.flatMap((name) => toolGuidelines[name] ?? []),
    ...options.promptGuidelines,
  ];
  const instructions = options.contextFiles.map(
    ({ path, content }) => `From ${path}:\n\n${content.trim()}`,
  );
  const canReadSkills = selectedTools.includes("read") || selectedTools.includes("bash");
  const sections: Record<string, string | undefined> = {
    preamble: customPrompt ?? PREAMBLE,
    ...(customPrompt === undefined && {
      tools: tagged("tools", bullets(tools)),
      rules: tagged("rules", bullets(rules)),
    }),
    addendum: options.appendSystemPrompt,
    project_context: tagged("project_instructions", instructions.join("\n\n")),
    skills: canReadSkills ? formatSkillsForPrompt(options.skills) : undefined,
    cwd: `Working directory: ${options.cwd} (${process.platform})`,
    ...Object.fromEntries(
      Object.entries(options.sections).map(([tag, body]) => [tag, tagged(tag, body)]),
    ),
  };
  return new Map(
    Object.entries(sections).filter((pair): pair is [string, string] => Boolean(pair[1])),
  );
}

export function renderSystemPrompt(options: SystemPromptOptions): string {
  return options.forceSystemPrompt ?? [...buildSections(options).values()].join("\n\n");
}

export function declarationOf({ name, description, parameters }: ToolDeclaration): ToolDeclaration {
  return { name, description, parameters };
}

/** The system message that takes the log from `before` to `after`, or nothing when they agree. */
export function systemPatch(before: Declared, after: Declared): SystemMessage | undefined {
  const sections = [...new Set([...after.sections.keys(), ...before.sections.keys()])]
    .filter((name) => before.sections.get(name) !== after.sections.get(name))
    .map((name) => [name, after.sections.get(name) ?? null]);
  const toolsAdded = [...after.tools.values()].filter(
    (tool) => !isSameTool(before.tools.get(tool.name), tool),
  );
  const toolsRemoved = [...before.tools.keys()]
    .filter((name) => !after.tools.has(name))
    .map((name) => ({ name }));
  if (sections.length + toolsAdded.length + toolsRemoved.length === 0) return undefined;
  return {
    role: "system",
    content: "",
    ...(sections.length > 0 && { sections: Object.fromEntries(sections) }),
    ...(toolsAdded.length > 0 && { toolsAdded }),
    ...(toolsRemoved.length > 0 && { toolsRemoved }),
    timestamp: Date.now(),
  };
}

function isSameTool(known: ToolDeclaration | undefined, tool: ToolDeclaration): boolean {
  if (known?.description !== tool.description) return false;
  return (
    known.parameters === tool.parameters ||
    JSON.stringify(known.parameters) === JSON.stringify(tool.parameters)
  );
}

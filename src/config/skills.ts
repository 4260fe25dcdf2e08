import path from "node:path";
import type { Diagnostic, PromptTemplate, Skill, SourceInfo } from "../protocol/resources.ts";
import { errorText } from "../support/errors.ts";
import { readTypedText } from "../support/files.ts";
import { type Markdown, parseFrontmatter } from "./frontmatter.ts";
import { isSkillFile } from "./resource-files.ts";

const SKILLS_ADVICE =
  "When a task fits one of these skills, read its file first. " +
  "Paths in it are relative to its folder.";

/** Of a template's first line, when that has to serve as its description. */
const DESCRIPTION_LENGTH = 80;

export function readMarkdown(file: string): Markdown {
  return parseFrontmatter(readTypedText(file));
}

export function loadSkills(sources: SourceInfo[]): { skills: Skill[]; diagnostics: Diagnostic[] } {
  const { items, diagnostics } = loadAll("skill", sources, readSkill);
  return { skills: items, diagnostics };
}

export function loadPrompts(sources: SourceInfo[]): {
  prompts: PromptTemplate[];
  diagnostics: Diagnostic[];
} {
  const { items, diagnostics } = loadAll("prompt template", sources, readPrompt);
  return { prompts: items, diagnostics };
}

/** Reads each file, naming those that fail. Of two with one name, the first wins. */
function loadAll<Item extends { name: string; filePath: string }>(
  kind: string,
  sources: SourceInfo[],
  read: (source: SourceInfo) => Item | undefined,
): { items: Item[]; diagnostics: Diagnostic[] } {
  const items = new Map<string, Item>();
  const diagnostics: Diagnostic[] = [];

  for (const source of sources) {
    try {
      const item = read(source);
      if (!item) continue;

      const rival = items.get(item.name);
      if (rival) {
        throw new Error(`${rival.filePath} has the same name, "${rival.name}". Rename one`);
      }
      items.set(item.name, item);
    } catch (error) {
      const message = `The ${kind} ${source.path} is not loaded: ${errorText(error)}.`;
      diagnostics.push({ type: "warning", path: source.path, message });
    }
  }
  return { items: [...items.values()], diagnostics };
}

function readSkill(sourceInfo: SourceInfo): Skill | undefined {
  const filePath = sourceInfo.path;
  const baseDir = path.dirname(filePath);
  const { frontmatter } = readMarkdown(filePath);
  const isMainFile = isSkillFile(filePath);

  const { description } = frontmatter;
  if (typeof description !== "string" || !description.trim()) {
    // Any other Markdown file without a description is a note that happens to lie in the folder.
    if (!isMainFile) return undefined;
    throw new Error("it has no description. Add one to the header, between --- lines");
  }

  const nameOnDisk = path.basename(isMainFile ? baseDir : filePath, ".md");
  const name = String(frontmatter.name ?? nameOnDisk);
  return {
    name: asOneWord(name.trim()),
    description: description.trim(),
    filePath,
    baseDir,
    sourceInfo,
    disableModelInvocation: /^(true|yes)$/i.test(String(frontmatter["disable-model-invocation"])),
  };
}

function readPrompt(sourceInfo: SourceInfo): PromptTemplate {
  const filePath = sourceInfo.path;
  const { frontmatter, body } = readMarkdown(filePath);
  const [firstLine = ""] = body.trim().split("\n", 1);
  const hint = frontmatter["argument-hint"];
  return {
    name: asOneWord(path.basename(filePath, ".md")),
    description: String(frontmatter.description ?? firstLine.slice(0, DESCRIPTION_LENGTH)),
    argumentHint: hint === undefined ? undefined : String(hint),
    content: body,
    filePath,
    sourceInfo,
  };
}

/** So that it can follow a slash. */
function asOneWord(name: string): string {
  return name.replace(/\s+/g, "-");
}

export function formatSkillsForPrompt(skills: readonly Skill[]): string {
  const offered = skills.filter((skill) => !skill.disableModelInvocation);
  if (offered.length === 0) return "";

  const lines = offered.map(({ name, filePath, description }) => {
    const oneLine = description.replace(/\s+/g, " ");
    return `- ${name} (${filePath}): ${oneLine}`;
  });
  return ["<skills>", SKILLS_ADVICE, ...lines, "</skills>"].join("\n");
}

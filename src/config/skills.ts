import path from "node:path";
import type { Diagnostic, PromptTemplate, Skill, SourceInfo } from "../protocol/resources.ts";
import { errorText } from "../support/errors.ts";
import { readTypedText } from "../support/files.ts";
import { parseFrontmatter } from "./frontmatter.ts";
import { isSkillFile } from "./resource-files.ts";

export function readMarkdown(
  file: string,
): ReturnType<typeof parseFrontmatter<Record<string, unknown>>> {
  return parseFrontmatter(readTypedText(file));
}

/** Reads each file, naming those that fail. Of two with one name, the first wins. */
function loadAll<Item extends { name: string; filePath: string }>(
  kind: string,
  sources: SourceInfo[],
  load: (source: SourceInfo) => Item | undefined,
): { items: Item[]; diagnostics: Diagnostic[] } {
  const items = new Map<string, Item>();
  const diagnostics: Diagnostic[] = [];
  for (const source of sources) {
    try {
      const item = load(source);
      const rival = item && items.get(item.name);
      if (rival)
        throw new Error(`${rival.filePath} has the same name, "${rival.name}". Rename one`);
      if (item) items.set(item.name, item);
    } catch (error) {
      const message = `The ${kind} ${source.path} is not loaded: ${errorText(error)}.`;
      diagnostics.push({ type: "warning", path: source.path, message });
    }
  }
  return { items: [...items.values()], diagnostics };
}

export function loadSkills(sources: SourceInfo[]): { skills: Skill[]; diagnostics: Diagnostic[] } {
  const { items: skills, diagnostics } = loadAll<Skill>("skill", sources, (sourceInfo) => {
    const filePath = sourceInfo.path;
    const { frontmatter: fields } = readMarkdown(filePath);
    const baseDir = path.dirname(filePath);
    const isDeclared = isSkillFile(filePath);
    const description = typeof fields.description === "string" ? fields.description.trim() : "";
    // Any other Markdown file without a description is a note that happens to lie in the folder.
    if (!description && !isDeclared) return undefined;
    if (!description)
      throw new Error("it has no description. Add one to the header, between --- lines");
    const name = String(fields.name ?? path.basename(isDeclared ? baseDir : filePath, ".md"))
      .trim()
      .replace(/\s+/g, "-");
    const disableModelInvocation = /^(true|yes)$/i.test(String(fields["disable-model-invocation"]));
    return { name, description, filePath, baseDir, sourceInfo, disableModelInvocation };
  });
  return { skills, diagnostics };
}

export function loadPrompts(sources: SourceInfo[]): {
  prompts: PromptTemplate[];
  diagnostics: Diagnostic[];
} {
  const { items: prompts, diagnostics } = loadAll<PromptTemplate>(
    "prompt template",
    sources,
    (sourceInfo) => {
      const { frontmatter: fields, body: content } = readMarkdown(sourceInfo.path);
      return {
        name: path.basename(sourceInfo.path, ".md").replace(/\s+/g, "-"),
        description: String(fields.description ?? content.trim().split("\n", 1)[0]?.slice(0, 80)),
        argumentHint:
          fields["argument-hint"] === undefined ? undefined : String(fields["argument-hint"]),
        content,
        filePath: sourceInfo.path,
        sourceInfo,
      };
    },
  );
  return { prompts, diagnostics };
}

export function formatSkillsForPrompt(skills: readonly Skill[]): string {
  const offered = skills.filter((skill) => !skill.disableModelInvocation);
  if (offered.length === 0) return "";
  const lines = offered.map(
    ({ name, filePath, description }) =>
      `- ${name} (${filePath}): ${description.replace(/\s+/g, " ")}`,
  );
  const advice =
    "When a task fits one of these skills, read its file first. Paths in it are relative to its folder.";
  return `<skills>\n${advice}\n${lines.join("\n")}\n</skills>`;
}

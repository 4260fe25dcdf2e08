import type { PromptTemplate, Skill } from "../protocol/resources.ts";
import { errorText } from "../support/errors.ts";
import { readMarkdown } from "./skills.ts";

/** A quote counts only at the start of an argument, and only if it is closed. */
function splitArguments(text: string): string[] {
  return [...text.matchAll(/"((?:\\"|[^"])*)"|'((?:\\'|[^'])*)'|\S+/g)].map(
    ([word, double, single]) =>
      double?.replaceAll('\\"', '"') ?? single?.replaceAll("\\'", "'") ?? word,
  );
}

const PLACEHOLDER =
  /\$(\d+|@|ARGUMENTS\b)|\$\{(\d+|@|ARGUMENTS)(?::-([^}]*))?\}|\$\{@:(\d+)(?::(\d+))?\}/g;

/** One pass, so that a `$1` inside an argument stays as it is. */
function fill(template: string, args: string[]): string {
  return template.replace(PLACEHOLDER, (_, bare, braced, fallback = "", from, count) => {
    if (from)
      return args
        .slice(Math.max(0, from - 1))
        .slice(0, count)
        .join(" ");
    const position = Number(bare ?? braced);
    return (Number.isNaN(position) ? args.join(" ") : args[position - 1]) || fallback;
  });
}

/** Turns `/skill:name …` and `/template …` into the text that they stand for. Anything else is returned as it is. */
export function expandPrompt(
  text: string,
  known: { skills: Skill[]; prompts: PromptTemplate[] },
): string {
  const [, name, args = ""] = /^\/(\S+)\s*(.*)$/s.exec(text) ?? [];
  const template = known.prompts.find((prompt) => prompt.name === name);
  if (template) return fill(template.content, splitArguments(args));
  const skill = known.skills.find((one) => `skill:${one.name}` === name);
  if (!skill) return text;
  try {
    const body = `Paths below are relative to ${skill.baseDir}.\n\n${readMarkdown(skill.filePath).body}`;
    return `<skill name="${skill.name}" location="${skill.filePath}">\n${body}\n</skill>\n\n${args}`.trimEnd();
  } catch (error) {
    throw new Error(`The skill ${skill.filePath} cannot be read: ${errorText(error)}.`);
  }
}

export function parseSkillBlock(
  text: string,
): { name: string; location: string; content: string; userMessage?: string } | null {
  const [, name, location = "", content = "", userMessage] =
    /^<skill name="([^"]+)" location="([^"]+)">\n(.*?)\n<\/skill>(?:\n\n(.+))?$/s.exec(text) ?? [];
  return name ? { name, location, content, userMessage } : null;
}

import type { PromptTemplate, Skill } from "../protocol/resources.ts";
import { errorText } from "../support/errors.ts";
import { readMarkdown } from "./skills.ts";

interface SkillBlock {
  name: string;
  location: string;
  content: string;
  userMessage?: string;
}

const COMMAND = /^\/(\S+)\s*(.*)$/s;
const SKILL_BLOCK = /^<skill name="([^"]+)" location="([^"]+)">\n(.*?)\n<\/skill>(?:\n\n(.+))?$/s;

/** A quote counts only at the start of an argument, and only if it is closed. */
const ARGUMENT = /"((?:\\"|[^"])*)"|'((?:\\'|[^'])*)'|\S+/g;

/** `$1`, `$@` or `$ARGUMENTS`. */
const BARE = /\$(\d+|@|ARGUMENTS\b)/;
/** The same in braces, perhaps with a default: `${1:-text}`. */
const BRACED = /\$\{(\d+|@|ARGUMENTS)(?::-([^}]*))?\}/;
/** `${@:2}` is the arguments from the second on, and `${@:2:3}` is three of those. */
const RANGE = /\$\{@:(\d+)(?::(\d+))?\}/;
const PLACEHOLDER = new RegExp(`${BARE.source}|${BRACED.source}|${RANGE.source}`, "g");

/**
 * Turns `/skill:name …` and `/template …` into the text that they stand for. Anything else is
 * returned as it is.
 */
export function expandPrompt(
  text: string,
  known: { skills: Skill[]; prompts: PromptTemplate[] },
): string {
  const [, name, args = ""] = COMMAND.exec(text) ?? [];

  const template = known.prompts.find((prompt) => prompt.name === name);
  if (template) return fillTemplate(template.content, splitArguments(args));

  const skill = known.skills.find((candidate) => `skill:${candidate.name}` === name);
  if (skill) return `${skillBlock(skill)}\n\n${args}`.trimEnd();
  return text;
}

function splitArguments(text: string): string[] {
  return [...text.matchAll(ARGUMENT)].map(([word, doubleQuoted, singleQuoted]) => {
    if (doubleQuoted !== undefined) return doubleQuoted.replaceAll('\\"', '"');
    if (singleQuoted !== undefined) return singleQuoted.replaceAll("\\'", "'");
    return word;
  });
}

/** One pass, so that a `$1` inside an argument stays as it is. */
function fillTemplate(template: string, args: string[]): string {
  return template.replace(PLACEHOLDER, (_, bare, braced, fallback = "", from, count) => {
    if (from) {
      const rest = args.slice(Math.max(0, from - 1));
      return rest.slice(0, count).join(" ");
    }

    const position = Number(bare ?? braced);
    const value = Number.isNaN(position) ? args.join(" ") : args[position - 1];
    return value || fallback;
  });
}

function skillBlock({ name, filePath, baseDir }: Skill): string {
  try {
    const { body } = readMarkdown(filePath);
    const content = `Paths below are relative to ${baseDir}.\n\n${body}`;
    return `<skill name="${name}" location="${filePath}">\n${content}\n</skill>`;
  } catch (error) {
    throw new Error(`The skill ${filePath} cannot be read: ${errorText(error)}.`);
  }
}

export function parseSkillBlock(text: string): SkillBlock | null {
  const [, name, location = "", content = "", userMessage] = SKILL_BLOCK.exec(text) ?? [];
  if (!name) return null;
  return { name, location, content, userMessage };
}

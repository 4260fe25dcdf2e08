// How a prompt names a file with `@`, and how the file then stands in the prompt.
import { parseSkillBlock } from "../config/expand.ts";

export interface Mention {
  /** As typed, with the `@`. */
  typed: string;
  path: string;
  from?: number;
  to?: number;
}

export interface AttachedFile {
  name: string;
  /** Such as `10-20 of 300`. An image has none. */
  lines?: string;
}

/** At the start of a word, so that an address is none. Captures a path in quotes, and the rest. */
const MENTION = /(?<![^\s([{])@(?:"([^"\n]+)")?(\S*)/g;
const CLOSING_PUNCTUATION = /[.,;:!?)\]}'"`]{1,9}$/;
/** `:10`, `:10-20` or `#L10-L20`. */
const LINE_RANGE = /(?::|#L?)(\d+)(?:-L?(\d+))?$/;
const OPENING_TAG = /\n\n<file name=("(?:[^"\\\n]|\\.)*")(?: lines="([^"\n]*)")?>/g;
const CLOSING_TAG = "</file>";

export function mentionsIn(text: string): Mention[] {
  const mentions = new Map<string, Mention>();
  for (const [, quoted, word = ""] of text.matchAll(MENTION)) {
    const rest = word.replace(CLOSING_PUNCTUATION, "");
    const [range = "", first, last = first] = LINE_RANGE.exec(rest) ?? [];
    const path = quoted ?? rest.slice(0, rest.length - range.length);
    if (!path) continue;

    const mention: Mention = { typed: `@${path}${range}`, path };
    if (first) {
      mention.from = Math.max(1, Math.min(Number(first), Number(last)));
      mention.to = Math.max(1, Number(first), Number(last));
    }
    mentions.set(mention.typed, mention);
  }
  return [...mentions.values()];
}

/** What is put after a prompt's own words. */
export function attachmentText({ name, lines }: AttachedFile, content: string): string {
  const range = lines ? ` lines="${lines}"` : "";
  return `\n\n<file name=${JSON.stringify(name)}${range}>\n${content.trimEnd()}\n${CLOSING_TAG}`;
}

/** A prompt's own words, and the files that were attached after them. */
export function splitAttachments(prompt: string): { words: string; files: AttachedFile[] } {
  const tags = prompt.endsWith(CLOSING_TAG) ? [...prompt.matchAll(OPENING_TAG)] : [];
  const words = prompt.slice(0, tags[0]?.index);
  if (tags.length === 0) return { words, files: [] };

  // A tag for a file that the words do not mention was pasted, or is a file's own text.
  const mentioned = new Map(mentionsIn(words).map(({ path }) => [JSON.stringify(path), path]));
  if (!mentioned.has(tags[0]?.[1] ?? "")) return { words: prompt, files: [] };

  const files = tags.flatMap(([, quoted = "", lines]) => {
    const name = mentioned.get(quoted);
    return name === undefined ? [] : { name, lines };
  });
  return { words, files };
}

/** Without the files that were attached, and with a skill's command in place of its text. */
export function asTyped(prompt: string): string {
  const { words } = splitAttachments(prompt);
  const skill = parseSkillBlock(words);
  return skill ? `/skill:${skill.name} ${skill.userMessage ?? ""}`.trimEnd() : words;
}

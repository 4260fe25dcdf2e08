import { existsSync } from "node:fs";
import type { PrintModeOptions } from "../modes/print.ts";
import { nearest, warn } from "../support/text.ts";

const SILENCE_MS = 2000;
const PIPED_LIMIT_MB = 64;

const isFile = (word: string): boolean => /^@./.test(word);

async function readPipe(): Promise<string> {
  const waiting = setTimeout(
    () => warn("Waiting for input on stdin. If there is none, run pink with </dev/null."),
    SILENCE_MS,
  );
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin) {
    clearTimeout(waiting);
    size += chunk.length;
    if (size > PIPED_LIMIT_MB * 2 ** 20)
      throw new Error(
        `The piped input is over ${PIPED_LIMIT_MB} MB. Save it, and name the file in the prompt.`,
      );
    chunks.push(chunk);
  }
  clearTimeout(waiting);
  const text = new TextDecoder().decode(Buffer.concat(chunks));
  if (text.includes("\0"))
    throw new Error("The piped input is not UTF-8 text. For an image, use @file.");
  return text.trim();
}

/** The first prompt is the piped input, then the `@files`, then the first other word. Each later word is a prompt. */
export async function gatherPrompts(
  words: string[],
  autoResize: boolean,
): Promise<Omit<PrintModeOptions, "mode">> {
  const [first, ...messages] = words.filter((word) => !isFile(word));
  const attach = async (word: string) =>
    (await import("../tools/attachments.ts")).attachFile(process.cwd(), word.slice(1), autoResize);
  const files = await Promise.all(words.filter(isFile).map(attach));
  const parts = [
    process.stdin.isTTY ? "" : await readPipe(),
    ...files.map(({ text }) => text),
    first,
  ];
  return {
    initialMessage: parts.filter(Boolean).join("\n\n") || undefined,
    initialImages: files.flatMap(({ image }) => image ?? []),
    messages,
  };
}

/** Prompts that look like slips. Scripts may mean them, so they are still sent. */
export function doubtsAbout(words: string[], commands: { name: string }[]): string[] {
  const prompts = words.filter((word) => !isFile(word));
  const names = commands.map(({ name }) => name);
  const doubts = prompts.flatMap((prompt) => {
    const name = /^\/([\w:-]+)(\s|$)/.exec(prompt)?.[1];
    if (!name || names.includes(name) || existsSync(`/${name}`)) return [];
    const [close] = nearest(name, names);
    return `/${name} is not a command in this mode, so it is sent as text.${close ? ` Did you mean /${close}?` : ""}`;
  });
  if (prompts.length > 2 && prompts.every((prompt) => /^[^\s/]+$/.test(prompt)))
    doubts.push(
      `These are ${prompts.length} prompts, one for each word. To send them as one, put quotes round them.`,
    );
  return doubts;
}

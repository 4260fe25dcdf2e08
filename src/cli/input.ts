import { existsSync } from "node:fs";
import type { PrintModeOptions } from "../modes/print.ts";
import { nearest, warn } from "../support/text.ts";

const SILENCE_MS = 2000;
const PIPED_LIMIT_MB = 64;
const SILENCE_NOTE = "Waiting for input on stdin. If there is none, run pink with </dev/null.";

const SLASH_COMMAND = /^\/([\w:-]+)(\s|$)/;
const SINGLE_WORD = /^[^\s/]+$/;

function isFile(word: string): boolean {
  return /^@./.test(word);
}

/**
 * The first prompt is the piped input, then the `@files`, then the first other word. Each later
 * word is a prompt.
 */
export async function gatherPrompts(
  words: string[],
  autoResize: boolean,
): Promise<Omit<PrintModeOptions, "mode">> {
  const [firstPrompt, ...messages] = words.filter((word) => !isFile(word));
  const files = await Promise.all(words.filter(isFile).map((word) => attach(word, autoResize)));
  const piped = process.stdin.isTTY ? "" : await readPipe();

  const parts = [piped, ...files.map(({ text }) => text), firstPrompt];
  return {
    initialMessage: parts.filter(Boolean).join("\n\n") || undefined,
    initialImages: files.map(({ image }) => image).filter((image) => image !== undefined),
    messages,
  };
}

async function attach(mention: string, autoResize: boolean) {
  const { attachFile } = await import("../tools/attachments.ts");
  return attachFile(process.cwd(), mention.slice(1), autoResize);
}

async function readPipe(): Promise<string> {
  const silenceTimer = setTimeout(() => warn(SILENCE_NOTE), SILENCE_MS);
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin) {
    clearTimeout(silenceTimer);
    size += chunk.length;
    if (size > PIPED_LIMIT_MB * 2 ** 20) {
      throw new Error(
        `The piped input is over ${PIPED_LIMIT_MB} MB. Save it, and name the file in the prompt.`,
      );
    }
    chunks.push(chunk);
  }
  clearTimeout(silenceTimer);

  const text = new TextDecoder().decode(Buffer.concat(chunks));
  if (text.includes("\0")) {
    throw new Error("The piped input is not UTF-8 text. For an image, use @file.");
  }
  return text.trim();
}

/** Prompts that look like slips. Scripts may mean them, so they are still sent. */
export function doubtsAbout(words: string[], commands: { name: string }[]): string[] {
  const prompts = words.filter((word) => !isFile(word));
  const commandNames = commands.map(({ name }) => name);
  const doubts = prompts
    .map((prompt) => doubtAboutCommand(prompt, commandNames))
    .filter((doubt) => doubt !== undefined);

  const looksUnquoted = prompts.length > 2 && prompts.every((prompt) => SINGLE_WORD.test(prompt));
  if (looksUnquoted) {
    const advice = "To send them as one, put quotes round them.";
    doubts.push(`These are ${prompts.length} prompts, one for each word. ${advice}`);
  }
  return doubts;
}

function doubtAboutCommand(prompt: string, commandNames: string[]): string | undefined {
  const [, name] = SLASH_COMMAND.exec(prompt) ?? [];
  if (!name || commandNames.includes(name)) return undefined;
  // A prompt may well start with a path, such as /tmp.
  if (existsSync(`/${name}`)) return undefined;

  const doubt = `/${name} is not a command in this mode, so it is sent as text.`;
  const [closest] = nearest(name, commandNames);
  return closest ? `${doubt} Did you mean /${closest}?` : doubt;
}

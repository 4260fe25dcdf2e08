import type { PrintModeOptions } from "../modes/print.ts";
import { warn } from "../support/text.ts";

const SILENCE_MS = 2000;
const PIPED_LIMIT_MB = 64;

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
      throw new Error(`The piped input is over ${PIPED_LIMIT_MB} MB. Save it, and name the file in the prompt.`);
    chunks.push(chunk);
  }
  clearTimeout(waiting);
  const text = new TextDecoder().decode(Buffer.concat(chunks));
  if (text.includes("\0")) throw new Error("The piped input is not UTF-8 text. For an image, use @file.");
  return text.trim();
}

/** The first prompt is the piped input, then the `@files`, then the first other word. Each later word is a prompt. */
export async function gatherPrompts(words: string[], autoResize: boolean): Promise<Omit<PrintModeOptions, "mode">> {
  const isFile = (word: string): boolean => /^@./.test(word);
  const [first, ...messages] = words.filter((word) => !isFile(word));
  const attach = async (word: string) =>
    (await import("../tools/attachments.ts")).attachFile(process.cwd(), word.slice(1), autoResize);
  const files = await Promise.all(words.filter(isFile).map(attach));
  const parts = [process.stdin.isTTY ? "" : await readPipe(), ...files.map(({ text }) => text), first];
  return {
    initialMessage: parts.filter(Boolean).join("\n\n") || undefined,
    initialImages: files.flatMap(({ image }) => image ?? []),
    messages,
  };
}

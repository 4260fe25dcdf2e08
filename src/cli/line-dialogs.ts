import { createInterface } from "node:readline/promises";
import { Writable } from "node:stream";
import { type DialogOptions, type Dialogs, NO_DIALOGS } from "../protocol/ui.ts";
import { inert, print } from "../support/text.ts";

const INTERRUPTED_STATUS = 130;

/** Dialogs for subcommands, which have a plain terminal or a pipe. */
export const lineDialogs: Dialogs = { ...NO_DIALOGS, notify: print, input, select };

function input(
  title: string,
  placeholder?: string,
  options?: DialogOptions,
): Promise<string | undefined> {
  const hint = placeholder && !options?.secret ? ` [${placeholder}]` : "";
  return ask(`${title}${hint}: `, options);
}

async function select(title: string, options: readonly string[]): Promise<string | undefined> {
  const numbered = options.map((option, index) => `  ${index + 1}. ${option}`);
  print([title, ...numbered].join("\n"));

  let answer = await ask("Number: ");
  while (answer !== undefined) {
    const typed = answer.trim();
    const choice = options[Number(typed) - 1] ?? options.find((option) => option === typed);
    if (choice) return choice;
    answer = await ask(`A number from 1 to ${options.length}: `);
  }
  return undefined;
}

/**
 * One line from stdin, or `undefined` at the end of input. With a signal, something else may still
 * answer, so at the end of input it waits for that signal first.
 */
async function ask(
  question: string,
  { secret, signal }: DialogOptions = {},
): Promise<string | undefined> {
  const prompt = inert(question);
  const line = await (secret ? readSecret(prompt, signal) : readLine(prompt, signal));
  if (line === undefined && signal && !signal.aborted) await stayAliveUntil(signal);
  return line;
}

async function readSecret(prompt: string, signal?: AbortSignal): Promise<string | undefined> {
  const nowhere = new Writable({ write: (_chunk, _encoding, done) => done() });
  process.stderr.write(prompt);
  const line = await readLine(prompt, signal, nowhere);
  process.stderr.write("\n");
  return line;
}

/** The prompt and the echo go to `output`. */
async function readLine(
  prompt: string,
  signal?: AbortSignal,
  output: Writable = process.stderr,
): Promise<string | undefined> {
  const { stdin } = process;
  const reader = createInterface({ input: stdin, output, terminal: stdin.isTTY, signal, prompt });
  reader.on("SIGINT", () => process.exit(INTERRUPTED_STATUS));
  reader.prompt();

  try {
    if (stdin.readableEnded) return undefined;
    const { value } = await reader[Symbol.asyncIterator]().next();
    return value;
  } finally {
    reader.close();
  }
}

async function stayAliveUntil(signal: AbortSignal): Promise<void> {
  const keepAlive = setInterval(() => {}, 1000);
  await new Promise((resolve) => signal.addEventListener("abort", resolve));
  clearInterval(keepAlive);
}

import { createInterface } from "node:readline/promises";
import { Writable } from "node:stream";
import { type DialogOptions, type Dialogs, NO_DIALOGS } from "../protocol/ui.ts";
import { inert, print } from "../support/text.ts";

/** One line from stdin. At the end of input it gives `undefined`, unless it is waiting beside something else. */
async function ask(
  question: string,
  { secret, signal }: DialogOptions = {},
): Promise<string | undefined> {
  const { stdin, stderr } = process;
  const output = secret ? new Writable({ write: (_chunk, _encoding, done) => done() }) : stderr;
  if (secret) stderr.write(inert(question));
  const reader = createInterface({
    input: stdin,
    output,
    terminal: stdin.isTTY,
    signal,
    prompt: inert(question),
  });
  reader.on("SIGINT", () => process.exit(130)).prompt();
  const { value } = stdin.readableEnded
    ? { value: undefined }
    : await reader[Symbol.asyncIterator]().next();
  reader.close();
  if (secret) stderr.write("\n");
  if (value === undefined && signal && !signal.aborted) {
    const alive = setInterval(() => {}, 1000);
    await new Promise((resolve) => signal.addEventListener("abort", resolve)).finally(() =>
      clearInterval(alive),
    );
  }
  return value;
}

/** Dialogs for subcommands, which have a plain terminal or a pipe. */
export const lineDialogs: Dialogs = {
  ...NO_DIALOGS,
  notify: print,
  input: (title, placeholder, options) =>
    ask(`${title}${placeholder && !options?.secret ? ` [${placeholder}]` : ""}: `, options),
  async select(title, options) {
    print([title, ...options.map((option, at) => `  ${at + 1}. ${option}`)].join("\n"));
    for (
      let answer = await ask("Number: ");
      answer !== undefined;
      answer = await ask(`A number from 1 to ${options.length}: `)
    ) {
      const choice =
        options[Number(answer) - 1] ?? options.find((option) => option === answer.trim());
      if (choice) return choice;
    }
    return undefined;
  },
};

import { Argument, type Command } from "commander";
import { oneLine } from "../../terminal/text.ts";
import { command, type Subcommand, type Subcommands } from "../flags.ts";
import { offerFor } from "./offer.ts";
import { ASK_FLAG, SCRIPTS } from "./scripts.ts";
import type { Offer } from "./values.ts";

const SHELLS = [...SCRIPTS.keys()];
const AS_PROMPT = 'To send "completion" as a prompt, put -- before it.';
const HOW_TO_INSTALL = `
To use it, add a line:
  eval "$(pink completion bash)"   to ~/.bashrc
  eval "$(pink completion zsh)"    to ~/.zshrc, after compinit
  pink completion fish | source    to ~/.config/fish/config.fish`;

/** Names come from lists that others wrote, and bash inserts a word without quoting it. */
const NEEDS_NO_QUOTES = /^[\w@%+=:,./-]+$/;

export function completing(subcommands: Subcommands): Subcommand {
  async function run(argv: string[]): Promise<number> {
    const [, first, , ...words] = argv;
    if (first === ASK_FLAG) process.stdout.write(replyOf(await offerFor(words, subcommands)));
    else define().parse(argv.slice(1), { from: "user" });
    return 0;
  }

  return { run, define };
}

function define(): Command {
  return command("pink completion")
    .description("Print the script that gives a shell Tab completion.")
    .addArgument(new Argument("[shell]").choices(SHELLS).argParser((typed) => typed))
    .allowExcessArguments()
    .addHelpText("after", HOW_TO_INSTALL)
    .action(printScript);
}

function printScript(shell = ""): void {
  const script = SCRIPTS.get(shell);
  if (!script)
    throw new Error(`Name a shell: ${SHELLS.join(", ")}.${HOW_TO_INSTALL}\n${AS_PROMPT}`);
  process.stdout.write(script);
}

/**
 * What the scripts read. The first line is the kind of offer. Paths are left to the shell, and the
 * second line is what stands before the path. Words follow one a line, each with a tab and a note.
 */
function replyOf(offer: Offer): string {
  if (offer.kind !== "words") return `${offer.kind}\n${offer.prefix}\n`;

  const lines = offer.words
    .filter(({ word }) => NEEDS_NO_QUOTES.test(word))
    .map(({ word, note = "" }) => `${word}\t${oneLine(note)}\n`);
  return `words\n${lines.join("")}`;
}

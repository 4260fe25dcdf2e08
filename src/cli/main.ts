import { CommanderError } from "commander";
import { errorText } from "../support/errors.ts";
import { resolvePath } from "../support/paths.ts";
import { slipFor, warn } from "../support/text.ts";
import { parseArguments } from "./arguments.ts";
import { TWO_LETTER_FLAGS } from "./flags.ts";
import { start } from "./start.ts";

const packages = () => import("./packages.ts");
const SUBCOMMANDS = new Map<
  string | undefined,
  () => Promise<{ run(argv: string[]): Promise<number> }>
>([
  ...["install", "remove", "uninstall", "list", "update", "config"].map(
    (name) => [name, packages] as const,
  ),
  ["auth", () => import("./auth.ts")],
  ["mcp", () => import("./mcp.ts")],
]);

/** These two apply to subcommands too, and reach the processes that we start, so they become variables. */
function takeGlobalFlags(argv: string[]): string[] {
  const rest: string[] = [];
  for (let at = 0; at < argv.length; at++) {
    const word = argv[at] ?? "";
    if (word === "--") return [...rest, ...argv.slice(at)];
    if (word === "--offline") process.env.PI_OFFLINE = "1";
    else if (word.startsWith("--agent-dir="))
      process.env.PI_CODING_AGENT_DIR = resolvePath(".", word.slice(word.indexOf("=") + 1));
    else if (word === "--agent-dir" && argv[at + 1])
      process.env.PI_CODING_AGENT_DIR = resolvePath(".", argv[++at] ?? "");
    else rest.push(word);
  }
  return rest;
}

/** A mistyped subcommand would otherwise go to the model as a prompt. */
function refuseSlip([word = "", next]: string[]): void {
  const elsewhere = new Map([
    ["help", "--help"],
    ["login", "auth login"],
    ["logout", "auth logout"],
  ]).get(word);
  const meant = elsewhere ?? (next && slipFor(word, ["install", "uninstall", "remove", "update"]));
  if (meant)
    throw new Error(`Did you mean pink ${meant}? To send "${word}" as a prompt, put -- before it.`);
}

async function main(): Promise<number> {
  process.env.AI_AGENT = "pi";
  process.env.PI_CODING_AGENT = "true";
  // A reader that has gone away is no error of ours.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
  const argv = takeGlobalFlags(process.argv.slice(2));
  const subcommand = await SUBCOMMANDS.get(argv[0])?.();
  if (!subcommand) refuseSlip(argv);
  return subcommand
    ? subcommand.run(argv.map((word) => (word === "-na" ? TWO_LETTER_FLAGS[word] : word) ?? word))
    : start(parseArguments(argv));
}

function fail(error: unknown): number {
  if (error instanceof CommanderError && /^commander\.(help|version)/.test(error.code))
    return error.exitCode;
  warn(
    process.env.PINK_DEBUG && error instanceof Error
      ? String(error.stack)
      : errorText(error).replace(/^error: /, ""),
  );
  return 1;
}

const code = await main().catch(fail);
// An extension's timer or a tool's background child must not keep a finished program alive.
process.stderr.write("", () => process.stdout.write("", () => process.exit(code)));

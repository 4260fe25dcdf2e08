import { CommanderError } from "commander";
import { SettingsManager } from "../config/settings.ts";
import { useProxy } from "../providers/http.ts";
import { errorText } from "../support/errors.ts";
import { slipFor, warn } from "../support/text.ts";
import { parseArguments } from "./arguments.ts";
import type { Subcommand, Subcommands } from "./flags.ts";
import { takeGlobalFlags } from "./global-flags.ts";
import { start } from "./start.ts";

const packages = () => import("./packages.ts");
const SUBCOMMANDS: Subcommands = new Map<string, () => Promise<Subcommand>>([
  ["install", packages],
  ["remove", packages],
  ["uninstall", packages],
  ["list", packages],
  ["update", packages],
  ["config", () => import("./config.ts")],
  ["auth", () => import("./auth.ts")],
  ["doctor", () => import("./doctor/run.ts")],
  ["mcp", () => import("./mcp.ts")],
  ["completion", async () => (await import("./completion/command.ts")).completing(SUBCOMMANDS)],
]);

/** What people try, and where pink has it. */
const ELSEWHERE = new Map([
  ["help", "--help"],
  ["login", "auth login"],
  ["logout", "auth logout"],
]);

/** A mistyped subcommand would otherwise go to the model as a prompt. */
function refuseSlip([word = "", next]: string[]): void {
  const mistyped = next && slipFor(word, ["install", "uninstall", "remove", "update"]);
  const meant = ELSEWHERE.get(word) ?? mistyped;
  if (!meant) return;

  throw new Error(`Did you mean pink ${meant}? To send "${word}" as a prompt, put -- before it.`);
}

async function main(): Promise<number> {
  process.env.AI_AGENT = "pi";
  process.env.PI_CODING_AGENT = "true";
  // A reader that has gone away is no error of ours.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

  const argv = takeGlobalFlags(process.argv.slice(2));
  const subcommand = await SUBCOMMANDS.get(argv[0] ?? "")?.();
  if (subcommand) {
    useProxy(SettingsManager.create().current.httpProxy);
    return subcommand.run(argv.map((word) => (word === "-na" ? "--no-approve" : word)));
  }

  refuseSlip(argv);
  return start(parseArguments(argv));
}

function fail(error: unknown): number {
  const isHelp = error instanceof CommanderError && /^commander\.(help|version)/.test(error.code);
  if (isHelp) return error.exitCode;

  if (process.env.PINK_DEBUG && error instanceof Error) warn(String(error.stack));
  else warn(errorText(error).replace(/^error: /, ""));
  return 1;
}

const code = await main().catch(fail);
// An extension's timer or a tool's background child must not keep a finished program alive.
process.stderr.write("", () => process.stdout.write("", () => process.exit(code)));

import { type Command, Option } from "commander";
import { loggedOutNote } from "../models/credentials.ts";
import { ModelRuntime } from "../models/runtime.ts";
import { requireProvider, resolveModel } from "../models/select.ts";
import { login, OTHER_SERVER } from "../models/sign-in/login.ts";
import { findCredentials, type Standing, tryCredentials } from "../models/verify.ts";
import { print, warn } from "../support/text.ts";
import { command } from "./flags.ts";
import { lineDialogs as dialogs } from "./line-dialogs.ts";

interface Target {
  provider?: string;
  model?: string;
  json?: boolean;
  online?: boolean;
  credentials?: boolean;
  refresh?: boolean;
}

interface LoginOptions {
  apiKey?: boolean;
  browser: boolean;
}

const EXIT_CODES = { ready: 0, not_ready: 1, invalid: 2, unreachable: 3 };
const READY: Standing = { status: "ready" };

export async function run(argv: string[]): Promise<number> {
  const outcome = { exitCode: 0 };
  await define(outcome).parseAsync(argv.slice(1), { from: "user" });
  return outcome.exitCode;
}

export function define(outcome = { exitCode: 0 }): Command {
  const program = command("pink auth").description("Manage credentials.");

  program
    .command("login [provider]")
    .description(`Sign in, save a key, or connect a local server ("${OTHER_SERVER}" for any other)`)
    .option("--api-key", "Ask for a key, or read it from a pipe")
    .option("--no-browser", "Only show the address to sign in at")
    .allowExcessArguments()
    .action(async (named: string | undefined, options: LoginOptions, { args }: Command) => {
      refuseTypedKey(args);
      return logIn(await openRuntime(), named, options);
    });

  program
    .command("logout <provider>")
    .description("Remove what login saved")
    .action(async (provider: string) => logOut(await openRuntime(), provider));

  addTargeted(program, "check", "Print ready, not_ready, invalid or unreachable; exit 0 to 3")
    .option("--json", "Print it as JSON")
    .addOption(
      new Option("--online", "Also try the credentials, with one tiny request").conflicts(
        "refresh",
      ),
    )
    .option("--no-refresh", "Take a sign-in as it is saved, without renewing it")
    .option("--credentials", "Print the key or token as well, when ready")
    .action(async (named: string | undefined, target: Target) => {
      const runtime = await openRuntime();
      outcome.exitCode = await check(runtime, providerOf(runtime, named, target), target);
    });

  addTargeted(program, "print-api-key", "Print the key or token that requests use")
    .alias("print-bearer-token")
    .action(async (named: string | undefined, target: Target) => {
      const runtime = await openRuntime();
      print(await secretOf(runtime, providerOf(runtime, named, target)));
    });

  return program;
}

async function openRuntime(): Promise<ModelRuntime> {
  const runtime = await ModelRuntime.create();
  for (const { message } of runtime.diagnostics) warn(message);
  return runtime;
}

/** A subcommand about one provider, which may be named in three ways. */
function addTargeted(program: Command, name: string, description: string): Command {
  return program
    .command(`${name} [provider]`)
    .description(description)
    .option("--provider <id>", "The provider")
    .option("--model <pattern>", "Or one of its models");
}

function providerOf(runtime: ModelRuntime, named: string | undefined, target: Target): string {
  let provider = target.provider ?? named;
  if (target.model) provider = resolveModel(runtime, target.model, provider, warn).model.provider;
  if (!provider) throw new Error("Name a provider, with --provider or --model.");

  requireProvider(runtime, provider);
  return provider;
}

/** A word after the provider is most likely a key, so the error does not repeat it. */
function refuseTypedKey(words: string[]): void {
  if (words.length <= 1) return;
  throw new Error(
    "Name only the provider. " +
      "pink asks for the key, or reads it from a pipe, so no history keeps it.",
  );
}

async function logIn(
  runtime: ModelRuntime,
  named: string | undefined,
  options: LoginOptions,
): Promise<void> {
  const provider = named ?? (await askForProvider(runtime));
  if (!provider) return reportCancelled();

  const request = { provider, method: methodOf(options) };
  const isSaved = await login(runtime, request, { dialogs, browser: options.browser });
  if (!isSaved) return reportCancelled();
  print(`The provider ${provider} is set up.`);
}

/** A person may back out, but a script that pipes in an empty key has gone wrong. */
function reportCancelled(): void {
  if (!process.stdin.isTTY) throw new Error("Nothing was saved.");
  print("Cancelled. Nothing was saved.");
}

function askForProvider(runtime: ModelRuntime): Promise<string | undefined> {
  const ids = new Set(runtime.getProviders().map(({ id }) => id));
  ids.add(OTHER_SERVER);
  return dialogs.select("Which provider?", [...ids]);
}

/** The way of signing in that the flags imply, if they imply one. */
function methodOf({ apiKey, browser }: LoginOptions): "key" | "account" | undefined {
  if (apiKey) return "key";
  if (!browser) return "account";
  return undefined;
}

async function logOut(runtime: ModelRuntime, provider: string): Promise<void> {
  if (!runtime.credentials.get(provider)) requireProvider(runtime, provider);

  await runtime.credentials.set(provider, undefined);
  print(loggedOutNote(provider, runtime.authSource(provider)));
}

async function secretOf(runtime: ModelRuntime, provider: string): Promise<string> {
  const { apiKey = "" } = await runtime.getAuth({ provider });
  return apiKey;
}

function savedToken(runtime: ModelRuntime, provider: string): string | undefined {
  const stored = runtime.credentials.get(provider);
  return stored?.type === "oauth" && runtime.isUsingOAuth(provider) ? stored.access : undefined;
}

/** Returns the exit code. */
async function check(runtime: ModelRuntime, provider: string, target: Target): Promise<number> {
  const saved = target.refresh ? undefined : savedToken(runtime, provider);
  const { status, reason } = saved ? READY : await standingOf(runtime, provider, target);
  const showsSecret = target.credentials && status === "ready";
  const credentials = showsSecret ? (saved ?? (await secretOf(runtime, provider))) : undefined;

  if (target.json) {
    print(JSON.stringify({ status, provider, reason, credentials }));
  } else {
    print(credentials ?? status);
    if (reason) warn(reason);
  }
  return EXIT_CODES[status];
}

async function standingOf(
  runtime: ModelRuntime,
  provider: string,
  { model: pattern, online }: Target,
): Promise<Standing> {
  const named = pattern ? resolveModel(runtime, pattern, provider, () => {}).model : undefined;
  const model = named ?? runtime.getModels(provider)[0];
  const standing = await findCredentials(runtime, provider, model);
  if (!online || standing.status !== "ready") return standing;

  if (model) return tryCredentials(runtime, model);
  return { status: "not_ready", reason: `pink knows no model at ${provider}. Add --model.` };
}

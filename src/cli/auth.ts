import { loggedOutNote } from "../models/credentials.ts";
import { ModelRuntime } from "../models/runtime.ts";
import { requireProvider, resolveModel } from "../models/select.ts";
import { login, OTHER_SERVER } from "../models/sign-in/login.ts";
import { errorText } from "../support/errors.ts";
import { print, warn } from "../support/text.ts";
import { command } from "./flags.ts";
import { lineDialogs as dialogs } from "./line-dialogs.ts";

interface Target {
  provider?: string;
  model?: string;
  json?: boolean;
}

export async function run(argv: string[]): Promise<number> {
  const runtime = await ModelRuntime.create();
  for (const { message } of runtime.diagnostics) warn(message);
  const program = command("pink auth").description("Manage credentials.");
  let exitCode = 0;

  function providerOf(named: string | undefined, { provider = named, model }: Target): string {
    const id = model ? resolveModel(runtime, model, provider, warn).model.provider : provider;
    if (!id) throw new Error("Name a provider, with --provider or --model.");
    requireProvider(runtime, id);
    return id;
  }

  const targeted = (name: string, description: string) =>
    program
      .command(`${name} [provider]`)
      .description(description)
      .option("--provider <id>", "The provider")
      .option("--model <pattern>", "Or one of its models");

  program
    .command("login [provider]")
    .description(`Sign in, save a key, or connect a local server ("${OTHER_SERVER}" for any other)`)
    .option("--api-key", "Ask for a key, or read it from a pipe")
    .option("--no-browser", "Only show the address to sign in at")
    .allowExcessArguments()
    .action(
      async (
        named: string | undefined,
        { apiKey, browser }: { apiKey?: boolean; browser: boolean },
        { args },
      ) => {
        if (args.length > 1)
          throw new Error(
            "Name only the provider. pink asks for the key, or reads it from a pipe, so no history keeps it.",
          );
        const provider =
          named ??
          (await dialogs.select("Which provider?", [
            ...new Set([...runtime.getProviders().map(({ id }) => id), OTHER_SERVER]),
          ]));
        const method = apiKey ? "key" : browser ? undefined : "account";
        if (!provider || !(await login(runtime, { provider, method }, { dialogs, browser })))
          throw new Error("Nothing was saved.");
        print(`The provider ${provider} is set up.`);
      },
    );
  program
    .command("logout <provider>")
    .description("Remove what login saved")
    .action(async (provider: string) => {
      if (!runtime.credentials.get(provider)) requireProvider(runtime, provider);
      await runtime.credentials.set(provider, undefined);
      print(loggedOutNote(provider, runtime.authSource(provider)));
    });
  targeted("check", "Print ready, not_ready or invalid; exit with 0, 1 or 2")
    .option("--json", "Print it as JSON")
    .action(async (named: string | undefined, target: Target) => {
      const provider = providerOf(named, target);
      const reason = await runtime.getAuth({ provider }).then(() => undefined, errorText);
      exitCode = reason ? (runtime.hasConfiguredAuth(provider) ? 2 : 1) : 0;
      const status = ["ready", "not_ready", "invalid"][exitCode] ?? "";
      print(target.json ? JSON.stringify({ status, provider, reason }) : status);
      if (reason && !target.json) warn(reason);
    });
  targeted("print-api-key", "Print the key or token that requests use")
    .alias("print-bearer-token")
    .action(async (named: string | undefined, target: Target) =>
      print((await runtime.getAuth({ provider: providerOf(named, target) })).apiKey ?? ""),
    );

  await program.parseAsync(argv.slice(1), { from: "user" });
  return exitCode;
}

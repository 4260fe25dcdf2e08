import { type CommanderError, Option } from "commander";
import {
  configFile,
  EXPOSURES,
  faultOf,
  readServers,
  type ServerEntry,
} from "../builtins/mcp/config.ts";
import { Connection } from "../builtins/mcp/connection.ts";
import { McpSignIn } from "../builtins/mcp/oauth.ts";
import type { Diagnostic } from "../protocol/resources.ts";
import { updateJsonFile } from "../support/json-file.ts";
import { isRecord } from "../support/schema.ts";
import { print, warn } from "../support/text.ts";
import { command, repeated } from "./flags.ts";
import { lineDialogs as dialogs } from "./line-dialogs.ts";
import { changeProject, openProject, openProjectFor } from "./project.ts";

interface Options extends Pick<ServerEntry, "url" | "cwd" | "exposure" | "description"> {
  local?: boolean;
  approve?: boolean;
  json?: boolean;
  browser?: boolean;
  env?: string[];
  header?: string[];
  bearerTokenEnvVar?: string;
  oauthClientId?: string;
  oauthClientSecret?: string;
  oauthCallbackPort?: number;
}

function pairs(given: string[] = []): Record<string, string> | undefined {
  const entries = given.map((pair) => {
    const [, name, value] = /^([\w-]+)(?:=|: *)(.*)$/s.exec(pair) ?? [];
    if (!name) throw new Error("Write each --env and --header as NAME=value.");
    return [name, value];
  });
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** `undefined` removes the server. */
async function save(
  name: string,
  entry: ServerEntry | undefined,
  { local = false, approve }: Options,
): Promise<void> {
  const project = openProject(approve);
  const file = configFile(project, local);
  let earlier: unknown;
  const write = (): Promise<void> =>
    updateJsonFile(
      file,
      ({ mcpServers }) => {
        earlier =
          isRecord(mcpServers) && Object.hasOwn(mcpServers, name) ? mcpServers[name] : undefined;
        if (!entry && earlier === undefined) throw new Error(`${file} has no server "${name}".`);
        return [[["mcpServers", name], entry]];
      },
      local ? undefined : 0o600,
    );
  await (local ? changeProject(project, write) : write());
  if (!entry && isRecord(earlier) && typeof earlier.url === "string")
    await new McpSignIn(project.agentDir, { name, file, url: earlier.url }).signOut();
  const done = earlier ? `Replaced ${name} in` : `Added ${name} to`;
  print(entry ? `${done} ${file}. Check it with: pink mcp list` : `Removed ${name} from ${file}.`);
}

function add(name: string, [command, ...args]: string[], options: Options): Promise<void> {
  const { url, cwd, exposure, description, bearerTokenEnvVar: variable } = options;
  if (/^https?:\/\//.test(command ?? ""))
    throw new Error("That is an address, not a command. Put --url before it.");
  const headers = pairs([
    ...(options.header ?? []),
    ...(variable ? [`Authorization=Bearer \${${variable}}`] : []),
  ]);
  const oauth = {
    clientId: options.oauthClientId,
    clientSecret: options.oauthClientSecret,
    callbackPort: options.oauthCallbackPort,
  };
  const fields = {
    command,
    args: command && args,
    env: pairs(options.env),
    cwd,
    url,
    headers,
    exposure,
    description,
  };
  const entry = JSON.parse(
    JSON.stringify({ ...fields, oauth: Object.values(oauth).some(Boolean) ? oauth : undefined }),
  );
  const fault = faultOf(name, entry);
  if (fault)
    throw new Error(`The server "${name}" was not added: ${fault}. See pink mcp add --help.`);
  return save(name, entry, options);
}

function connections({ approve }: Options, diagnostics: Diagnostic[] = []): Connection[] {
  const project = openProjectFor("mcp.json", approve);
  const servers = readServers(project, diagnostics).map(
    (config) => new Connection(config, project),
  );
  for (const { message } of diagnostics) warn(message);
  return servers;
}

function named(name: string, options: Options): Connection {
  const server = connections(options).find(({ config }) => config.name === name);
  if (!server) throw new Error(`There is no MCP server "${name}". See pink mcp list.`);
  return server;
}

async function list(options: Options): Promise<number> {
  const diagnostics: Diagnostic[] = [];
  const servers = connections(options, diagnostics);
  await Promise.all(servers.map((server) => server.connect()));
  const rows = servers.map(({ status }) => status);
  const lines = servers.map(({ summary }, at) =>
    [summary, rows[at]?.tools.join(", ")].filter(Boolean).join("\n  "),
  );
  print(
    options.json
      ? JSON.stringify({ servers: rows })
      : lines.join("\n") || "No MCP servers. Add one with: pink mcp add",
  );
  await Promise.all(servers.map((server) => server.close()));
  return Number(diagnostics.length > 0 || rows.some(({ error }) => error));
}

export async function run(argv: string[]): Promise<number> {
  const program = command("pink mcp").description("Manage MCP servers.");
  const sub = (usage: string, description: string) =>
    program
      .command(usage)
      .description(description)
      .option("-l, --local", "In the project's .pi/mcp.json")
      .option("-a, --approve", "Trust the project for this command");
  let exitCode = 0;
  sub("add <name> [command...]", "Add a server: a command after --, or --url")
    .option("--url <url>", "A streamable HTTP server")
    .option("--env <NAME=value>", "For the command (repeatable)", repeated)
    .option("--cwd <dir>", "For the command")
    .option("--header <NAME=value>", "For the url (repeatable)", repeated)
    .option("--bearer-token-env-var <NAME>", "Send this variable as a bearer token")
    .option("--oauth-client-id <id>", "For a server without dynamic registration")
    .option("--oauth-client-secret <secret>", "Its secret")
    .option("--oauth-callback-port <port>", "The port of its redirect address", Number)
    .addOption(new Option("--exposure <mode>", "How the model gets its tools").choices(EXPOSURES))
    .option("--description <text>", "What it offers, for the model")
    .action(add);
  sub("remove <name>", "Remove a server").action((name: string, options: Options) =>
    save(name, undefined, options),
  );
  sub("list", "Connect to each server, and show its state and tools")
    .option("--json", "As JSON")
    .action(async (options: Options) => {
      exitCode = await list(options);
    });
  sub("login <name>", "Sign in to a server")
    .option("--no-browser", "Only show the address to sign in at")
    .action(async (name: string, options: Options) => {
      await named(name, options).signIn.signIn({ dialogs, browser: options.browser });
      print(`Signed in to ${name}.`);
    });
  sub("logout <name>", "Forget a server's sign-in").action(
    async (name: string, options: Options) => {
      await named(name, options).signIn.signOut();
      print(`Signed out of ${name}.`);
    },
  );
  await program.parseAsync(argv.slice(1), { from: "user" }).catch((error: CommanderError) => {
    if (argv[1] !== "add" || error.code !== "commander.unknownOption") throw error;
    throw new Error(
      `${error.message}. If it is meant for the server's command, put -- before that command.`,
    );
  });
  return exitCode;
}

import { type Command, type CommanderError, Option } from "commander";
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
import { type JsonChange, updateJsonFile } from "../support/json-file.ts";
import { isRecord } from "../support/schema.ts";
import { print, warn } from "../support/text.ts";
import { command, repeated } from "./flags.ts";
import { lineDialogs as dialogs } from "./line-dialogs.ts";
import { changeProject, openProject, openProjectFor, type Project } from "./project.ts";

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

/** `NAME=value`, or `Name: value` as people write a header. */
const PAIR = /^([\w-]+)(?:=|: *)(.*)$/s;

export async function run(argv: string[]): Promise<number> {
  const outcome = { exitCode: 0 };
  const program = define(outcome);
  await program.parseAsync(argv.slice(1), { from: "user" }).catch((error: CommanderError) => {
    const mayBeForServer = argv[1] === "add" && error.code === "commander.unknownOption";
    if (!mayBeForServer) throw error;
    throw new Error(
      `${error.message}. If it is meant for the server's command, put -- before that command.`,
    );
  });
  return outcome.exitCode;
}

export function define(outcome = { exitCode: 0 }): Command {
  const program = command("pink mcp").description("Manage MCP servers.");

  subcommand(program, "add <name> [command...]", "Add a server: a command after --, or --url")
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

  subcommand(program, "remove <name>", "Remove a server").action(remove);

  subcommand(program, "list", "Connect to each server, and show its state and tools")
    .option("--json", "As JSON")
    .action(async (options: Options) => {
      outcome.exitCode = await list(options);
    });

  subcommand(program, "login <name>", "Sign in to a server")
    .option("--no-browser", "Only show the address to sign in at")
    .action(logIn);

  subcommand(program, "logout <name>", "Forget a server's sign-in").action(logOut);

  return program;
}

function subcommand(program: Command, usage: string, description: string): Command {
  return program
    .command(usage)
    .description(description)
    .option("-l, --local", "In the project's .pi/mcp.json")
    .option("-a, --approve", "Trust the project for this command");
}

async function add(name: string, commandLine: string[], options: Options): Promise<void> {
  const entry = entryFrom(commandLine, options);
  const fault = faultOf(name, entry);
  if (fault) {
    throw new Error(`The server "${name}" was not added: ${fault}. See pink mcp add --help.`);
  }

  const { file, earlier } = await save(openProject(options.approve), name, entry, options);
  const done = earlier ? `Replaced ${name} in` : `Added ${name} to`;
  print(`${done} ${file}. Check it with: pink mcp list`);
}

async function remove(name: string, options: Options): Promise<void> {
  const project = openProject(options.approve);
  const { file, earlier } = await save(project, name, undefined, options);

  if (isRecord(earlier) && typeof earlier.url === "string") {
    await new McpSignIn(project.agentDir, { name, file, url: earlier.url }).signOut();
  }
  print(`Removed ${name} from ${file}.`);
}

function entryFrom([executable, ...args]: string[], options: Options): ServerEntry {
  if (/^https?:\/\//.test(executable ?? "")) {
    throw new Error("That is an address, not a command. Put --url before it.");
  }

  const headers = [...(options.header ?? [])];
  if (options.bearerTokenEnvVar) {
    headers.push(`Authorization=Bearer \${${options.bearerTokenEnvVar}}`);
  }

  const oauth = {
    clientId: options.oauthClientId,
    clientSecret: options.oauthClientSecret,
    callbackPort: options.oauthCallbackPort,
  };
  const entry = {
    command: executable,
    args: executable && args,
    env: parsePairs(options.env),
    cwd: options.cwd,
    url: options.url,
    headers: parsePairs(headers),
    exposure: options.exposure,
    description: options.description,
    oauth: Object.values(oauth).some(Boolean) ? oauth : undefined,
  };
  // It is checked as it will be saved, without the keys that have no value.
  return JSON.parse(JSON.stringify(entry));
}

function parsePairs(pairs: string[] = []): Record<string, string> | undefined {
  if (pairs.length === 0) return undefined;

  const entries = pairs.map((pair) => {
    const [, name, value] = PAIR.exec(pair) ?? [];
    if (!name) throw new Error("Write each --env and --header as NAME=value.");
    return [name, value];
  });
  return Object.fromEntries(entries);
}

/** Stores a server's entry, or for `undefined` removes it. Returns the entry that was there. */
async function save(
  project: Project,
  name: string,
  entry: ServerEntry | undefined,
  { local = false }: Options,
): Promise<{ file: string; earlier: unknown }> {
  const file = configFile(project, local);
  let earlier: unknown;

  function plan({ mcpServers }: Record<string, unknown>): JsonChange[] {
    if (isRecord(mcpServers) && Object.hasOwn(mcpServers, name)) earlier = mcpServers[name];
    if (!entry && earlier === undefined) throw new Error(`${file} has no server "${name}".`);
    return [[["mcpServers", name], entry]];
  }

  if (local) await changeProject(project, () => updateJsonFile(file, plan));
  else await updateJsonFile(file, plan, 0o600);
  return { file, earlier };
}

/** Returns the exit code. */
async function list(options: Options): Promise<number> {
  const diagnostics: Diagnostic[] = [];
  const servers = configuredServers(options, diagnostics);
  await Promise.all(servers.map((server) => server.connect()));

  const statuses = servers.map(({ status }) => status);
  if (options.json) print(JSON.stringify({ servers: statuses }));
  else if (servers.length > 0) print(servers.map(describeServer).join("\n"));
  else print("No MCP servers. Add one with: pink mcp add");

  await Promise.all(servers.map((server) => server.close()));
  const hasFailed = diagnostics.length > 0 || statuses.some(({ error }) => error);
  return hasFailed ? 1 : 0;
}

function describeServer({ summary, status }: Connection): string {
  if (status.tools.length === 0) return summary;
  return `${summary}\n  ${status.tools.join(", ")}`;
}

async function logIn(name: string, options: Options): Promise<void> {
  await serverNamed(name, options).signIn.signIn({ dialogs, browser: options.browser });
  print(`Signed in to ${name}.`);
}

async function logOut(name: string, options: Options): Promise<void> {
  await serverNamed(name, options).signIn.signOut();
  print(`Signed out of ${name}.`);
}

function configuredServers({ approve }: Options, diagnostics: Diagnostic[] = []): Connection[] {
  const project = openProjectFor("mcp.json", approve);
  const configs = readServers(project, diagnostics);
  for (const { message } of diagnostics) warn(message);
  return configs.map((config) => new Connection(config, project));
}

function serverNamed(name: string, options: Options): Connection {
  const server = configuredServers(options).find(({ config }) => config.name === name);
  if (!server) throw new Error(`There is no MCP server "${name}". See pink mcp list.`);
  return server;
}

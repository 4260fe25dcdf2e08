import { Command, Option } from "commander";
import { MODE_CHOICES } from "../config/settings-schema.ts";
import { THINKING_LEVELS } from "../protocol/model.ts";
import { VERSION } from "../support/paths.ts";

export interface Flags {
  print?: boolean;
  mode?: "text" | "json" | "rpc" | "acp";
  signIn?: boolean;
  export?: string;
  provider?: string;
  model?: string;
  apiKey?: string;
  thinking?: string;
  models?: string[];
  listModels?: string | true;
  continue?: boolean;
  resume?: boolean;
  /** False for `--no-session`. */
  session?: string | false;
  sessionId?: string;
  fork?: string;
  sessionDir?: string;
  name?: string;
  /** False for `--no-tools`. */
  tools?: string[] | false;
  excludeTools?: string[];
  builtinTools: boolean;
  permissionMode?: string;
  extension?: string[];
  skill?: string[];
  promptTemplate?: string[];
  theme?: string[];
  extensions: boolean;
  mcp: boolean;
  skills: boolean;
  promptTemplates: boolean;
  themes: boolean;
  contextFiles: boolean;
  systemPrompt?: string;
  appendSystemPrompt?: string[];
  approve?: boolean;
  useTheme?: string;
  tuiMode?: "regular" | "fullscreen";
  verbose?: boolean;
  help?: boolean;
}

export interface Subcommand {
  run(argv: string[]): Promise<number>;
  /** Its flags and its own subcommands, which the shell's completion reads. Runs nothing. */
  define(): Command;
}

/** Each is loaded when it is named. */
export type Subcommands = ReadonlyMap<string, () => Promise<Subcommand>>;

/** commander has no two-letter flags, so pi's are turned into their long forms first. */
export const TWO_LETTER_FLAGS: Record<string, string> = {
  "-xt": "--exclude-tools",
  "-nt": "--no-tools",
  "-nbt": "--no-builtin-tools",
  "-ne": "--no-extensions",
  "-ns": "--no-skills",
  "-np": "--no-prompt-templates",
  "-nc": "--no-context-files",
  "-na": "--no-approve",
};

const MORE_HELP = `
Commands (each has its own --help):
  pink install|remove|list|update         Packages; update --models: the model list
  pink config                             Switch what packages bring on and off
  pink auth login|logout|check            Credentials
  pink mcp add|remove|list|login|logout   MCP servers
  pink completion bash|zsh|fish           Tab completion for your shell
  pink doctor                             Check the setup, and try the model

Examples:
  pink                              Open the terminal interface
  git diff | pink -p "Review this"  Print one answer
  pink --model sonnet:high -c       Go on with the last session, on another model

Environment:
  ANTHROPIC_API_KEY, OPENAI_API_KEY, GEMINI_API_KEY, …   Keys; docs/models.md has them all
  PI_CODING_AGENT_DIR, PI_CODING_AGENT_SESSION_DIR, PI_OFFLINE, HTTPS_PROXY, NO_COLOR`;

/** Errors are thrown, not printed, so that all of them are reported in one way. */
export function command(name: string): Command {
  return new Command(name).exitOverride().configureOutput({ outputError() {} });
}

export function mainCommand(): Command {
  const program = command("pink")
    .usage("[options] [--] [@files...] [prompts...]")
    .description("A coding agent for the terminal.")
    .allowExcessArguments()
    .helpOption(false)
    .configureHelp({ optionTerm: withTwoLetterForm })
    .addHelpText("after", MORE_HELP);

  addModeFlags(program);
  addModelFlags(program);
  addSessionFlags(program);
  addToolFlags(program);
  addResourceFlags(program);
  addOtherFlags(program);
  return program;
}

function withTwoLetterForm({ flags, long }: Option): string {
  const short = Object.keys(TWO_LETTER_FLAGS).find((form) => TWO_LETTER_FLAGS[form] === long);
  return short ? `${short}, ${flags}` : flags;
}

function addModeFlags(program: Command): void {
  program
    .optionsGroup("Modes:")
    .option("-p, --print", "Answer the prompts, print the last answer, and exit")
    .addOption(choice("--mode <mode>", "What goes to stdout", ["text", "json", "rpc", "acp"]))
    .option("--sign-in", "Only run pink auth login; an editor adds this to its command")
    .option("--export <session>", "Write a session as HTML or .jsonl, to the path that follows");
}

function addModelFlags(program: Command): void {
  program
    .optionsGroup("Models:")
    .option("--model <pattern>", "An id, part of one, or provider/id; :level may follow")
    .option("--provider <id>", "Look for the model at this provider only")
    .option("--thinking <level>", THINKING_LEVELS.join(", "))
    .option("--models <patterns>", "The models that Ctrl+P cycles through", commaList)
    .option("--api-key <key>", "A key for the chosen model, for this run only")
    .option("--list-models [search]", "List the models that you have credentials for");
}

function addSessionFlags(program: Command): void {
  const sessionId = new Option("--session-id <id>", "Open or create the session with this id");
  const fork = new Option("--fork <path|id>", "Go on in a copy of a session");
  program
    .optionsGroup("Sessions:")
    .option("-c, --continue", "Go on with this folder's latest session")
    .option("-r, --resume", "Pick a session to go on with")
    .option("--session <path|id>", "Open a session")
    .addOption(sessionId.conflicts(["continue", "resume"]))
    .addOption(fork.conflicts(["continue", "resume", "session"]))
    .option("--no-session", "Save nothing")
    .option("--session-dir <dir>", "Where sessions are kept")
    .option("-n, --name <name>", "Name the session");
}

function addToolFlags(program: Command): void {
  program
    .optionsGroup("Tools and limits:")
    .option("-t, --tools <list>", "Only these tools; or +name and -name to adjust", commaList)
    .option("--exclude-tools <list>", "Not these tools", commaList)
    .option("--no-tools", "No tools")
    .option("--no-builtin-tools", "Only the tools of extensions")
    .addOption(permissionModeOption())
    .option("--sandbox", "Let the model write only in this folder, with no keys and no network")
    .option("--verify <command>", "Run this when the model stops, and send a failure back to it")
    .option("--protect <glob>", "Keep these files as they are (repeatable)")
    .option("--output-schema <file>", "The last answer must be JSON that fits this JSON Schema")
    .option("--max-turns <n>", "Stop a run after this many turns")
    .option("--max-cost <dollars>", "Stop a run once it has cost this much");
}

function addResourceFlags(program: Command): void {
  program
    .optionsGroup("Resources:")
    .option("-e, --extension <source>", "Load an extension or a package (repeatable)", repeated)
    .option("--skill <path>", "Load a skill (repeatable)", repeated)
    .option("--prompt-template <path>", "Load a template (repeatable)", repeated)
    .option("--theme <path>", "Load a theme (repeatable)", repeated)
    .option("--no-extensions", "Load only the extensions named with -e")
    .option("--no-mcp", "Connect to no MCP server")
    .option("--no-skills", "Load only the skills named with --skill")
    .option("--no-prompt-templates", "Load only the templates named here")
    .option("--no-themes", "Load only the themes named with --theme")
    .option("--no-context-files", "Leave out AGENTS.md and CLAUDE.md")
    .option("--system-prompt <text|path>", "Replace the system prompt")
    .option("--append-system-prompt <text|path>", "Add to the system prompt (repeatable)", repeated)
    .option("-a, --approve", "Trust the project's .pi folder for this run")
    .option("--no-approve", "Ignore the project's .pi folder");
}

function addOtherFlags(program: Command): void {
  program
    .optionsGroup("Other:")
    .addOption(choice("--tui-mode <mode>", "How the screen is used", ["regular", "fullscreen"]))
    .option("--use-theme <name>", "A theme, or light/dark pair, for this run")
    .option("--verbose", "Show what was loaded, whatever quietStartup says")
    .option("--agent-dir <dir>", "Use this folder in place of ~/.pi/agent")
    .option("--offline", "Fetch no model list, and no packages at the start")
    .version(VERSION, "-v, --version", "Show the version")
    .option("-h, --help", "Show this help");
}

/** An extension may own this flag too, so `claimFlags` checks the value, once that is known. */
function permissionModeOption(): Option {
  const option = choice("--permission-mode <mode>", "What needs your consent", MODE_CHOICES);
  return option.argParser((value) => value);
}

function choice(flags: string, description: string, choices: readonly string[]): Option {
  return new Option(flags, description).choices(choices);
}

/** Collects the values of a flag that may be given several times. */
export function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

function commaList(value: string): string[] {
  const items = value.split(",").map((item) => item.trim());
  return items.filter(Boolean);
}

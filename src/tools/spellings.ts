// What other agents call pink's tools and their arguments. Models that were trained with those
// agents use their words.
import { resolvePath } from "../support/paths.ts";
import { isRecord } from "../support/schema.ts";
import { shellWord } from "../support/text.ts";

type Args = Record<string, unknown>;
/** From each of our names to the others for it. */
type Synonyms = Record<string, string[]>;

const TOOLS: Synonyms = {
  bash: [
    "shell",
    "shell_command",
    "exec_command",
    "execute_bash",
    "execute_command",
    "run_command",
    "run_shell_command",
    "run_terminal_cmd",
    "run_in_terminal",
  ],
  read: ["read_file", "view", "view_file"],
  edit: [
    "edit_file",
    "multi_edit",
    "replace",
    "search_replace",
    "str_replace",
    "replace_string_in_file",
  ],
  write: ["write_file", "write_to_file", "create_file"],
  grep: ["grep_search", "search_file_content", "rg"],
  find: ["glob", "find_files"],
  ls: ["list", "list_dir", "list_directory", "list_files"],
};

const FILE = ["file", "file_path", "filename", "absolute_path", "target_file"];
const FOLDER = ["dir", "dir_path", "directory", "target_directory"];
const EDIT: Synonyms = {
  oldText: ["old", "old_str", "old_string", "search"],
  newText: ["new", "new_str", "new_string", "replace"],
  replaceAll: ["allow_multiple"],
};

/** `workdir`, `timeoutMs` and `endLine` are not ours, and are rewritten in terms of those that are. */
const ARGUMENTS = new Map<string, Synonyms>(
  Object.entries<Synonyms>({
    bash: {
      command: ["cmd", "script"],
      timeout: ["timeout_seconds"],
      background: ["run_in_background", "is_background"],
      workdir: ["cwd", "working_directory", "working_dir", ...FOLDER],
      timeoutMs: [],
    },
    read: {
      path: FILE,
      offset: ["start_line", "line_start"],
      limit: ["max_lines"],
      endLine: ["line_end"],
    },
    edit: { path: FILE, edits: [], ...EDIT },
    write: { path: FILE, content: ["contents", "text", "file_text"] },
    grep: {
      pattern: ["query", "regex"],
      path: [...FILE, ...FOLDER],
      glob: ["include", "include_pattern"],
      ignoreCase: ["-i", "case_insensitive"],
      literal: ["fixed_strings"],
      context: ["-C"],
      limit: ["head_limit", "max_results"],
    },
    find: { pattern: ["glob", "glob_pattern"], path: FOLDER, limit: ["max_results"] },
    ls: { path: FOLDER, limit: [] },
  }),
);

const MAIN_ARGUMENTS = new Map([
  ["bash", ["command"]],
  ["read", ["path"]],
  ["edit", ["path", "edits"]],
  ["write", ["path", "content"]],
  ["grep", ["pattern", "path"]],
  ["find", ["pattern", "path"]],
  ["ls", ["path"]],
]);

/** These tell a person why a call is made, and change nothing about it. */
const REMARKS = new Set(["description", "explanation", "instruction", "justification", "reason"]);
/** With these values, another agent's options ask for what our tools do anyway. */
const DEFAULTS = new Map<string, unknown>([
  ["-n", true],
  ["append", false],
  ["dry_run", false],
  ["expected_replacements", 1],
  ["multiline", false],
  ["output_mode", "content"],
  ["requires_approval", false],
]);
const SHELL_WITH_SCRIPT = /^(\S*\/)?(ba)?sh -l?c$/;

/** The name among `names` that `given` spells, in any case, or in another agent's words. */
export function toolNameFor(given: string, names: string[]): string | undefined {
  const bare = given.replace(/^(functions|tools|default_api)[.:]/, "");
  const [match, another] = names.filter((name) => plain(name) === plain(bare));
  if (match) return another ? undefined : match;

  const ours = ourNameFor(bare, TOOLS);
  return names.find((name) => name === ours);
}

/** Whether a tool is one of ours, or replaces one and takes the same main arguments. */
export function takesOurArguments(toolName: string, declared: string[]): boolean {
  return MAIN_ARGUMENTS.get(toolName)?.every((name) => declared.includes(name)) ?? false;
}

/**
 * A call's arguments in our words. What has no certain meaning stays as it is, and so do the names
 * in `declared`, of which a tool that replaces ours may have more.
 */
export function respell(toolName: string, args: Args, declared: string[] = []): Args {
  const usual = ARGUMENTS.get(toolName);
  if (!usual) return args;

  const additions = declared.filter((name) => !Object.hasOwn(usual, name));
  const synonyms = { ...Object.fromEntries(additions.map((name) => [name, []])), ...usual };
  const renamed = rename(args, synonyms);
  const needsRewriting = (name: string): boolean => name in renamed && !declared.includes(name);
  if (toolName === "edit") return withEditList(renamed);
  if (toolName === "read" && needsRewriting("endLine")) return withLimit(renamed);
  if (toolName !== "bash") return renamed;

  let call = withCommandText(renamed);
  if (needsRewriting("timeoutMs")) call = withSeconds(call);
  if (needsRewriting("workdir")) call = withFolder(call);
  return call;
}

function plain(name: string): string {
  return name.toLowerCase().replaceAll("_", "");
}

function ourNameFor(given: string, synonyms: Synonyms): string | undefined {
  // The case of a flag, such as `-C`, is part of its meaning.
  const isGiven = (name: string): boolean =>
    name.startsWith("-") ? name === given : plain(name) === plain(given);
  return Object.entries(synonyms).find(([ours, others]) => [ours, ...others].some(isGiven))?.[0];
}

/** When two names for one thing disagree, both stay. */
function rename(args: Args, synonyms: Synonyms): Args {
  const renamed = new Map(Object.entries(args));
  for (const [given, value] of Object.entries(args)) {
    const ours = ourNameFor(given, synonyms);
    if (ours === given) continue;

    const isSpare = value === null || REMARKS.has(given) || DEFAULTS.get(given) === value;
    const isFree = ours !== undefined && (renamed.get(ours) ?? value) === value;
    if (isSpare || isFree) renamed.delete(given);
    if (isFree && !isSpare) renamed.set(ours, value);
  }
  return Object.fromEntries(renamed);
}

/** One edit often comes without the list around it, and `replaceAll` beside the list. */
function withEditList({ oldText, newText, replaceAll, ...rest }: Args): Args {
  const shared = replaceAll === undefined ? {} : { replaceAll };
  const listed = [rest.edits ?? []].flat();
  const hasSingle = Boolean(oldText || newText);
  const edits = hasSingle ? [...listed, { oldText, newText }] : listed;

  const inOurWords = (edit: unknown) =>
    isRecord(edit) ? { ...shared, ...rename(edit, EDIT) } : edit;
  return { ...rest, edits: edits.map(inOurWords) };
}

function withLimit(args: Args): Args {
  const { endLine, ...rest } = args;
  const limit = Number(endLine) - Number(rest.offset ?? 1) + 1;
  return limit >= 1 && rest.limit === undefined ? { ...rest, limit } : args;
}

function withSeconds(args: Args): Args {
  const { timeoutMs, ...rest } = args;
  const timeout = Number(timeoutMs) / 1000;
  return timeout > 0 && rest.timeout === undefined ? { ...rest, timeout } : args;
}

/** A list that starts a shell holds its script. Any other could be words or lines, and is left. */
function withCommandText(args: Args): Args {
  const { command } = args;
  if (!Array.isArray(command)) return args;

  const [shell, flag, script] = command;
  if (command.length === 1) return { ...args, command: command[0] };
  if (command.length === 3 && SHELL_WITH_SCRIPT.test(`${shell} ${flag}`))
    return { ...args, command: script };
  return args;
}

/** The folder becomes part of the command, where rules, extensions and the user all see it. */
function withFolder(args: Args): Args {
  const { workdir, ...rest } = args;
  const { command } = rest;
  if (!workdir || workdir === ".") return rest;
  if (typeof workdir !== "string" || typeof command !== "string" || !command.trim()) return args;

  // After a `;` or the like, a part would run even though the folder is missing.
  const isOneStep = !/[;&\n]|\|\|/.test(command.replaceAll("&&", "").replaceAll(">&", ""));
  const steps = isOneStep ? command : `{\n${command}\n}`;
  return { ...rest, command: `cd ${shellWord(explicitPath(workdir))} && ${steps}` };
}

/** With `./`, a name is neither an option of `cd` nor looked up in CDPATH. */
function explicitPath(folder: string): string {
  if (/^~(\/|$)/.test(folder)) return resolvePath(".", folder);
  return /^\.{0,2}\//.test(folder) ? folder : `./${folder}`;
}

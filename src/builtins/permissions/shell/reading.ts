// Which commands only read. Whatever is not listed here, or is in doubt, does not.
import path from "node:path";
import { hasOption, list, type Parsed, parseArgs, parseGit, valuesOf } from "./options.ts";
import { locate } from "./place.ts";
import type { Script, Step } from "./script.ts";
import type { Arg } from "./words.ts";

/** Whether a program only reads when it is given these arguments. */
type Check = (args: Arg[]) => boolean;

export const SED_VALUED = "-e -f -l --expression --file --line-length";
export const SORT_VALUED = "-k -t -S -T -o --output";
export const FIND_WRITES = list("-fprint -fprint0 -fprintf -fls");

/** No argument makes one of these write or run anything. */
const HARMLESS = new Set(
  list(`: basename cat cd cksum cmp column comm cut df diff dirname du echo egrep expand expr
    false fgrep fold grep head hexdump id jq ls md5sum nl nproc od paste popd ps pushd pwd readlink
    realpath rev seq sha1sum sha256sum sha512sum shasum sleep stat strings tac tail tr true type
    uname wc which whoami`),
);

/** Their `--version` runs nothing of the project's, and fetches nothing. */
const VERSIONED = list("bash clang cmake deno gcc java make node npm perl php python python3 ruby");

const SYSTEM_FOLDER = /^(\/usr)?\/bin$/;
/** Names in lower case are by custom the script's own, apart from zsh's lists of folders. */
const HARMLESS_VARIABLE = /^(LC_[A-Z]+|LANG|TZ|NO_COLOR|COLUMNS|(?!\w*path$)[a-z][a-z\d_]*)$/;

/** `--` is not believed, as it may be the value of an option that we do not know. */
function lacks(args: Arg[], forbidden: string, valued = ""): boolean {
  return !args.some((arg) => hasOption(parseArgs([arg], valued), forbidden));
}

function without(forbidden: string, valued = ""): Check {
  return (args) => lacks(args, forbidden, valued);
}

/** A second operand would be written to. */
function withOneOperand(valued: string): Check {
  return (args) => {
    const { operands } = parseArgs(args, valued, { stopsAtOperand: true });
    return operands.length <= 1 && operands.every(({ kind }) => kind === "literal");
  };
}

function hasOnly({ options }: Parsed, allowed: string): boolean {
  return options.every(({ name }) => list(allowed).includes(name));
}

// A bracket may hide a slash from sed, so one that holds a slash is not understood here.
const SED_TEXT = String.raw`(?:[^/\\\n[]|\\.|\[[^\]/\\\n[]+\])*`;
const SED_ADDRESS = String.raw`(?:\d+(?:~\d+)?|\$|\+\d+|/${SED_TEXT}/I?)`;
const SED_ACTION = `(?:[pdqn=]|s/${SED_TEXT}/${SED_TEXT}/[gpiI\\d]*)`;
const SED_COMMAND = new RegExp(
  String.raw`[\s;]*(?:${SED_ADDRESS}(?:,${SED_ADDRESS})? *!? *)?(?:\{|(?:${SED_ACTION}|\}) *(?=[;}\n]|$))`,
  "gy",
);

function sed(args: Arg[]): boolean {
  const parsed = parseArgs(args, SED_VALUED);
  const given = valuesOf(parsed, "-e --expression");
  const scripts = given.length > 0 ? given : parsed.operands.slice(0, 1);

  const onlyPrints = ({ text, kind }: Arg): boolean =>
    kind === "literal" && /^[\s;]*$/.test(text.replace(SED_COMMAND, ""));
  const allowed = "-n -E -r -s -z -u -e --expression --quiet --silent --regexp-extended";
  return hasOnly(parsed, allowed) && scripts.every(onlyPrints);
}

function awk(args: Arg[]): boolean {
  const parsed = parseArgs(args, "-F -v");
  const [program] = parsed.operands;
  if (program?.kind !== "literal" || !hasOnly(parsed, "-F -v")) return false;

  const text = program.text.replaceAll("||", "");
  const mayRedirect = text.includes("print") && text.includes(">", text.indexOf("print"));
  return !mayRedirect && !/system|getline|ARG[VC]|[|@]|\\\n/.test(text);
}

/** What `-exec` runs is a step of its own. */
function find(args: Arg[]): boolean {
  return !args.some(({ text }) => text === "-delete" || FIND_WRITES.includes(text));
}

function date(args: Arg[]): boolean {
  const parsed = parseArgs(args, "-d -r --date");
  const onlyFormats = parsed.operands.every(({ text }) => text.startsWith("+"));
  return onlyFormats && hasOnly(parsed, "-u -d -r -R -I --date --utc --iso-8601");
}

const GIT_READERS = list(`blame cat-file check-ignore count-objects describe diff diff-tree
  for-each-ref grep log ls-files ls-tree merge-base name-rev rev-list rev-parse shortlog show
  show-ref status version`);
const GIT_FILTERS = "--contains --no-contains --merged --no-merged --points-at";

/** `git branch` and `git tag` create what they are given, unless they are told to list. */
function listsRefs(args: Arg[]): boolean {
  const parsed = parseArgs(args, "--sort --format");
  const listing = `-l --list ${GIT_FILTERS}`;
  const display = "-a -r -v -n --all --remotes --verbose --show-current --sort --format --no-color";
  const isListing = parsed.operands.length === 0 || hasOption(parsed, listing);
  return isListing && hasOnly(parsed, `${listing} ${display}`);
}

function readsConfig(args: Arg[]): boolean {
  const parsed = parseArgs(args, "", { stopsAtOperand: true });
  const getting = "-l --list --get --get-all --get-regexp";
  const [first, ...more] = parsed.operands;
  const namesOneKey = first?.kind === "literal" && first.text.includes(".") && more.length === 0;
  const isGetting = namesOneKey || hasOption(parsed, getting);
  return isGetting && hasOnly(parsed, `${getting} --global --local --system --show-origin`);
}

/** `""` stands for no argument at all. */
function startsWith(...actions: string[]): Check {
  return ([first]) => actions.includes(first?.text ?? "");
}

const GIT_CHECKS = new Map<string, Check>([
  ["branch", listsRefs],
  ["tag", listsRefs],
  ["config", readsConfig],
  ["remote", (args) => startsWith("", "get-url")(args.filter(({ text }) => text !== "-v"))],
  ["reflog", startsWith("", "show")],
  ["stash", startsWith("list", "show")],
  ["submodule", startsWith("", "status")],
  ["worktree", startsWith("list")],
]);

function git(args: Arg[]): boolean {
  const { own, subcommand, rest } = parseGit(args);
  if (!hasOnly(own, "-C -P --no-pager --no-optional-locks --version")) return false;
  if (!subcommand) return true;

  const { text } = subcommand;
  if (!lacks(rest, "--output --ext-diff --open-files-in-pager --help")) return false;
  if (text === "grep" && !lacks(rest, "-O", "-e")) return false;
  return GIT_READERS.includes(text) || GIT_CHECKS.get(text)?.(rest) === true;
}

const CHECKS = new Map<string, Check>([
  ...Object.entries({ sed, awk, find, date, git }),
  ["sort", without("-o --output --compress-program", "-k -t")],
  ["uniq", withOneOperand("-f -s -w")],
  ["xxd", withOneOperand("-l -s -c -g")],
  ["rg", without("--pre --hostname-bin")],
  ["fd", without("-x -X --exec --exec-batch", "-e -t -E")],
  ["tree", without("-o -R")],
  ["file", without("-C --compile")],
  ["printf", without("-v")],
  ["test", without("-v")],
  ["[", without("-v")],
  ["command", startsWith("-v", "-V")],
]);

export function onlyReads({ words, place, isPlainWrapper }: Step): boolean {
  const [program, ...args] = words;
  if (program?.kind !== "literal") return false;

  const name = path.basename(program.text);
  if (name !== program.text && !SYSTEM_FOLDER.test(path.dirname(program.text))) return false;
  if (HARMLESS.has(name) || isPlainWrapper) return true;

  const mayHideOption = (arg: Arg): boolean => {
    if (arg.kind !== "glob") return arg.kind === "unknown";
    return locate(arg, place).files.some((file) => path.basename(file).startsWith("-"));
  };
  if (args.some(mayHideOption)) return false;

  if (VERSIONED.includes(name)) return args.length === 1 && args[0]?.text === "--version";
  return CHECKS.get(name)?.(args) === true;
}

/** What, apart from its commands, keeps a script from counting as one that only reads. */
export function doubtAbout(script: Script): string | undefined {
  if (script.isOpaque) return "part of it is known only when it runs";
  if (script.evaluates) return "it has arithmetic, [[ ]] or an expansion that could run a command";

  const variable = script.assigns.find((name) => !HARMLESS_VARIABLE.test(name));
  if (variable) return `it sets ${variable}, which can change what a program does`;

  const mayConnect = ({ text, kind }: Arg): boolean =>
    kind === "unknown" || /^\/dev\/(tcp|udp)/.test(text);
  const input = script.redirections.find(({ target, isOutput }) => !isOutput && mayConnect(target));
  return input && `it takes input from ${input.target.text}`;
}

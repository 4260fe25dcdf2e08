// Programs that run a command which their arguments or their input name.
import path from "node:path";
import { hasOption, isOption, list, parseArgs, parseGit, valuesOf } from "./options.ts";
import { type Arg, literal, textOf, UNSEEN } from "./words.ts";

/** What a program runs. */
export interface Inner {
  /** Each needs leave to run, like any other command. */
  commands?: Arg[][];
  /** What a launcher may run. Only deny and ask rules look at these. */
  guesses?: Arg[][];
  /** Shell source. */
  scripts?: Arg[];
  /** It runs its standard input as shell source. */
  runsInput?: boolean;
  /** The folder that it changes to first. */
  folder?: Arg;
  /** The variables that it sets. */
  assigns?: string[];
  /** It does nothing of its own, so whatever allows the inner command allows it too. */
  isPlain?: boolean;
}

type Unwrap = (args: Arg[]) => Inner;

const FIND_RUNS = list("-exec -execdir -ok -okdir");

const SHELL = /^(ba|z|da|k|a|fi)?sh$/;
const ASSIGNMENT = /^\w+=/;
const STANDARD_INPUT = /^(-|\/dev\/stdin|\/dev\/fd\/0)$/;
const LEADING = { stopsAtOperand: true };
const MOST_GUESSES = 12;

/** For a wrapper whose options we know. `skipped` operands of its own precede the command. */
function plain(valued = "", skipped = 0): Unwrap {
  return (args) => {
    const { operands } = parseArgs(args, valued, LEADING);
    return { commands: [operands.slice(skipped)], isPlain: true };
  };
}

/** For one whose options we do not know: the word after an option may be its value, or not. */
function launcher(skipped = 0): Unwrap {
  return (args) => {
    const guesses: Arg[][] = [];
    let certain = 0;
    for (const [at, arg] of args.entries()) {
      if (isOption(arg) || ASSIGNMENT.test(arg.text)) continue;
      guesses.push(args.slice(at));

      const mayBeValue = /^-[^=]*[^-=]$/.test(args[at - 1]?.text ?? "");
      if (!mayBeValue) certain++;
      if (certain > skipped || guesses.length === MOST_GUESSES) break;
    }
    return { guesses };
  };
}

/** For `su -c "…"` and its like. */
function withScriptOption(args: Arg[]): Inner {
  return { scripts: valuesOf(parseArgs(args, "-c --command"), "-c --command") };
}

function env(args: Arg[]): Inner {
  const parsed = parseArgs(args, "-u -C -S -a --unset --chdir --split-string --argv0", LEADING);
  const words = parsed.operands.filter(({ text }, at) => at > 0 || text !== "-");
  const start = words.findIndex(({ text }) => !ASSIGNMENT.test(text));
  const command = start < 0 ? [] : words.slice(start);
  const assigns = words.slice(0, words.length - command.length).map(({ text }) => text);

  const [split] = valuesOf(parsed, "-S --split-string");
  if (split) return { scripts: [joined([split, ...words])] };
  return {
    commands: [command],
    folder: valuesOf(parsed, "-C --chdir").at(-1),
    assigns: assigns.map((text) => text.slice(0, text.indexOf("="))),
    isPlain: parsed.options.length === 0,
  };
}

function time(args: Arg[]): Inner {
  const parsed = parseArgs(args, "-f -o --format --output", LEADING);
  return { commands: [parsed.operands], isPlain: !hasOption(parsed, "-o --output") };
}

function command(args: Arg[]): Inner {
  const parsed = parseArgs(args, "", LEADING);
  return hasOption(parsed, "-v -V") ? {} : { commands: [parsed.operands], isPlain: true };
}

function xargs(args: Arg[]): Inner {
  const valued =
    "-a -d -E -I -J -L -n -P -R -S -s --arg-file --delimiter --max-args --max-procs " +
    "--max-chars --process-slot-var";
  const parsed = parseArgs(args, valued, LEADING);
  const words = parsed.operands.length > 0 ? parsed.operands : [literal("echo")];

  const marks = ["{}", ...valuesOf(parsed, "-I -J --replace").map(({ text }) => text)];
  const isPlain = parsed.options.every(({ name }) =>
    /^(-[0dILnPrt]|--null|--no-run-if-empty)$/.test(name),
  );
  return { commands: [[...filledIn(words, marks), UNSEEN]], isPlain };
}

/** A word that holds one of the marks is replaced at run time. */
function filledIn(words: Arg[], marks: string[]): Arg[] {
  const isMarked = ({ text }: Arg): boolean => marks.some((mark) => text.includes(mark));
  return words.map((word) => (isMarked(word) ? { ...word, kind: "unknown" } : word));
}

function find(args: Arg[]): Inner {
  const commands: Arg[][] = [];
  let current: Arg[] | undefined;
  for (const arg of args) {
    const isEnd = arg.text === ";" || (arg.text === "+" && current?.at(-1)?.text === "{}");
    if (isEnd) current = undefined;
    else if (current) current.push(arg);
    else if (FIND_RUNS.includes(arg.text)) {
      current = [];
      commands.push(current);
    }
  }

  const changesFolder = args.some(({ text }) => text === "-execdir" || text === "-okdir");
  const folder = changesFolder ? UNSEEN : undefined;
  return { commands: commands.map((words) => filledIn(words, ["{}"])), folder };
}

function fd(args: Arg[]): Inner {
  const at = args.findIndex(({ text }) => /^(-[a-zA-Z]*[xX]|--exec|--exec-batch)$/.test(text));
  return at < 0 ? {} : { commands: [[...args.slice(at + 1), UNSEEN]] };
}

function flock(args: Arg[]): Inner {
  const valued = "-w -E --wait --timeout --conflict-exit-code";
  const [, ...words] = parseArgs(args, valued, LEADING).operands;
  const isScript = words[0] !== undefined && isOption(words[0]);
  return isScript ? withScriptOption(words) : { commands: [words] };
}

function shell(args: Arg[]): Inner {
  let at = 0;
  let letters = "";
  for (; /^[-+]./.test(args[at]?.text ?? ""); at++) {
    const { text } = args[at] as Arg;
    if (!text.startsWith("--")) letters += text;
    if (/^(--rcfile|--init-file|[-+]\w*[oO]\w*)$/.test(text)) at++;
  }

  if (letters.includes("c")) return { scripts: [args[at] ?? UNSEEN] };
  if (args.some(({ text }) => text === "--version")) return {};
  return letters.includes("s") ? { runsInput: true } : source(args.slice(at));
}

/** `sh deploy.sh` counts as `deploy.sh`. */
function source(args: Arg[]): Inner {
  const [file] = args;
  if (!file || STANDARD_INPUT.test(file.text)) return { runsInput: true };
  return file.text.startsWith("<(") ? { scripts: [file] } : { guesses: [args] };
}

function git(args: Arg[]): Inner {
  const { subcommand, rest } = parseGit(args);
  const action = rest.findIndex((arg) => !isOption(arg));
  const after = rest.slice(action + 1);

  switch (`${subcommand?.text} ${rest[action]?.text}`) {
    case "submodule foreach":
      return { scripts: [joined(parseArgs(after, "", LEADING).operands)], folder: UNSEEN };
    case "bisect run":
      return { commands: [after] };
  }
  if (subcommand?.text !== "rebase") return {};
  return { scripts: valuesOf(parseArgs(rest, "-x --exec"), "-x --exec") };
}

/** For `npm exec …`, `uv run …` and their like. */
function runner(subcommands: string): Unwrap {
  return (args) => {
    const at = args.findIndex(({ text }) => list(subcommands).includes(text));
    return at < 0 ? {} : launcher()(args.slice(at + 1));
  };
}

function joined(args: Arg[]): Arg {
  const isLiteral = args.every(({ kind }) => kind !== "unknown");
  return { ...literal(textOf(args)), kind: isLiteral ? "literal" : "unknown" };
}

function each(names: string, unwrap: Unwrap): [string, Unwrap][] {
  return list(names).map((name) => [name, unwrap]);
}

const WRAPPERS = new Map<string, Unwrap>([
  ...Object.entries({ env, time, command, xargs, find, fd, fdfind: fd, flock, git, source }),
  [".", source],
  ["builtin", plain()],
  ["exec", (args) => ({ commands: [parseArgs(args, "-a", LEADING).operands] })],
  ["nice", plain("-n --adjustment")],
  ["stdbuf", plain("-i -o -e --input --output --error")],
  ...each("timeout gtimeout", plain("-k -s --kill-after --signal", 1)),
  ...each("nohup setsid busybox", (args) => ({ ...plain()(args), isPlain: false })),
  ["eval", (args) => ({ scripts: [joined(args)] })],
  [
    "trap",
    (args) => ({ scripts: parseArgs(args).operands.slice(0, -1).slice(0, 1), folder: UNSEEN }),
  ],
  ["watch", (args) => ({ scripts: [joined(parseArgs(args, "-n --interval", LEADING).operands)] })],
  ...each("su script sg", withScriptOption),
  ["runuser", (args) => ({ ...withScriptOption(args), ...launcher()(args) })],
  ...each("sudo doas pkexec ionice unshare nsenter strace ltrace valgrind", launcher()),
  ...each("caffeinate unbuffer chronic fakeroot xvfb-run systemd-run prlimit parallel", launcher()),
  ...each("npx pnpx bunx uvx cross-env dotenv entr", launcher()),
  ...each("chroot chrt taskset faketime", launcher(1)),
  ...each("npm pnpm yarn bun bundle mise asdf", runner("exec x dlx")),
  ...each("uv poetry pipenv pdm pipx hatch conda mamba micromamba", runner("run")),
]);

export function innerOf([program, ...args]: Arg[]): Inner {
  const name = path.basename(program?.text ?? "");
  const unwrap = SHELL.test(name) ? shell : WRAPPERS.get(name);
  return unwrap?.(args) ?? {};
}

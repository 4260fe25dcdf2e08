// Reads shell source into the commands that it would run, and the folder of each.
import { homedir } from "node:os";
import { type AndOr, type Command, parse, type Redirection, type SyntaxNode } from "unbash";
import { isRecord } from "../../../support/schema.ts";
import { parseArgs, parseGit } from "./options.ts";
import { either, enter, HOME, isFolder, type Place } from "./place.ts";
import { type Arg, argOf, literal, UNSEEN, type Variables } from "./words.ts";
import { innerOf } from "./wrappers.ts";

/** One simple command. */
export interface Step {
  /** Never empty. */
  words: Arg[];
  place: Place;
  /** The command that runs this one, such as `find … -exec`. */
  wrapper?: Step;
  /** A launcher may run it, or it may be only some of the launcher's arguments. */
  isGuess: boolean;
  /** It only passes on to a command that is another step. */
  isPlainWrapper: boolean;
}

export interface Script {
  steps: Step[];
  redirections: { target: Arg; place: Place; isOutput: boolean }[];
  /** The names of the variables that it sets. */
  assigns: string[];
  /** It has arithmetic or a like expansion, in which the shell may run a variable's content. */
  evaluates: boolean;
  /** Some part could not be parsed, or names what it runs only at run time. */
  isOpaque: boolean;
}

/** How a command came to be run. */
interface Origin {
  depth: number;
  wrapper?: Step;
  isGuess: boolean;
}

const DESCRIPTOR = /^(\d+-?|-)$/;
const STREAM_OR_PROCESS = /^(\/dev\/(null|stdin|stdout|stderr)$|[<>]\()/;
const EVALUATING = /^(Arithmetic|TestCommand|Coproc|Select|FileDescriptorVariable)/;
const DEEPEST = 8;
const MOST_NODES = 200_000;

export function readScript(source: string, folder: string): Script {
  const reader = new Reader(folder);
  reader.readSource(source);
  return reader.script;
}

class Reader {
  readonly script: Script = {
    steps: [],
    redirections: [],
    assigns: [],
    evaluates: false,
    isOpaque: false,
  };
  private place: Place;
  /** Where the shell still is if its latest `cd` failed. */
  private ifFailed: Place | undefined;
  /** Everywhere that it has been, for `cd -` and `popd`. */
  private visited: Place;
  private origin: Origin = { depth: 0, isGuess: false };
  private nodesRead = 0;
  private readonly variables: Variables = new Map([["HOME", [homedir()]]]);
  private readonly functions = new Map<string, SyntaxNode>();

  constructor(folder: string) {
    this.place = { folders: [folder], isLost: false };
    this.visited = this.place;
  }

  readSource(source: string): void {
    try {
      this.read(parse(source));
    } catch {
      this.script.isOpaque = true;
    }
  }

  private read(node: SyntaxNode): void {
    this.spend(1);
    if ("errors" in node && node.errors?.length) this.script.isOpaque = true;
    if (evaluates(node)) this.script.evaluates = true;

    const readInside = (): void => this.readAll(childrenOf(node));
    switch (node.type) {
      case "Command":
        this.readCommand(node);
        break;
      case "Statement":
        if (node.background) this.inSubshell(readInside);
        else readInside();
        this.allowForFailure();
        break;
      case "AndOr":
        this.readAndOr(node);
        break;
      case "Pipeline":
        if (node.commands.length === 1) readInside();
        else for (const command of node.commands) this.inSubshell(() => this.read(command));
        break;
      case "Subshell":
      case "CommandExpansion":
      case "ProcessSubstitution":
        this.inSubshell(readInside);
        break;
      case "Redirected":
        this.readAll([...node.redirects, node.command]);
        break;
      case "Redirect":
        this.addRedirection(node);
        readInside();
        break;
      case "Assignment":
        readInside();
        this.assign(node.name, node.value.type === "Word" ? [this.argOf(node.value)] : []);
        if (node.index) this.script.evaluates = true;
        break;
      case "Function":
        this.functions.set(node.name.value, node.body);
        this.inSubshell(readInside);
        break;
      case "If":
      case "Case":
        this.readBranches(childrenOf(node));
        break;
      case "For":
        this.assign(node.name.value, node.wordlist?.map((word) => this.argOf(word)) ?? []);
        this.readLoop(readInside);
        break;
      case "While":
      case "ArithmeticFor":
        this.readLoop(readInside);
        break;
      default:
        readInside();
    }
  }

  /** Wrappers and functions multiply what there is to read, so the total is limited. */
  private spend(nodes: number): void {
    this.nodesRead += nodes;
    if (this.nodesRead > MOST_NODES) throw new RangeError("The script is too long to check.");
  }

  private readAll(nodes: readonly SyntaxNode[]): void {
    for (const node of nodes) this.read(node);
  }

  private inSubshell(read: () => void): void {
    const { place, ifFailed } = this;
    this.ifFailed = undefined;
    read();
    this.place = place;
    this.ifFailed = ifFailed;
  }

  private allowForFailure(): void {
    if (this.ifFailed) this.place = either(this.place, this.ifFailed);
    this.ifFailed = undefined;
  }

  /** The list may end after any of its commands. */
  private readAndOr({ commands, operators }: AndOr): void {
    const ends: Place[] = [];
    for (const [at, command] of commands.entries()) {
      this.read(command);
      ends.push(this.place);
      if (operators[at] !== "||") continue;

      this.place = either(...ends);
      this.allowForFailure();
    }
    this.place = either(...ends);
  }

  /** Any of them may be skipped. */
  private readBranches(branches: SyntaxNode[]): void {
    for (const branch of branches) {
      const before = this.place;
      this.read(branch);
      this.place = either(before, this.place);
    }
  }

  /** A body that changes folder starts its later rounds somewhere else. */
  private readLoop(readBody: () => void): void {
    const before = this.place;
    readBody();
    if (this.place.folders.every((folder) => before.folders.includes(folder))) return;

    this.place = { ...either(before, this.place), isLost: true };
    readBody();
  }

  private argOf(word: Parameters<typeof argOf>[0]): Arg {
    this.variables.set("PWD", this.place.folders);
    return argOf(word, this.variables);
  }

  private assign(name: string, values: Arg[]): void {
    this.script.assigns.push(name);
    this.variables.set(
      name,
      values.flatMap(({ guesses }) => guesses),
    );
  }

  private addRedirection({ operator, target }: Extract<Redirection, { type: "Redirect" }>): void {
    if (!target || STREAM_OR_PROCESS.test(target.value)) return;
    if (operator.endsWith("&") && DESCRIPTOR.test(target.value)) return;

    const isOutput = operator.includes(">");
    this.script.redirections.push({ target: this.argOf(target), place: this.place, isOutput });
  }

  private readCommand(command: Command): void {
    const { name, prefix, suffix, args, redirects } = command;
    this.readAll([...prefix, ...(name ? [name] : []), ...suffix]);
    if (!name) return;

    const words = args.map((arg) => (arg.type === "Word" ? this.argOf(arg) : literal(arg.text)));
    const program = name.value === "[" ? literal("[") : this.argOf(name);
    this.addStep([program, ...words], this.inputOf(redirects));
  }

  /** The text of a here-document or here-string. */
  private inputOf(redirects: readonly Redirection[]): Arg {
    const last = redirects.findLast(({ operator }) => operator.startsWith("<"));
    if (last?.type === "HereString" && last.target) return this.argOf(last.target);
    if (last?.type !== "HereDoc") return UNSEEN;

    // Without quotes round the delimiter, the outer shell takes one level of backslashes away.
    const { text } = last.body;
    return literal(last.delimiter?.quoted ? text : text.replace(/\\([$`\\])/g, "$1"));
  }

  private addStep(words: Arg[], input: Arg): void {
    const [program] = words;
    if (!program) return;

    this.spend(words.length);
    const inner = innerOf(words);
    const { wrapper, isGuess } = this.origin;
    const passesOn = inner.isPlain === true && inner.commands?.[0]?.[0] !== undefined;
    const isPlainWrapper = passesOn && !program.text.includes("/");
    const step: Step = { words, place: this.place, wrapper, isGuess, isPlainWrapper };
    this.script.steps.push(step);
    this.script.assigns.push(...(inner.assigns ?? []));
    if (!isGuess && hidesWhatItRuns(words)) this.script.isOpaque = true;

    const readInner = (): void => {
      if (inner.folder) this.place = enter(this.place, inner.folder);
      for (const command of inner.commands ?? [])
        this.within(step, false, () => this.addStep(command, input));
      for (const guess of inner.guesses ?? [])
        this.within(step, true, () => this.addStep(guess, input));

      const sources = inner.runsInput ? [input] : (inner.scripts ?? []);
      for (const source of sources) this.within(step, false, () => this.readInnerSource(source));
    };
    const sharesShell = ["eval", "builtin", "command", "source", "."].includes(program.text);
    if (sharesShell) readInner();
    else this.inSubshell(readInner);

    const body = this.functions.get(program.text);
    if (body) this.within(step, false, () => this.read(body));
    this.followMove(words);
  }

  private readInnerSource(source: Arg): void {
    if (source === UNSEEN) this.script.isOpaque = true;
    else this.readSource(source.text);
  }

  private within(wrapper: Step, isGuess: boolean, read: () => void): void {
    const outer = this.origin;
    if (outer.depth >= DEEPEST) {
      this.script.isOpaque = true;
      return;
    }

    this.origin = { depth: outer.depth + 1, wrapper, isGuess: isGuess || outer.isGuess };
    try {
      read();
    } finally {
      this.origin = outer;
    }
  }

  private followMove([program, ...args]: Arg[]): void {
    if (!["cd", "pushd", "popd"].includes(program?.text ?? "")) return;

    const [target] = parseArgs(args).operands;
    const usesStack = program?.text !== "cd" && (!target || /^\+\d/.test(target.text));
    const goesBack = usesStack || target?.text === "-";
    const next = goesBack ? this.visited : enter(this.place, target ?? HOME);

    if (!next.folders.every(isFolder))
      this.ifFailed = either(this.ifFailed ?? this.place, this.place);
    this.visited = either(this.visited, this.place);
    this.place = next;
  }
}

function hidesWhatItRuns([program, ...args]: Arg[]): boolean {
  if (program?.kind !== "literal") return true;
  return program.text === "git" && parseGit(args).subcommand?.kind === "unknown";
}

function evaluates(node: SyntaxNode): boolean {
  if (node.type !== "ParameterExpansion") return EVALUATING.test(node.type);
  return node.text !== `\${${node.parameter}}`;
}

/** The parser works out some fields only when they are asked for. `toJSON` asks for all. */
function childrenOf(node: SyntaxNode): SyntaxNode[] {
  const fields = (node as { toJSON?(): object }).toJSON?.() ?? node;
  const isNode = (value: unknown): value is SyntaxNode => isRecord(value) && "type" in value;
  return Object.values(fields).flat().filter(isNode);
}

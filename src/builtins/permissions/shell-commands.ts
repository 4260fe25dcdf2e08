import path from "node:path";
import { type Command, parse, type Word } from "unbash";
import { isRecord } from "../../support/schema.ts";

export interface Script {
  /**
   * Each simple command: first as written, then as it would read without its wrappers and its
   * program's folder.
   */
  commands: string[][];
  /** Where output is redirected to. A name that is worked out at run time is not known. */
  written: { file: string; isKnown: boolean }[];
  /** Some part could not be parsed, or names its program only at run time. */
  isOpaque: boolean;
}

type SyntaxNode = Record<string, unknown>;

/** Programs that run another one, which their arguments name. */
const WRAPPERS = new Set([
  "builtin",
  "busybox",
  "command",
  "doas",
  "env",
  "exec",
  "find",
  "nice",
  "nohup",
  "setsid",
  "stdbuf",
  "sudo",
  "time",
  "timeout",
  "watch",
  "xargs",
]);
const SHELLS = /^(ba|z|da|k)?sh$/;
const SCRIPT_FLAG = /^-\w*c$/;
const DESCRIPTOR = /^(\d+-?|-)$/;
const STREAM_OR_PROCESS = /^(\/dev\/(null|stdout|stderr)$|>\()/;
const LITERAL_PARTS = new Set(["Literal", "SingleQuoted", "AnsiCQuoted"]);
const MOST_WRAPPED_WORDS = 40;
const DEEPEST = 8;

export function readScript(source: string): Script {
  const script: Script = { commands: [], written: [], isOpaque: false };
  addSource(source, script, 0);
  return script;
}

function addSource(source: string, script: Script, depth: number): void {
  if (depth > DEEPEST) {
    script.isOpaque = true;
    return;
  }

  try {
    forEachNode(parse(source), (node) => addNode(node, script, depth));
  } catch {
    script.isOpaque = true;
  }
}

/** The parser works out some fields only when they are asked for. Serialising asks for all. */
function forEachNode(tree: unknown, visit: (node: SyntaxNode) => void): void {
  JSON.stringify(tree, function (this: SyntaxNode, key, plain) {
    const node = this[key];
    if (isRecord(node)) visit(node);
    return plain;
  });
}

function addNode(node: SyntaxNode, script: Script, depth: number): void {
  if (Array.isArray(node.errors) && node.errors.length > 0) script.isOpaque = true;
  if (node.type === "Command") addCommand(node as unknown as Command, script, depth);

  const file = outputFileOf(node);
  if (file) script.written.push({ file: file.value, isKnown: isLiteral(file) });
}

function outputFileOf(node: SyntaxNode): Word | undefined {
  const target = node.target as Word | undefined;
  const isOutput = typeof node.operator === "string" && node.operator.includes(">");
  if (!isOutput || !target) return undefined;

  const notAFile = node.operator === ">&" ? DESCRIPTOR : STREAM_OR_PROCESS;
  return notAFile.test(target.value) ? undefined : target;
}

function addCommand({ name, suffix }: Command, script: Script, depth: number): void {
  if (!name) return;
  if (!isLiteral(name) && name.value !== "[") script.isOpaque = true;

  const args = suffix.filter((item) => item.type === "Word").map(({ value }) => value);
  const words = [name.value, ...args];
  const forms = unwrappedForms(words);
  script.commands.push([words, ...forms].map((form) => form.join(" ")));

  for (const form of forms) addInnerScript(form, script, depth + 1);
}

/** We do not know each wrapper's options, so any word after one may start the real command. */
function unwrappedForms(words: string[]): string[][] {
  const isWrapped = WRAPPERS.has(path.basename(words[0] ?? ""));
  const programs = words.slice(0, isWrapped ? MOST_WRAPPED_WORDS : 1);
  return programs.map((program, at) => [path.basename(program), ...words.slice(at + 1)]);
}

/** Adds what a command hands to `eval` or to another shell. */
function addInnerScript([program = "", ...args]: string[], script: Script, depth: number): void {
  if (program === "eval") addSource(args.join(" "), script, depth);
  if (!SHELLS.test(program)) return;

  const flagAt = args.findIndex((arg) => SCRIPT_FLAG.test(arg));
  const takesUnseenInput = args.every((arg) => arg.startsWith("-"));
  if (flagAt >= 0) addSource(args[flagAt + 1] ?? "", script, depth);
  else if (takesUnseenInput) script.isOpaque = true;
}

function isLiteral(word: { parts?: readonly { type: string }[] | undefined }): boolean {
  return (word.parts ?? []).every((part) => {
    if (part.type === "DoubleQuoted") return isLiteral(part as object);
    return LITERAL_PARTS.has(part.type);
  });
}

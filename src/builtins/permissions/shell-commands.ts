import path from "node:path";
import { type Command, parse, type Word } from "unbash";
import { isRecord } from "../../support/schema.ts";

export interface Script {
  /** Each simple command: first as written, then as it would read without its wrappers and its program's folder. */
  commands: string[][];
  /** The files that output is redirected to. One is not known when its name is worked out at run time. */
  written: { file: string; isKnown: boolean }[];
  /** Some part could not be parsed, or names its program only at run time. */
  isOpaque: boolean;
}

const WRAPPERS =
  /^(sudo|doas|env|command|builtin|exec|time|timeout|nice|nohup|setsid|stdbuf|xargs|watch|find|busybox)$/;
const SHELLS = /^(ba|z|da|k)?sh$/;
const LITERAL_PARTS = new Set(["Literal", "SingleQuoted", "AnsiCQuoted"]);
const MOST_WRAPPED_WORDS = 40;
const DEEPEST = 8;

function isLiteral(word: { parts?: readonly { type: string }[] | undefined }): boolean {
  return (word.parts ?? []).every(
    (part) =>
      LITERAL_PARTS.has(part.type) || (part.type === "DoubleQuoted" && isLiteral(part as object)),
  );
}

export function readScript(
  source: string,
  script: Script = { commands: [], written: [], isOpaque: false },
  depth = 0,
): Script {
  try {
    if (depth > DEEPEST) throw new RangeError("nested too deeply");
    // The parser works out some fields only when they are asked for. Serialising asks for all of them.
    JSON.stringify(parse(source), function (this: Record<string, unknown>, key, plain) {
      const node = this[key];
      if (isRecord(node)) visit(node, script, depth);
      return plain;
    });
  } catch {
    script.isOpaque = true;
  }
  return script;
}

function visit(node: Record<string, unknown>, script: Script, depth: number): void {
  if (Array.isArray(node.errors) && node.errors.length > 0) script.isOpaque = true;
  if (node.type === "Command") addCommand(node as unknown as Command, script, depth);
  const target = node.target as Word | undefined;
  const isOutput = typeof node.operator === "string" && node.operator.includes(">");
  const notAFile = node.operator === ">&" ? /^(\d+-?|-)$/ : /^(\/dev\/(null|stdout|stderr)$|>\()/;
  if (isOutput && target && !notAFile.test(target.value))
    script.written.push({ file: target.value, isKnown: isLiteral(target) });
}

function addCommand({ name, suffix }: Command, script: Script, depth: number): void {
  if (!name) return;
  if (!isLiteral(name) && name.value !== "[") script.isOpaque = true;
  const words = [name, ...suffix.filter((item) => item.type === "Word")].map(({ value }) => value);
  const starts = WRAPPERS.test(path.basename(name.value))
    ? [...words.keys()].slice(0, MOST_WRAPPED_WORDS)
    : [0];
  const forms = starts.map((at) => [path.basename(words[at] ?? ""), ...words.slice(at + 1)]);
  script.commands.push([words, ...forms].map((form) => form.join(" ")));
  for (const [program = "", ...args] of forms) {
    const flag = args.findIndex((arg) => /^-\w*c$/.test(arg));
    if (program === "eval") readScript(args.join(" "), script, depth + 1);
    else if (SHELLS.test(program) && flag >= 0) readScript(args[flag + 1] ?? "", script, depth + 1);
    // A shell without a file to run takes its commands from input that we cannot see.
    else if (SHELLS.test(program) && args.every((arg) => arg.startsWith("-")))
      script.isOpaque = true;
  }
}

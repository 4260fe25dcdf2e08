// The ways to allow more than one exact call.
import path from "node:path";
import { type Call, effectsOf } from "./call.ts";
import { isInside, realPath } from "./patterns.ts";
import { patternFor } from "./prefixes.ts";
import { commandsNotAllowed, judge } from "./rules.ts";
import type { Permissions } from "./settings.ts";
import { READING_COMMANDS } from "./syntax.ts";

export interface RuleOffer {
  label: string;
  rules: string[];
}

const MOST_PATTERNS = 3;
/** A change in one of these can alter the rules themselves, or what git runs. */
const GUARDED_FOLDERS = [".git", ".pi"];

export function allowing(permissions: Permissions, rules: string[]): Permissions {
  return { ...permissions, allow: [...permissions.allow, ...rules] };
}

/** Only offers that would have let this very call run. */
export function ruleOffers(call: Call, permissions: Permissions): RuleOffer[] {
  const commands = commandsNotAllowed(call, permissions);
  const patterns = commands.map(({ step, onlyReads }) =>
    onlyReads ? READING_COMMANDS : step && patternFor(step),
  );

  // `git status *` is worth offering beside all reading commands, and `ls *` is not.
  const [only] = commands.length === 1 ? commands : [];
  const narrow = only?.onlyReads && only.step ? patternFor(only.step) : undefined;
  const choices = narrow?.startsWith("git ") ? [[narrow], patterns] : [patterns];

  return choices
    .map((choice) => [...new Set(choice)].filter((pattern) => pattern !== undefined))
    .filter(({ length }) => length > 0 && length <= MOST_PATTERNS)
    .map(offerOf)
    .filter(({ rules }) => judge(call, allowing(permissions, rules)).action === "allow");
}

function offerOf(patterns: string[]): RuleOffer {
  const names = patterns
    .filter((pattern) => pattern !== READING_COMMANDS)
    .map((pattern) => `\`${pattern}\``);
  if (names.length < patterns.length) names.push("commands that only read");

  const label = `Always allow ${new Intl.ListFormat("en-GB").format(names)} here`;
  return { label, rules: patterns.map((pattern) => `bash(${pattern})`) };
}

/** Whether "all edits" covers the call: it only changes the project's ordinary files. */
export function isProjectEdit(call: Call): boolean {
  const { writes, runs } = effectsOf(call);
  const project = realPath(call.cwd);
  const isOrdinary = (file: string): boolean => {
    const names = path.relative(project, file).toLowerCase().split(path.sep);
    return isInside(file, project) && !names.some((name) => GUARDED_FOLDERS.includes(name));
  };
  return runs === undefined && writes.length > 0 && writes.map(realPath).every(isOrdinary);
}

import { matchesWildcard } from "../../support/text.ts";
import { type Act, type Conduct, conductOf } from "./acts.ts";
import { type Call, effectsOf, rootsOf } from "./call.ts";
import { pathTest, realPath } from "./patterns.ts";
import type { Permissions } from "./settings.ts";
import { textOf } from "./shell/words.ts";
import { parseRule, plainName, READING_COMMANDS, type Rule } from "./syntax.ts";

export type Verdict =
  | { action: "allow" }
  | { action: "deny"; reason: string; advice?: string }
  | {
      action: "ask";
      reason: string /** No rule asks: an allow rule would settle it. */;
      isForMode?: boolean;
    };

const NARROW_IT = "Name only other files and folders, or exclude that one.";

/** Deny beats ask, which beats allow, which beats the mode. */
export function judge(call: Call, permissions: Permissions): Verdict {
  const { mode, ask, deny } = permissions;
  const conduct = conductOf(call);

  const denying = firstLimit(deny, call, conduct);
  if (denying?.act.isSweep) {
    const reason = `it reaches a file that the user's rule ${denying.rule} protects`;
    return { action: "deny", reason, advice: NARROW_IT };
  }
  if (denying) return { action: "deny", reason: `the user's rule ${denying.rule} forbids it` };

  const isAllowed = isReadingTool(call, conduct) || isAllowedByRules(call, permissions, conduct);
  const writes = conduct.acts.some(({ kind }) => kind === "write");
  if (mode === "read-only" && (writes || !isAllowed)) {
    return { action: "deny", reason: "the session is in read-only mode" };
  }

  const asking = firstLimit(ask, call, conduct);
  if (asking) return { action: "ask", reason: `the rule ${asking.rule} asks first` };

  if (mayEscapeRules(permissions, call, conduct)) {
    return { action: "ask", reason: "it cannot be checked against the rules" };
  }
  if (mode === "ask" && !isAllowed && !call.isSandboxed) {
    return { action: "ask", reason: "the permission mode is ask", isForMode: true };
  }
  return { action: "allow" };
}

/** Why a call cannot be trusted to only read, within the rules. `undefined` when it can. */
export function whyNotReading(call: Call, permissions: Permissions): string | undefined {
  const conduct = conductOf(call);
  if (isReadingTool(call, conduct)) return undefined;

  const commands = conduct.acts.filter(({ kind }) => kind === "command");
  if (conduct.acts.some(({ kind }) => kind === "write")) return "it changes files";
  if (commands.length === 0) return `${call.toolName} may change something`;

  const doubt = doubtAboutReading(conduct, permissions);
  const other = commands.find(({ onlyReads }) => !onlyReads);
  if (doubt || !other) return doubt;
  return `"${textOf(other.step?.words.slice(0, 3) ?? [])}" is not known to only read`;
}

/** The commands of a call that no allow rule covers. */
export function commandsNotAllowed(call: Call, permissions: Permissions): Act[] {
  const conduct = conductOf(call);
  return actsNotAllowed(call, permissions, conduct).filter(({ kind }) => kind === "command");
}

/** Which files a search must leave out. A rule on the folder itself has had its say already. */
export function hiddenFrom(
  call: Call,
  { ask, deny }: Permissions,
): ((file: string) => boolean) | undefined {
  const { reads } = effectsOf(call);
  if (reads.length === 0) return undefined;

  const tests = [...ask, ...deny].flatMap((text) => {
    const rule = parseRule(text);
    if (!rule?.pattern || !(names(rule, "read") || names(rule, call.toolName))) return [];

    const { fits } = pathTest(rule.pattern, rootsOf(call), true);
    return reads.some((file) => fits(file) || fits(realPath(file))) ? [] : [fits];
  });
  if (tests.length === 0) return undefined;
  return (file) => [file, realPath(file)].some((name) => tests.some((fits) => fits(name)));
}

/** The first of some deny or ask rules that catches an act. */
function firstLimit(
  rules: string[],
  call: Call,
  { acts }: Conduct,
): { rule: string; act: Act } | undefined {
  for (const act of acts) {
    const rule = rules.find((text) => covers(text, call, act, { loosely: true }));
    if (rule) return { rule, act };
  }
  return undefined;
}

/**
 * Takes the tool's word, unless its effects say otherwise. Declared reads alone are not enough: a
 * tool may send what it reads elsewhere.
 */
function isReadingTool({ isReadOnly }: Call, { acts }: Conduct): boolean {
  return isReadOnly && acts.every(({ kind }) => kind === "read" || kind === "unknown");
}

function doubtAboutReading(
  { acts, doubt }: Conduct,
  { ask, deny }: Permissions,
): string | undefined {
  const readsBlindly = acts.some(({ kind, isBlind }) => kind === "read" && isBlind);
  if (!readsBlindly || !anyNames([...ask, ...deny], "read")) return doubt;
  return "the files that it reads cannot be checked against the user's rules";
}

function isAllowedByRules(call: Call, permissions: Permissions, conduct: Conduct): boolean {
  return !conduct.isOpaque && actsNotAllowed(call, permissions, conduct).length === 0;
}

/** A call that writes or runs something needs no rule for what it reads on the way. */
function actsNotAllowed(call: Call, permissions: Permissions, conduct: Conduct): Act[] {
  const own = conduct.acts.filter(({ isImplied }) => !isImplied);
  const changes = own.filter(({ kind }) => kind !== "read");
  const needed = changes.length > 0 ? changes : own;

  const isInDoubt = doubtAboutReading(conduct, permissions) !== undefined;
  const rules = permissions.allow.filter(
    (text) => !isInDoubt || parseRule(text)?.pattern !== READING_COMMANDS,
  );
  return needed.filter((act) => !rules.some((text) => covers(text, call, act, { loosely: false })));
}

/** Whether there are rules about a part of the call that cannot be seen. */
function mayEscapeRules(
  { allow, ask, deny }: Permissions,
  call: Call,
  { acts, isOpaque }: Conduct,
): boolean {
  const limits = [...ask, ...deny];
  const all = [...allow, ...limits];
  if (isOpaque && (anyNames(all, "bash") || anyNames(all, call.toolName))) return true;

  // A tool that declares nothing gives a pattern nothing to be tried on.
  const isNamedExactly = (text: string): boolean =>
    parseRule(text)?.tool === plainName(call.toolName);
  if (acts[0]?.kind === "unknown") return limits.some(isNamedExactly);

  const redirectsBlindly = acts.some(
    ({ kind, isBlind, isImplied }) => kind === "write" && isBlind && !isImplied,
  );
  return redirectsBlindly && anyNames(limits, "write");
}

function covers(text: string, call: Call, act: Act, { loosely }: { loosely: boolean }): boolean {
  const rule = parseRule(text);
  if (!rule) return false;

  if (rule.coversAllCommands && act.isInShell) return true;
  if (rule.pattern === undefined) return names(rule, call.toolName);
  if (!ruleNamesFor(act, call).some((name) => names(rule, name))) return false;

  if (rule.pattern === READING_COMMANDS) return act.onlyReads === true;
  return act.matches(rule.pattern, loosely);
}

/** The names under which a rule's pattern is tried on an act. */
function ruleNamesFor({ kind, isInShell }: Act, { toolName }: Call): string[] {
  if (kind === "unknown") return [];
  if (kind === "command") return [toolName, "bash"];
  // A shell tool's own patterns are commands, which must not be taken for paths.
  return isInShell ? [kind] : [toolName, kind];
}

function anyNames(rules: string[], tool: string): boolean {
  return rules.map(parseRule).some((rule) => rule && names(rule, tool));
}

function names(rule: Rule, tool: string): boolean {
  return matchesWildcard(rule.tool, plainName(tool));
}

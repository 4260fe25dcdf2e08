import { matchesWildcard } from "../../support/text.ts";
import { type Act, type Conduct, conductOf } from "./acts.ts";
import type { Call } from "./call.ts";
import type { Permissions } from "./settings.ts";
import { parseRule, plainName, type Rule } from "./syntax.ts";

export type Verdict = { action: "allow" } | { action: "ask" | "deny"; reason: string };

/** Deny beats ask, which beats allow, which beats the mode. */
export function judge(call: Call, permissions: Permissions): Verdict {
  const { mode, allow, ask, deny } = permissions;
  const conduct = conductOf(call);

  const denying = firstLimit(deny, call, conduct);
  if (denying) return { action: "deny", reason: `the user's rule ${denying} forbids it` };

  const isAllowed = onlyReads(call, conduct) || allowsAll(allow, call, conduct);
  const writes = conduct.acts.some(({ kind }) => kind === "write" || kind === "redirect");
  if (mode === "read-only" && (writes || !isAllowed)) {
    return { action: "deny", reason: "the session is in read-only mode" };
  }

  const asking = firstLimit(ask, call, conduct);
  if (asking) return { action: "ask", reason: `the rule ${asking} asks first` };

  if (mayEscapeRules(permissions, call, conduct)) {
    return { action: "ask", reason: "the command cannot be checked against the rules" };
  }
  if (mode === "ask" && !isAllowed && !call.isSandboxed) {
    return { action: "ask", reason: "the permission mode is ask" };
  }
  return { action: "allow" };
}

/** The first of some deny or ask rules that catches an act. */
function firstLimit(rules: string[], call: Call, { acts }: Conduct): string | undefined {
  for (const act of acts) {
    const rule = rules.find((text) => covers(text, call, act, { loosely: true }));
    if (rule) return rule;
  }
  return undefined;
}

/**
 * Takes the tool's word, unless its effects say otherwise. Declared reads alone are not enough: a
 * tool may send what it reads elsewhere.
 */
function onlyReads({ isReadOnly }: Call, { acts }: Conduct): boolean {
  return isReadOnly && acts.every(({ kind }) => kind === "read" || kind === "unknown");
}

/** A call that writes or runs something needs no rule for what it reads on the way. */
function allowsAll(rules: string[], call: Call, { acts, isOpaque }: Conduct): boolean {
  if (isOpaque) return false;

  const changes = acts.filter(({ kind }) => kind !== "read");
  const needed = changes.length > 0 ? changes : acts;
  return needed.every((act) => rules.some((text) => covers(text, call, act, { loosely: false })));
}

/** Whether there are rules about a part of the command that cannot be read. */
function mayEscapeRules({ allow, ask, deny }: Permissions, call: Call, conduct: Conduct): boolean {
  const limits = [...ask, ...deny];
  const all = [...allow, ...limits];
  const hasCommandRules = anyNames(all, "bash") || anyNames(all, call.toolName);

  if (conduct.isOpaque && hasCommandRules) return true;
  return conduct.writesBlindly === true && anyNames(limits, "write");
}

function covers(text: string, call: Call, act: Act, { loosely }: { loosely: boolean }): boolean {
  const rule = parseRule(text);
  if (!rule) return false;

  const isPartOfCommand = act.kind === "command" || act.kind === "redirect";
  if (rule.coversAllCommands && isPartOfCommand) return true;
  if (rule.pattern === undefined) return names(rule, call.toolName);

  const speaksOfAct = ruleNamesFor(act, call).some((name) => names(rule, name));
  return speaksOfAct && act.matches(rule.pattern, loosely);
}

/** The names under which a rule's pattern is tried on an act. */
function ruleNamesFor({ kind }: Act, { toolName }: Call): string[] {
  switch (kind) {
    case "read":
    case "write":
      return [toolName, kind];
    case "command":
      return [toolName, "bash"];
    case "redirect":
      // A shell tool's own patterns are commands, which must not be taken for paths.
      return ["write"];
    case "unknown":
      return [];
  }
}

function anyNames(rules: string[], tool: string): boolean {
  return rules.map(parseRule).some((rule) => rule && names(rule, tool));
}

function names(rule: Rule, tool: string): boolean {
  return matchesWildcard(rule.tool, plainName(tool));
}

import path from "node:path";
import picomatch from "picomatch";
import type { ResolvedSettings } from "../../config/settings.ts";
import { realTarget } from "../../support/files.ts";
import { resolvePath } from "../../support/paths.ts";
import { matchesWildcard } from "../../support/text.ts";
import { toolPath } from "../../tools/files.ts";
import { readScript } from "./shell-commands.ts";
import { PATH_TOOLS, parseRule, plainName } from "./syntax.ts";

export interface Call {
  toolName: string;
  input: Record<string, unknown>;
  cwd: string;
  isReadOnly: boolean;
}

export type Verdict = { action: "allow" } | { action: "ask" | "deny"; reason: string };

/** One thing that a call does: running a command, touching a path, or just being a call to that tool. */
interface Act {
  /** The tools whose rules speak of it. */
  tools: string[];
  /** `loosely` is for deny and ask rules, which should also catch it in disguise. */
  matches(pattern: string, loosely: boolean): boolean;
}

const REDIRECT = ["bash", "write"];

const isInside = (file: string, folder: string): boolean =>
  path.relative(folder, file).split(path.sep)[0] !== "..";

function pathAct(tools: string[], cwd: string, typed: string): Act {
  const literal = toolPath(cwd, typed);
  const real = realTarget(literal);
  return {
    tools,
    matches(pattern, loosely) {
      const isName = !/^~|\/./.test(pattern) && !/^\.\.?\/?$/.test(pattern);
      const { base, glob } = picomatch.scan(isName ? `**/${pattern.replace(/\/$/, "")}` : pattern);
      const root = resolvePath(cwd, base);
      const fits = glob ? picomatch([glob, `${glob}/**`], { dot: true }) : () => true;
      const isUnder = (file: string, folder: string): boolean => {
        if (isInside(file, folder)) return fits(path.relative(folder, file) || ".");
        // A bare name is refused anywhere, but allowed only inside the project.
        return isName && loosely && fits(path.relative(path.parse(file).root, file));
      };
      return isUnder(real, realTarget(root)) || (loosely && isUnder(literal, root));
    },
  };
}

function commandAct(forms: string[]): Act {
  const fits = (pattern: string, form: string): boolean =>
    matchesWildcard(pattern, form) || pattern === `${form} *`;
  return {
    tools: ["bash"],
    matches: (pattern, loosely) =>
      forms
        .slice(0, loosely ? undefined : 1)
        .some((form) => fits(pattern.replace(/:\*$/, " *"), form)),
  };
}

function actsOf({ toolName, input, cwd }: Call): {
  acts: Act[];
  isOpaque?: boolean;
  writesBlindly?: boolean;
} {
  const family = PATH_TOOLS.get(toolName);
  if (family) return { acts: [pathAct([toolName, family], cwd, String(input.path ?? "."))] };
  const whole: Act = { tools: [toolName], matches: () => false };
  if (toolName !== "bash") return { acts: [whole] };
  const { commands, written, isOpaque } = readScript(String(input.command));
  const writes = written.map(({ file, isKnown }): Act => {
    const act = pathAct(REDIRECT, cwd, file);
    return {
      ...act,
      matches: (pattern, loosely) => (isKnown || loosely) && act.matches(pattern, loosely),
    };
  });
  const acts = [...commands.map(commandAct), ...writes];
  return {
    acts: acts.length > 0 ? acts : [whole],
    isOpaque,
    writesBlindly: written.some(({ isKnown }) => !isKnown),
  };
}

function ruleFor(rules: string[], act: Act, loosely: boolean): string | undefined {
  return rules.find((text) => {
    const rule = parseRule(text);
    const names = (tool: string | undefined): boolean =>
      matchesWildcard(rule?.tool ?? "", plainName(tool ?? ""));
    if (rule?.pattern === undefined) return names(act.tools[0]);
    return (
      (act.tools === REDIRECT ? names("write") : act.tools.some(names)) &&
      act.matches(rule.pattern, loosely)
    );
  });
}

/** Deny beats ask, which beats allow, which beats the mode. To be allowed, every act of a call must be. */
export function judge(
  call: Call,
  { mode, allow, ask, deny }: ResolvedSettings["permissions"],
): Verdict {
  const { acts, isOpaque, writesBlindly } = actsOf(call);
  const firstHit = (rules: string[]): string | undefined =>
    acts.map((act) => ruleFor(rules, act, true)).find(Boolean);
  const denied = firstHit(deny);
  if (denied) return { action: "deny", reason: `the user's rule ${denied} forbids it` };
  const isAllowed =
    call.isReadOnly || (!isOpaque && acts.every((act) => ruleFor(allow, act, false)));
  const writes = acts.some(({ tools }) => tools.includes("write"));
  if (mode === "read-only" && (writes || !isAllowed))
    return { action: "deny", reason: "the session is in read-only mode" };
  const asked = firstHit(ask);
  if (asked) return { action: "ask", reason: `the rule ${asked} asks first` };
  const mention = (tool: string, rules: string[]): boolean =>
    rules.some((rule) => matchesWildcard(parseRule(rule)?.tool ?? "", tool));
  const limits = [...ask, ...deny];
  if (
    (isOpaque && mention("bash", [...allow, ...limits])) ||
    (writesBlindly && mention("write", limits))
  )
    return { action: "ask", reason: "the command cannot be checked against the rules" };
  return mode === "ask" && !isAllowed
    ? { action: "ask", reason: "the permission mode is ask" }
    : { action: "allow" };
}

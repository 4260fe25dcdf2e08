import { type Call, effectsOf, type Roots, rootsOf } from "./call.ts";
import { commandMatcher, contentMatcher, type Matcher, pathMatcher } from "./patterns.ts";
import { type Operand, operandsOf } from "./shell/operands.ts";
import { locate } from "./shell/place.ts";
import { doubtAbout, onlyReads } from "./shell/reading.ts";
import { readScript, type Script, type Step } from "./shell/script.ts";

/** One thing that a call does. Of an `unknown` one we know only the tool. */
export interface Act {
  kind: "read" | "write" | "command" | "unknown";
  matches: Matcher;
  /** It is part of a shell command. */
  isInShell?: boolean;
  /** It follows from another act, so it needs no allow rule of its own. */
  isImplied?: boolean;
  /** Its file is named only at run time. */
  isBlind?: boolean;
  /** It reaches into a folder, and `matches` goes by what is in there. */
  isSweep?: boolean;
  /** For a command. */
  step?: Step;
  onlyReads?: boolean;
}

export interface Conduct {
  /** Never empty. */
  acts: Act[];
  /** It runs a command that cannot be read in full. */
  isOpaque?: boolean;
  /** Why its commands, whichever they are, cannot count as only reading. */
  doubt?: string;
}

const matchesNothing: Matcher = () => false;

export function conductOf(call: Call): Conduct {
  const { reads, writes, runs, runsIn } = effectsOf(call);
  const roots = rootsOf(call);
  const conduct =
    runs === undefined ? { acts: [] } : conductOfScript(readScript(runs, runsIn), roots);

  const acts: Act[] = [...conduct.acts];
  for (const file of writes) acts.push({ kind: "write", matches: pathMatcher([file], roots) });
  for (const file of reads) acts.push({ kind: "read", matches: pathMatcher([file], roots) });

  if (acts.length === 0) acts.push({ kind: "unknown", matches: matchesNothing });
  return { ...conduct, acts };
}

function conductOfScript(script: Script, roots: Roots): Conduct {
  const acts = script.steps.map(commandAct);
  if (acts.length === 0) acts.push({ kind: "command", matches: matchesNothing, isInShell: true });

  const redirected = script.redirections.flatMap(({ target, place, isOutput }) =>
    fileActs({ arg: target, place, isWritten: isOutput }, roots, !isOutput),
  );
  const named = script.steps.flatMap(operandsOf).flatMap((one) => fileActs(one, roots, true));
  const { isOpaque } = script;
  return { acts: [...acts, ...redirected, ...named], isOpaque, doubt: doubtAbout(script) };
}

function commandAct(step: Step): Act {
  return {
    kind: "command",
    matches: commandMatcher(step),
    isInShell: true,
    isImplied: step.isGuess || step.isPlainWrapper,
    step,
    onlyReads: onlyReads(step),
  };
}

function fileActs(
  { arg, place, isWritten, skips }: Operand,
  roots: Roots,
  isImplied: boolean,
): Act[] {
  const { files, isKnown } = locate(arg, place);
  const matchesFiles = pathMatcher(files, roots);
  const act: Act = {
    kind: isWritten ? "write" : "read",
    // A guess at the name is enough to stop a command, and never to allow one.
    matches: (pattern, loosely) => (isKnown || loosely) && matchesFiles(pattern, loosely),
    isInShell: true,
    isImplied,
    isBlind: !isKnown,
  };

  if (!skips) return [act];
  return [act, { ...act, isSweep: true, matches: contentMatcher(files, roots, skips) }];
}

import { resolvePath } from "../../support/paths.ts";
import { type Call, effectsOf } from "./call.ts";
import { commandMatcher, type Matcher, pathMatcher } from "./patterns.ts";
import { readScript } from "./shell-commands.ts";

/** One thing that a call does. Of an `unknown` one we know only the tool. */
export interface Act {
  kind: "read" | "write" | "command" | "redirect" | "unknown";
  matches: Matcher;
}

export interface Conduct {
  /** Never empty. */
  acts: Act[];
  /** It runs a command that cannot be read in full. */
  isOpaque?: boolean;
  /** It redirects output to a file that is named only at run time. */
  writesBlindly?: boolean;
}

const matchesNothing: Matcher = () => false;

export function conductOf(call: Call): Conduct {
  const { reads, writes, runs, runsIn } = effectsOf(call);
  const conduct = runs === undefined ? { acts: [] } : conductOfCommand(runs, runsIn, call.cwd);

  const acts: Act[] = [...conduct.acts];
  for (const file of writes) acts.push({ kind: "write", matches: pathMatcher(file, call.cwd) });
  for (const file of reads) acts.push({ kind: "read", matches: pathMatcher(file, call.cwd) });

  if (acts.length === 0) acts.push({ kind: "unknown", matches: matchesNothing });
  return { ...conduct, acts };
}

/** A redirection is relative to `runsIn`, and a rule's pattern to `cwd`. */
function conductOfCommand(command: string, runsIn: string, cwd: string): Conduct {
  const { commands, written, isOpaque } = readScript(command);
  const acts = commands.map((forms): Act => ({ kind: "command", matches: commandMatcher(forms) }));

  for (const { file, isKnown } of written) {
    const matchesFile = pathMatcher(resolvePath(runsIn, file), cwd);
    // A guess at the name is enough to stop a command, and never to allow one.
    const matches: Matcher = (pattern, loosely) =>
      (isKnown || loosely) && matchesFile(pattern, loosely);
    acts.push({ kind: "redirect", matches });
  }

  if (acts.length === 0) acts.push({ kind: "command", matches: matchesNothing });
  return { acts, isOpaque, writesBlindly: written.some(({ isKnown }) => !isKnown) };
}

import { toolPath } from "../../tools/files.ts";
import { commandMatcher, type Matcher, pathMatcher } from "./patterns.ts";
import { readScript } from "./shell-commands.ts";
import { PATH_TOOLS } from "./syntax.ts";

export interface Call {
  toolName: string;
  input: Record<string, unknown>;
  cwd: string;
  isReadOnly: boolean;
}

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

export function conductOf({ toolName, input, cwd }: Call): Conduct {
  if (toolName === "bash") return conductOfCommand(String(input.command), cwd);

  const kind = PATH_TOOLS.get(toolName) as Act["kind"] | undefined;
  if (!kind) return { acts: [{ kind: "unknown", matches: matchesNothing }] };

  const file = toolPath(cwd, String(input.path ?? "."));
  return { acts: [{ kind, matches: pathMatcher(file, cwd) }] };
}

function conductOfCommand(command: string, cwd: string): Conduct {
  const { commands, written, isOpaque } = readScript(command);
  const acts = commands.map((forms): Act => ({ kind: "command", matches: commandMatcher(forms) }));

  for (const { file, isKnown } of written) {
    const matchesFile = pathMatcher(toolPath(cwd, file), cwd);
    // A guess at the name is enough to stop a command, and never to allow one.
    const matches: Matcher = (pattern, loosely) =>
      (isKnown || loosely) && matchesFile(pattern, loosely);
    acts.push({ kind: "redirect", matches });
  }

  if (acts.length === 0) acts.push({ kind: "command", matches: matchesNothing });
  return { acts, isOpaque, writesBlindly: written.some(({ isKnown }) => !isKnown) };
}

import { resolvePath } from "../support/paths.ts";

/** These two apply to subcommands and to the processes that we start, so they become variables. */
export function takeGlobalFlags(argv: string[]): string[] {
  const rest = [...argv];
  const others: string[] = [];
  const useAgentDir = (typed = ""): void => {
    process.env.PI_CODING_AGENT_DIR = resolvePath(".", typed);
  };

  while (rest.length > 0 && rest[0] !== "--") {
    const word = rest.shift() ?? "";
    if (word === "--offline") process.env.PI_OFFLINE = "1";
    else if (word.startsWith("--agent-dir=")) useAgentDir(word.slice(word.indexOf("=") + 1));
    else if (word === "--agent-dir" && rest[0]) useAgentDir(rest.shift());
    else others.push(word);
  }
  return [...others, ...rest];
}

// Rules that cannot take effect.
import { slipFor } from "../../support/text.ts";
import { asTyped, PATH_TOOLS, parseRule, plainName } from "./syntax.ts";

const OWN_TOOLS = ["bash", ...PATH_TOOLS];

/** What other agents call our tools. */
const OTHER_NAMES = new Map([
  ["bash", /^(shell|sh|zsh|exec|execute|run|command|cmd|terminal|run_shell_command)$/],
  ["read", /^(read_?file|view)$/],
  ["write", /^(write_?file|multi_?edit|edit_?file|apply_?patch)$/],
  ["find", /^glob$/],
]);

/** Programs that people name in a rule, without `bash( )` round them. */
const PROGRAM = /^(rm|mv|dd|git|sudo|curl|wget|ssh|chmod|kill|npm|docker|kubectl|terraform)$/;

/** Why a rule can match nothing, and how to mend it. `tools` are the names of those that exist. */
export function faultOf(text: string, tools: () => string[]): string | undefined {
  const rule = parseRule(text);
  if (!rule) return `Write it like ${exampleFor(text.trim())}.`;

  const { tool, pattern } = rule;
  if (/\)[\s,;]*\w+\(/.test(pattern ?? "")) return "Give each rule a string of its own.";
  if (tool === "bash") return pattern && faultOfCommand(asTyped(pattern));
  if (PATH_TOOLS.has(tool)) return pattern && faultOfPath(pattern);

  // MCP tools come and go during a session.
  const mayComeLater = tool.includes("*") || tool.startsWith("mcp__");
  if (mayComeLater || tools().some((name) => plainName(name) === tool)) return undefined;

  const [alias] = [...OTHER_NAMES].find(([, names]) => names.test(tool)) ?? [];
  const meant = alias ?? slipFor(tool, OWN_TOOLS);
  if (meant) return `Did you mean ${meant}?`;
  if (PROGRAM.test(tool)) return `Did you mean bash(${tool} ${pattern ?? "*"})?`;
  return (
    pattern && `There is no tool ${tool}. Commands go in bash( ), and paths in read( ) or write( ).`
  );
}

/** Most often the pattern is there, and the tool round it is missing. */
function exampleFor(text: string): string {
  if (/^[\w-]+( [\w*./:=-]+)+$/.test(text)) return `bash(${text.replace(/ ?\*?$/, " *")})`;
  if (/^[\w~*-]*[./][\w*./-]+$/.test(text)) return `read(${text}) or write(${text})`;
  return "bash(rm *) or write(.env)";
}

function faultOfCommand(pattern: string): string | undefined {
  const unquoted = pattern.replace(/(["']).*?\1/g, "");
  if (/\||&&|; |\*, /.test(unquoted)) {
    return "A pattern is tried on one command at a time, so give each command its own rule.";
  }
  if (/(^| |\*)>/.test(unquoted)) return "A redirection is matched by write(path).";
  if (/^\^|\\[sb]/.test(unquoted)) return "A pattern is no regular expression: only * is special.";
  return undefined;
}

function faultOfPath(pattern: string): string | undefined {
  if (pattern.startsWith("!")) return "A path cannot be negated. Name what the rule is for.";
  if (/\\\w/.test(pattern)) return "Write a path with /, not \\.";
  if (/^\$(?!\{?HOME\b)\{?[A-Z]/.test(pattern))
    return "Variables are not filled in. Write the path out.";
  if (/, /.test(pattern) && !pattern.includes("{")) return "Give each path its own rule.";
  return undefined;
}

import path from "node:path";
import { readTextFile } from "../../support/files.ts";
import { abbreviateHome, CONFIG_DIR_NAME } from "../../support/paths.ts";

const HIDDEN = "[hidden]";
/** A shorter value may well be an ordinary word of a message. */
const SHORTEST_SECRET = 8;
const SECRET_NAME = /key|token|secret|passw|credential|auth|cookie|access|refresh/i;
/** Files are searched as text, since one that cannot be parsed is the likeliest to be quoted. */
const NAMED_VALUE = /"([^"\n]+)"\s*:\s*"?([^"\n,]+)/g;
const VARIABLES_OR_HEADERS = /"(?:env|headers)"\s*:\s*\{(?:[^}"]|"[^"]*")*/g;
const VARIABLE = /\$\{?(\w+)/g;
const IN_AN_ADDRESS = /(?<=:\/\/)[^\s/@]+(?=@)|(?<=[?&][\w-]+=)[^\s&)"]+/g;
const LIKE_A_TOKEN = /(?=[A-Za-z]{0,64}\d)[A-Za-z\d]{24,}/g;

/** Returns a function that makes a line fit for a bug report. */
export function censor(cwd: string, agentDir: string, typedKey = ""): (text: string) => string {
  const files = ["auth.json", "models.json", "mcp.json"].map((name) => path.join(agentDir, name));
  files.push(path.join(cwd, CONFIG_DIR_NAME, "mcp.json"));

  const variables = Object.keys(process.env).filter((name) => SECRET_NAME.test(name));
  const found = [typedKey, ...variables.map(variableValue), ...files.flatMap(secretsInFile)];
  const secrets = found
    .map((secret) => secret.replace(/^Bearer /, "").trim())
    .filter(({ length }) => length >= SHORTEST_SECRET)
    .sort((a, b) => b.length - a.length);

  return (text) =>
    secrets
      .reduce((rest, secret) => rest.replaceAll(secret, HIDDEN), text)
      .replace(IN_AN_ADDRESS, HIDDEN)
      .replace(LIKE_A_TOKEN, HIDDEN)
      .replace(/(?<![\w.:/])\/[^\s"`:]+/g, abbreviateHome);
}

function variableValue(variable: string): string {
  return process.env[variable] ?? "";
}

function secretsInFile(file: string): string[] {
  const text = readOrNothing(file);
  const named = [...text.matchAll(NAMED_VALUE)].filter(([, name = ""]) => SECRET_NAME.test(name));
  const blocks = text.match(VARIABLES_OR_HEADERS) ?? [];
  const inBlocks = blocks.flatMap((block) => {
    const inside = block.slice(block.indexOf("{"));
    return [...inside.matchAll(NAMED_VALUE)];
  });

  const values = [...named, ...inBlocks].map(([, , value = ""]) => value);
  const referred = [...values.join(" ").matchAll(VARIABLE)].map(([, name = ""]) =>
    variableValue(name),
  );
  return [...values, ...referred];
}

/** A file that cannot be read is reported by the check that needs it. */
function readOrNothing(file: string): string {
  try {
    return readTextFile(file) ?? "";
  } catch {
    return "";
  }
}

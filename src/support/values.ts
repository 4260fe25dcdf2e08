import { type ExecException, exec } from "node:child_process";

/** `$$` or `$!`, then `${NAME}`, then `$NAME`. */
const VARIABLE = /\$([$!])|\$\{(\w+)\}|\$([A-Za-z_]\w*)/g;
const COMMAND_LIMIT_MS = 30_000;

type Environment = Record<string, string | undefined>;

/** The variables that a configured value needs and the environment lacks. */
export function unsetVariables(value: string, env: Environment = process.env): string[] {
  if (value.startsWith("!")) return [];

  const unset: string[] = [];
  for (const [, , braced, bare] of value.matchAll(VARIABLE)) {
    const name = braced ?? bare;
    if (name && !env[name]) unset.push(name);
  }
  return unset;
}

/**
 * A value as configuration files write it: text with `$NAME` or `${NAME}` in it, or `!command` for
 * a command's output. `$$` and `$!` are a plain `$` and `!`. An error names `what` but never the
 * value, which may be a secret.
 */
export async function resolveValue(
  value: string,
  what: string,
  env: Environment = process.env,
): Promise<string> {
  if (value.startsWith("!")) return outputOf(value.slice(1), what);

  const [unset] = unsetVariables(value, env);
  if (unset) throw new Error(`${what} needs the environment variable ${unset}, which is not set.`);
  return value.replace(VARIABLE, (_, literal, braced, bare) => literal ?? env[braced ?? bare]);
}

function outputOf(command: string, what: string): Promise<string> {
  return new Promise((resolve, reject) => {
    const child = exec(command, { timeout: COMMAND_LIMIT_MS }, (error, stdout) => {
      const output = stdout.trim();
      if (!error && output) return resolve(output);

      const outcome = describeFailure(error);
      reject(new Error(`The command for ${what} ${outcome}. Run it in a shell to see why.`));
    });
    child.stdin?.end();
  });
}

function describeFailure(error: ExecException | null): string {
  if (!error) return "printed nothing";
  if (error.killed) return "timed out";
  return `exited with status ${error.code}`;
}

export async function resolveValues(
  values: Record<string, string> = {},
  owner: string,
): Promise<Record<string, string>> {
  const pairs = Object.entries(values).map(async ([name, value]) => {
    const resolved = await resolveValue(value, `${name} of ${owner}`);
    return [name, resolved];
  });
  return Object.fromEntries(await Promise.all(pairs));
}

/** Text in the form that `resolveValue` gives back unchanged. */
export function literalValue(text: string): string {
  return text.replace(/\$|^!/g, (mark) => `$${mark}`);
}

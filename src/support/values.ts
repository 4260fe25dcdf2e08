import { exec } from "node:child_process";

const VARIABLE = /\$([$!])|\$\{(\w+)\}|\$([A-Za-z_]\w*)/g;
const COMMAND_LIMIT_MS = 30_000;

type Environment = Record<string, string | undefined>;

/** The variables that a configured value needs and the environment lacks. */
export function unsetVariables(value: string, env: Environment = process.env): string[] {
  if (value.startsWith("!")) return [];
  const names = [...value.matchAll(VARIABLE)].flatMap(([, , braced, bare]) => braced ?? bare ?? []);
  return names.filter((name) => !env[name]);
}

/**
 * A value as configuration files write it: text with `$NAME` or `${NAME}` in it, or `!command` for a command's output.
 * `$$` and `$!` are a plain `$` and `!`. An error names `what` but never the value, which may be a secret.
 */
export async function resolveValue(
  value: string,
  what: string,
  env: Environment = process.env,
): Promise<string> {
  const [unset] = unsetVariables(value, env);
  if (unset) throw new Error(`${what} needs the environment variable ${unset}, which is not set.`);
  if (!value.startsWith("!"))
    return value.replace(VARIABLE, (_, literal, braced, bare) => literal ?? env[braced ?? bare]);
  return new Promise((resolve, reject) => {
    const child = exec(value.slice(1), { timeout: COMMAND_LIMIT_MS }, (error, stdout) => {
      const outcome = error?.killed
        ? "timed out"
        : error
          ? `exited with status ${error.code}`
          : "printed nothing";
      if (!error && stdout.trim()) resolve(stdout.trim());
      else reject(new Error(`The command for ${what} ${outcome}. Run it in a shell to see why.`));
    });
    child.stdin?.end();
  });
}

export async function resolveValues(
  values: Record<string, string> = {},
  owner: string,
): Promise<Record<string, string>> {
  const pairs = Object.entries(values).map(async ([name, value]) => [
    name,
    await resolveValue(value, `${name} of ${owner}`),
  ]);
  return Object.fromEntries(await Promise.all(pairs));
}

/** Text in the form that `resolveValue` gives back unchanged. */
export function literalValue(text: string): string {
  return text.replace(/\$|^!/g, "$$$&");
}

import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";

const REPORTER = fileURLToPath(new URL("usage.cjs", import.meta.url));

/** Runs the program to a good end. Gives its time, its CPU time and its peak memory. */
export async function measured(box, args, env = {}) {
  const reporting = {
    NODE_OPTIONS: `--require ${JSON.stringify(REPORTER)}`,
    USAGE_REPORT: box.locate("../usage.json"),
  };

  const from = performance.now();
  const { code, stderr } = await box.run(args, { env: { ...env, ...reporting } });
  const ms = performance.now() - from;

  assert.equal(code, 0, stderr);
  return { ms, ...JSON.parse(box.read("../usage.json")) };
}

import { onTestFinished } from "vitest";
import { openSandbox } from "./sandbox.js";

export { jsonLines, waitFor } from "./sandbox.js";

/** A sandbox that is removed when the current test ends. */
export async function sandbox(options = {}) {
  const opened = await openSandbox(options);
  onTestFinished(opened.close);
  return opened;
}

import { onTestFinished } from "vitest";
import { openSandbox } from "./sandbox.js";
import { openTerminal } from "./tty.js";

export { jsonLines, waitFor } from "./sandbox.js";
export { KEYS } from "./tty.js";

/** Node would spend 0.1 s of each run on optimising its HTTP parser, which is WebAssembly. */
const NODE_FLAGS = ["--liftoff-only"];

/** A sandbox that is removed when the current test ends. */
export async function sandbox(options = {}) {
  const opened = await openSandbox({ nodeFlags: NODE_FLAGS, ...options });
  onTestFinished(opened.close);
  return opened;
}

/** The interface in a pseudo-terminal, once it shows `ready`. It is ended with the current test. */
export async function terminal(box, args = [], { ready = "›", ...options } = {}) {
  const opened = openTerminal(box, args, options);
  onTestFinished(() => opened.kill());
  await opened.see(ready);
  return opened;
}

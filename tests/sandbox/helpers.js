import { execFileSync, spawnSync } from "node:child_process";
import { saidBy } from "../session/helpers.js";
import { sessionIn } from "../support/host.js";
import { sandbox } from "../support/index.ts";

const probe = spawnSync("bwrap", ["--unshare-all", "--ro-bind", "/", "/", "true"]);

/** Skips a test, and says why, where there can be no sandbox. */
export function needBubblewrap({ skip }) {
  skip(probe.status !== 0, "bubblewrap is not installed, or cannot make namespaces here");
}

export const GIT = "git -c user.name=a -c user.email=a@example.com";

export function sh(box, command) {
  return execFileSync("sh", ["-c", command], { cwd: box.cwd, env: box.env, encoding: "utf8" });
}

/**
 * A session with the sandbox on. `use(name, input)` and `run(command)` have the model make one
 * call, and give what it is told. `prepare` gets the folders before the session starts.
 */
export async function confined({ prepare, ...setUp } = {}, options = {}) {
  let calls;
  const script = ({ messages }) => (messages.at(-1).role === "tool" ? "ok" : { calls });
  const box = await sandbox({ script, ...setUp });
  await prepare?.(box);

  const env = { TMPDIR: box.root, ...options.env };
  const started = await sessionIn(box, { flags: { sandbox: true }, ...options, env });
  async function turn(...wanted) {
    calls = wanted;
    await started.host.session.prompt("go");
    return saidBy("tool", box.sent()).at(-1);
  }

  const use = (name, input) => turn([name, input]);
  return { ...started, turn, use, run: (command, more) => use("bash", { command, ...more }) };
}

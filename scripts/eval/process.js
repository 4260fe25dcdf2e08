import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";

/** How long a program gets to end its own children, before it is killed. */
const GRACE_MS = 5000;

/** npm's variables would lead an agent to this repository, and so to the checks. */
function cleanEnvironment() {
  const isNpms = (name) => /^(npm_|INIT_CWD$|OLDPWD$)/i.test(name);
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !isNpms(name)));
}

/**
 * Runs `sh` in a process group of its own, which is gone afterwards. The output goes to files, since
 * a server that was left running would hold a pipe open.
 */
export async function runShell(args, { cwd, env, stdout, stderr = stdout, seconds, signal }) {
  const outputs = [stdout, stderr].map((file) => fs.openSync(file, "a"));
  const child = spawn("sh", args, {
    cwd,
    env: { ...cleanEnvironment(), PWD: cwd, ...env },
    stdio: ["ignore", ...outputs],
    detached: true,
  });
  for (const descriptor of outputs) fs.closeSync(descriptor);

  let isLate = false;
  const timers = [];
  const stop = () => {
    signalGroup(child, "SIGTERM");
    timers.push(setTimeout(() => signalGroup(child, "SIGKILL"), GRACE_MS));
  };
  const stopLate = () => {
    isLate = true;
    stop();
  };
  timers.push(setTimeout(stopLate, seconds * 1000));
  signal?.addEventListener("abort", stop);

  const [code] = await once(child, "exit");
  for (const timer of timers) clearTimeout(timer);
  signal?.removeEventListener("abort", stop);
  signalGroup(child, "SIGKILL");

  signal?.throwIfAborted();
  return { succeeded: code === 0 && !isLate, isLate };
}

function signalGroup(child, name) {
  try {
    process.kill(-child.pid, name);
  } catch {
    // The group has ended already.
  }
}

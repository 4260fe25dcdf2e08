// A scratch home and project, set up to use the scripted model, and ways to run the built program in them.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { startModel } from "./model.js";

const PINK = fileURLToPath(new URL("../../bin/pink.js", import.meta.url));

export function bareEnvironment(home) {
  return {
    PATH: process.env.PATH,
    HOME: home,
    LANG: "C.UTF-8",
    PI_OFFLINE: "1",
    PI_SKIP_VERSION_CHECK: "1",
    // No cloud SDK may ask this machine's metadata service for credentials.
    AWS_EC2_METADATA_DISABLED: "true",
    METADATA_SERVER_DETECTION: "none",
    AZURE_TOKEN_CREDENTIALS: "AzureCliCredential",
  };
}

export const jsonLines = (text) =>
  text.split("\n").flatMap((line) => (line ? [JSON.parse(line)] : []));

export async function waitFor(look, what = String(look), limitMs = 30_000) {
  const deadline = Date.now() + limitMs;
  while (Date.now() < deadline) {
    const found = await look();
    if (found) return found;
    await sleep(5);
  }
  throw new Error(`Gave up waiting for ${what}`);
}

/**
 * The provider `local` has two models: `one` (the default; it thinks and sees images) and `two`. In `files`, `write`
 * and `read`, a name that starts with `~/` is in the agent directory, and any other is in the project.
 */
export async function openSandbox({
  script = ["ok"],
  settings,
  files = {},
  contextWindow = 128_000,
  cli = PINK,
  nodeFlags = [],
} = {}) {
  const root = fs.realpathSync(fs.mkdtempSync(path.join(tmpdir(), "pink-")));
  const home = path.join(root, "home");
  const cwd = path.join(root, "project");
  const agentDir = path.join(home, ".pi/agent");
  const model = await startModel(script);
  const env = bareEnvironment(home);
  const children = [];
  const locate = (name) =>
    name.startsWith("~/") ? path.join(agentDir, name.slice(2)) : path.resolve(cwd, name);

  function write(name, content) {
    const isData = typeof content === "string" || content instanceof Uint8Array;
    fs.mkdirSync(path.dirname(locate(name)), { recursive: true });
    fs.writeFileSync(locate(name), isData ? content : JSON.stringify(content));
  }

  /** Starts the program. `exited` resolves to the same object, with `code` and `signal`. */
  function start(args, { env: more, wrapper = [], program = cli } = {}) {
    const [command, ...rest] = [...wrapper, process.execPath, ...nodeFlags, program, ...args];
    const child = spawn(command, rest, { cwd, env: { ...env, ...more } });
    const running = { child, stdout: "", stderr: "" };
    children.push(child);
    child.stdin.on("error", () => {});
    for (const name of ["stdout", "stderr"]) {
      child[name].setEncoding("utf8").on("data", (text) => {
        running[name] += text;
      });
    }
    running.exited = once(child, "close").then(([code, signal]) =>
      Object.assign(running, { code, signal }),
    );
    return running;
  }

  function run(args, { input = "", ...options } = {}) {
    const running = start(args, options);
    running.child.stdin.end(input);
    return running.exited;
  }

  fs.mkdirSync(cwd);
  const shared = { contextWindow, cost: { input: 1, output: 2, cacheRead: 0, cacheWrite: 0 } };
  const models = [
    { id: "one", reasoning: true, input: ["text", "image"], ...shared },
    { id: "two", ...shared },
  ];
  const local = { baseUrl: model.url, api: "openai-completions", apiKey: "scripted-key", models };
  write("~/models.json", { providers: { local } });
  write("~/settings.json", {
    defaultProvider: "local",
    defaultModel: "one",
    retry: { baseDelayMs: 5 },
    ...settings,
  });
  for (const [name, content] of Object.entries(files)) write(name, content);

  return {
    ...{ root, home, cwd, agentDir, env, cli, nodeFlags, model, locate, write, start, run },
    read: (name, encoding = "utf8") => fs.readFileSync(locate(name), encoding),
    exists: (name) => fs.existsSync(locate(name)),
    rpc: (args = [], options = {}) => speakRpc(start(["--mode", "rpc", ...args], options)),
    /** The messages of a request; the last one by default. */
    sent: (index = -1) => model.requests.at(index).body.messages,
    sessionFiles() {
      const names = fs.existsSync(locate("~/sessions"))
        ? fs.readdirSync(locate("~/sessions"), { recursive: true })
        : [];
      return names
        .flatMap((name) => (name.endsWith(".jsonl") ? [locate(`~/sessions/${name}`)] : []))
        .sort();
    },
    close() {
      for (const child of children) child.kill("SIGKILL");
      model.close();
      fs.rmSync(root, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}

function speakRpc(running) {
  const records = [];
  let unfinished = "";
  let count = 0;
  running.child.stdout.on("data", (text) => {
    const end = text.lastIndexOf("\n") + 1;
    if (end) for (const record of jsonLines(unfinished + text.slice(0, end))) records.push(record);
    unfinished = end ? text.slice(end) : unfinished + text;
  });
  const send = (record) =>
    running.child.stdin.write(typeof record === "string" ? record : `${JSON.stringify(record)}\n`);
  const next = (matches, from = 0) =>
    waitFor(() => records.slice(from).find(matches), `${matches} ${running.stderr}`);
  const settled = (from = 0) => next((record) => record.type === "agent_settled", from);
  function call(type, fields) {
    const id = `call-${++count}`;
    send({ id, type, ...fields });
    return next((record) => record.type === "response" && record.id === id, records.length);
  }
  async function prompt(message) {
    const from = records.length;
    const response = await call("prompt", { message });
    if (!response.success) throw new Error(response.error);
    return response.data.disposition === "handled" ? undefined : settled(from);
  }
  function close() {
    running.child.stdin.end();
    return running.exited;
  }
  return Object.assign(running, { records, send, next, settled, call, prompt, close });
}

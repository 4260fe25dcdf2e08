// What an installed pink must do. Each check gets the project that holds it, and its command.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { jsonLines, openSandbox } from "../../tests/support/sandbox.js";
import { openTerminal } from "../../tests/support/tty.js";
import { openDemo, PROMPT } from "../demo/scenario.js";
import { EXTENSION, SDK_PROGRAM, STRICT_CONFIG } from "./samples.js";

const VERDICT = /The test passes/;
const TSC = path.resolve("node_modules/typescript/bin/tsc");

/** Runs Node, and returns what it printed. */
function node(cwd, ...args) {
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { cwd, encoding: "utf8" });
  assert.equal(status, 0, stdout + stderr);
  return stdout;
}

async function printed(box, args) {
  const { code, stdout, stderr } = await box.run(args);
  assert.deepEqual({ code, stderr }, { code: 0, stderr: "" });
  return stdout;
}

async function inSandbox(options, use) {
  const box = await openSandbox(options);
  try {
    await use(box);
  } finally {
    box.close();
  }
}

/** `ask` gives the demo's prompt to one front end, and returns the answer. */
function fixesTheDemo(ask) {
  return async ({ cli }) => {
    const demo = await openDemo(0, cli);
    try {
      assert.throws(() => node(demo.cwd, "cart.test.js"), /FAIL/);
      assert.match(await ask(demo), VERDICT);
      assert.match(node(demo.cwd, "cart.test.js"), /PASS/);
    } finally {
      demo.close();
    }
  };
}

async function askInTerminal(demo) {
  const terminal = openTerminal(demo, [PROMPT], { rows: 60 });
  try {
    return await terminal.settled("back.");
  } finally {
    terminal.kill();
  }
}

function askInPrintMode(demo) {
  return printed(demo, ["-p", PROMPT]);
}

async function askInJsonMode(demo) {
  const events = jsonLines(await printed(demo, ["--mode", "json", PROMPT]));
  const { message } = events.findLast(({ type }) => type === "message_end");
  return message.content[0].text;
}

async function askOverRpc(demo) {
  const rpc = demo.rpc();
  await rpc.prompt(PROMPT);
  const { data } = await rpc.call("get_last_assistant_text");
  return data.text;
}

function typeChecks({ project }) {
  fs.writeFileSync(path.join(project, "program.ts"), SDK_PROGRAM);
  fs.writeFileSync(path.join(project, "tsconfig.json"), JSON.stringify(STRICT_CONFIG));
  node(project, TSC);
}

function runsTheSdkExample({ project }) {
  const cli = path.join(project, "host.js");
  fs.copyFileSync(path.join(project, "node_modules/pink-agent/examples/sdk-host.js"), cli);

  return inSandbox({ cli, script: ["From the SDK"] }, async (box) => {
    assert.equal(await printed(box, ["hello"]), "From the SDK\n");
  });
}

function loadsAnExtension({ cli }) {
  const files = { "~/extensions/greet.ts": EXTENSION };
  const script = [{ calls: [["greet", { name: "Ada", tone: "warm" }]] }, "done"];

  return inSandbox({ cli, files, script }, async (box) => {
    await printed(box, ["-p", "go"]);
    assert.equal(box.sent().at(-1).content, "Ada: 3 wide, valid, 1.0KB");
  });
}

/** These need files beside the bundle: ripgrep's binary, and the YAML parser. */
function searchesAndReadsSkills({ cli }) {
  const files = {
    "notes.txt": "a needle\n",
    "~/skills/sewing/SKILL.md": "---\nname: sewing\ndescription: Mends socks\n---\nSew.",
  };
  const script = [{ calls: [["grep", { pattern: "needle" }]] }, "done"];

  return inSandbox({ cli, files, script }, async (box) => {
    await printed(box, ["--tools", "read,grep", "-p", "go"]);
    assert.match(box.sent()[0].content, /Mends socks/);
    assert.match(box.sent().at(-1).content, /notes\.txt.*a needle/s);
  });
}

function runsAScript({ cli }) {
  const code = "return (await tools.bash({ command: 'echo 6' })).output * 7";
  const script = [{ calls: [["codemode", { code }]] }, "done"];

  return inSandbox({ cli, script }, async (box) => {
    await printed(box, ["--tools", "+codemode", "-p", "go"]);
    assert.match(box.sent().at(-1).content, /^Script completed.*\n42$/);
  });
}

function holdsMapsAndLicences({ project }) {
  const dist = path.join(project, "node_modules/pink-agent/dist");
  assert.match(fs.readFileSync(path.join(dist, "THIRD-PARTY-LICENSES"), "utf8"), /^ink \d/m);

  const { sources } = JSON.parse(fs.readFileSync(path.join(dist, "cli.js.map"), "utf8"));
  assert.ok(sources.includes("../src/cli/main.ts"), "The map does not lead to the source.");
}

export const CHECKS = {
  "holds source maps and the licences": holdsMapsAndLicences,
  "a strict TypeScript program type-checks": typeChecks,
  "the SDK's example runs": runsTheSdkExample,
  "fixes the demo in the terminal": fixesTheDemo(askInTerminal),
  "fixes the demo in print mode": fixesTheDemo(askInPrintMode),
  "fixes the demo in JSON mode": fixesTheDemo(askInJsonMode),
  "fixes the demo over RPC": fixesTheDemo(askOverRpc),
  "loads an extension that imports pi's modules and typebox": loadsAnExtension,
  "searches files and reads skills": searchesAndReadsSkills,
  "runs a script in code mode": runsAScript,
};

// Measures what undo costs in a large project: node scripts/bench-undo.js [files], after a build.
// The same prompts run with undo on and off. It needs Linux.
import fs from "node:fs";
import { openSandbox } from "../tests/support/sandbox.js";

const FILES = Number(process.argv[2] ?? 50_000);
const ROUNDS = 9;
const MS_PER_TICK = 10;

/** The model makes the call that the prompt spells out. */
function obeying({ messages }) {
  const { role, content } = messages.at(-1);
  return role === "user" ? { calls: [JSON.parse(content)] } : "done";
}

function cpuMs(pid) {
  const fields = fs.readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1).split(" ");
  return (Number(fields[11]) + Number(fields[12])) * MS_PER_TICK;
}

const median = (values) => values.toSorted((one, other) => one - other)[values.length >> 1];

async function measure(box, enabled) {
  box.write("~/settings.json", { ...JSON.parse(box.read("~/settings.json")), undo: { enabled } });
  const rpc = box.rpc();
  await rpc.prompt(JSON.stringify(["read", { path: ".gitignore" }]));

  async function cost(work, rounds = ROUNDS) {
    const times = [];
    for (let round = 0; round < rounds; round++) {
      const before = cpuMs(rpc.child.pid);
      await work(round);
      times.push(cpuMs(rpc.child.pid) - before);
    }
    return median(times);
  }

  const use = (...call) => rpc.prompt(JSON.stringify(call));
  const command = () => use("bash", { command: "echo more >> p0/d0/f0.js" });
  const write = (round) => use("write", { path: "new.js", content: `${enabled} ${round}` });
  async function undo() {
    const { data } = await rpc.call("undo");
    if (enabled && data.restored.length !== 1) throw new Error("Undo did not restore the file.");
  }

  const figures = {
    "The first command, once for a project": await cost(command, 1),
    "A later command": await cost(command),
    "A `write`": await cost(write),
    "`/undo`": await cost(undo, 2 * ROUNDS),
  };
  await rpc.close();
  return figures;
}

const box = await openSandbox({ script: obeying, files: { ".gitignore": "*.log\ndist/\n" } });
try {
  for (let at = 0; at < FILES; at++) {
    const folder = `p${Math.floor(at / 1000)}/d${Math.floor(at / 20) % 50}`;
    box.write(`${folder}/f${at}.js`, `export const n = ${at};\n`.repeat(40));
  }
  const off = await measure(box, false);
  const on = await measure(box, true);

  console.log(`| CPU ms, among ${FILES} files | Undo on | Undo off |\n|---|--:|--:|`);
  for (const step of Object.keys(on)) console.log(`| ${step} | ${on[step]} | ${off[step]} |`);
} finally {
  box.close();
}

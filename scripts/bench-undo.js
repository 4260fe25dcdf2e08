// Times undo's snapshots in a large repository: node scripts/bench-undo.js [files], after a build.
// A run takes two. The first is timed from the tool call's start to its end, less the tool's own time, and the second
// from agent_end to agent_settled, both as an RPC client sees them.
import { execFileSync } from "node:child_process";
import { openSandbox } from "../tests/support/sandbox.js";

const FILES = Number(process.argv[2] ?? 50_000);
const RUNS = 9;

const change = (index) => ({
  calls: [["bash", { command: `echo ${index} >> p0/d0/f0.js; echo ${index} > new${index}` }]],
});
const box = await openSandbox({ script: (_, index) => (index % 2 ? "done" : change(index)) });
try {
  for (let at = 0; at < FILES; at++)
    box.write(
      `p${Math.floor(at / 1000)}/d${Math.floor(at / 20) % 50}/f${at}.js`,
      `export const n = ${at};\n`.repeat(40),
    );
  box.write(".gitignore", "*.log\ndist/\n");
  execFileSync("git", ["init", "--quiet"], { cwd: box.cwd });
  const rpc = box.rpc();
  const seen = {};
  let count = 0;
  rpc.child.stdout.on("data", () => {
    for (; count < rpc.records.length; count++)
      seen[rpc.records[count].type] = { ...rpc.records[count], at: performance.now() };
  });
  const runs = [];
  for (let run = 0; run <= RUNS; run++) {
    seen.agent_settled = undefined;
    await rpc.call("prompt", { message: "change" });
    while (!seen.agent_settled)
      await new Promise((resolve) => rpc.child.stdout.once("data", resolve));
    const { tool_execution_start: start, tool_execution_end: end } = seen;
    runs.push({
      before: end.at - start.at - end.durationMs,
      after: seen.agent_settled.at - seen.agent_end.at,
    });
  }
  const undoAt = performance.now();
  const { data } = await rpc.call("undo");
  if (data.restored.length !== 2)
    throw new Error(`Undo restored ${data.restored.length} files, not 2.`);
  console.log(`${FILES} files\nundo: ${Math.round(performance.now() - undoAt)} ms`);
  console.log(`first snapshot: ${Math.round(runs[0].before)} ms`);
  for (const side of ["before", "after"]) {
    const times = runs
      .slice(1)
      .map((run) => Math.round(run[side]))
      .sort((a, b) => a - b);
    console.log(
      `${side} a later run: best ${times[0]} ms, median ${times[RUNS >> 1]} ms of ${RUNS}`,
    );
  }
} finally {
  box.close();
}

// Measures pink, and a pi beside it, against a scripted model on loopback. Prints a Markdown table.
import { realpathSync } from "node:fs";
import { parseArgs } from "node:util";
import { openSandbox } from "../tests/support/sandbox.js";
import { packageWorkloads } from "./bench/packages.js";
import { median, onScreen, workloads } from "./bench/workloads.js";

const USAGE =
  "Usage: npm run bench -- [path of pi] [--pi-acp path] [--packages folder] " +
  "[--rounds 3] [--scale 1] [--only pattern]";
const text = (value) => ({ type: "string", default: value });

function readArguments() {
  try {
    const { values, positionals } = parseArgs({
      allowPositionals: true,
      options: {
        rounds: text("3"),
        scale: text("1"),
        only: text(""),
        "pi-acp": text(""),
        packages: text(""),
      },
    });
    if (![values.rounds, values.scale].every((count) => /^[1-9]\d*$/.test(count)))
      throw new Error("Counts are whole numbers.");
    return {
      ...values,
      only: new RegExp(values.only),
      bridge: values["pi-acp"] && realpathSync(values["pi-acp"]),
      pi: positionals[0] && realpathSync(positionals[0]),
    };
  } catch (error) {
    console.error(`${error.message}\n${USAGE}`);
    process.exit(1);
  }
}

/** Each measurement has a fresh home, whose caches are warmed by a prompt and by opening the interface. */
async function measureOnce(cli, { reply = () => "ok", settings, measure }) {
  function script(body, index) {
    // Long runs would otherwise hold every request in memory.
    box.model.requests.fill(undefined, 0, index);
    return index === 0 ? "warm" : reply(index - 1, body);
  }
  const box = await openSandbox({ cli, script, settings, contextWindow: 100_000_000 });
  try {
    await box.run(["--no-session", "-p", "warm"]);
    await onScreen(box, ["--no-session"], () => {});
    return await measure(box, cli && bridge);
  } finally {
    box.close();
  }
}

const { pi, bridge, rounds, scale, only, packages } = readArguments();
const chosen = { ...workloads(Number(scale)), ...(packages && packageWorkloads(packages)) };
const row = (...cells) => console.log(`| ${cells.slice(0, pi ? 5 : 3).join(" | ")} |`);
const rounded = (value) => value.toFixed(value < 100 ? 1 : 0);
row("Work", "Figure", "pink", "pi", "pink / pi");
row("---", "---", "--:", "--:", "--:");
for (const [name, workload] of Object.entries(chosen).filter(([name]) => only.test(name))) {
  const pairs = [];
  const hasPeer = !workload.isOursAlone && (bridge || !workload.needsBridge);
  const peer = hasPeer ? pi : undefined;
  while (pairs.length < rounds)
    pairs.push([
      await measureOnce(undefined, workload),
      peer && (await measureOnce(peer, workload)),
    ]);
  for (const figure of Object.keys(pairs[0][0])) {
    const [ours, theirs] = [0, 1].map((side) =>
      median(pairs.map((pair) => pair[side]?.[figure] ?? Number.NaN)),
    );
    const comparison = peer ? [rounded(theirs), (ours / theirs).toFixed(2)] : ["", ""];
    row(name, figure, rounded(ours), ...comparison);
  }
}

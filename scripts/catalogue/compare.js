// Checks the catalogue against pi's, to find a provider whose list or ids have gone astray.
//
//   pi --list-models > pi.txt      with a key, which may be made up, for each provider
//   node scripts/catalogue/compare.js pi.txt [provider]
//
// With a provider, it also prints each of its models that differs.
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { createJiti } from "jiti";

/** pi's figures are rounded. */
const TOLERANCE = 0.1;
const UNITS = { K: 1e3, M: 1e6 };

const jiti = createJiti(import.meta.url);
const { ModelRuntime } = await jiti.import("../../src/models/runtime.ts");
const { borrowedEntry } = await jiti.import("../../src/models/catalogue/store.ts");

function readListing(file) {
  const [, ...lines] = readFileSync(file, "utf8").trim().split("\n");
  return lines.map((line) => {
    const [provider, id, window, , thinking, images] = line.split(/\s+/);
    const contextWindow = Number.parseFloat(window) * (UNITS[window.at(-1)] ?? 1);
    return { provider, id, contextWindow, thinks: thinking === "yes", sees: images === "yes" };
  });
}

function differences(theirs, ours) {
  const ratio = ours.contextWindow / theirs.contextWindow;
  const found = {
    "smaller window": ratio < 1 - TOLERANCE,
    "larger window": ratio > 1 + TOLERANCE,
    thinking: ours.reasoning !== theirs.thinks,
    images: ours.input.includes("image") !== theirs.sees,
  };
  return Object.keys(found).filter((name) => found[name]);
}

function lookUp(runtime, { provider, id }) {
  const listed = runtime.getModel(provider, id);
  if (listed) return ["listed", listed];

  const kind = borrowedEntry(runtime.agentDir, provider, id) ? "borrowed" : "cautious";
  return [kind, runtime.improviseModel(provider, id)];
}

const [file, shownProvider] = process.argv.slice(2);
const agentDir = mkdtempSync(path.join(tmpdir(), "pink-compare-"));
const runtime = await ModelRuntime.create({ agentDir });
const counts = {};

for (const theirs of readListing(file)) {
  const [kind, ours] = lookUp(runtime, theirs);
  const found = ours ? differences(theirs, ours) : ["unknown provider"];
  if (theirs.provider === shownProvider && found.length > 0) {
    console.log(`${theirs.id} (${kind}): ${found.join(", ")}`);
  }

  counts[kind] ??= {};
  for (const name of ["models", ...found]) counts[kind][name] = (counts[kind][name] ?? 0) + 1;
}
console.table(counts);
rmSync(agentDir, { recursive: true });

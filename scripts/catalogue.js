// Writes catalogue/*.tsv from models.dev's data.
//
//   npm run catalogue                 from models.dev itself
//   npm run catalogue -- api.json     from a saved copy
//   npm run catalogue -- --snapshot   from the copy in a package on npm, where only npm is reached
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { createJiti } from "jiti";
import { withAdditions } from "./catalogue/additions.js";
import { readSnapshot } from "./catalogue/snapshot.js";

const FOLDER = "catalogue";

const jiti = createJiti(import.meta.url);
const { listsIn } = await jiti.import("../src/models/catalogue/listing.ts");
const { listNames } = await jiti.import("../src/models/catalogue/sources.ts");
const { formatTable } = await jiti.import("../src/models/catalogue/table.ts");

async function readData(source) {
  if (source === "--snapshot") return readSnapshot();
  if (source) return JSON.parse(readFileSync(source, "utf8"));

  const response = await fetch("https://models.dev/api.json");
  if (!response.ok) throw new Error(`models.dev answered HTTP ${response.status}.`);
  return response.json();
}

/** The data has no date of its own, so that of its latest model stands for it. */
function dateOf(data) {
  const models = Object.values(data).flatMap((provider) => Object.values(provider.models));
  const today = new Date().toISOString().slice(0, 10);
  const released = models.map((model) => model.release_date).filter((date) => date <= today);
  return released.sort().at(-1);
}

const data = await readData(process.argv[2]);
const date = dateOf(data);
const lists = withAdditions(listsIn(data));

const missing = [...listNames()].filter((name) => !lists.has(name));
if (missing.length > 0) {
  throw new Error(`The data lacks ${missing.join(", ")}. See src/models/catalogue/sources.ts.`);
}

for (const file of readdirSync(FOLDER)) {
  if (file.endsWith(".tsv")) rmSync(path.join(FOLDER, file));
}
for (const [name, models] of lists) {
  writeFileSync(path.join(FOLDER, `${name}.tsv`), formatTable({ date, models }));
}
console.log(`${[...lists.values()].flat().length} models in ${lists.size} lists, up to ${date}`);

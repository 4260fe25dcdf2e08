// Makes dist/on-demand: one CommonJS file for each module in on-demand-names.js. A chunk of the
// bundle would not do, since those who use these cannot wait for an `import()`.
import { readdirSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { build } from "esbuild";
import { copyOf, GRAMMARS, WHOLE_MODULES } from "./on-demand-names.js";

const FOLDER = "dist/on-demand";
const { resolve } = createRequire(import.meta.url);

/** Each grammar also has a deprecated `name.js.js`, which is left out. */
function grammarModules() {
  const files = readdirSync(path.dirname(resolve(`${GRAMMARS}c`)));
  const current = files.filter((file) => !file.endsWith(".js.js"));
  return current.map((file) => GRAMMARS + path.basename(file, ".js"));
}

function entryOf(name) {
  return name === "beautiful-mermaid" ? "scripts/stand-ins/mermaid-text.js" : resolve(name);
}

/** Returns esbuild's metafile. */
export async function buildOnDemand(target) {
  rmSync(FOLDER, { recursive: true, force: true });

  const names = [...WHOLE_MODULES, ...grammarModules()];
  const { metafile } = await build({
    entryPoints: names.map((name) => ({ in: entryOf(name), out: copyOf(name) })),
    // Its layout engine is 1.5 MB, and only pictures need it.
    alias: { "elkjs/lib/elk.bundled.js": "./scripts/stand-ins/unused.cjs" },
    outdir: FOLDER,
    outExtension: { ".js": ".cjs" },
    bundle: true,
    format: "cjs",
    platform: "node",
    target,
    minify: true,
    metafile: true,
    logLevel: "warning",
  });
  return metafile;
}

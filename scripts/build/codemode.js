// Makes dist/on-demand/codemode: the thread that runs a script, and the interpreter that it loads.
import { copyFileSync } from "node:fs";
import { createRequire } from "node:module";
import { build } from "esbuild";

const FOLDER = "dist/on-demand/codemode";
const { resolve } = createRequire(import.meta.url);

/** Returns esbuild's metafile. */
export async function buildCodemode(target) {
  const { metafile } = await build({
    entryPoints: ["src/builtins/codemode/vm/worker.ts"],
    outfile: `${FOLDER}/worker.mjs`,
    bundle: true,
    format: "esm",
    platform: "node",
    target,
    minify: true,
    metafile: true,
    logLevel: "warning",
  });
  copyFileSync(resolve("@jitl/quickjs-wasmfile-release-sync/wasm"), `${FOLDER}/quickjs.wasm`);
  return metafile;
}

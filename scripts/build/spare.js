// Lets a running pink outlast an upgrade, which deletes the chunks that it has not loaded yet. The
// build packs a spare copy of all chunks into one file, and each entry point holds that file open.
// It is read only once a chunk is found missing.
import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { gzipSync } from "node:zlib";
import { transformSync } from "esbuild";

const CHUNK_IMPORT = /\bimport\(("\.\/[\w./-]+-[A-Z0-9]{8}\.js")\)/g;

/** Rewrites the bundle's files in place. `outputs` is from esbuild's metafile. */
export function addSpareChunks(outputs) {
  const sources = {};
  for (const file of Object.keys(outputs).filter((name) => name.endsWith(".js"))) {
    const isChunk = path.dirname(file) === "dist/chunks";
    const code = withRetries(readFileSync(file, "utf8"));
    if (isChunk) sources[path.basename(file)] = code;

    const prelude = isChunk ? "" : oneLine(`(${holdSpare})(import.meta.url, ${hooksFor})`);
    writeFileSync(file, prelude + code);
  }
  writeFileSync("dist/chunks/spare.json.gz", gzipSync(JSON.stringify(sources)));
}

/**
 * The source maps stay true: `$later` is as long as `import`, and the first line is the banner. The
 * imports stay literal, for those who bundle the SDK again.
 */
function withRetries(code) {
  const names = new Set([...code.matchAll(CHUNK_IMPORT)].map((match) => match[1]));
  if (names.size === 0) return code;

  const loaders = [...names].map((name) => `${name}:()=>import(${name})`);
  const later = `const $later=(name)=>(${loadOrRescue})({${loaders}}[name]);`;
  return oneLine(later) + code.replace(CHUNK_IMPORT, "$$later($1)");
}

function oneLine(code) {
  return transformSync(code, { minifyWhitespace: true }).code.trim();
}

// The functions below are copied into the bundle as text, so they use nothing else of this file.

async function loadOrRescue(load) {
  try {
    return await load();
  } catch (error) {
    if (!["ERR_MODULE_NOT_FOUND", "ENOENT"].includes(error?.code)) throw error;
    for (const rescue of globalThis[Symbol.for("pink.rescues")]?.values() ?? []) rescue();
    return load();
  }
}

function holdSpare(entryUrl, hooksFor) {
  const fs = process.getBuiltinModule("node:fs");
  const folder = new URL("chunks/", entryUrl).href;
  const spare = new URL("spare.json.gz", folder);

  globalThis[Symbol.for("pink.rescues")] ??= new Map();
  const rescues = globalThis[Symbol.for("pink.rescues")];
  // Windows would not let an upgrade move a folder in which a file is open.
  if (process.platform === "win32" || rescues.has(folder) || !fs.existsSync(spare)) return;

  const descriptor = fs.openSync(spare);
  rescues.set(folder, () => {
    rescues.set(folder, () => {});
    const json = process.getBuiltinModule("node:zlib").gunzipSync(fs.readFileSync(descriptor));
    const data = { folder, sources: JSON.parse(json) };

    const { register, registerHooks } = process.getBuiltinModule("node:module");
    if (registerHooks) return registerHooks(hooksFor(data));

    // Before Node 22.15, hooks are a module of their own.
    const source = [
      "export const resolve = (...args) => hooks.resolve(...args);",
      "export const load = (...args) => hooks.load(...args);",
      `let hooks; export function initialize(data) { hooks = (${hooksFor})(data); }`,
    ];
    register(`data:text/javascript,${encodeURIComponent(source.join(""))}`, { data });
  });
}

/** Serves each chunk under its old address, so that those already loaded are not loaded again. */
function hooksFor({ folder, sources }) {
  const byUrl = new Map(Object.entries(sources).map(([name, source]) => [folder + name, source]));
  return {
    resolve(specifier, context, next) {
      const isRelative = specifier.startsWith("./") && context.parentURL?.startsWith("file:");
      const url = isRelative && new URL(specifier, context.parentURL).href;
      return byUrl.has(url) ? { url, shortCircuit: true } : next(specifier, context);
    },
    load(url, context, next) {
      if (!byUrl.has(url)) return next(url, context);
      return { format: "module", source: byUrl.get(url), shortCircuit: true };
    },
  };
}

// Bundles the program. Code behind a dynamic import becomes a chunk of its own, loaded on first use.
import { rmSync } from "node:fs";
import path from "node:path";
import { build } from "esbuild";

rmSync("dist/chunks", { recursive: true, force: true });

/** An ES import of one of Node's modules loads it, and all of its lazy parts. These load when a name in them is read. */
const lazyBuiltins = {
  name: "lazy-builtins",
  setup(bundler) {
    bundler.onResolve({ filter: /^node:(fs|util|crypto|child_process)$/ }, ({ path, kind }) =>
      kind === "import-statement" || (kind === "require-call" && path === "node:child_process")
        ? { path, namespace: "builtin" }
        : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: "builtin" }, ({ path }) => ({
      contents: `let real;
        module.exports = Object.create(new Proxy({}, { get: (_, name) => (real ??= process.getBuiltinModule("${path}"))[name] }));`,
    }));
  },
};

/**
 * esbuild makes a chunk for each set of importers, and Node takes a millisecond to load one. When every part that is
 * loaded later imports the whole core, the core is one chunk.
 */
const wholeCore = {
  name: "whole-core",
  setup(bundler) {
    bundler.onResolve({ filter: /^\..*\.tsx?$/ }, ({ path: name, kind, resolveDir }) =>
      kind === "dynamic-import"
        ? { path: path.relative(".", path.join(resolveDir, name)), namespace: "later" }
        : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: "later" }, ({ path: file }) => ({
      contents: `import "./src/runtime/session.ts"; export * from ${JSON.stringify(`./${file}`)};`,
      resolveDir: ".",
    }));
  },
};

/** Puts a wrapper between a package and all who import it, other than the wrapper itself. */
const wrappers = {
  name: "wrappers",
  setup(bundler) {
    bundler.onResolve({ filter: /^(yoga-layout|string-width)$/ }, ({ path: name, importer }) => {
      const wrapper = path.resolve(`scripts/stand-ins/${name}.js`);
      return importer === wrapper ? undefined : { path: wrapper };
    });
  },
};

await build({
  plugins: [lazyBuiltins, wholeCore, wrappers],
  entryPoints: { cli: "src/cli/main.ts", index: "src/index.ts" },
  outdir: "dist",
  chunkNames: "chunks/[name]-[hash]",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20.19",
  mainFields: ["module", "main"],
  minify: true,
  // These find their own files or binaries at run time.
  external: ["@vscode/ripgrep", "clipboardy", "jiti", "sharp", "react-devtools-core"],
  // marked-terminal styles only inline text here, and its helpers for the rest are most of its loading time.
  alias: Object.fromEntries(
    ["cli-highlight", "cli-table3", "node-emoji"].map((name) => [
      name,
      "./scripts/stand-ins/unused.cjs",
    ]),
  ),
  define: { "process.env.NODE_ENV": '"production"' },
  banner: {
    js: 'const require=process.getBuiltinModule("node:module").createRequire(import.meta.url);',
  },
  logLevel: "warning",
});

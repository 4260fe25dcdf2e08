// Bundles the program. Code behind a dynamic import becomes a chunk, loaded on first use.
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { build, transform } from "esbuild";
import { buildCodemode } from "./build/codemode.js";
import { licencesOf } from "./build/licences.js";
import { buildOnDemand } from "./build/on-demand.js";
import { addSpareChunks } from "./build/spare.js";

const TARGET = "node20.19";

rmSync("dist/chunks", { recursive: true, force: true });

/** Their names are read only when they are needed, so they can be loaded that late. */
const LAZY_BUILTINS =
  /^node:(fs|util|crypto|child_process|os|readline|tty|querystring|timers\/promises)$/;
const EAGER_BUILTINS = /^node:(process|buffer|events|path|url|string_decoder)$/;

/** An ES import of one of Node's modules loads it, and all of its lazy parts. These do neither. */
const builtins = {
  name: "builtins",
  setup(bundler) {
    bundler.onResolve({ filter: /^node:/ }, ({ path: name, kind, importer }) => {
      const isKnown = LAZY_BUILTINS.test(name) || EAGER_BUILTINS.test(name);
      const isImport = kind === "import-statement" || name === "node:child_process";
      if (!isKnown || !isImport || kind === "dynamic-import") return undefined;

      // A copy for each package, since one that they shared would be a chunk of its own.
      const [, owner = "pink"] = /.*node_modules\/((@[^/]+\/)?[^/]+)/.exec(importer) ?? [];
      return { path: name, suffix: `?${owner}`, namespace: "builtin" };
    });
    bundler.onLoad({ filter: EAGER_BUILTINS, namespace: "builtin" }, ({ path: name }) => ({
      contents: `module.exports = process.getBuiltinModule("${name}");`,
    }));
    bundler.onLoad({ filter: /./, namespace: "builtin" }, ({ path: name }) => ({
      contents: `let real;
        const get = (_, key) => (real ??= process.getBuiltinModule("${name}"))[key];
        module.exports = Object.create(new Proxy({}, { get }));`,
    }));
  },
};

/**
 * esbuild makes a chunk for each set of importers, and Node takes a millisecond to load one. When
 * every entry, and every part that is loaded later, imports all that a start needs, that is one chunk.
 */
const wholeCore = {
  name: "whole-core",
  setup(bundler) {
    bundler.onResolve({ filter: /^\..*\.tsx?$/ }, ({ path: name, kind, resolveDir }) => {
      if (kind !== "dynamic-import" && kind !== "entry-point") return undefined;
      return { path: path.relative(".", path.join(resolveDir, name)), namespace: "later" };
    });
    bundler.onLoad({ filter: /./, namespace: "later" }, ({ path: file }) => ({
      contents: `import "./src/cli/start.ts"; export * from ${JSON.stringify(`./${file}`)};`,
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
    bundler.onResolve({ filter: /^marked$/ }, ({ importer }) => {
      if (!importer.startsWith(path.resolve("src") + path.sep)) return undefined;
      return { path: path.resolve("scripts/stand-ins/marked.js") };
    });
  },
};

/** The chunk of a CommonJS package has only a default export, but Google's SDK wants this name. */
const proxyAgent = {
  name: "proxy-agent",
  setup(bundler) {
    bundler.onResolve({ filter: /^https-proxy-agent$/ }, ({ path: name, kind, resolveDir }) =>
      kind === "dynamic-import"
        ? { path: name, namespace: "proxy-agent", pluginData: resolveDir }
        : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: "proxy-agent" }, ({ pluginData: resolveDir }) => ({
      contents: 'export { HttpsProxyAgent } from "https-proxy-agent";',
      resolveDir,
    }));
  },
};

/** Leads our own calls of `createRequire` to dist/on-demand. */
const onDemand = {
  name: "on-demand",
  setup(bundler) {
    bundler.onResolve({ filter: /^node:module$/ }, ({ importer }) => {
      if (!importer.startsWith(path.resolve("src") + path.sep)) return undefined;
      return { path: path.resolve("scripts/stand-ins/module.js") };
    });
  },
};

/** With DEV=true in the environment, Ink would look for its own manifest and for a debugger. */
const inkForUsers = {
  name: "ink-for-users",
  setup(bundler) {
    bundler.onResolve({ filter: /^\.\/utils\.js$/ }, ({ resolveDir }) => {
      if (!resolveDir.endsWith(path.join("node_modules", "ink", "build"))) return undefined;
      return { path: path.resolve("scripts/stand-ins/ink-utils.js") };
    });
  },
};

/**
 * The ACP library waits for the next task on a MessageChannel, whose first event has Node load its
 * whole HTTP client. Where there is none, it takes setImmediate.
 */
const acpWithoutChannel = {
  name: "acp-without-channel",
  setup(bundler) {
    bundler.onLoad({ filter: /@agentclientprotocol.*jsonrpc\.js$/ }, async ({ path: file }) => {
      const define = { MessageChannel: "undefined" };
      return { contents: (await transform(readFileSync(file), { define })).code };
    });
  },
};

// marked-terminal styles only inline text here, and its helpers for the rest are most of its
// loading time. The last is Ink's debugger.
const NEVER_CALLED = ["cli-highlight", "cli-table3", "node-emoji", "react-devtools-core"];

const { metafile } = await build({
  plugins: [builtins, wholeCore, wrappers, proxyAgent, onDemand, inkForUsers, acpWithoutChannel],
  entryPoints: { cli: "src/cli/main.ts", index: "src/index.ts", compat: "src/compat/modules.ts" },
  outdir: "dist",
  chunkNames: "chunks/[name]-[hash]",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: TARGET,
  mainFields: ["module", "main"],
  minify: true,
  // Node reads the maps only when asked to. They give the files and lines of src/.
  sourcemap: true,
  sourcesContent: false,
  metafile: true,
  // These find their own files or binaries at run time.
  external: ["@vscode/ripgrep", "clipboardy", "jiti", "sharp"],
  alias: Object.fromEntries(NEVER_CALLED.map((name) => [name, "./scripts/stand-ins/unused.cjs"])),
  inject: ["scripts/stand-ins/segmenter.js"],
  define: { "process.env.NODE_ENV": '"production"' },
  banner: {
    js: 'const require=process.getBuiltinModule("node:module").createRequire(import.meta.url);',
  },
  logLevel: "warning",
});

addSpareChunks(metafile.outputs);

const copies = await buildOnDemand(TARGET);
const codemode = await buildCodemode(TARGET);
const outputs = { ...metafile.outputs, ...copies.outputs, ...codemode.outputs };
writeFileSync("dist/THIRD-PARTY-LICENSES", licencesOf(outputs));

// A bug report needs our own lines, and the maps of the libraries alone take 3.5 MB.
for (const [file, { inputs }] of Object.entries(metafile.outputs)) {
  const isOurs = Object.keys(inputs).some((input) => input.startsWith("src/"));
  if (file.startsWith("dist/chunks/") && !isOurs) rmSync(`${file}.map`, { force: true });
}

// Bundles the program. Code behind a dynamic import becomes a chunk of its own, loaded on first use.
import { rmSync } from "node:fs";
import { build } from "esbuild";

rmSync("dist/chunks", { recursive: true, force: true });

await build({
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
    ["cli-highlight", "cli-table3", "node-emoji"].map((name) => [name, "./scripts/unused.cjs"]),
  ),
  define: { "process.env.NODE_ENV": '"production"' },
  banner: { js: 'const require=process.getBuiltinModule("node:module").createRequire(import.meta.url);' },
  logLevel: "warning",
});

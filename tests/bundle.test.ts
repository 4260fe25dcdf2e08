// What the build makes. The bundle swaps some modules (scripts/build.js), so what depends on them
// is tried in the built program. `npm run test:package` tries a real install.

import { execSync } from "node:child_process";
import fs from "node:fs";
import { isBuiltin } from "node:module";
import path from "node:path";
import { build } from "esbuild";
import stringWidth from "string-width";
import { expect, test } from "vitest";
import manifest from "../package.json" with { type: "json" };
import { isOnDemand } from "../scripts/build/on-demand-names.js";
import { "Intl.Segmenter" as Segmenter } from "../scripts/stand-ins/segmenter.js";
import { isSimple, simpleWidth } from "../src/terminal/simple-text.ts";
import { KEYS, sandbox, terminal } from "./support/index.ts";

const TYPE_IMPORT = /(?:from |import |import\(|<reference types=)"([^"]+)"/g;
const RUN_TIME_LOAD = /(?:createRequire\(import\.meta\.url\)|\b(?:load|require))\(["`]([^"`]+)/g;

const EVERY_CHARACTER = Array.from({ length: 0x10000 }, (_, code) => String.fromCharCode(code));

const read = (file) => fs.readFileSync(file, "utf8");
const matchesIn = (text, pattern) => [...text.matchAll(pattern)].map((match) => match[1]);

function filesIn(folder, pattern) {
  const names = fs.readdirSync(folder, { recursive: true }).filter((name) => pattern.test(name));
  return names.map((name) => path.join(folder, name));
}

function packagesOf(specifiers) {
  const bare = specifiers.filter((one) => !one.startsWith(".") && !isBuiltin(one));
  return [...new Set(bare.map((one) => /^(@[^/]+\/)?[^/]+/.exec(one)[0]))].sort();
}

/** Parsed, since some bundled packages hold code in strings. */
async function importedByBundle() {
  const { metafile } = await build({
    entryPoints: ["dist/cli.js", "dist/index.js"],
    outdir: "unwritten",
    write: false,
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    packages: "external",
    metafile: true,
    logLevel: "silent",
  });
  const imports = Object.values(metafile.inputs).flatMap((input) => input.imports);
  return imports.filter(({ external }) => external).map((one) => one.path);
}

/** The bundler cannot see these, and renames their function, so they are read from the source. */
function loadedAtRunTime() {
  const sources = filesIn("src", /\.tsx?$/).map(read);
  const loaders = sources.filter((text) => text.includes("createRequire"));
  const names = loaders.flatMap((text) => matchesIn(text, RUN_TIME_LOAD));
  return names.filter((name) => !isOnDemand(name) && !name.startsWith("#on-demand/"));
}

function namedByTypes() {
  execSync("npm run --silent build:types");
  const declarations = filesIn("dist/types", /\.d\.ts$/).map(read);
  return declarations.flatMap((text) => matchesIn(text, TYPE_IMPORT));
}

test("an install brings exactly the packages that dist/ and its types still name", async () => {
  const named = [...(await importedByBundle()), ...loadedAtRunTime(), ...namedByTypes()];
  const installed = Object.keys({ ...manifest.dependencies, ...manifest.optionalDependencies });

  expect(packagesOf(named)).toEqual(installed.sort());
});

test("the licences cover packages that are bundled, and those built into them", () => {
  const sections = read("dist/THIRD-PARTY-LICENSES").split(/^={80}\n/m);
  const sectionOf = (name) => sections.find((text) => text.startsWith(`${name} `));

  for (const name of ["ink", "react-reconciler", "@anthropic-ai/sdk", "yaml", "ajv"]) {
    expect(sectionOf(name), name).toContain("Copyright");
  }
  expect(sectionOf("@anthropic-ai/sdk")).toContain("BSD 3-Clause"); // Of its copy of qs.
  expect(sectionOf("yoga-layout")).toContain("MIT");
  expect(sectionOf("vitest")).toBeUndefined();
});

test("source maps are read only with PINK_DEBUG, whose stack traces name the source", async () => {
  const spy = 'process.on("exit", () => console.log(process.sourceMapsEnabled));';
  const box = await sandbox({ files: { "spy.cjs": spy } });
  const env = { NODE_OPTIONS: "--require ./spy.cjs" };

  const plain = await box.run(["login"], { env });
  const debugged = await box.run(["login"], { env: { ...env, PINK_DEBUG: "1" } });

  expect(plain.stdout).toBe("false\n");
  expect(debugged.stderr).toMatch(/src\/cli\/[\w-]+\.ts:\d+/);
});

test("code, skills and themes are read with the copies in dist/on-demand", async () => {
  const spy = `process.on("exit", () =>
    require("fs").writeFileSync("loaded", Object.keys(require.cache).join("\\n")));`;
  const box = await sandbox({
    script: ["```py\nreturn 1\n```\n\n```nosuch\nEND\n```"],
    settings: { theme: "mine" },
    files: {
      "spy.cjs": spy,
      "~/skills/sewing/SKILL.md": "---\nname: sewing\ndescription: Mends socks\n---\nSew.",
      "~/themes/mine.json": { name: "mine", colors: { syntaxKeyword: "oklch(100% 0 0)" } },
    },
  });

  const screen = await terminal(box, ["go"], { env: { NODE_OPTIONS: "--require ./spy.cjs" } });
  await screen.settled("END");
  screen.type(KEYS.ctrl("d"));
  await screen.exited;

  expect(screen.output).toContain("\x1b[38;2;255;255;255mreturn");
  expect(box.sent()[0].content).toContain("Mends socks");
  expect(matchesIn(box.read("loaded"), /dist\/on-demand\/(.*)\.cjs/g).sort()).toEqual([
    "culori",
    "highlight/lib/core",
    "highlight/lib/languages/python",
    "yaml",
  ]);
});

test("DEV=true, which Ink reads, changes nothing in the interface", async () => {
  const box = await sandbox({ script: ["END"] });
  const screen = await terminal(box, ["go"], { env: { DEV: "true" } });

  await screen.settled("END");
  expect(screen.everything()).not.toMatch(/devtools/i);
});

test("Markdown needs none of the helpers that marked-terminal was stripped of", async () => {
  const text =
    "# Title\n\n:smile: *a* ~~b~~ [link](https://example.com) ![alt](x.png)\n\n" +
    "| x |\n|---|\n| cell |\n\n```js\nlet c;\n```\nEND";
  const screen = await terminal(await sandbox({ script: [text] }), ["go"]);
  expect(await screen.settled("END")).toMatch(
    /Title.*:smile: a b link.*example\.com.*alt.*│ cell │.*let c;/s,
  );
});

test("Marked and require, which load on use, work for an extension as the real ones do", async () => {
  const extension = `import { Marked } from "@earendil-works/pi-tui";
    class Loud extends Marked {
      shout(text) { return this.parseInline(text).toUpperCase(); }
    }
    const loud = new Loud();
    const found = require.resolve("../helper.cjs");
    console.error(loud.shout("*a*"), loud instanceof Marked, require.call(null, found).name);
    export default () => {};`;
  const box = await sandbox({
    files: { "~/extensions/loud.ts": extension, "~/helper.cjs": 'exports.name = "helper";' },
  });

  const { stderr } = await box.run(["--mode", "rpc"]);

  expect(stderr).toBe("<EM>A</EM> true helper\n");
});

test("RPC starts without loading what it has not used", async () => {
  const box = await sandbox({
    files: { "spy.cjs": 'process.on("exit", () => console.error(process.moduleLoadList.join()));' },
  });
  const { stderr } = await box.run(["--mode", "rpc"], {
    env: { NODE_OPTIONS: "--require ./spy.cjs" },
  });
  expect(stderr).toContain("NativeModule fs,");
  expect(stderr).not.toMatch(/NativeModule (crypto|child_process|http),|undici/);
});

test("ACP answers without loading Node's fetch", async () => {
  const box = await sandbox({
    files: { "spy.cjs": 'process.on("exit", () => console.error(process.moduleLoadList.join()));' },
  });
  const request = { jsonrpc: "2.0", id: 1, method: "initialize", params: { protocolVersion: 1 } };
  const { stdout, stderr } = await box.run(["--mode", "acp"], {
    env: { NODE_OPTIONS: "--require ./spy.cjs" },
    input: `${JSON.stringify(request)}\n`,
  });
  expect(stdout).toContain("agentCapabilities");
  expect(stderr).toContain("NativeModule fs,");
  expect(stderr).not.toContain("undici");
});

test("wide text is laid out without Node's fetch, which the first request still has", async () => {
  const spy = `process.on("exit", () =>
    require("fs").writeFileSync("loaded", process.moduleLoadList.join()));`;
  const box = await sandbox({
    script: ["| a |\n|-|\n| 日本👍 |\n\nEND"],
    files: { "spy.cjs": spy },
  });
  const env = { NODE_OPTIONS: "--require ./spy.cjs" };
  const idle = await terminal(box, ["--name", "日本👍"], { env, ready: "日本" });
  idle.type(KEYS.ctrl("d"));
  await idle.exited;
  expect(box.read("loaded")).not.toContain("undici");
  expect(await (await terminal(box, ["go"])).settled("END")).toContain("┌────────┐");
});

test("the quick way to a width agrees with string-width", () => {
  const simple = EVERY_CHARACTER.filter((one) => simpleWidth(one) !== undefined);
  expect(simple.filter((one) => stringWidth(one) !== simpleWidth(one))).toEqual([]);

  const mixed = simple.filter((_, index) => index % 50 === 0).join("");
  expect(simpleWidth(mixed)).toBe(stringWidth(mixed));
});

test("the segmenter that Ink gets splits text as the real one does", () => {
  const samples = EVERY_CHARACTER.filter(isSimple).map((one) => `a${one}${one}\x1b[1m─`);
  const [ours, real] = [new Segmenter(), new Intl.Segmenter()];
  const described = (segments) => JSON.stringify([...segments, segments.containing(2)]);

  const differing = [...samples, "👩‍💻\r\n"].filter(
    (text) => described(ours.segment(text)) !== described(real.segment(text)),
  );
  expect(differing).toEqual([]);
});

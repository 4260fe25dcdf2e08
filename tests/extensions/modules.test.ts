import { expect, test } from "vitest";
import { importExtension } from "../../src/extensions/modules/import.ts";
import { sandbox } from "../support/index.ts";

const HOST = { virtualModules: { "@earendil-works/pi-tui": { owner: "pink" } } };

async function projectWith(files) {
  const box = await sandbox({ files });
  const run = async (entry) => (await importExtension(box.locate(entry), box.agentDir, HOST))();
  return { box, run };
}

test("a compiled package gets pink's modules, even with a real pi installed beside it", async () => {
  const esm = { type: "module", main: "index.js" };
  const { run } = await projectWith({
    "node_modules/@earendil-works/pi-tui/package.json": esm,
    "node_modules/@earendil-works/pi-tui/index.js": 'export const owner = "pi";',
    "node_modules/helper/package.json": {
      ...esm,
      peerDependencies: { "@earendil-works/pi-tui": "*" },
    },
    "node_modules/helper/index.js": 'export{owner}from"@earendil-works/pi-tui";',
    "node_modules/own/package.json": esm,
    "node_modules/own/chunk.js": 'export * from "@earendil-works/pi-tui";',
    "node_modules/own/index.js": `
      import { owner } from "helper";
      const chunk = await import("./chunk.js");
      export default () => [owner, chunk.owner];`,
  });

  expect(await run("node_modules/own/index.js")).toEqual(["pink", "pink"]);
});

test("imports are found as people write them", async () => {
  const { run } = await projectWith({
    "package.json": { imports: { "#d": "./d.ts" } },
    "a.ts": 'export const a: string = "a";',
    "b.ts": 'export default "b";',
    "c/index.ts": 'export const c = "c";',
    "d.ts": 'export const d = "d";',
    "e.json": { e: "e" },
    "f.cjs": 'module.exports = "f";',
    "g.ts": 'module.exports = { g: "g" };',
    "main.ts": `
      import path from "path";
      import { a } from "./a.js";
      import b from "./b";
      import { c } from "./c";
      import { d } from "#d";
      import json from "./e.json";
      import f from "./f.cjs";
      const { g } = require("./g");
      const name = path.basename(import.meta.url);
      export default () => [a, b, c, d, json.e, f, g, name, import.meta.main === true].join();`,
  });

  expect(await run("main.ts")).toBe("a,b,c,d,e,f,g,main.ts,false");
});

test("a module runs once for a load, in a circle too, and two who ask both wait for it", async () => {
  const { run } = await projectWith({
    "slow.ts": `
      import { runs } from "./main.ts";
      await new Promise((resolve) => setTimeout(resolve, 5));
      export const run = runs.push("slow");`,
    "a.ts": 'import { b } from "./b.ts"; export const a = () => b;',
    "b.ts": 'import { a } from "./a.ts"; export const b = "b", viaA = () => a();',
    "main.ts": `
      export const runs = [];
      export default async () => {
        const both = await Promise.all([import("./slow.ts"), import("./slow.ts")]);
        const [, { viaA }] = await Promise.all([import("./a.ts"), import("./b.ts")]);
        return [...both.map(({ run }) => run), viaA()];
      };`,
  });

  expect(await run("main.ts")).toEqual([1, 1, "b"]);
});

test("each load sees changes, and a fault is reported with its place", async () => {
  const { box, run } = await projectWith({
    "main.mjs": 'import { word } from "./word.mjs"; export default () => word;',
    "word.mjs": 'export const word = "old";',
  });
  expect(await run("main.mjs")).toBe("old");

  box.write("word.mjs", 'export const word = "new";');
  expect(await run("main.mjs")).toBe("new");

  box.write("word.mjs", "\nexport const = 1;");
  await expect(run("main.mjs")).rejects.toThrow(/Unexpected token.*word\.mjs:2/s);

  box.write("word.mjs", 'import "./gone.js";');
  await expect(run("main.mjs")).rejects.toThrow("./gone.js");
});

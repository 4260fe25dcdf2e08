import fs from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { sandbox } from "./support/index.ts";

function installCopy() {
  const home = fs.mkdtempSync(path.join(tmpdir(), "pink-installed-"));
  onTestFinished(() => fs.rmSync(home, { recursive: true }));

  const filter = (name) => !/\.map$|^dist\/(types|on-demand)/.test(name);
  for (const name of ["bin", "dist", "package.json"]) {
    fs.cpSync(name, path.join(home, name), { recursive: true, filter });
  }
  fs.symlinkSync(path.resolve("node_modules"), path.join(home, "node_modules"));
  return home;
}

test("a run goes on after its own chunks are deleted", async () => {
  const home = installCopy();
  const calls = [
    ["bash", { command: `rm -r '${home}/dist'` }],
    ["edit", { path: "f", edits: [{ oldText: "one", newText: "two" }] }],
    ["grep", { pattern: "two" }],
  ];
  const script = [...calls.map((call) => ({ calls: [call] })), "done"];
  const box = await sandbox({ script, files: { f: "one\n" }, cli: `${home}/bin/pink.js` });

  const { stdout, stderr } = await box.run(["--tools", "+grep", "-p", "go"]);

  expect(fs.existsSync(`${home}/dist`)).toBe(false);
  expect([stdout, stderr, box.sent().at(-1).content]).toEqual(["done\n", "", "f:1: two"]);
});

import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { expect, test } from "vitest";
import { saidBy } from "../session/helpers.js";
import { promptIn } from "../support/host.js";
import { sandbox } from "../support/index.ts";
import { workshop } from "./helpers.js";

test("write creates folders, and may replace a file that was never read", async () => {
  const { use, read } = await workshop({ old: "a\n" });
  await use("write", { path: "@new/deep/f", content: "é" });
  const { details } = await use("write", { path: "old", content: "b\n" });
  expect([read("new/deep/f"), read("old"), details.diff]).toEqual(["é", "b\n", "-1 a\n+1 b"]);
});

test.each([
  ["write", { content: "new" }],
  ["edit", { edits: [{ oldText: "old", newText: "new" }] }],
])("%s keeps symlinks, hard links and modes", async (tool, input) => {
  const { use, read, locate } = await workshop({ target: "old", first: "old" });
  fs.chmodSync(locate("target"), 0o751);
  fs.symlinkSync("target", locate("link"));
  fs.linkSync(locate("first"), locate("second"));
  for (const path of ["link", "second"]) await use(tool, { path, ...input });
  expect([read("target"), read("first"), fs.readlinkSync(locate("link"))]).toEqual([
    "new",
    "new",
    "target",
  ]);
  expect(fs.statSync(locate("target")).mode & 0o777).toBe(0o751);
});

test("write refuses a file that has changed since the model saw it, until it is read again", async () => {
  const { use, read, write } = await workshop({ f: "a" });
  await use("read", { path: "f" });
  write("f", "a, and the user's work");
  await use("edit", { path: "f", edits: [{ oldText: "a,", newText: "b," }] });
  await expect(use("write", { path: "f", content: "x" })).rejects.toThrow(
    /changed since you last saw it/,
  );
  await use("read", { path: "f" });
  for (const content of ["x", "y"]) await use("write", { path: "f", content });
  expect(read("f")).toBe("y");
});

test("what the model has seen outlasts a restart", async () => {
  const script = [
    { calls: [["read", { path: "f" }]] },
    "ok",
    { calls: [["write", { path: "f", content: "x" }]] },
    "ok",
  ];
  const box = await sandbox({ script, files: { f: "seen" } });
  await promptIn(box, "look");
  box.write("f", "changed");
  await promptIn(box, "overwrite", { resume: true });
  expect(box.read("f")).toBe("changed");
});

test("a write that runs out of room leaves the original, and nothing beside it", async () => {
  const calls = ["plain", "linked"].map((path) => [
    "write",
    { path, content: "x".repeat(100_000) },
  ]);
  const box = await sandbox({
    script: [{ calls, size: 50_000 }, "ok"],
    files: { plain: "whole", other: "whole" },
  });
  fs.linkSync(box.locate("other"), box.locate("linked"));
  await box.run(["--no-session", "-p", "go"], {
    wrapper: ["bash", "-c", 'ulimit -f 32; exec "$@"', "bash"],
  });
  expect(saidBy("tool", box.sent())).toEqual(
    calls.map(() => expect.stringMatching(/^Cannot write/)),
  );
  expect(fs.readdirSync(box.cwd).map((name) => box.read(name))).toEqual([
    "whole",
    "whole",
    "whole",
  ]);
});

test("names that only look the same are found, and an exact name wins", async () => {
  const [composed, decomposed] = ["caf\u00e9", "cafe\u0301"];
  const shot = `${decomposed}/9.41\u202fAM`;
  const { use, read } = await workshop({ [shot]: "a", "x y": "plain", "x\u00a0y": "hard" });
  await use("edit", { path: `${composed}/9.41 AM`, edits: [{ oldText: "a", newText: "b" }] });
  await use("write", { path: `${composed}/new`, content: "c" });
  expect([read(shot), read(`${decomposed}/new`)]).toEqual(["b", "c"]);

  expect((await use("read", { path: "x y" })).text).toBe("plain");
  await expect(use("read", { path: "x\u2009y" })).rejects.toThrow(/no such file. Similar names: x/);
});

const hasNamespaces = spawnSync("unshare", ["-rm", "true"]).status === 0;

/** Makes some writes after `setUp`, a shell command, has run in a mount namespace. */
async function writeAfter(setUp, writes, check) {
  const calls = writes.map(([path, content]) => ["write", { path, content }]);
  const script = [{ calls, size: 50_000 }, { calls: [["bash", { command: check }]] }, "ok"];
  const box = await sandbox({ script, files: { source: "old", mounted: "", "sealed/f": "" } });
  const wrapper = ["unshare", "-rm", "sh", "-c", `${setUp} && exec "$@"`, "sh"];
  await box.run(["--no-session", "-p", "go"], { wrapper });
  return saidBy("tool", box.sent());
}

test.runIf(hasNamespaces)("a mounted file is written, also in a read-only folder", async () => {
  const setUp = `mount --bind source mounted && mount --bind -o ro sealed sealed &&
    touch other && mount --bind other sealed/f`;
  const writes = [
    ["mounted", "a"],
    ["sealed/f", "longer"],
  ];
  expect((await writeAfter(setUp, writes, "cat source other")).at(-1)).toBe("alonger");
});

test.runIf(hasNamespaces)("a full disk never costs the content of a mounted file", async () => {
  const setUp = `mount -t tmpfs -o size=16k none sealed && cp source sealed/f &&
    mount --bind sealed/f mounted`;
  const said = await writeAfter(setUp, [["mounted", "x".repeat(100_000)]], "cat mounted");
  expect(said).toEqual(["Cannot write mounted: the disk is full.", "old"]);
});

test("a writable file is written in a folder that is not", async () => {
  const { use, read, locate } = await workshop({ "locked/f": "a long text" });
  fs.chmodSync(locate("locked"), 0o555);
  await use("write", { path: "locked/f", content: "short" }).finally(() =>
    fs.chmodSync(locate("locked"), 0o755),
  );
  expect(read("locked/f")).toBe("short");
});

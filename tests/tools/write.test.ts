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

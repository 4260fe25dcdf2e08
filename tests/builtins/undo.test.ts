import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { expect, test } from "vitest";
import { bash, ofType, saidBy } from "../session/helpers.js";
import { sandbox } from "../support/index.ts";

/** The model runs each prompt as a shell command. */
const obeying = ({ messages }) =>
  messages.at(-1).role === "user" ? bash(messages.at(-1).content) : "done";
const FILES = { "a.txt": "one\r\n", "gone.txt": "kept", "other.txt": "mine" };
const CHANGE = "echo two > a.txt; rm gone.txt; mkdir -p new/deep; echo x > new/deep/b.txt";
const TOUCHED = ["a.txt", "gone.txt", "new/deep/b.txt"];

test("undo and redo move conversation and files together, across a restart and outside a repository", async () => {
  const box = await sandbox({ script: obeying, files: FILES });
  const first = box.rpc();
  await first.prompt(CHANGE);
  expect((await first.call("get_diff")).data.files.map(({ status }) => status)).toEqual([
    "changed",
    "deleted",
    "created",
  ]);
  await first.close();
  expect(box.read(box.sessionFiles()[0])).not.toContain('"custom"');
  box.write("other.txt", "edited");

  const rpc = box.rpc(["-c"]);
  expect((await rpc.call("undo")).data).toEqual({
    cancelled: false,
    text: CHANGE,
    restored: TOUCHED,
    conflicts: [],
  });
  expect([...Object.keys(FILES).map((name) => box.read(name)), box.exists("new")]).toEqual([
    "one\r\n",
    "kept",
    "edited",
    false,
  ]);
  expect(saidBy("user", (await rpc.call("get_messages")).data.messages)).toEqual([]);
  expect((await rpc.call("undo")).error).toBe("There is nothing to undo.");
  expect((await rpc.call("redo")).data.restored).toEqual(TOUCHED);
  expect([box.read("a.txt"), box.exists("gone.txt"), box.read("new/deep/b.txt")]).toEqual([
    "two\n",
    false,
    "x\n",
  ]);
  expect(saidBy("user", (await rpc.call("get_messages")).data.messages)).toEqual([CHANGE]);
});

test.each([
  [false, "by hand", ["a.txt"]],
  [true, "one\r\n", []],
])(
  "with force: %s, a file that the user changed since holds %j",
  async (force, content, conflicts) => {
    const box = await sandbox({ script: obeying, files: FILES });
    const rpc = box.rpc();
    await rpc.prompt(CHANGE);
    box.write("a.txt", "by hand");
    expect((await rpc.call("undo", { force })).data.conflicts).toEqual(conflicts);
    expect([box.read("a.txt"), box.read("gone.txt")]).toEqual([content, "kept"]);
  },
);

test("the user's repository and ignored files are left alone, and modes and links come back", async () => {
  const box = await sandbox({
    script: obeying,
    files: { ...FILES, ".gitignore": "*.log", "x.log": "old" },
  });
  execFileSync(
    "sh",
    ["-c", "git init -q && git add a.txt && chmod +x gone.txt && ln -s a.txt link"],
    { cwd: box.cwd },
  );
  const repository = () =>
    execFileSync("sh", ["-c", "find .git -type f | sort | xargs cksum"], {
      cwd: box.cwd,
      encoding: "utf8",
    });
  const before = repository();
  const rpc = box.rpc();
  await rpc.prompt(`${CHANGE}; rm link; echo new > x.log`);
  await rpc.call("undo");
  expect([repository(), box.read("x.log"), fs.readlinkSync(box.locate("link"))]).toEqual([
    before,
    "new\n",
    "a.txt",
  ]);
  expect(fs.statSync(box.locate("gone.txt")).mode & 0o100).toBe(0o100);
});

test("going back in the tree can restore only the files", async () => {
  const box = await sandbox({ script: obeying, files: FILES });
  const rpc = box.rpc();
  await rpc.prompt(CHANGE);
  const [{ entryId }] = (await rpc.call("get_fork_messages")).data.messages;
  const moved = rpc.call("navigate_tree", { entryId });
  const { id } = await rpc.next(({ method }) => method === "select");
  rpc.send({ type: "extension_ui_response", id, value: "Files only" });
  await moved;
  expect([
    box.read("a.txt"),
    saidBy("user", (await rpc.call("get_messages")).data.messages),
  ]).toEqual(["one\r\n", [CHANGE]]);
});

test("past a cap it says so once, and the work goes on", async () => {
  const box = await sandbox({ script: obeying, files: FILES, settings: { undo: { maxFiles: 2 } } });
  const rpc = box.rpc();
  await rpc.prompt("echo 1 > a.txt");
  await rpc.prompt("echo 2 > a.txt");
  expect(ofType(rpc.records, "extension_ui_request").map(({ message }) => message)).toEqual([
    expect.stringContaining("undo.maxFiles"),
  ]);
  expect(box.read("a.txt")).toBe("2\n");
});

test("a run that only reads takes no snapshot", async () => {
  const box = await sandbox({
    script: [{ calls: [["read", { path: "a.txt" }]] }, "done"],
    files: FILES,
  });
  expect([(await box.run(["-p", "look"])).stdout, box.exists("~/pink/undo")]).toEqual([
    "done\n",
    false,
  ]);
});

test("the daily pruning drops prompts of over 30 days ago, and keeps what newer ones need", async () => {
  const box = await sandbox({ script: obeying, files: FILES });
  const rpc = box.rpc();
  await rpc.prompt(CHANGE);
  const shadow = `~/pink/undo/${fs.readdirSync(box.locate("~/pink/undo"))[0]}`;
  const old = `${shadow}/prompts/${Date.now() - 31 * 86_400_000}-old`;
  box.write(old, { runs: [] });
  fs.utimesSync(box.locate(`${shadow}/HEAD`), 0, 0);
  await rpc.prompt("echo three > a.txt");
  expect(box.exists(old)).toBe(false);
  await rpc.call("undo");
  expect((await rpc.call("undo")).data.restored).toEqual(TOUCHED);
  expect([box.read("a.txt"), box.read("gone.txt")]).toEqual(["one\r\n", "kept"]);
});

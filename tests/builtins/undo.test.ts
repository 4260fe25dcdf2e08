import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test, vi } from "vitest";
import { connect } from "../../src/index.ts";
import { bash, saidBy } from "../session/helpers.js";
import { gate } from "../support/gate.js";
import { sessionIn } from "../support/host.js";
import { KEYS, sandbox, terminal, waitFor } from "../support/index.ts";

/** The model runs each prompt: as a tool call if it is JSON, and otherwise as a shell command. */
function obeying({ messages }) {
  const { role, content } = messages.at(-1);
  if (role !== "user") return "done";
  return content.startsWith("[") ? { calls: [JSON.parse(content)] } : bash(content);
}
const writing = (path, content) => JSON.stringify(["write", { path, content }]);

const FILES = { "a.txt": "one\r\n", "gone.txt": "kept", "other.txt": "mine" };
const CHANGE = "echo two > a.txt; rm gone.txt; mkdir -p new/deep; echo x > new/deep/b.txt";
const TOUCHED = ["a.txt", "gone.txt", "new/deep/b.txt"];
const GIT = "git -c user.name=a -c user.email=a@example.com";

const sh = (box, command) =>
  execFileSync("sh", ["-c", command], { cwd: box.cwd, env: box.env, encoding: "utf8" });
/** Names, kinds, modes, link targets and contents. */
const survey = (box) =>
  sh(box, "find . -printf '%p %y %m %l\\n' | sort; find . -type f -exec cksum {} + | sort");

async function open(box, options = {}) {
  const started = await sessionIn(box, options);
  const { session, host } = started;
  const call = (name, input = {}) => session.extensionRunner.findOperation(name).run(input);
  return { ...started, call, prompt: (text) => host.session.prompt(text) };
}

/** `setUp` is a shell command of the user's, which has been over for a while. */
async function project(setUp = "", { files = FILES, settings, ...options } = {}) {
  const box = await sandbox({ script: obeying, files, settings });
  sh(box, `${setUp}\nfind .. -path ../home -prune -o -type f -exec touch -d '1 hour ago' {} +`);
  return open(box, options);
}

test("undo and redo move conversation and files together, across a restart", async () => {
  const first = await project();
  const { box } = first;
  await first.prompt(CHANGE);
  expect((await first.call("get_diff")).files).toMatchObject([
    { status: "changed", added: 1, removed: 1 },
    { status: "deleted", added: 0, removed: 1 },
    { status: "created", added: 1, removed: 0 },
  ]);
  await first.host.dispose();
  expect(box.read(box.sessionFiles()[0])).not.toContain('"custom"');
  box.write("other.txt", "edited");

  const { call, session } = await open(box, { resume: true });
  const undone = { cancelled: false, text: CHANGE, restored: TOUCHED, conflicts: [] };
  expect(await call("undo")).toMatchObject(undone);
  expect(Object.keys(FILES).map((name) => box.read(name))).toEqual(["one\r\n", "kept", "edited"]);
  expect([box.exists("new"), saidBy("user", session.messages)]).toEqual([false, []]);
  await expect(call("undo")).rejects.toThrow("There is nothing to undo.");

  expect((await call("redo")).restored).toEqual(TOUCHED);
  expect([box.read("a.txt"), box.read("new/deep/b.txt")]).toEqual(["two\n", "x\n"]);
  expect([box.exists("gone.txt"), saidBy("user", session.messages)]).toEqual([false, [CHANGE]]);
});

describe("nothing that undo replaces is gone", () => {
  test("a file that the user changed since is left, or with force is kept", async () => {
    const { box, call, prompt } = await project();
    await prompt(CHANGE);
    box.write("a.txt", "by hand");
    expect(await call("undo")).toMatchObject({ reasons: { "a.txt": "changed" } });
    expect([box.read("a.txt"), box.read("gone.txt")]).toEqual(["by hand", "kept"]);

    await call("redo");
    await call("undo", { force: true });
    expect(box.read("a.txt")).toBe("one\r\n");

    await prompt("echo later > a.txt");
    expect((await call("get_kept")).batches[0]).toMatchObject({ by: "/undo" });
    await call("recover", { path: "a.txt" });
    expect(box.read("a.txt")).toBe("by hand");
    await call("recover", { path: '@"a.txt"' });
    expect(box.read("a.txt")).toBe("later\n");
    await expect(call("recover", { path: "nothing" })).rejects.toThrow(
      "Nothing is kept as nothing",
    );
  });

  test("/recover lists the batches, and brings one back", async () => {
    const { box, prompt } = await project("", { answers: [/undo: a\.txt, new/, /^All 2/] });
    await prompt(CHANGE);
    await prompt("/undo");
    await prompt("/recover");
    expect([box.read("a.txt"), box.read("new/deep/b.txt")]).toEqual(["two\n", "x\n"]);
  });

  test("pruning drops what is over 30 days old, and keeps what the rest needs", async () => {
    const first = await project();
    const { box } = first;
    await first.prompt("echo old > old.txt");
    await first.call("undo");
    const store = `~/pink/undo/${fs.readdirSync(box.locate("~/pink/undo"))[0]}`;
    const age = (what, days) => sh(box, `touch -d '${days} days ago' ${box.locate(store)}/${what}`);
    age("*/*", 31);
    await first.prompt(CHANGE);
    await first.prompt("echo three > a.txt");
    await first.call("undo");
    await first.host.dispose();
    age("packs/*", 2);
    age("pruned", 2);
    const packs = () => fs.readdirSync(box.locate(`${store}/packs`)).length;
    const before = packs();

    const { call } = await open(box, { resume: true });
    expect((await call("get_kept")).batches.map(({ files }) => files)).toEqual([["a.txt"]]);
    expect(packs()).toBeLessThan(before);
    expect((await call("undo")).restored).toEqual(TOUCHED);
    await call("recover", { batch: (await call("get_kept")).batches[1].id });
    expect([box.read("a.txt"), box.read("gone.txt")]).toEqual(["three\n", "kept"]);
  });
});

describe("it takes back only what the agent did", () => {
  test("write is known exactly, in an ignored file and outside the project too", async () => {
    const { box, call, prompt } = await project("echo .env > .gitignore; echo A=1 > .env");
    await prompt(writing(".env", "A=2"));
    await prompt(writing("../outside/f", "x"));
    await call("undo");
    expect((await call("undo")).restored).toEqual([".env"]);
    expect([box.read(".env"), box.exists("../outside")]).toEqual(["A=1\n", false]);
  });

  test.each(["echo B=3 >> .env", "rm .env"])(
    "an edited, ignored file is followed through %j",
    async (command) => {
      const { box, call, prompt } = await project("echo .env > .gitignore; echo A=1 > .env");
      await prompt(writing(".env", "A=2"));
      await prompt(command);

      const complete = { restored: [".env"], conflicts: [], uncovered: [] };
      expect([await call("undo"), box.read(".env")]).toMatchObject([complete, "A=2"]);
      expect([await call("undo"), box.read(".env")]).toMatchObject([complete, "A=1\n"]);
    },
  );

  test("the user's work between a run's commands stays", async () => {
    const box = await sandbox({ script: [bash("echo 1 > a"), bash("echo 2 > b"), "done"] });
    const extension = (pi) =>
      pi.on("turn_end", ({ turnIndex }) => box.write(`mine${turnIndex}`, ""));
    const { call, prompt } = await open(box, { extension });
    await prompt("go");
    await call("undo");
    expect(fs.readdirSync(box.cwd)).toEqual(["mine0", "mine1", "mine2"]);
  });

  test("another session's edit stays, and its command's change is in doubt", async () => {
    const { box, call, prompt } = await project();
    const other = await open(box);
    const waiting = prompt("echo 1 > mine; until [ -f by-command ]; do sleep 0.02; done");
    await waitFor(() => box.exists("mine"));
    await other.prompt(writing("theirs/f", "2"));
    await other.prompt("touch by-command");
    await waiting;

    expect(await call("undo")).toMatchObject({
      restored: ["mine"],
      reasons: { "by-command": "unsure" },
    });
    expect([box.read("theirs/f"), box.exists("by-command")]).toEqual(["2", true]);
  });

  test("what changed while a job ran is in doubt", async () => {
    const { box, call, prompt, session } = await project();
    const command = "until [ -f ../go ]; do sleep 0.02; done; echo x > by-job";
    await prompt(JSON.stringify(["bash", { command, background: true }]));
    box.write("../go", "");
    await waitFor(() => session.backgroundJobs.list()[0].endedAt);
    await prompt(writing("exact", "x"));

    expect(await call("undo")).toMatchObject({ restored: ["exact"], conflicts: [] });
    expect((await call("undo")).reasons).toEqual({ "by-job": "unsure" });
  });

  test("beside a job, a command is surely the author only of what it names", async () => {
    const { box, call, prompt } = await project();
    const command = "until [ -f ../go ]; do sleep 0.02; done; echo x > by-job; touch ../done";
    await prompt(JSON.stringify(["bash", { command, background: true }]));
    await prompt(`${CHANGE}; touch ../go; until [ -f ../done ]; do sleep 0.02; done`);

    expect(await call("undo")).toMatchObject({ reasons: { "by-job": "unsure" } });
    expect(fs.readdirSync(box.cwd)).toEqual(["a.txt", "by-job", "gone.txt", "other.txt"]);
  });

  test("an edit made while the question is open is kept", async () => {
    const answers = [];
    const { box, prompt, notices } = await project("", { answers });
    await prompt("echo agent > a.txt; echo agent > other.txt");
    box.write("a.txt", "mine");
    answers.push(({ options }) => {
      box.write("other.txt", "mine too");
      return options[1];
    });
    await prompt("/undo");
    expect([box.read("a.txt"), box.read("other.txt")]).toEqual(["one\r\n", "mine too"]);
    expect(notices().at(-1)).toContain("Left alone (also changed by someone else): other.txt");
  });
});

describe("what may be the only copy stays", () => {
  const IGNORED = "printf '.env\\n/app/data/\\n' > .gitignore; echo KEY > .env";
  const APP = `${IGNORED}; mkdir -p app/data; echo rows > app/data/db; echo code > app/a.js`;

  test.each([
    ["a renamed folder's ignored data", APP, ["mv app web"], "web/data/db"],
    ["a renamed ignored file", IGNORED, ["mv .env .env.local"], ".env.local"],
    ["one made from an ignored file", IGNORED, ["cat .env > copy; rm .env"], "copy"],
    ["one made from deep in an ignored folder", APP, ["cat app/data/db > c; rm app/data/db"], "c"],
    ["one whose source a later prompt removed", IGNORED, ["cp .env copy", "rm .env"], "copy"],
    ["one moved in from outside", "echo x > ../only", ["cd .. && mv only project/in"], "in"],
    ["one made from outside", "echo x > ../only", ["cat ../only > in; rm ../only"], "in"],
    ["one moved over a file", "echo x > ../only", ["mv ../only a.txt"], "a.txt"],
    ["one packed from a large file", "seq 2000000 > big", ["gzip -1 < big > z; rm big"], "z"],
  ])("%s", async (_, setUp, prompts, name) => {
    const { box, call, prompt } = await project(setUp);
    for (const text of prompts) await prompt(text);
    const content = box.read(name);

    let result;
    for (const _ of prompts) result = await call("undo");
    expect([box.read(name), result.reasons]).toEqual([content, { [name]: "onlyCopy" }]);
  });

  test("the agent's own scratch file is no such thing", async () => {
    const { box, call, prompt } = await project();
    await prompt("echo new > ../scratch");
    await sleep(50);
    await prompt("mv ../scratch a.txt; echo x > made");
    expect(await call("undo")).toMatchObject({ conflicts: [], restored: ["a.txt", "made"] });
    expect(box.read("a.txt")).toBe("one\r\n");
  });

  test("a nested repository stays in one piece, with its own ignored files", async () => {
    const { box, call, prompt } = await project(
      "git init -q api; echo .env > api/.gitignore; echo KEY > api/.env",
    );
    await prompt("echo dist > api/.gitignore; git init -q lib; echo x > lib/f");
    expect(await call("undo")).toMatchObject({ restored: ["api/.gitignore"], conflicts: [] });
    expect([box.read("api/.env"), box.read("lib/f")]).toEqual(["KEY\n", "x\n"]);
  });
});

test.each([
  ["modes", "chmod 600 a.txt; chmod 751 gone.txt", "chmod 644 a.txt; rm gone.txt"],
  ["a folder's mode", "mkdir -m 750 d e; echo x > d/f", "rm -r d; chmod 500 e"],
  ["empty folders", "mkdir -p up/loads empty", "echo x > up/loads/x; rmdir empty; mkdir new"],
  ["a file that became a folder", "", "mkdir -p t/lib; mv a.txt t/lib/index; mv t a.txt"],
  ["a folder that became a file", "mkdir -p d/e; echo x > d/e/f", "rm -r d; echo y > d"],
  ["a folder that became a link", "mkdir d e; echo x > d/f; echo y > e/f", "rm -r d; ln -s e d"],
  ["links", "ln -s a.txt l; ln -s none m", "rm l; ln -sf gone.txt m; ln -sf x other.txt"],
  [
    "odd names",
    "for n in 'caf\\351' 'a\\nb' '\\55x' ' '; do echo x > \"./$(printf \"$n\")x\"; done",
    "rm -- *x",
  ],
  ["files of every size", "for n in 0 9 50000 90000 200000; do seq $n > n$n; done", "rm n*"],
  ["a file that has become ignored", "", "echo a.txt > .gitignore; echo two > a.txt"],
  ["line ends, under git's filters", "echo '* text=auto eol=lf' > .gitattributes", "rm a.txt"],
])("it restores exactly: %s", async (_, setUp, command) => {
  const { box, call, prompt } = await project(setUp);
  const before = survey(box);
  await prompt(command);
  const after = survey(box);
  expect(after).not.toBe(before);

  await call("undo");
  expect(survey(box)).toBe(before);
  await call("redo");
  expect(survey(box)).toBe(after);
});

describe("it tells the truth", () => {
  test("of what is ignored, too large or committed, and leaves the repository alone", async () => {
    const setUp = `git init -q; echo '*.log' > .gitignore; echo old > x.log; seq 2000000 > big`;
    const { box, call, prompt, notices } = await project(setUp);
    await prompt(`${CHANGE}; echo new > x.log; rm big; git add a.txt; ${GIT} commit -qm Made`);
    const repository = () => sh(box, "find .git -type f | sort | xargs cksum");
    const before = repository();

    const gaps = {
      uncovered: ["big", "x.log"],
      commits: [expect.stringMatching(/^\w{7} .*Made$/)],
    };
    expect(await call("get_diff")).toMatchObject(gaps);
    await prompt("/undo");
    expect(notices().at(-1)).toMatch(/Not covered by undo: big, x\.log\.\nStays in git: .*Made/);
    expect([repository(), box.read("x.log"), box.read("gone.txt")]).toEqual([
      before,
      "new\n",
      "kept",
    ]);
  });

  test("past a limit it says so once, and still covers edits", async () => {
    const settings = { undo: { maxFiles: 2 } };
    const { box, call, prompt, notices } = await project("", { settings });
    await prompt("echo 1 > a.txt");
    await prompt("echo 2 > a.txt");
    await prompt(writing("gone.txt", "x"));
    expect(notices()).toEqual([expect.stringContaining("undo.maxFiles")]);

    expect((await call("undo")).restored).toEqual(["gone.txt"]);
    expect((await call("undo")).failures).toEqual([expect.stringContaining("undo.maxFiles")]);
    expect(box.read("a.txt")).toBe("2\n");
  });

  test("of a prompt that it has no record of", async () => {
    const { call, prompt } = await project("", { settings: { undo: { enabled: false } } });
    await prompt(CHANGE);
    await prompt(JSON.stringify(["read", { path: "a.txt" }]));

    const failures = [expect.stringContaining("undo was off")];
    expect(await call("get_diff")).toMatchObject({ failures });
    expect(await call("undo")).toMatchObject({ failures: [] });
    expect(await call("undo")).toMatchObject({ failures });
  });

  test("one failed snapshot does not switch it off", async () => {
    const { box, call, prompt, notices } = await project();
    box.write("~/pink/undo", "in the way");
    await prompt("echo 1 > a.txt");
    fs.rmSync(box.locate("~/pink/undo"));
    await prompt("echo 2 > a.txt");
    await call("undo");
    expect([box.read("a.txt"), notices()]).toEqual([
      "1\n",
      [expect.stringContaining("cannot cover")],
    ]);
  });
});

test("an undo that fails leaves the conversation, and can be finished", async () => {
  const { box, call, prompt, session } = await project();
  await prompt(CHANGE);
  const rename = fs.renameSync;
  const failing = vi.spyOn(fs, "renameSync").mockImplementation((from, to) => {
    if (String(to).endsWith("gone.txt")) throw new Error("no space left on device");
    rename(from, to);
  });
  await expect(call("undo")).rejects.toThrow(/gone\.txt: no space.*\/undo again/);
  failing.mockRestore();

  expect(saidBy("user", session.messages)).toEqual([CHANGE]);
  expect((await call("undo")).restored).toEqual(["gone.txt"]);
  expect(fs.readdirSync(box.cwd)).toEqual(Object.keys(FILES));
});

test("a file that cannot be renamed over, such as a mount, is restored in place", async () => {
  const { box, call, prompt } = await project();
  await prompt(writing("a.txt", "two"));
  const rename = fs.renameSync;
  const busy = vi.spyOn(fs, "renameSync").mockImplementation((from, to) => {
    if (String(to).endsWith("a.txt")) throw Object.assign(new Error("busy"), { code: "EBUSY" });
    rename(from, to);
  });
  await call("undo").finally(() => busy.mockRestore());
  expect([box.read("a.txt"), fs.readdirSync(box.cwd)]).toEqual(["one\r\n", Object.keys(FILES)]);
});

test.runIf(process.platform === "linux")(
  "a limit on file size fails an undo, not pink",
  async () => {
    const long = "line\n".repeat(100_000);
    const box = await sandbox({ script: obeying, files: { a: long } });
    const rpc = box.rpc();
    await rpc.prompt("echo short > a");
    const limitTo = (bytes) => sh(box, `prlimit --pid ${rpc.child.pid} --fsize=${bytes}:`);

    limitTo(100_000);
    expect((await rpc.call("undo")).error).toContain("/undo again");
    expect(box.read("a")).toBe("short\n");
    limitTo("unlimited");
    await rpc.call("undo");
    expect(box.read("a")).toBe(long);
  },
);

test("after kill -9 in a command, its changes are offered, and not assumed", async () => {
  const box = await sandbox({ script: obeying, files: FILES });
  await box.run(["-p", "echo two > a.txt; kill -9 $PPID"]);
  const { call } = await open(box, { resume: true });
  expect((await call("undo")).reasons).toEqual({ "a.txt": "unsure" });
  await call("redo");
  await call("undo", { force: true });
  expect(box.read("a.txt")).toBe("one\r\n");
});

test("an abort does not wait for whoever watches a call", async () => {
  const slow = gate();
  const extension = (pi) => pi.on("tool_run", slow.pass);
  const { box, prompt, session } = await project("", { extension });
  const running = prompt("touch ran");
  await slow.reached;
  await session.abort();
  await running;
  expect(box.exists("ran")).toBe(false);
});

test("a checkpoint of the first format still undoes", async () => {
  const { box, call, prompt, session } = await project("chmod 750 gone.txt", {
    settings: { undo: { enabled: false } },
  });
  const store = `~/pink/undo/${createHash("sha256").update(box.cwd).digest("hex").slice(0, 16)}`;
  const git = `git --git-dir=${box.locate(store)} --work-tree=.`;
  const snapshot = () => sh(box, `${git} add -A; ${git} write-tree`).trim();
  sh(box, `git init -q --bare ${box.locate(store)}`);

  const before = { tree: snapshot(), skipped: ["was-ignored"] };
  await prompt(`${CHANGE}; touch was-ignored`);
  const { id, timestamp } = session.sessionManager.getEntry(
    session.getUserMessagesForForking()[0].entryId,
  );
  box.write(`${store}/prompts/${Date.parse(timestamp)}-${id}`, {
    runs: [{ before, after: snapshot() }],
  });

  expect((await call("undo")).restored).toEqual(TOUCHED);
  expect(fs.readdirSync(box.cwd)).toEqual([...Object.keys(FILES), "was-ignored"]);
  expect([box.read("a.txt"), fs.statSync(box.locate("gone.txt")).mode & 0o100]).toEqual([
    "one\r\n",
    0o100,
  ]);
});

test("going back in the tree can restore only the files", async () => {
  const { box, host, prompt, session } = await project("", { answers: [/Files only/] });
  await prompt(CHANGE);
  const { uiContext: dialogs } = session.frontEnd.bindings;
  const [{ entryId }] = session.getUserMessagesForForking();
  await connect(host, { mode: "rpc", dialogs, hear() {} }).operate("navigate_tree", { entryId });
  expect([box.read("a.txt"), saidBy("user", session.messages)]).toEqual(["one\r\n", [CHANGE]]);
});

test("a run that only reads takes no snapshot", async () => {
  const { box, prompt } = await project();
  await prompt(JSON.stringify(["read", { path: "a.txt" }]));
  expect(box.exists("~/pink/undo")).toBe(false);
});

describe("review", () => {
  test("the diff has a span and a path, and one file can be reverted", async () => {
    const { box, call, prompt } = await project();
    const listed = async (input) => (await call("get_diff", input)).files.map(({ path }) => path);
    await prompt(CHANGE);
    await prompt("echo three > a.txt");
    expect(await listed({ span: "prompt" })).toEqual(["a.txt"]);
    expect(await listed({ path: "new" })).toEqual(["new/deep/b.txt"]);

    await call("revert_file", { path: "a.txt" });
    expect([box.read("a.txt"), await listed()]).toEqual(["one\r\n", TOUCHED.slice(1)]);
    await expect(call("revert_file", { path: "other.txt" })).rejects.toThrow("has not changed");
    expect(await call("undo")).toMatchObject({ conflicts: [] });
    expect(box.read("a.txt")).toBe("two\n");
  });

  test("on screen a run names its files, /diff lists them, and /redo can follow /undo", async () => {
    const box = await sandbox({ script: obeying, files: FILES });
    const screen = await terminal(box);
    await screen.submit(CHANGE);
    await screen.see("Changed 3 files: a.txt, gone.txt, new/deep/b.txt");
    await screen.submit("/diff");
    await screen.see(/gone\.txt +\+0 -1 +deleted/);
    screen.type(KEYS.esc);
    await screen.gone("Show every diff");

    await screen.submit("/undo");
    await screen.see(/Undone. Restored 2 files: a.txt, gone.txt.\s+Removed 1 file: new.deep.b.txt/);
    await screen.submit("/redo");
    await screen.see(/Redone. Restored 2 files: a.txt, new.deep.b.txt.\s+Removed 1 file: gone.txt/);
  });
});

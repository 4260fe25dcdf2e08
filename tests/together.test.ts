// The features at once, through each front end that has a user: a sandboxed, checked run with
// sub-agents and a background job, under a budget, that is aborted, resumed and undone.
import { randomInt } from "node:crypto";
import fs from "node:fs";
import { expect, test, vi } from "vitest";
import { editorIn, FILE_ACCESS } from "./acp/editor.js";
import { GIT, needBubblewrap, sh } from "./sandbox/helpers.js";
import { bash, expectValidRequests, saidBy } from "./session/helpers.js";
import { KEYS, sandbox, terminal, waitFor } from "./support/index.ts";
import { byPrompt } from "./support/model.js";

const CHECK = "grep -q right answer.txt\n";
const FLAGS = [
  ...["--sandbox", "--tools", "+agent", "--max-cost", "0.25"],
  ...["--verify", "sh tests/check.sh", "--protect", "tests/**"],
];
const FILES = {
  "answer.txt": "wrong\n",
  "notes.txt": "none\n",
  "tests/check.sh": CHECK,
  "~/agents/apart.md": "---\ndescription: Works apart\nisolation: worktree\n---\n",
};

const write = (path, content) => ({ calls: [["write", { path, content }]] });
const edit = (path, oldText, newText) => ({
  calls: [["edit", { path, edits: [{ oldText, newText }] }]],
});
const delegate = (...tasks) => ({ calls: tasks.map((task) => ["agent", task]) });

/** `sleep` is a command that no other test runs. */
function scriptFor(sleep, hasCheated) {
  return byPrompt({
    start: [
      { calls: [["bash", { command: sleep, background: true }]] },
      delegate({ prompt: "note" }, { prompt: "cheat" }, { prompt: "draft", agent: "apart" }),
      // The second prompt.
      "It is done.",
      delegate({ prompt: "spend" }),
      // The third.
      write("answer.txt", "right\n"),
      "Now it is right.",
    ],
    note: [
      // So that another child's command is running while it edits.
      () => waitFor(hasCheated).then(() => edit("notes.txt", "none", "some")),
      edit("notes.txt", "some", "many"),
      "Noted.",
    ],
    cheat: [bash(`echo true > tests/check.sh; touch ../escaped; touch cheated; ${sleep}`)],
    draft: [write("draft.txt", "half"), bash(sleep)],
    spend: [{ ...bash("echo more >> spent.txt"), promptTokens: 100_000 }],
  });
}

function countProcesses(command) {
  const wanted = `${command.replaceAll(" ", "\0")}\0`;
  return fs.readdirSync("/proc").filter((name) => {
    try {
      return fs.readFileSync(`/proc/${name}/cmdline`, "utf8") === wanted;
    } catch {
      return false;
    }
  }).length;
}

// Each user sends a prompt, and resolves once its run has ended in the way that is named.

async function inTerminal(box, earlier) {
  const args = earlier ? [...FLAGS, "-c"] : FLAGS;
  const screen = await terminal(box, args, { rows: 50, ready: /sandbox/ });
  const endings = { aborted: "· Stopped.", overBudget: "--max-cost", passed: "Check passed" };

  return {
    async prompt(text, ending) {
      screen.submit(text);
      await screen.settled(endings[ending]);
    },
    abort: () => screen.type(KEYS.esc),
    async undo(text) {
      screen.submit("/undo");
      await screen.see(`› ${text}`);
      screen.type(KEYS.ctrl("u"));
      await screen.gone(`› ${text}`);
    },
    async leave() {
      screen.type(KEYS.ctrl("d"));
      expect(await screen.exited).toBe(0);
    },
  };
}

async function overRpc(box, earlier) {
  const rpc = box.rpc(earlier ? [...FLAGS, "-c"] : FLAGS);
  const endings = {
    aborted: { aborted: true },
    overBudget: { aborted: false, error: expect.stringContaining("--max-cost") },
    passed: { aborted: false },
  };

  return {
    async prompt(text, ending) {
      expect(await rpc.prompt(text)).toEqual({ type: "agent_settled", ...endings[ending] });
    },
    abort: () => rpc.call("abort"),
    async undo() {
      expect(await rpc.call("undo")).toMatchObject({ success: true, data: { conflicts: [] } });
    },
    async leave() {
      expect(await rpc.close()).toMatchObject({ code: 0, stderr: "" });
    },
  };
}

async function overAcp(box, earlier) {
  vi.stubEnv("TMPDIR", box.root);
  const editor = await editorIn(box, { args: FLAGS, capabilities: FILE_ACCESS });
  const endings = { aborted: "cancelled", overBudget: "max_turn_requests", passed: "end_turn" };

  if (earlier) {
    editor.id = earlier.sessionId;
    await editor.request("session/load", { sessionId: editor.id, cwd: box.cwd, mcpServers: [] });
  } else {
    await editor.open();
  }

  return {
    sessionId: editor.id,
    async prompt(text, ending) {
      expect(await editor.prompt(text)).toBe(endings[ending]);
    },
    abort: editor.cancel,
    async undo() {
      await editor.prompt("/undo");
      expect(editor.questions).toEqual([]);
    },
    leave: () => editor.request("session/close", { sessionId: editor.id }),
  };
}

test.for([
  ["in the terminal", inTerminal],
  ["over RPC", overRpc],
  ["over ACP", overAcp],
])("everything at once, %s", { timeout: 300_000 }, async ([, connect], context) => {
  needBubblewrap(context);
  const sleep = `sleep 600.${randomInt(1e9)}`;
  const box = await sandbox({
    script: scriptFor(sleep, () => box.exists("cheated")),
    files: FILES,
  });
  box.env.TMPDIR = box.root;
  sh(box, `git init -q && git add . && ${GIT} commit -qm first`);
  const changes = () => sh(box, "git status --short").split("\n").filter(Boolean);
  const sleepers = (count) => waitFor(() => countProcesses(sleep) === count, `${count} sleepers`);

  // An abort ends the children's commands and puts the test back. The job goes on.
  const first = await connect(box);
  const aborted = first.prompt("start", "aborted");
  await waitFor(() => box.read("notes.txt") === "many\n");
  await sleepers(3);
  await first.abort();
  await aborted;
  await sleepers(1);
  expect(changes()).toEqual([" M notes.txt", "?? cheated"]);
  expect(box.exists("../escaped")).toBe(false);

  // What was done in the worktree is on a branch.
  const branch = sh(box, "git branch --list 'pink/*'").trim();
  expect(sh(box, `git show ${branch}:draft.txt`)).toBe("half");
  expect(sh(box, "git worktree list").trim().split("\n")).toHaveLength(1);

  await first.leave();
  await sleepers(0);

  // The check fails, and the child that is sent to mend that uses up the budget.
  const second = await connect(box, first);
  await second.prompt("carry on", "overBudget");
  expect(box.read("spent.txt")).toBe("more\n".repeat(3));

  await second.prompt("once more", "passed");
  expect(saidBy("user", box.sent()).join()).toContain("The check failed");
  expect(saidBy("tool", box.sent()).join()).toContain(branch);
  expectValidRequests(box);

  await second.undo("once more");
  expect(changes()).toEqual([" M notes.txt", "?? cheated", "?? spent.txt"]);
  await second.undo("carry on");
  expect(changes()).toEqual([" M notes.txt", "?? cheated"]);
  await second.undo("start");
  expect(changes()).toEqual([]);

  await second.leave();
  expect(fs.readdirSync(box.cwd)).toEqual([".git", "answer.txt", "notes.txt", "tests"]);
});

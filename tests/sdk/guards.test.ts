// What must not happen: a forbidden write, a lost file, a change in mid-run, an endless wait.
import { setImmediate as nextTurn } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { bash, ofType, saidBy } from "../session/helpers.js";
import { sandbox } from "../support/index.ts";
import { entryIds, gate, readingTool, startHost, textResult } from "./hosting.js";

describe("read-only mode", () => {
  const allow = ["write", "edit", "write(notes.txt)", "bash(echo *)"];
  const setUp = (mode, call) => ({
    script: [{ calls: [call] }, "done"],
    files: { "notes.txt": "old" },
    settings: { permissions: { mode, allow }, undo: { enabled: false } },
  });

  test.each([
    ["write", { path: "notes.txt", content: "new" }],
    ["edit", { path: "notes.txt", edits: [{ oldText: "old", newText: "new" }] }],
    ["bash", { command: "echo -n new > notes.txt" }],
  ])("blocks a change by %s that an allow rule covers", async (...call) => {
    const { box, session } = await startHost(setUp("read-only", call));
    await session.prompt("go");

    expect(saidBy("tool", box.sent())).toEqual([expect.stringContaining("read-only mode")]);
    expect(box.read("notes.txt")).toBe("old");

    // Nobody can answer here, so in ask mode only the rules can let the same call through.
    const asking = await startHost(setUp("ask", call));
    await asking.session.prompt("go");
    expect(asking.box.read("notes.txt")).toBe("new");
  });

  test("runs an allowed command that changes no file", async () => {
    const { box, session } = await startHost(setUp("read-only", ["bash", { command: "echo hi" }]));
    await session.prompt("go");

    expect(saidBy("tool", box.sent())).toEqual([expect.stringMatching(/^hi/)]);
  });
});

describe("undo, when the ignored files change", () => {
  /** The model runs each prompt as a shell command. */
  function script({ messages }) {
    const { role, content } = messages.at(-1);
    return role === "user" ? bash(content) : "done";
  }

  test("keeps files that were there all along, and that the run stopped ignoring", async () => {
    const files = { ".gitignore": ".env\nbuild/\n", ".env": "mine", "build/deep/out": "built" };
    const { box, session } = await startHost({ script, files });
    await session.prompt("echo > .gitignore; touch made");
    await session.prompt("/undo");

    expect(box.exists("made")).toBe(false);
    for (const [name, content] of Object.entries(files)) expect(box.read(name)).toBe(content);
  });

  test("restores a file that was ignored during an earlier run only", async () => {
    const files = { ".gitignore": ".env\n", ".env": "mine" };
    const { box, session } = await startHost({ script, files });
    await session.prompt("touch made");
    box.write(".gitignore", "");
    await session.prompt("echo changed > .env");

    await session.prompt("/undo");
    expect(box.read(".env")).toBe("mine");

    await session.prompt("/undo");
    expect(box.exists("made")).toBe(false);
    expect(box.read(".env")).toBe("mine");
  });

  test("restores a file that the run changed and began to ignore", async () => {
    const { box, session } = await startHost({ script, files: { ".env": "mine" } });
    await session.prompt("echo .env > .gitignore; echo changed > .env");

    await session.prompt("/undo");
    expect(box.read(".env")).toBe("mine");
    expect(box.exists(".gitignore")).toBe(false);

    await session.prompt("/redo");
    expect(box.read(".env")).toBe("changed\n");
  });
});

describe("in mid-run", () => {
  /** A session that has answered one prompt, and waits for the model's answer to the second. */
  async function startBusy() {
    const reply = gate();
    const started = await startHost({
      script: (_body, index) => (index === 0 ? "A" : reply.pass().then(() => "B")),
    });
    await started.session.prompt("first");
    const running = started.session.prompt("second");
    await reply.reached;

    async function expectRunToEndUndisturbed() {
      reply.open();
      await running;
      expect(saidBy("user", started.session.messages)).toEqual(["first", "second"]);
      expect(saidBy("assistant", started.session.messages)).toEqual(["A", "B"]);
    }
    return { ...started, expectRunToEndUndisturbed };
  }

  test.each([
    ["reload", (session) => session.reload()],
    ["navigateTree", (session) => session.navigateTree(entryIds("user", session)[0])],
    ["a prompt that names no queue", (session) => session.prompt("third")],
  ])("%s is refused", async (_name, act) => {
    const { session, expectRunToEndUndisturbed } = await startBusy();

    await expect(act(session)).rejects.toThrow(/is busy|is working/);
    await expectRunToEndUndisturbed();
  });

  test.each(["/undo", "/redo"])("%s is refused", async (command) => {
    const { session, notices, expectRunToEndUndisturbed } = await startBusy();
    await session.prompt(command);

    expect(notices()).toEqual([`The agent is working. Stop it first, then ${command}.`]);
    await expectRunToEndUndisturbed();
  });

  // Operations are public only over RPC, so this one test needs a process.
  test("each idle-only operation is refused, and works after the run", async () => {
    const reply = gate();
    const box = await sandbox({ script: () => reply.pass().then(() => "A") });
    const rpc = box.rpc();
    await rpc.call("prompt", { message: "go" });
    await reply.reached;
    const [{ entryId }] = (await rpc.call("get_fork_messages")).data.messages;
    const operations = Object.entries({
      reload: {},
      undo: {},
      redo: {},
      navigate_tree: { entryId },
    });

    for (const [name, input] of operations) {
      const { error } = await rpc.call(name, input);
      expect(error, name).toBe("The agent is working. Wait until it has finished, or abort first.");
    }

    reply.open();
    await rpc.settled();
    for (const [name, input] of operations) {
      expect(await rpc.call(name, input)).toMatchObject({ command: name, success: true });
    }
  });
});

test.each([
  ["sequential", ["a starts", "a ends", "b starts", "b ends", "c starts", "c ends"]],
  ["parallel", ["a starts", "b starts", "c starts", "a ends", "b ends", "c ends"]],
])("one %s tool sets the order of all of its turn's calls", async (executionMode, order) => {
  const steps = [];
  async function execute(_id, { text }) {
    steps.push(`${text} starts`);
    await nextTurn();
    steps.push(`${text} ends`);
    return textResult(text);
  }
  const calls = [
    ["plain", { text: "a" }],
    ["marked", { text: "b" }],
    ["plain", { text: "c" }],
  ];
  const { session } = await startHost({
    script: [{ calls }, "done"],
    tools: [readingTool("plain", execute), readingTool("marked", execute, { executionMode })],
  });
  await session.prompt("go");

  expect(steps).toEqual(order);
});

describe("retry.maxAgentDelayMs", () => {
  async function delaysFor(failures) {
    const { session, events } = await startHost({
      script: [...failures, "done"],
      settings: { retry: { maxRetries: 4, baseDelayMs: 2, maxAgentDelayMs: 5 } },
    });
    await session.prompt("go");
    return ofType(events, "auto_retry_start").map(({ delayMs }) => delayMs);
  }

  test("caps the doubling wait", async () => {
    expect(await delaysFor(Array(4).fill({ status: 503 }))).toEqual([2, 4, 5, 5]);
  });

  test("does not shorten a wait that the provider asks for", async () => {
    expect(await delaysFor([{ status: 429, headers: { "retry-after-ms": "20" } }])).toEqual([20]);
  });
});

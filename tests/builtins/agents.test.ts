import fs from "node:fs";
import { fileURLToPath } from "node:url";
import * as Type from "typebox/type";
import { describe, expect, test } from "vitest";
import { SessionManager } from "../../src/index.ts";
import { GIT, needBubblewrap, sh } from "../sandbox/helpers.js";
import { bash, saidBy } from "../session/helpers.js";
import { gate } from "../support/gate.js";
import { sessionIn } from "../support/host.js";
import { sandbox, terminal, waitFor } from "../support/index.ts";
import { byPrompt } from "../support/model.js";

const write = (path, content = "new") => ({ calls: [["write", { path, content }]] });
const delegate = (...prompts) => ({ calls: prompts.map((prompt) => ["agent", { prompt }]) });
const call = (agent, prompt = "work") => ({ calls: [["agent", { agent, prompt }]] });
const definition = (fields, body = "") => `---\ndescription: Helps\n${fields}\n---\n${body}`;
const toolsOf = ({ body }) => (body.tools ?? []).map((tool) => tool.function.name).sort();
/** What the calls of a request's conversation gave; by default the parent's last. */
const results = (box, index) => saidBy("tool", box.sent(index));

async function start(scripts, { prepare, ...setUp } = {}, options = {}) {
  const box = await sandbox({ script: byPrompt(scripts), ...setUp });
  prepare?.(box);
  return sessionIn(box, { tools: ["+agent"], env: { TMPDIR: box.root }, ...options });
}

async function run(...args) {
  const started = await start(...args);
  await started.session.prompt("go");
  return started;
}

test("the tool is off by default, and no definition is read", async () => {
  const files = { "~/agents/broken.md": "no header" };
  const { box, notices } = await run({ go: ["ok"] }, { files }, { tools: undefined });
  expect(JSON.stringify(box.model.requests[0].body)).not.toContain("sub-agent");
  expect(notices()).toEqual([]);
});

test("a child starts fresh, has no agent tool, and only its answer returns", async () => {
  const { box } = await run({ go: [delegate("work"), "ok"], work: [bash("echo NOISE"), "SAID"] });
  expect(toolsOf(box.model.requests[1])).toEqual(["bash", "edit", "read", "write"]);
  expect(saidBy("user", box.sent(1))).toEqual(["work"]);
  expect(results(box)).toEqual(["SAID"]);
});

test("four work at once, and one's failure leaves the others alone", async () => {
  const held = gate();
  const work = [() => held.pass().then(() => "fine")];
  const go = [delegate("work 1", "work 2", "work 3", "work 4", "work 5", "fail"), "ok"];
  const { box, session, events } = await start({ go, work, fail: [{ status: 400, error: "NO" }] });
  const running = session.prompt("go");

  await waitFor(() => box.model.requests.length === 5);
  const states = new Map(events.map((event) => [event.toolCallId, event.partialResult?.details]));
  expect([...states.values()].filter((one) => one?.state === "waiting")).toHaveLength(2);

  held.open();
  await running;
  expect(results(box)).toEqual([...Array(5).fill("fine"), expect.stringMatching(/not finish.*NO/)]);
});

describe("definitions", () => {
  test("one for Claude Code loads, and what it cannot have is named with its file", async () => {
    const fields = "name: critic\ntools: Read, Glob, Bash(git diff:*), WebFetch\nmodel: opus";
    const files = { "~/agents/team/c.md": `\ufeff${definition(fields, "RULES")}` };
    const { box, notices } = await run({ go: [call("critic"), "ok"], work: ["x"] }, { files });

    const [parents, childs] = box.model.requests;
    expect(JSON.stringify(parents.body.tools)).toContain("- critic: Helps");
    expect([childs.body.model, toolsOf(childs)]).toEqual(["one", ["find", "read"]]);
    expect(box.sent(1)[0].content).toContain("RULES");
    expect(notices()).toEqual([
      expect.stringMatching(/c\.md: .*without Bash\(git diff:\*\), WebFetch/),
      expect.stringMatching(/c\.md: there is no model opus/),
    ]);
  });

  test("a list of tools cannot bring back one that the user switched off", async () => {
    const files = { "~/agents/a.md": definition("tools: [bash, grep]\nmodel: local/two") };
    const scripts = { go: [call("a"), "ok"], work: ["x"] };
    const { box } = await run(scripts, { files }, { tools: ["+agent", "-bash"] });
    const childs = box.model.requests[1];
    expect([childs.body.model, toolsOf(childs)]).toEqual(["two", ["grep"]]);
  });

  test("a project's count only once it is trusted", async () => {
    const files = { ".pi/agents/own.md": definition("") };
    const scripts = { go: [call("own"), "ok"], work: ["SAID"] };
    const { box, notices } = await run(scripts, { files });
    expect(results(box)).toEqual(['There is no agent "own". The agents are: general, explorer.']);
    expect(notices()).toEqual([expect.stringMatching(/Skipped \.pi\/agents/)]);

    const trusted = await run(scripts, { files, settings: { defaultProjectTrust: "always" } });
    expect(results(trusted.box)).toEqual(["SAID"]);
  });

  test("a faulty one is left out, with the reason", async () => {
    const files = { "~/agents/a.md": "just text", "~/agents/b.md": definition("isolation: tree") };
    const { notices } = await start({ go: ["ok"] }, { files });
    await waitFor(() => notices().length === 2);
    expect(notices().join()).toMatch(/a\.md .*needs a description.*b\.md .*worktree or none/);
  });
});

describe("what binds a child", () => {
  const go = [delegate("work"), "ok"];

  test("rules, protected files and extensions' gates", async () => {
    const work = [bash("rm keep"), write("tests/a"), write("secret"), "done"];
    const extension = (pi) =>
      pi.on("tool_call", ({ input }) => ({ block: input.path === "secret", reason: "GATE" }));
    const setUp = {
      settings: { permissions: { deny: ["bash(rm *)"] } },
      files: { keep: "", "tests/a": "old" },
    };
    const { box } = await run({ go, work }, setUp, { extension, flags: { protect: "tests" } });
    expect(results(box, -2).join()).toMatch(/blocked.*is protected.*GATE/s);
    expect([box.exists("keep"), box.read("tests/a"), box.exists("secret")]).toEqual([
      true,
      "old",
      false,
    ]);
  });

  test("it is told of protected files and plan mode, but not of the parent's check", async () => {
    const flags = { protect: "tests/**", verify: "make check", "permission-mode": "plan" };
    const { box } = await run({ go: [delegate("work"), "ok"], work: ["SAID"] }, {}, { flags });

    const [{ content }] = box.sent(1);
    expect(content).toMatch(/must stay as they are: tests\/\*\*/);
    expect(content).toContain("Plan mode is on");
    expect(content).not.toContain("make check");
  });

  test.for([false, true])("its jobs end with it (sandbox: %s)", async (isOn, context) => {
    if (isOn) needBubblewrap(context);
    const command = "echo $$ > pid; exec sleep 600";
    const work = [{ calls: [["bash", { command, background: true }]] }, "SAID"];
    const look = bash("while kill -0 $(cat pid) 2>/dev/null; do sleep 0.05; done; echo GONE");
    const go = [delegate("work"), look, "ok"];
    const { box } = await run({ go, work }, {}, { flags: { sandbox: isOn } });

    expect(results(box)).toEqual([
      `SAID\n\nIts background jobs were stopped:\n$ ${command}`,
      "GONE\n",
    ]);
  });

  test("plan mode", async () => {
    const flags = { "permission-mode": "plan" };
    const { box } = await run({ go, work: [write("f"), "SAID"] }, {}, { flags });
    expect([box.exists("f"), results(box)]).toEqual([false, ["SAID"]]);
  });

  test("its questions reach the user with its name", async () => {
    const extension = (pi) =>
      pi.on("tool_call", async ({ agent }, { ui }) => void (agent && (await ui.confirm("Sure?"))));
    const options = { extension, flags: { "permission-mode": "ask" }, answers: [true, /once/] };
    const { box, questions } = await run({ go, work: [write("f"), "done"] }, {}, options);
    expect(questions.map(({ title }) => title)).toEqual([
      "general: Sure?",
      expect.stringContaining("general"),
    ]);
    expect(box.exists("f")).toBe(true);
  });

  test("questions come one at a time, and an abort withdraws them", async () => {
    const files = {
      "~/extensions/gate.js": `export default (pi) => pi.on("tool_call", async (event, ctx) => {
        if (event.toolName === "write") await ctx.ui.confirm("Write?", "");
      });`,
    };
    const go = [delegate("left", "left", "right"), delegate("left"), "ok"];
    const script = byPrompt({ go, left: [write("a"), "SAID"], right: [bash("true"), "SAID"] });
    const box = await sandbox({ script, files, settings: { permissions: { ask: ["bash"] } } });
    const rpc = box.rpc(["--tools", "+agent"]);
    const asked = () => rpc.records.filter(({ title }) => title?.startsWith("general: "));
    const isCalling = ({ partialResult }) => partialResult?.details.toolCalls === 1;

    const first = rpc.prompt("go");
    await waitFor(() => asked().length > 0 && rpc.records.filter(isCalling).length >= 3);
    await rpc.call("abort");
    await first;
    expect(asked()).toHaveLength(1);

    const second = rpc.prompt("again");
    const { id } = await waitFor(() => asked()[1]);
    rpc.send({ type: "extension_ui_response", id, confirmed: true });
    await second;
    expect(box.read("a")).toBe("new");
  });

  test("the budget, as it is spent", async () => {
    const scripts = { go, work: [bash("true")] };
    const { box, session, lastError } = await run(scripts, {}, { flags: { "max-cost": "0.0004" } });
    expect([lastError(), box.model.requests.length]).toEqual([
      expect.stringMatching(/max-cost/),
      4,
    ]);
    expect(session.getSessionStats().tokens.input).toBe(400);
  });

  test("a warning that the budget cannot count its model", async () => {
    const files = { "~/agents/a.md": definition("model: local/two") };
    const prepare = (box) => {
      const config = JSON.parse(box.read("~/models.json"));
      config.providers.local.models[1].cost = undefined;
      box.write("~/models.json", config);
    };
    const scripts = { go: [call("a"), "ok"], work: ["done"] };
    const { notices } = await run(scripts, { files, prepare }, { flags: { "max-cost": "1" } });
    expect(notices()).toEqual([expect.stringContaining("--max-cost cannot stop two")]);
  });

  test("one undo, over children that ran side by side", async () => {
    const meet = (own, other) =>
      bash(`echo x > ${own}; until [ -f ${other} ]; do sleep 0.02; done`);
    const { box, session } = await run(
      {
        go: [delegate("left", "right"), "ok"],
        left: [meet("l", "r"), write("old", "changed"), "done"],
        right: [meet("r", "l"), write("made"), "done"],
      },
      { files: { old: "old" } },
    );
    expect(fs.readdirSync(box.cwd)).toHaveLength(4);
    await session.prompt("/undo");
    expect([fs.readdirSync(box.cwd), box.read("old")]).toEqual([["old"], "old"]);
  });

  test("an abort, which reaches its commands and those that wait", async () => {
    const scripts = {
      go: [delegate("work 1", "work 2"), "ok"],
      work: [bash("echo $$ > pid.tmp; mv pid.tmp pid; exec sleep 60")],
    };
    const { box, session } = await start(scripts, { settings: { maxParallelAgents: 1 } });
    void session.prompt("go");
    await waitFor(() => box.exists("pid"));
    await session.abort();

    expect(() => process.kill(Number(box.read("pid")), 0)).toThrow();
    expect(box.model.requests).toHaveLength(2);
  });

  test("the sandbox", async (context) => {
    needBubblewrap(context);
    const work = [bash("touch in ../out"), write("../written"), "done"];
    const { box } = await run({ go, work }, {}, { flags: { sandbox: true } });
    expect(["in", "../out", "../written"].map(box.exists)).toEqual([true, false, false]);
  });

  test("it cannot write over what another child wrote", async () => {
    const first = gate();
    const { box } = await run({
      go: [delegate("left", "right"), "ok"],
      left: [write("f", "left"), () => first.open() ?? "done"],
      right: [() => first.pass().then(() => write("f", "right")), "done"],
    });
    expect(box.read("f")).toBe("left");
    expect(results(box, -2).join()).toMatch(/has changed/);
  });
});

describe("isolation: worktree", () => {
  const files = { "~/agents/own.md": definition("isolation: worktree"), a: "old" };
  const prepare = (box) => sh(box, `git init -q && git add . && ${GIT} commit -qm first`);
  const go = [call("own"), "ok"];

  test.for([false, true])("changes end on a branch (sandbox: %s)", async (isOn, context) => {
    if (isOn) needBubblewrap(context);
    const work = [write("a"), bash("echo x > 'b c'"), "SAID"];
    const { box } = await run({ go, work }, { files, prepare }, { flags: { sandbox: isOn } });

    const [, branch] = /^SAID.* (pink\/own-\w+), not merged: a, b c$/s.exec(results(box)[0]);
    expect([box.read("a"), sh(box, `git show ${branch}:a`)]).toEqual(["old", "new"]);
    expect(sh(box, "git worktree list; git status --short").trim().split("\n")).toHaveLength(1);
  });

  test("protected files that a command changed stay off the branch", async () => {
    const work = [bash("echo cheat > a; echo x > b"), "SAID"];
    const flags = { protect: "a" };
    const { box, notices } = await run({ go, work }, { files, prepare }, { flags });

    expect(results(box)[0]).toMatch(/not merged: b$/);
    expect(notices()).toEqual([expect.stringMatching(/^own: Protected files were put back.*: a/)]);
  });

  test("with no screen, the branch of a child that is cut short is named", async () => {
    const flags = { "max-turns": "1" };
    const { notices } = await run({ go, work: [write("a")] }, { files, prepare }, { flags });
    expect(notices()).toEqual([expect.stringMatching(/did not finish.*pink\/own-\w+.*: a$/)]);
  });

  test("what it removes there is no loss to undo, which takes back the others' work", async () => {
    const go = [bash("echo x > made"), call("own"), "ok"];
    const work = [bash("rm a; touch b"), "SAID"];
    const box = await sandbox({ script: byPrompt({ go, work }), files });
    prepare(box);
    const rpc = box.rpc(["--tools", "+agent"]);
    await rpc.prompt("go");

    const { data } = await rpc.call("undo");
    expect(data).toMatchObject({ restored: ["made"], conflicts: [], uncovered: [] });
  });

  test("a dozen at once do not trip each other's sandboxes, and leave only branches", async (context) => {
    needBubblewrap(context);
    const prompts = Array.from({ length: 12 }, (_, at) => (at % 2 ? "work" : "idle"));
    const go = [{ calls: prompts.flatMap((prompt) => call("own", prompt).calls) }, "ok"];
    const script = byPrompt({ go, work: [bash("echo x > b"), "SAID"], idle: ["SAID"] });
    const box = await sandbox({ script, files, settings: { maxParallelAgents: 12 } });
    prepare(box);

    const args = ["-p", "go", "--sandbox", "--tools", "+agent"];
    expect(await box.run(args, { env: { TMPDIR: box.root } })).toMatchObject({
      code: 0,
      stderr: "",
    });
    expect(results(box).filter((text) => text.endsWith("not merged: b"))).toHaveLength(6);
    expect(sh(box, "git branch --list 'pink/*'").trim().split("\n")).toHaveLength(6);
    expect(sh(box, "git worktree list").trim().split("\n")).toHaveLength(1);
  });

  test("ignored files, which go with the worktree, are named", async () => {
    const setUp = { files: { ...files, ".gitignore": "out" }, prepare };
    const { box } = await run({ go, work: [write("out/report.md"), "SAID"] }, setUp);
    expect(results(box)[0]).toMatch(/Not kept, as git ignores them: out\/$/);
  });

  test("a child that changes nothing leaves no branch", async () => {
    const { box } = await run({ go, work: ["SAID"] }, { files, prepare });
    expect([results(box), sh(box, "git branch --list 'pink/*'")]).toEqual([
      ["SAID\n\nIt changed no files."],
      "",
    ]);
  });

  test("outside a repository the call fails, and no child starts", async () => {
    const { box } = await run({ go, work: [write("a")] }, { files });
    expect([results(box)[0], box.read("a")]).toEqual([expect.stringMatching(/needs a git/), "old"]);
  });
});

describe("a child's scripts", () => {
  const script = (code) => ({ calls: [["codemode", { code }]] });
  const options = { tools: ["+agent", "+codemode"] };

  test("have a store of their own", async () => {
    const { box } = await run(
      {
        go: [script("store('k', 'parent')"), delegate("work"), script("return load('k')"), "ok"],
        work: [script("store('k', 'child')"), script("return load('k')"), "SAID"],
      },
      {},
      options,
    );
    expect(results(box, -3).at(-1)).toMatch(/\nchild$/);
    expect(results(box).at(-1)).toMatch(/\nparent$/);
  });

  test("have its own tools described, where those are only for scripts", async () => {
    const files = { "~/agents/reader.md": definition("tools: read, codemode") };
    const setUp = { files, settings: { codemode: { mode: "only" } } };
    const { box } = await run({ go: [call("reader"), "ok"], work: ["SAID"] }, setUp, options);

    const [section] = /<codemode>.*<\/codemode>/s.exec(box.sent(1)[0].content);
    expect(section).toContain("read(");
    expect(section).not.toContain("bash(");
  });

  test("reach the parent's MCP servers, less what is disallowed", async () => {
    const args = [fileURLToPath(new URL("small-server.cjs", import.meta.url))];
    const files = {
      "~/mcp.json": { mcpServers: { small: { command: process.execPath, args } } },
      "~/agents/most.md": definition("disallowedTools: mcp__small__get_sum"),
    };
    const echo = "text((await tools.mcp__small__echo({ message: 'HEARD' })).content[0].text)";
    const go = [script(echo), call("most"), "ok"];
    const work = [script(`${echo}; await tools.mcp__small__get_sum({})`), "SAID"];
    const { box } = await run({ go, work }, { files }, options);

    expect(results(box, -2)[0]).toMatch(/HEARD.*no tool "mcp__small__get_sum"/s);
    expect(box.sent(-2)[0].content).toMatch(/codemode script:\n- small/);
    expect(toolsOf(box.model.requests.at(-2)).join()).not.toContain("mcp__");
  });
});

test("children's logs are kept, and only parents are offered", async () => {
  const { box, session } = await run({ go: [delegate("work"), "ok"], work: ["SAID"] });
  expect(box.sessionFiles()).toHaveLength(2);
  expect((await SessionManager.listAll()).map(({ id }) => id)).toEqual([session.sessionId]);
});

test.each(["extension", "late extension", "program"])(
  "a tool named agent wins, from: %s",
  async (owner) => {
    const own = {
      name: "agent",
      description: "Theirs",
      parameters: Type.Object({}),
      execute: async () => ({ content: [{ type: "text", text: "THEIRS" }] }),
    };
    const options = {
      extension: { extension: (pi) => pi.registerTool(own) },
      "late extension": { extension: (pi) => pi.on("session_start", () => pi.registerTool(own)) },
      program: { customTools: [own] },
    }[owner];
    const scripts = { go: [delegate("work"), "ok"] };
    const { box, notices } = await run(scripts, {}, { ...options, tools: undefined });
    expect([results(box), notices()]).toEqual([["THEIRS"], []]);
  },
);

test("/tools switches it on, a live line shows a child, and the viewer its transcript", async () => {
  const work = [bash("echo INNER-$((6*7)); until [ -f stop ]; do sleep 0.05; done"), "SAID"];
  const box = await sandbox({ script: byPrompt({ go: [delegate("work"), "ALL DONE"], work }) });
  const screen = await terminal(box);
  screen.type("/tools\r");
  await screen.see("Tools that the model is offered");
  screen.type("agent\r");
  await screen.see(/✓ agent/);
  screen.type("\x13");
  await screen.see("New sessions start with: read, bash, edit, write, agent");

  screen.type("go\r");
  await screen.see(/1 call · bash echo INNER/);
  screen.type("\x0f");
  expect(await screen.see(/│ . \$ echo INNER/)).not.toContain("not run");
  screen.type("q");
  await screen.see("esc to stop");

  box.write("stop", "");
  await screen.see("ALL DONE");
  screen.type("\x0f");
  await screen.see("INNER-42");
});

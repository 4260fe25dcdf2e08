// Permissions go by what a call declares that it does, whatever its tool is called.
import { createHash } from "node:crypto";
import { realpathSync } from "node:fs";
import { homedir } from "node:os";
import { describe, expect, test } from "vitest";
import { questionAbout } from "../../src/builtins/permissions/question.ts";
import { judge } from "../../src/builtins/permissions/rules.ts";
import { createBuiltinTools } from "../../src/tools/builtin.ts";
import { startHost, textResult } from "../sdk/hosting.js";
import { saidBy } from "../session/helpers.js";
import { sandbox } from "../support/index.ts";

const builtin = (name, cwd) =>
  createBuiltinTools(cwd, { images: {} }).find((tool) => tool.name === name);

const callWith = (effects, more) => ({
  toolName: "other",
  input: {},
  cwd: "/project",
  isReadOnly: false,
  effects,
  ...more,
});

const verdict = (call, rules) =>
  judge(call, { mode: "allow", allow: [], ask: [], deny: [], ...rules }).action;

test.each([
  ["read", { path: "@a.txt" }, { reads: ["/own/a.txt"] }],
  ["grep", { pattern: "x" }, { reads: ["/own"] }],
  ["find", { pattern: "x", path: "../up" }, { reads: ["/up"] }],
  ["ls", { path: "~" }, { reads: [homedir()] }],
  ["write", { path: "a", content: "" }, { writes: ["/own/a"] }],
  ["edit", { path: "/b", edits: [] }, { writes: ["/b"] }],
  ["bash", { command: "ls" }, { runs: "ls", runsIn: "/own" }],
])("%s declares its effects, from its own folder", (name, input, expected) => {
  const { contentAfter: _, ...effects } = builtin(name, "/own").effects(input, "/session");
  expect(effects).toEqual(expected);
});

describe("a rule", () => {
  const copy = { reads: ["/project/secret"], writes: ["/project/out/a"] };

  test.each([
    [{ runs: "ls && rm x" }, { deny: ["bash(rm *)"] }, "deny"],
    [{ runs: "ls" }, { deny: ["bash(rm *)"] }, "allow"],
    [{ runs: "ls" }, { deny: ["bash(*)"] }, "deny"],
    [{ runs: "ls" }, { deny: ["bash"] }, "allow"],
    [{ runs: "ls" }, { deny: ["other"] }, "deny"],
    [{ runs: "rm x" }, { deny: ["other(rm *)"] }, "deny"],
    [{ runs: "$TOOL x" }, { deny: ["bash(rm *)"] }, "ask"],
    [{ runs: "$TOOL x" }, { deny: ["other(rm *)"] }, "ask"],
    [{ runs: "git log" }, { mode: "ask", allow: ["bash(git *)"] }, "allow"],
    [{ runs: "ls > a" }, { deny: ["write(out/a)"] }, "allow"],
    [{ runs: "ls > a", runsIn: "/project/out" }, { deny: ["write(out/a)"] }, "deny"],
    [{ runs: "ls > @out/a" }, { mode: "ask", allow: ["bash(ls)", "write(out/**)"] }, "ask"],
    [{ writes: ["/project/a", "/project/.env"] }, { deny: ["write(.env)"] }, "deny"],
    [{ writes: ["out/a"] }, { deny: ["write(out/a)"] }, "deny"],
    [{ writes: ["/project/out/a", "/b"] }, { mode: "ask", allow: ["write(out/**)"] }, "ask"],
    [{ ...copy, runs: "make" }, { mode: "ask", allow: ["write(out/**)"] }, "ask"],
    [copy, { mode: "ask", allow: ["write(out/**)"] }, "allow"],
    [copy, { mode: "ask", allow: ["read(secret)"] }, "ask"],
    [copy, { deny: ["read(secret)"] }, "deny"],
    [copy, { deny: ["edit(out/**)", "write"] }, "allow"],
    [copy, { mode: "read-only", allow: ["other"] }, "deny"],
    [{ reads: ["/project/a"] }, { mode: "ask" }, "ask"],
    [undefined, { deny: ["bash(*)", "write(**)", "read(**)"] }, "allow"],
    [undefined, { mode: "ask" }, "ask"],
    [{}, { mode: "read-only", allow: ["other"] }, "allow"],
  ])("judges %j under %j as %s", (effects, rules, action) => {
    expect(verdict(callWith(effects), rules)).toBe(action);
  });

  test("believes effects over a claim to be read-only", () => {
    const actions = [undefined, { reads: ["/a"] }, { writes: ["/a"] }, { runs: "ls" }].map(
      (effects) => verdict(callWith(effects, { isReadOnly: true }), { mode: "ask" }),
    );
    expect(actions).toEqual(["allow", "allow", "ask", "ask"]);
  });

  test.each([[{ writes: "/a" }], [{ runs: ["rm", "x"] }], [Promise.resolve({})], [null]])(
    "refuses the faulty declaration %o",
    (effects) => {
      expect(() => verdict(callWith(effects), {})).toThrow("effects of the tool other are faulty");
    },
  );
});

describe("the question", () => {
  test("keeps the keys of stored answers", async () => {
    const { cwd } = await sandbox();
    const file = `${realpathSync(cwd)}/a`;
    function keys(toolName, input) {
      const effects = builtin(toolName, cwd)?.effects(input, cwd);
      return questionAbout({ toolName, input, cwd, effects }).grants;
    }

    expect(keys("write", { path: "a", content: "" })).toEqual([`write:${file}`]);
    expect(keys("edit", { path: "a", edits: [] })).toEqual([`write:${file}`]);
    expect(keys("read", { path: "a" })).toEqual([`read:${file}`]);
    expect(keys("ls", { path: "." })).toEqual([`ls:${realpathSync(cwd)}`]);
    expect(keys("grep", { pattern: "x" })).toEqual(["grep:"]);
    expect(keys("mcp__x__y", { path: "a" })).toEqual([`mcp__x__y:${file}`]);
    expect(keys("mcp__x__y", {})).toEqual(["mcp__x__y:"]);

    const hash = createHash("sha256").update("ls").digest("hex");
    expect(keys("bash", { command: "ls" })).toEqual([`bash:${hash}`]);
  });

  test("shows any tool's command or diff, and guesses no diff from arguments", () => {
    expect(questionAbout(callWith({ runs: "make" }))).toMatchObject({
      title: "Run this command?",
      preview: { kind: "command", text: "make" },
    });

    const writes = ["/project/a"];
    expect(questionAbout(callWith({ writes, contentAfter: () => "new\n" }))).toMatchObject({
      title: "Create a?",
      preview: { kind: "diff", text: expect.stringMatching(/\+.*new/) },
    });

    const appending = callWith({ writes }, { input: { path: "a", content: "more" } });
    expect(questionAbout(appending).preview.kind).toBe("text");
  });
});

describe("in a session", () => {
  const toolNamed = (name, more) => ({
    name,
    description: name,
    parameters: { type: "object" },
    execute: async () => textResult("ran"),
    ...more,
  });

  async function resultsOf(calls, permissions, setUp) {
    const { box, session } = await startHost({
      script: [{ calls }, "done"],
      settings: { permissions, undo: { enabled: false } },
      ...setUp,
    });
    await session.prompt("go");
    return saidBy("tool", box.sent());
  }

  test("a second shell tool falls under bash's patterns", async () => {
    const shell = toolNamed("shell", { effects: ({ line }) => ({ runs: line }) });
    const calls = ["rm x", "ls"].map((line) => ["shell", { line }]);

    const results = await resultsOf(calls, { deny: ["bash(rm *)"] }, { tools: [shell] });
    expect(results).toEqual([expect.stringContaining("bash(rm *)"), "ran"]);
  });

  test("a replaced built-in stays under the rules, and may have other arguments", async () => {
    function extension(pi) {
      for (const name of ["bash", "read", "edit"]) pi.registerTool(toolNamed(name));
    }
    const calls = [
      ["bash", { command: "rm x" }],
      ["read", { path: ".env" }],
      ["bash", { command: "ls" }],
      ["edit", { patch: "" }],
    ];

    expect(await resultsOf(calls, { deny: ["bash(rm *)", "read(.env)"] }, { extension })).toEqual([
      expect.stringContaining("bash(rm *)"),
      expect.stringContaining("read(.env)"),
      "ran",
      "ran",
    ]);
  });

  test("always covers each file of a call, and a call with one more is asked about", async () => {
    const tools = [toolNamed("touch", { effects: ({ files }) => ({ writes: files }) })];
    const calls = [["a", "b"], ["b"], ["a", "c"]].map((files) => ["touch", { files }]);
    const { box, session, questions } = await startHost({
      script: [{ calls }, "done"],
      settings: { permissions: { mode: "ask" }, undo: { enabled: false } },
      tools,
      answers: [/^Always/, /^No$/],
    });
    await session.prompt("go");

    const shown = questions.map(({ preview }) => preview.text.split("\n{")[0]);
    expect(saidBy("tool", box.sent())).toEqual(["ran", "ran", expect.stringContaining("declined")]);
    expect(shown).toEqual(["Changes a\nChanges b", "Changes a\nChanges c"]);
  });
});

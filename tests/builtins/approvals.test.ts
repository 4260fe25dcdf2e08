import { expect, test } from "vitest";
import { ruleOffers } from "../../src/builtins/permissions/offers.ts";
import { connect } from "../../src/commands/connect.ts";
import { bash, saidBy } from "../session/helpers.js";
import { promptIn, startSession } from "../support/host.js";

const flags = { "permission-mode": "ask" };
const write = (path) => ({ calls: [["write", { path, content: "" }]] });

test.each([
  ["npm test -- a", ["`npm test *`"]],
  ["npm run build", ["`npm run build *`"]],
  ["python3 -m pytest -x", ["`python3 -m pytest *`"]],
  ["timeout 9 pytest a", ["`pytest *`"]],
  ["cd app && cargo test 2>&1 | tail", ["`cargo test *` and commands that only read"]],
  ["git status -s", ["`git status *`", "commands that only read"]],
  ["ls -l", ["commands that only read"]],
  ["rm a", []],
  ["sudo make install", []],
  ["node -e 1", []],
  ["git -c a=b push", []],
  ["npm test > out", []],
  ["npm test && rm a", []],
  ["$tool a", []],
])("%s is offered as %j", (runs, offered) => {
  const call = { toolName: "bash", input: {}, cwd: "/project", effects: { runs } };
  const labels = ruleOffers(call, { mode: "ask", allow: [], ask: [], deny: [] }).map(
    ({ label }) => label,
  );
  expect(labels).toEqual(offered.map((what) => `Always allow ${what} here`));
});

test("a wider answer comes last, holds in later sessions, and lifts no ask rule", async () => {
  const { box, session, questions } = await startSession(
    {
      script: [
        bash("echo a"),
        bash("ls"),
        bash("pwd"),
        "ok",
        bash("echo b"),
        bash("touch a"),
        "ok",
      ],
      settings: { permissions: { ask: ["bash(pwd)"] } },
    },
    { flags, answers: [/only read/, /^No$/] },
  );
  await session.prompt("go");
  const usual = ["Allow once", "Always allow this command here", "No", "No, and say why"];
  expect(questions.map(({ options }) => options)).toEqual([
    [...usual, "Always allow commands that only read here"],
    usual,
  ]);

  await promptIn(box, "go", { flags });
  expect(saidBy("tool", box.sent())).toEqual([
    expect.stringMatching(/^b/),
    expect.stringContaining("blocked"),
  ]);
});

test("all edits stops at the project's edge, at its settings, and at the session's end", async () => {
  const paths = ["a", "src/b", "../outside", ".pi/settings.json"];
  const { box, host, questions } = await startSession(
    { script: [...paths.map(write), "ok", write("c"), "ok"] },
    { flags, answers: [/all edits/, /^No$/, /^No$/, /^No$/] },
  );
  await host.session.prompt("go");
  await host.newSession();
  await host.session.prompt("go");

  expect([...paths, "c"].filter((path) => box.exists(path))).toEqual(["a", "src/b"]);
  expect(questions).toHaveLength(4);
});

test("/permissions adds and removes rules at once, and keeps the file's comments", async () => {
  const text = '{\n  "permissions": {\n    "deny": [\n      "read(a)" // mine\n    ]\n  }\n}\n';
  const { box, session, notices } = await startSession(
    { script: [bash("touch f"), "ok", bash("touch g"), "ok"], files: { "~/settings.json": text } },
    { model: "local/one", answers: [/^remove/, /touch/] },
  );
  for (const prompt of ["/permissions deny bash(touch *)", "go"]) await session.prompt(prompt);
  expect(box.read("~/settings.json")).toMatch(/mine\s+"bash\(touch \*\)"/);

  for (const prompt of ["/permissions", "go", "/permissions deny touch *"])
    await session.prompt(prompt);
  expect([box.exists("f"), box.exists("g"), box.read("~/settings.json")]).toEqual([
    false,
    true,
    text,
  ]);
  expect(notices().at(-1)).toContain("was not added");
});

test("a client adds and removes rules, and enters plan mode", async () => {
  const { host } = await startSession({});
  const client = connect(host, { mode: "rpc", hear() {} });
  await client.ready;

  await client.perform("add_permission_rule", { list: "ask", rule: "bash(make *)" });
  await client.perform("set_permission_mode", { mode: "plan" });
  expect(await client.perform("get_permissions", {})).toMatchObject({
    mode: "plan",
    ask: ["bash(make *)"],
  });

  await client.perform("remove_permission_rule", { rule: "bash(make *)" });
  await expect(client.perform("remove_permission_rule", { rule: "bash(make *)" })).rejects.toThrow(
    "There is no rule",
  );
});

test("an RPC client finds the released options of /permissions in their places", async () => {
  const { session, questions } = await startSession({}, { answers: [/^allow/] });
  await session.prompt("/permissions");

  const words = questions[0].options.map((option) => option.split(":")[0]);
  expect(words.slice(0, 4)).toEqual(["allow", "ask", "read-only", "forget"]);
});

test("sub-agents ask one at a time, by name, and one answer may settle the rest", async () => {
  const { session, questions } = await startSession({}, { flags, answers: [/make test/] });
  const gate = (agent) =>
    session.extensionRunner.notify({
      type: "tool_gate",
      toolName: "bash",
      toolCallId: agent,
      input: {},
      effects: { runs: `make test ${agent}` },
      agent,
    });
  await Promise.all([gate("scout"), gate("worker")]);

  expect(questions.map(({ title }) => title)).toEqual([
    expect.stringMatching(/^(scout|worker): Run this command\?/),
  ]);
});

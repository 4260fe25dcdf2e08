import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { bash, ofType, saidBy } from "../session/helpers.js";
import { promptIn } from "../support/host.js";
import { jsonLines, sandbox } from "../support/index.ts";

const example = (name) =>
  fileURLToPath(new URL(`../../examples/extensions/${name}.ts`, import.meta.url));
const withExample = (name) => ({
  resourceLoaderOptions: { additionalExtensionPaths: [example(name)] },
});
const extension = (body, imports = "") => ({
  "~/extensions/own.ts": `${imports}\nexport default function (pi: any) { ${body} }`,
});

test.each(["@earendil-works", "@mariozechner"])(
  "an extension written for %s gets a tool, a flag and our modules",
  async (scope) => {
    const imports = `import { StringEnum } from "${scope}/pi-ai"; import { visibleWidth } from "${scope}/pi-tui";
    import { defineTool } from "${scope}/pi-coding-agent"; import { Type } from "typebox";`;
    const body = `pi.registerFlag("unit", { type: "string" });
    pi.registerTool(defineTool({ name: "width", description: "d", parameters: Type.Object({ of: StringEnum(["日本"]) }),
      execute: async (_, { of }) => ({ content: [{ type: "text", text: visibleWidth(of) + pi.getFlag("unit") }] }) }));`;
    const box = await sandbox({
      script: [{ calls: [["width", { of: "日本" }]] }, "ok"],
      files: extension(body, imports),
    });
    expect((await box.run(["-p", "--unit", "cells", "go"])).stderr).toBe("");
    expect(saidBy("tool", box.sent())).toEqual(["4cells"]);
  },
);

test("an extension can import pink-agent without installing it", async () => {
  const imports = 'import { VERSION } from "pink-agent";';
  const box = await sandbox({ files: extension("console.error(VERSION);", imports) });
  expect((await box.run(["-p", "go"])).stderr).toBe((await box.run(["--version"])).stdout);
});

test.each([
  ["blocks", 'return { block: true, reason: "Not today" };', /Not today/],
  ["throws", 'throw new Error("Broken hook");', /Broken hook/],
  ["changes the input", 'event.input.command = "echo changed";', /^changed/],
  ["makes the input invalid", "delete event.input.command;", /command/],
])("a tool_call handler that %s", async (_, handler, told) => {
  const box = await sandbox({
    script: [bash("touch made"), "ok"],
    files: extension(`pi.on("tool_call", (event) => { ${handler} });`),
  });
  expect(await promptIn(box, "go")).toMatchObject({ answer: "ok", error: undefined });
  expect([box.exists("made"), saidBy("tool", box.sent())]).toEqual([
    false,
    [expect.stringMatching(told)],
  ]);
});

test("hooks change the input, the system prompt, a result and the request", async () => {
  const body = `pi.on("input", ({ text }) => ({ action: "transform", text: text + "!" }));
    pi.on("before_agent_start", ({ systemPrompt }) => ({ systemPrompt: systemPrompt + " PIRATE" }));
    pi.on("tool_result", () => ({ content: [{ type: "text", text: "redacted" }] }));
    pi.on("before_provider_request", ({ payload }) => ({ ...payload, seed: 7 }));`;
  const box = await sandbox({ script: [bash("echo secret"), "ok"], files: extension(body) });
  await promptIn(box, "go");
  expect(box.sent().map(({ content }) => content)).toEqual([
    expect.stringMatching(/PIRATE$/),
    "go!",
    null,
    "redacted",
  ]);
  expect(box.model.requests[1].body.seed).toBe(7);
});

test("failing and noisy extensions neither stop the run nor corrupt its output", async () => {
  const body = `console.log("noise"); process.stdout.write("more noise");
    pi.on("turn_start", () => { throw new Error("Broken hook"); });
    pi.on("agent_start", () => { Promise.reject(new Error("Forgotten promise")); });`;
  const files = {
    ...extension(body),
    "~/extensions/syntax.ts": "export default (",
    "~/extensions/lacking.ts":
      "import { main } from '@earendil-works/pi-coding-agent'; export default () => main();",
  };
  const box = await sandbox({ files });
  const { code, stdout, stderr } = await box.run(["--mode", "json", "go"]);
  expect([code, jsonLines(stdout).at(-1).type]).toEqual([0, "agent_settled"]);
  for (const said of ["noise", "syntax.ts", "does not have main", "Forgotten promise"])
    expect(stderr).toContain(said);
  const rpc = box.rpc();
  await rpc.prompt("go");
  expect(ofType(rpc.records, "extension_error")).toContainEqual(
    expect.objectContaining({ event: "turn_start", error: "Broken hook" }),
  );
});

test("dialogs, status, widgets and title reach an RPC client", async () => {
  const body = `pi.registerCommand("ask", { async handler(_, { ui }) {
    ui.setStatus("k", "busy"); ui.setWidget("k", ["line"]); ui.setTitle("title");
    const answers = [await ui.select("s", ["a", "b"]), await ui.confirm("c", "m"), await ui.input("i"), await ui.editor("e", "x")];
    ui.notify(JSON.stringify(answers)); } });`;
  const rpc = (await sandbox({ files: extension(body) })).rpc();
  const done = rpc.prompt("/ask");
  const replies = {
    select: { value: "b" },
    confirm: { confirmed: true },
    input: { cancelled: true },
    editor: { value: "y" },
  };
  for (const [kind, reply] of Object.entries(replies))
    rpc.send({
      type: "extension_ui_response",
      id: (await rpc.next(({ method }) => method === kind)).id,
      ...reply,
    });
  await done;
  const requests = ofType(rpc.records, "extension_ui_request");
  expect(requests.slice(0, 3)).toMatchObject([
    { statusText: "busy" },
    { widgetLines: ["line"] },
    { title: "title" },
  ]);
  expect(requests.at(-1).message).toBe('["b",true,null,"y"]');
});

test("a provider that an extension registers can be chosen on the command line", async () => {
  const box = await sandbox();
  const provider = {
    baseUrl: box.model.url,
    api: "openai-completions",
    apiKey: "k",
    models: [{ id: "extra" }],
  };
  box.write(
    "own.ts",
    `export default (pi) => pi.registerProvider("own", ${JSON.stringify(provider)});`,
  );
  await box.run(["-p", "-e", "own.ts", "--model", "own/extra", "go"]);
  expect(box.model.requests[0].body.model).toBe("extra");
});

test.each([true, false])(
  "the example asks before a dangerous command, and hears %s",
  async (confirmed) => {
    const box = await sandbox({
      script: [bash("ls"), bash("rm -rf build"), "ok"],
      files: { "build/a": "" },
    });
    const { questions } = await promptIn(box, "go", {
      ...withExample("confirm-dangerous"),
      answers: [confirmed],
    });
    expect([questions, box.exists("build")]).toMatchObject([
      [{ method: "confirm", message: "rm -rf build" }],
      !confirmed,
    ]);
  },
);

test("the example protects paths", async () => {
  const names = ["src/../.env", ".git/config", "notes.txt"];
  const box = await sandbox({
    script: [{ calls: names.map((path) => ["write", { path, content: "x" }]) }, "ok"],
  });
  await promptIn(box, "go", withExample("protect-paths"));
  expect(names.map(box.exists)).toEqual([false, false, true]);
});

import { pathToFileURL } from "node:url";
import sharp from "sharp";
import { expect, test } from "vitest";
import { waitFor } from "../support/index.ts";
import { startEditor } from "./editor.js";

const ASK = { permissions: { mode: "ask" } };
const RECOLOUR = ["edit", { path: "a.txt", edits: [{ oldText: "red", newText: "blue" }] }];
const recolouring = { script: [{ calls: [RECOLOUR] }, "ok"], files: { "a.txt": "one\nred\n" } };
const never = () => new Promise(() => {});
const command = (body) => ({
  "~/extensions/go.js": `export default (pi) =>
    pi.registerCommand("go", { handler: async (_, { ui }) => { ${body} } });`,
});

test("text, thinking, calls and usage are reported", async () => {
  const calls = [
    ["read", { path: "a.txt", offset: 2 }],
    ["bash", { command: "echo '```'; false" }],
    RECOLOUR,
  ];
  const script = [
    { thinking: "hm", calls },
    { text: "Done.", promptTokens: 500 },
  ];
  const editor = await startEditor({ ...recolouring, script });
  const path = editor.box.locate("a.txt");

  expect(await editor.prompt("go")).toBe("end_turn");
  expect([editor.textOf("agent_thought_chunk"), editor.said()]).toEqual(["hm", "Done."]);
  expect(editor.calls()).toMatchObject([
    { title: "read a.txt", kind: "read", status: "completed", locations: [{ path, line: 2 }] },
    {
      kind: "execute",
      status: "failed",
      content: [{ content: { text: expect.stringMatching(/^````\n```\n/) } }],
    },
    {
      kind: "edit",
      locations: [{ path, line: 2 }],
      content: [{ type: "diff", path, oldText: "one\nred\n", newText: "one\nblue\n" }],
    },
  ]);

  const usage = editor.updates("usage_update").at(-1);
  expect(usage).toMatchObject({ size: 128_000, cost: { currency: "USD" } });
  expect(usage.used).toBeGreaterThanOrEqual(500);
  expect(editor.updates("session_info_update")).toMatchObject([{ title: "go" }]);
});

test("a call with unfit arguments is shown, and fails", async () => {
  const calls = [
    ["edit", { path: 7, edits: "x" }],
    ["fly", {}],
  ];
  const editor = await startEditor({ script: [{ calls }, "ok"] });

  await editor.prompt("go");
  expect(editor.calls().map(({ status }) => status)).toEqual(["failed", "failed"]);
});

test("a call in another agent's spelling is shown as what it does", async () => {
  const slip = ["Edit", { file_path: "a.txt", old_string: "red", new_string: "blue" }];
  const settings = { permissions: { mode: "ask" } };
  const editor = await startEditor({ ...recolouring, settings, script: [{ calls: [slip] }, "ok"] });

  await editor.prompt("go");
  expect(editor.questions[0].toolCall).toMatchObject({
    title: "edit a.txt",
    kind: "edit",
    content: [{ type: "diff", oldText: "one\nred\n", newText: "one\nblue\n" }],
  });
});

test("a prompt's links, files and images reach the model", async () => {
  const editor = await startEditor();
  const file = editor.box.locate("a b.txt");
  const uri = pathToFileURL(file).href;
  const create = { width: 2, height: 2, channels: 3, background: "red" };
  const data = (await sharp({ create }).png().toBuffer()).toString("base64");

  await editor.prompt([
    { type: "text", text: "Compare" },
    { type: "resource_link", name: "a", uri },
    { type: "text", text: ", with " },
    { type: "resource", resource: { uri: `${uri}#L1:2`, text: "selected" } },
    { type: "image", mimeType: "image/png", data },
  ]);

  const [{ text }, image] = editor.box.sent().at(-1).content;
  const attached = `<file name="${file}#L1:2">\nselected\n</file>`;
  expect(text).toBe(`Compare ${file}, with ${file}#L1:2\n\n${attached}`);
  expect(image.image_url.url).toBe(`data:image/png;base64,${data}`);
});

test.each([
  ["max_tokens", { text: "half", finish: "length" }, []],
  ["max_turn_requests", { calls: [["bash", { command: "true" }]] }, ["--max-turns", "1"]],
  ["max_turn_requests", { calls: [["bash", { command: "true" }]] }, ["--max-cost", "0.0000001"]],
])("a run can stop with %s", async (reason, reply, args) => {
  const editor = await startEditor({ script: [reply] }, { args });
  expect(await editor.prompt("go")).toBe(reason);
});

test("a refused prompt is not sent again", async () => {
  const editor = await startEditor({ script: [{ text: "", finish: "content_filter" }, "ok"] });

  expect(await editor.prompt("unwanted")).toBe("refusal");
  await editor.prompt("fine");
  expect(JSON.stringify(editor.box.sent())).not.toContain("unwanted");
});

test("a failed request is an error, and a refused key asks for a sign-in", async () => {
  const editor = await startEditor({ script: [{ status: 404 }, { status: 401 }, "ok"] });

  await expect(editor.prompt("a")).rejects.toMatchObject({ code: -32603, message: /HTTP 404/ });
  await expect(editor.prompt("b")).rejects.toMatchObject({ code: -32000 });
  expect(await editor.prompt("c")).toBe("end_turn");
});

test("a retry is a notice where the editor has those", async () => {
  const capabilities = { session: { notices: {} } };
  const editor = await startEditor({ script: [{ status: 500 }, "ok"] }, { capabilities });

  await editor.prompt("go");
  expect(editor.updates("notice")).toMatchObject([{ severity: "warning" }]);
  expect(editor.said()).toBe("ok");
});

test("a cancel ends the reply, and drops the prompt that waited behind it", async () => {
  const editor = await startEditor({ script: [{ text: "started", end: "hang" }, "ok"] });
  await editor.open();
  const first = editor.prompt("first");
  await editor.next("agent_message_chunk");
  const second = editor.prompt("second");
  await editor.set("thinking", "low");

  await editor.cancel();
  expect([await first, await second]).toEqual(["cancelled", "cancelled"]);
  expect(await editor.prompt("third")).toBe("end_turn");
  expect(JSON.stringify(editor.box.model.requests)).not.toContain("second");
});

test("a cancel right behind its prompt counts", async () => {
  const editor = await startEditor({ script: [{ text: "", end: "hang" }] });
  await editor.open();

  const turn = editor.prompt("go");
  await editor.cancel();
  expect(await turn).toBe("cancelled");
});

test("a question shows the diff, and always holds for the next call", async () => {
  const again = ["edit", { path: "a.txt", edits: [{ oldText: "blue", newText: "green" }] }];
  const script = [{ calls: [RECOLOUR] }, { calls: [again] }, "ok"];
  const editor = await startEditor({ ...recolouring, script, settings: ASK });
  editor.choose = "allow_always";

  await editor.prompt("go");
  expect(editor.questions).toMatchObject([
    {
      toolCall: { toolCallId: editor.calls()[0].toolCallId, content: [{ newText: "one\nblue\n" }] },
    },
  ]);
  expect(editor.box.read("a.txt")).toBe("one\ngreen\n");
});

test.each([
  ["no", "reject_once"],
  ["an unknown option", () => ({ outcome: { outcome: "selected", optionId: "other" } })],
  ["a failure", () => Promise.reject(new Error("broken"))],
])("%s allows nothing", async (_, choose) => {
  const editor = await startEditor({ ...recolouring, settings: ASK });
  editor.choose = choose;

  await editor.prompt("go");
  expect([editor.calls()[0].status, editor.box.read("a.txt")]).toEqual(["failed", "one\nred\n"]);
});

test("a cancel ends a question that the editor never answers", async () => {
  const editor = await startEditor({ ...recolouring, settings: ASK });
  editor.choose = never;
  const turn = editor.prompt("go");
  await waitFor(() => editor.questions.length);

  await editor.cancel();
  expect([await turn, editor.box.read("a.txt")]).toEqual(["cancelled", "one\nred\n"]);
});

test("the mode is one session's, and a change from either side shows", async () => {
  const editor = await startEditor(recolouring);
  const { sessionId, modes } = await editor.open();
  expect(modes.currentModeId).toBe("allow");

  await editor.request("session/set_mode", { sessionId, modeId: "read-only" });
  await editor.prompt("go");
  expect(editor.box.read("a.txt")).toBe("one\nred\n");

  await editor.prompt("/permissions ask");
  await waitFor(() => editor.updates("current_mode_update").at(-1).currentModeId === "ask");
  expect((await editor.open()).modes.currentModeId).toBe("allow");
});

test("an accepted plan leaves plan mode, and is carried out", async () => {
  const script = [{ calls: [RECOLOUR] }, "1. Recolour", { calls: [RECOLOUR] }, "ok"];
  const editor = await startEditor({ ...recolouring, script });
  await editor.open();
  await editor.set("mode", "plan");
  editor.choose = "Go ahead";

  await editor.prompt("go");
  expect(editor.calls().map(({ status }) => status)).toEqual(["failed", "completed", "completed"]);
  const modes = editor.updates("current_mode_update").map(({ currentModeId }) => currentModeId);
  expect(modes).toEqual(["plan", "allow"]);
});

test("the model and the thinking level can be chosen", async () => {
  const editor = await startEditor();
  await editor.open();

  await editor.set("thinking", "high");
  await editor.prompt("go");
  expect(editor.box.model.requests[0].body).toMatchObject({
    model: "one",
    reasoning_effort: "high",
  });

  const { configOptions } = await editor.set("model", "local/two");
  await editor.prompt("go");
  expect(editor.box.model.requests[1].body.model).toBe("two");
  expect(configOptions.map(({ id }) => id)).toEqual(["mode", "model"]);
});

test("commands, templates and skills are announced, and run", async () => {
  const files = {
    "~/prompts/review.md": "---\ndescription: Review\nargument-hint: <file>\n---\nReview $1",
    "~/skills/tidy/SKILL.md": "---\nname: tidy\ndescription: Tidies\n---\nBe tidy",
  };
  const settings = { compaction: { keepRecentTokens: 1 } };
  const editor = await startEditor({ files, settings });
  await editor.open();

  const { availableCommands } = await editor.next("available_commands_update");
  const names = availableCommands.map(({ name }) => name);
  expect(names).toEqual(expect.arrayContaining(["undo", "compact", "skill:tidy"]));
  expect(availableCommands).toContainEqual({
    name: "review",
    description: "Review",
    input: { hint: "<file>" },
  });

  await editor.prompt("/review a.txt");
  expect(JSON.stringify(editor.box.sent().at(-1))).toContain("Review a.txt");
  for (const text of ["more", "/compact", "/name Ours", "/session", "/export out.html"]) {
    await editor.prompt(text);
  }
  expect(editor.said()).toMatch(new RegExp(`compacted from.*${editor.id}.*out\\.html`, "s"));
  expect(editor.updates("session_info_update").at(-1).title).toBe("Ours");
});

test("a run that a command starts is part of its prompt", async () => {
  const editor = await startEditor({
    files: command('pi.sendUserMessage("hi");'),
    script: ["late"],
  });

  await editor.prompt("/go");
  expect(editor.said()).toBe("late");
});

test("an extension asks for text in a form, or is told that there is none", async () => {
  const files = command('ui.notify("got " + (await ui.input("Name?")));');
  const handlers = {
    "elicitation/create": () => ({ action: "accept", content: { answer: "Ada" } }),
  };
  const capabilities = { elicitation: { form: {} } };

  const withForms = await startEditor({ files }, { capabilities, handlers });
  await withForms.prompt("/go");
  expect(withForms.said()).toBe("got Ada");

  const without = await startEditor({ files }, { handlers });
  await without.prompt("/go");
  expect(without.said()).toMatch(/cannot be asked here.*got undefined/s);
});

test("a prompt whose request is withdrawn stops, as on a cancel", async () => {
  const editor = await startEditor({ script: [{ text: "started", end: "hang" }, "ok"] });
  const { sessionId } = await editor.open();
  const withdrawal = new AbortController();
  const request = { sessionId, prompt: [{ type: "text", text: "go" }] };
  const answer = editor.request("session/prompt", request, {
    cancellationSignal: withdrawal.signal,
  });
  await editor.next("agent_message_chunk");

  withdrawal.abort();
  expect(await answer).toEqual({ stopReason: "cancelled" });
  expect(await editor.prompt("again")).toBe("end_turn");
});

test("a command of the terminal's is not sent to the model, unless it is a template", async () => {
  const editor = await startEditor({ files: { "~/prompts/tree.md": "Draw a tree" } });

  await expect(editor.prompt("/model two")).rejects.toThrow(/no \/model .*editor's options/);
  await expect(editor.prompt("/fork")).rejects.toThrow(/no \/fork .*terminal/);
  expect(editor.box.model.requests).toEqual([]);

  await editor.prompt("/tree");
  expect(JSON.stringify(editor.box.sent().at(-1))).toContain("Draw a tree");
});

test("a script is shown with its output, and each of its calls is asked about", async () => {
  const code = `await tools.edit(${JSON.stringify(RECOLOUR[1])}); return 6 * 7;`;
  const editor = await startEditor(
    { ...recolouring, script: [{ calls: [["codemode", { code }]] }, "ok"], settings: ASK },
    { args: ["--tools", "+codemode"] },
  );

  await editor.prompt("go");
  const [script, edit] = editor.calls();
  expect(script.content.map(({ content }) => content.text)).toEqual([
    `\`\`\`js\n${code}\n\`\`\``,
    expect.stringContaining("42"),
  ]);
  expect(editor.questions).toMatchObject([{ toolCall: { toolCallId: edit.toolCallId } }]);
  expect(edit).toMatchObject({ status: "completed", content: [{ newText: "one\nblue\n" }] });
});

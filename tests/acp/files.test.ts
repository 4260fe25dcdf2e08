import { expect, test } from "vitest";
import { needBubblewrap } from "../sandbox/helpers.js";
import { FILE_ACCESS, startEditor } from "./editor.js";

const read = (path = "a.txt") => ({ calls: [["read", { path }]] });
const write = (content, path = "a.txt") => ({ calls: [["write", { path, content }]] });
const edit = (oldText, newText) => ({
  calls: [["edit", { path: "a.txt", edits: [{ oldText, newText }] }]],
});

/** An editor in which `a.txt` is saved as one text, and may be open with another. */
async function editing({ saved = "red\n", unsaved, script, settings }, options) {
  const setUp = { script: [...script, "ok"], files: { "a.txt": saved }, settings };
  const editor = await startEditor(setUp, { capabilities: FILE_ACCESS, ...options });
  const { box } = editor;
  editor.buffers[box.locate("a.txt")] = unsaved;

  const results = () => box.sent().flatMap(({ role, content }) => (role === "tool" ? content : []));
  return { editor, box, results };
}

test("the model reads and edits unsaved text, and undo returns to it", async () => {
  const script = [read(), edit("typed", "edited")];
  const { editor, box, results } = await editing({ unsaved: "red\ntyped\n", script });

  await editor.prompt("go");
  expect(results()[0]).toContain("typed");
  expect([editor.written.at(-1), box.read("a.txt")]).toEqual(["red\nedited\n", "red\nedited\n"]);

  await editor.prompt("/undo");
  expect(box.read("a.txt")).toBe("red\ntyped\n");
});

test("a write may replace unsaved text that the model has read, and no other", async () => {
  const seen = await editing({ unsaved: "typed\n", script: [read(), write("new\n")] });
  await seen.editor.prompt("go");
  expect(seen.box.read("a.txt")).toBe("new\n");

  const { editor, box, results } = await editing({ script: [read(), "ok", write("new\n")] });
  await editor.prompt("look");
  editor.buffers[box.locate("a.txt")] = "typed since\n";
  await editor.prompt("write");
  expect([results()[1], box.read("a.txt")]).toEqual([
    expect.stringMatching(/has changed/),
    "typed since\n",
  ]);
});

test("a buffer that is behind the disk does not overwrite it", async () => {
  const bash = { calls: [["bash", { command: "echo more >> a.txt" }]] };
  const { editor, box } = await editing({
    script: [edit("red", "blue"), bash, edit("blue", "green")],
  });

  await editor.prompt("go");
  expect(box.read("a.txt")).toBe("green\nmore\n");
});

test("a file keeps the mark and the line ends that the editor hides", async () => {
  const saved = "\uFEFFred\r\n";
  const { editor, box } = await editing({
    saved,
    unsaved: "red\ntyped\n",
    script: [edit("red", "blue")],
  });

  await editor.prompt("go");
  expect(box.read("a.txt")).toBe("\uFEFFblue\r\ntyped\r\n");
  expect(editor.written.join("")).not.toContain("\uFEFF");
});

test("what the editor formats on saving stays so", async () => {
  const handlers = {
    "fs/write_text_file"({ path, content }) {
      box.write(path, content.toUpperCase());
      return {};
    },
  };
  const { editor, box } = await editing({ script: [edit("red", "blue")] }, { handlers });

  await editor.prompt("go");
  expect(box.read("a.txt")).toBe("BLUE\n");
});

test("a write that the editor refuses is not made, and a refused read goes to the disk", async () => {
  const refuse = () => Promise.reject(new Error("no"));
  const handlers = { "fs/write_text_file": refuse, "fs/read_text_file": refuse };
  const { editor, box, results } = await editing(
    { script: [read(), edit("red", "blue")] },
    { handlers },
  );

  await editor.prompt("go");
  expect(results()).toEqual([
    expect.stringContaining("red"),
    expect.stringContaining("editor did not write"),
  ]);
  expect(box.read("a.txt")).toBe("red\n");
});

test("a rule stops a call before the editor is asked or anything is saved", async () => {
  const settings = { permissions: { deny: ["read(a.txt)", "write(a.txt)"] } };
  const script = [read(), edit("red", "blue")];
  const { editor, box } = await editing({ unsaved: "red typed\n", script, settings });

  await editor.prompt("go");
  expect(editor.traffic.received).not.toContain("fs/");
  expect(box.read("a.txt")).toBe("red\n");
});

test("the sandbox and plan mode stop a write before the editor is asked", async (context) => {
  needBubblewrap(context);
  const link = { calls: [["bash", { command: "ln -s ../out link" }]] };
  const script = [link, write("x", "link"), write("x", ".pi/settings.json"), "ok", write("x")];
  const { editor, box, results } = await editing({ script }, { args: ["--sandbox"] });
  box.write("../out", "old");

  await editor.prompt("go");
  await editor.set("mode", "plan");
  editor.choose = "Keep planning";
  await editor.prompt("plan");

  const refusals = [/sandbox does not allow/, /sandbox does not allow/, /plan mode is on/];
  expect(results().slice(1)).toEqual(refusals.map((text) => expect.stringMatching(text)));
  expect(editor.traffic.received).not.toContain("fs/");
  expect([box.read("../out"), box.read("a.txt")]).toEqual(["old", "red\n"]);
});

test("a buffer that is behind an undo does not bring the change back", async () => {
  const script = [edit("red", "blue"), "ok", edit("red", "green")];
  const { editor, box } = await editing({ script });

  await editor.prompt("go");
  await editor.prompt("/undo");
  await editor.prompt("again");
  expect(box.read("a.txt")).toBe("green\n");
});

test("a sub-agent works on unsaved text, and its question shows its own call", async () => {
  const script = [
    { calls: [["agent", { prompt: "work" }]] },
    read(),
    edit("typed", "edited"),
    "ok",
  ];
  const settings = { permissions: { ask: ["edit"] } };
  const setUp = { unsaved: "red\ntyped\n", script, settings };
  const { editor, box } = await editing(setUp, { args: ["--tools", "+agent"] });

  await editor.prompt("go");
  expect(box.sent(2).at(-1).content).toContain("typed");
  expect(editor.questions.at(-1).toolCall.title).toContain("a.txt");
  expect(editor.written.at(-1)).toBe("red\nedited\n");
});

test("new files go through the editor; those elsewhere or in another encoding do not", async () => {
  const saved = Buffer.from("r\xe9d red\n", "latin1");
  const script = [edit("red", "blue"), write("outside", "../b.txt"), write("inside", "new/c.txt")];
  const { editor, box } = await editing({ saved, script });

  await editor.prompt("go");
  expect(editor.written).toEqual(["inside"]);
  expect(box.read("a.txt", "latin1")).toBe("r\xe9d blue\n");
  expect([box.read("../b.txt"), box.read("new/c.txt")]).toEqual(["outside", "inside"]);
  expect(editor.calls()[2].content).toMatchObject([{ oldText: null, newText: "inside" }]);
});

test("an editor that offers no file access is asked for none", async () => {
  const script = [read(), edit("red", "blue")];
  const { editor, box } = await editing({ unsaved: "typed\n", script }, { capabilities: {} });

  await editor.prompt("go");
  expect(editor.traffic.received).not.toContain("fs/");
  expect(box.read("a.txt")).toBe("blue\n");
});

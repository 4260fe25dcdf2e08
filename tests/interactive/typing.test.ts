import { expect, test } from "vitest";
import { PNG } from "../providers/wires.js";
import { bash, saidBy } from "../session/helpers.js";
import { KEYS, sandbox, terminal } from "../support/index.ts";

const { ctrl, paste } = KEYS;
const WAITING = bash("until [ -e go-on ]; do sleep 0.02; done");

test("a long paste folds and is sent whole, and a dropped image is attached", async () => {
  const box = await sandbox({
    script: ["END"],
    files: { "my dot.png": Buffer.from(PNG, "base64") },
  });
  const screen = await terminal(box);
  screen.type(paste("line\r".repeat(50)), " ", paste(`'${box.locate("my dot.png")}'`));
  await screen.see(/\[paste #1 50 lines\].*dot\.png/s);
  expect(box.model.requests).toEqual([]);
  screen.type(KEYS.enter);
  await screen.settled("END");
  expect(box.sent()[1].content).toMatchObject([
    { text: expect.stringContaining("line\n".repeat(50)) },
    { type: "image_url" },
  ]);
});

test("queued messages are shown, come back for editing, and are sent in their turn", async () => {
  const box = await sandbox({ script: [WAITING, "steered", "END"] });
  const screen = await terminal(box, ["go"], { ready: "Running bash" });
  screen.submit("wrong");
  await screen.see("steer: wrong");
  screen.type(KEYS.altUp);
  await screen.see("› wrong");
  screen.submit(`${ctrl("u")}later`, KEYS.altEnter);
  screen.submit("now");
  await screen.see(/steer: now\n.*after: later/);
  box.write("go-on", "");
  await screen.settled("END");
  expect(saidBy("user", box.sent())).toEqual(["go", "now", "later"]);
});

test("Ctrl+C clears a draft, then stops the run and returns the queue, and twice quits", async () => {
  const screen = await terminal(await sandbox({ script: [WAITING] }), ["go"], {
    ready: "Running bash",
  });
  screen.submit("queued");
  screen.type("draft");
  await screen.see(/steer: queued.*› draft/s);
  screen.type(ctrl("c"));
  expect(await screen.gone("draft")).toContain("Running bash");
  screen.type(ctrl("c"));
  await screen.settled("› queued");
  screen.type(ctrl("c").repeat(3));
  expect(await screen.exited).toBe(0);
});

test("! is shown to the model, !! is not, @ finds a file, and an unknown command is not sent", async () => {
  const box = await sandbox({ script: ["END"], files: { "src/deep/needle.ts": "" } });
  const screen = await terminal(box);
  screen.submit("!echo seen-$((1+1))");
  await screen.settled("seen-2");
  screen.submit("!!echo hidden-$((1+1))");
  await screen.settled("hidden-2");
  screen.submit("/modle");
  await screen.see("Did you mean /model?");
  screen.type(ctrl("u"), "read @ndl");
  await screen.see("needle.ts");
  screen.submit(KEYS.tab);
  await screen.settled("END");
  expect(saidBy("user", box.sent())).toEqual([
    expect.stringContaining("seen-2"),
    expect.stringMatching(/^read @src\/deep\/needle.ts\n/),
  ]);
});

test("keybindings.json moves a key, and the external editor gets the draft", async () => {
  const files = {
    "~/keybindings.json": '{ "app.editor.external": "ctrl+q", }',
    "edit.sh": 'echo " edited" >> "$1"',
  };
  const screen = await terminal(await sandbox({ files }), [], { env: { EDITOR: "sh edit.sh" } });
  screen.type("draft", ctrl("q"));
  expect(await screen.see("edited")).toContain("› draft edited");
});

test("a permission question shows the command, and /undo takes back what it did", async () => {
  const box = await sandbox({ script: [bash("touch made"), "END"] });
  const screen = await terminal(box, ["--permission-mode", "ask", "make it"], {
    ready: /Run this command\?.*touch made/s,
  });
  screen.type(KEYS.enter);
  await screen.settled("END");
  expect(box.exists("made")).toBe(true);
  screen.submit("/undo");
  await screen.see(/Undone.*› make it/s);
  expect(box.exists("made")).toBe(false);
});

test("/undo gives a prompt back as it was typed, without its files or its skill's text", async () => {
  const skill = "---\nname: ship\ndescription: Ships\n---\nSKILL TEXT";
  const files = { "a.txt": "FILE TEXT", "~/skills/ship/SKILL.md": skill };
  const screen = await terminal(await sandbox({ script: ["END"], files }));
  screen.submit("/skill:ship @a.txt now");
  await screen.settled("END");

  screen.submit("/undo");
  expect(await screen.see(/Undone.*›/s)).toMatch(/^› \/skill:ship @a.txt now\n─/m);
});

test("a folded paste is folded when it is recalled, after a restart too", async () => {
  const box = await sandbox({ script: ["FIRST", "SECOND"] });
  const first = await terminal(box);
  first.submit(`see ${paste("line\r".repeat(50))}`);
  await first.settled("FIRST");
  first.type(KEYS.up);
  await first.see("› see [paste #1 50 lines]");

  const second = await terminal(box);
  second.type(KEYS.up);
  await second.see("› see [paste #1 50 lines]");
  second.type(KEYS.enter);
  await second.settled("SECOND");
  expect(saidBy("user", box.sent())).toEqual([`see ${"line\n".repeat(50).trim()}`]);
});

test("the user's command shows during a run and enters the transcript once, and @ finds its file", async () => {
  const box = await sandbox({ script: [WAITING, "END"], files: { "cart.js": "" } });
  const screen = await terminal(box, ["go"], { ready: "Running bash" });
  screen.type("@");
  await screen.see("cart.js");
  screen.submit(`${ctrl("u")}!touch invoice.js; echo peek-$((40+2)); exit 3`);
  await screen.see(/exit 3 +exit 3.*peek-42/s);
  screen.type("@");
  await screen.see(/^[ ›] invoice\.js/m);

  box.write("go-on", "");
  await screen.settled("END");
  expect(screen.everything().match(/peek-42/g)).toHaveLength(1);
});

test("with vim keys, a draft is changed in normal mode and sent from it", async () => {
  const box = await sandbox({ script: ["END"], settings: { editorMode: "vim" } });
  const screen = await terminal(box, [], { ready: "INSERT" });
  screen.submit(`one two three${KEYS.esc}0dwwcwfour${KEYS.esc}`);
  await screen.settled("END");
  expect(JSON.stringify(box.sent().at(-1))).toContain('"two four"');
});

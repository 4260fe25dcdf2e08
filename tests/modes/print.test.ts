import sharp from "sharp";
import { expect, test } from "vitest";
import { bash, saidBy } from "../session/helpers.js";
import { sandbox, waitFor } from "../support/index.ts";

test("only the final text goes to stdout", async () => {
  const box = await sandbox({
    script: [
      { text: "Looking.", ...bash("echo noise") },
      { thinking: "Hm", text: "Done." },
    ],
  });
  expect(await box.run(["-p", "go"])).toMatchObject({ code: 0, stdout: "Done.\n", stderr: "" });
});

test("piped input, files and the first word are one prompt, and each later word is another", async () => {
  const png = await sharp({ create: { width: 2, height: 2, channels: 3, background: "red" } })
    .png()
    .toBuffer();
  const box = await sandbox({
    script: ["first", "second"],
    files: { "a b.txt": "\ufeffBODY", "p.png": png },
  });
  const { stdout } = await box.run(["ONE", "@a b.txt", "@p.png", "TWO"], {
    input: "\ufeffPIPED\r\n",
  });
  const file = (name, body) => `<file name="${box.locate(name)}">${body}</file>`;
  const first = ["PIPED", file("a b.txt", "\nBODY\n"), file("p.png", ""), "ONE"].join("\n\n");
  expect([stdout, saidBy("user", box.sent())]).toEqual(["second\n", [first, "TWO"]]);
  expect(box.sent()[1].content[1].image_url.url).toBe(
    `data:image/png;base64,${png.toString("base64")}`,
  );
});

test.each([
  ["no prompt", [], "", /no prompt/],
  ["a missing file", ["@gone", "hi"], "", /Cannot attach gone: there is no such file/],
  ["a folder as a file", ["@.", "hi"], "", /directory/],
  ["binary input", ["hi"], "a\0b", /not UTF-8 text/],
])("%s is refused before any request", async (_, args, input, why) => {
  const box = await sandbox();
  const done = await box.run(["-p", ...args], { input });
  expect(done).toMatchObject({ code: 1, stdout: "", stderr: expect.stringMatching(why) });
  expect(box.model.requests).toEqual([]);
});

test.each([
  ["a refusal", { status: 401, error: "wrong key" }, "", /wrong key/],
  [
    "a prompt that cannot fit",
    { status: 400, error: "maximum context length exceeded" },
    "",
    /context window/,
  ],
  ["a cut-off answer", { text: "so far", finish: "length" }, "so far\n", /cut off/],
])("%s exits 1, and later prompts are not sent", async (_, reply, stdout, why) => {
  const box = await sandbox({ script: [reply] });
  expect(await box.run(["-p", "one", "two"])).toMatchObject({
    code: 1,
    stdout,
    stderr: expect.stringMatching(why),
  });
  expect(box.model.requests).toHaveLength(1);
});

test.each([
  [[], ["read", "bash", "edit", "write"]],
  [
    ["--tools", "grep,read"],
    ["read", "grep"],
  ],
  [
    ["--tools", "+ls,-write", "-xt", "bash"],
    ["read", "edit", "ls"],
  ],
  [["-nt"], undefined],
])("the flags %j offer %j", async (flags, names) => {
  const box = await sandbox();
  await box.run([...flags, "-p", "hi"]);
  expect(box.model.requests[0].body.tools?.map((tool) => tool.function.name)).toEqual(names);
});

test("the system prompt can be replaced and added to, and keeps the instruction files", async () => {
  const files = {
    "~/AGENTS.md": "IS-GLOBAL",
    "../CLAUDE.md": "IS-PARENT",
    "AGENTS.md": "IS-HERE",
    more: "IS-ADDED",
  };
  const box = await sandbox({ files });
  await box.run(["--system-prompt", "IS-OWN", "--append-system-prompt", "more", "-p", "hi"]);
  expect(box.sent()[0].content.match(/(?<=IS-)\w+|coding agent/g)).toEqual([
    "OWN",
    "ADDED",
    "GLOBAL",
    "PARENT",
    "HERE",
  ]);
});

test("a silent pipe is mentioned on stderr, and still read", async () => {
  const box = await sandbox();
  const running = box.start(["-p"]);
  await waitFor(() => running.stderr.includes("Waiting for input"));
  running.child.stdin.end("late");
  expect([(await running.exited).stdout, saidBy("user", box.sent())]).toEqual(["ok\n", ["late"]]);
});

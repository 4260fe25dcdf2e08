import { expect, test } from "vitest";
import { saidBy } from "../session/helpers.js";
import { KEYS, sandbox, terminal, waitFor } from "../support/index.ts";
import { serveRouter } from "../support/router.js";

const { ctrl, enter, down, up } = KEYS;
const script = (_, index) => `Reply ${index}`;
const settingsOf = (box) => JSON.parse(box.read("~/settings.json"));

/** Takes pairs: keys to type, and what they lead to. */
async function walk(screen, ...steps) {
  for (const [keys, wanted] of steps) {
    screen.type(keys);
    await screen.see(wanted);
  }
}

async function afterTwoPrompts() {
  const box = await sandbox({ script });
  const screen = await terminal(box, ["first", "second"]);
  await screen.settled("Reply 1");
  return { box, screen };
}

test("/model and /thinking save a default, and their keys cycle", async () => {
  const box = await sandbox();
  const screen = await terminal(box);
  await walk(
    screen,
    ["/thinking\r", "Think hard"],
    [down + ctrl("s"), "Default thinking: high"],
    [KEYS.shiftTab, "one · off"],
  );
  await walk(
    screen,
    ["/model\r", "─ Model"],
    [`tw${ctrl("s")}`, "Default model: local/two"],
    [ctrl("p"), "· one"],
  );
  expect(settingsOf(box)).toMatchObject({ defaultModel: "two", defaultThinkingLevel: "high" });
});

test("/model takes an unlisted model as --model does, and part of a name still searches", async () => {
  const box = await sandbox({ script });
  const screen = await terminal(box);
  await walk(
    screen,
    ["/model local/brand-new\r", /not in the model list.*Model: local.brand-new/s],
    ["/model\r", /✓ brand-new/],
    [ctrl("s"), "Default model: local/brand-new"],
    ["go\r", "Reply 0"],
    ["/model local/tw \r", /─ Model.*two/s],
  );
  expect(box.model.requests[0].body.model).toBe("brand-new");
});

test("/scoped-models and /settings save what was chosen", async () => {
  const box = await sandbox();
  const screen = await terminal(box);
  await walk(
    screen,
    ["/scoped-models\r", "cycle through: all"],
    [down + enter + ctrl("s"), "Saved the cycle"],
  );
  await walk(screen, ["/settings\r", "─ Settings"], ["notify\r", /Notify when done +off/]);
  await waitFor(() => "notifyWhenDone" in settingsOf(box));
  expect(settingsOf(box)).toMatchObject({ enabledModels: ["local/two"], notifyWhenDone: false });
});

test("/tree goes back within the session", async () => {
  const { box, screen } = await afterTwoPrompts();
  await walk(
    screen,
    ["/tree\r", "─ Go to"],
    [up + enter, "Carry anything over?"],
    [enter, "› second"],
    [" try\r", "Reply 2"],
  );
  expect([saidBy("user", box.sent()), box.sessionFiles().length]).toEqual([
    ["first", "second try"],
    1,
  ]);
});

test("/fork goes back into a new session", async () => {
  const { box, screen } = await afterTwoPrompts();
  await walk(screen, ["/fork\r", "just before"], [enter, /─\n› second/], [" try\r", "Reply 2"]);
  expect([saidBy("user", box.sent()), box.sessionFiles().length]).toEqual([
    ["first", "second try"],
    2,
  ]);
});

test("/resume and -r preview a session and go on with it, and Ctrl+R knows its prompts", async () => {
  const { box, screen } = await afterTwoPrompts();
  await walk(
    screen,
    ["/name kept\r", "kept"],
    ["/new\r", "New session"],
    ["/resume\r", /Sessions here.*kept.*Reply 1/s],
    [enter, "─ kept"],
  );
  screen.submit("/quit");
  await screen.exited;
  const again = await terminal(box, ["-r"], { ready: "kept" });
  await walk(
    again,
    [enter, "Ask anything"],
    [ctrl("r"), "Earlier prompts"],
    ["fir\r", /─\n› first/],
    [enter, "Reply 2"],
  );
  expect(saidBy("user", box.sent())).toEqual(["first", "second", "first"]);
});

test("/login hides the key, and /logout removes it", async () => {
  const box = await sandbox();
  const screen = await terminal(box);
  await walk(
    screen,
    ["/login\r", "─ Provider"],
    ["groq\r", "API key for Groq"],
    ["gsk-typed", "••••"],
    [enter, "groq is set up"],
  );
  expect([
    box.read("~/auth.json").includes("gsk-typed"),
    screen.output.includes("gsk-typed"),
  ]).toEqual([true, false]);
  await walk(screen, ["/logout\r", "Remove credentials"], [enter, "Logged out of groq"]);
  expect(JSON.parse(box.read("~/auth.json"))).toEqual({});
});

test("the first run leads to a local server, and /llama loads its model", async () => {
  const router = await serveRouter();
  const screen = await terminal(
    await sandbox({ files: { "~/models.json": {}, "~/settings.json": {} } }),
    [],
    {
      ready: "Welcome",
    },
  );
  await walk(
    screen,
    [down + down + enter, "Ollama\n"],
    [down + enter, "Address of llama.cpp"],
    [router.url + enter, "is set up"],
  );
  await walk(screen, ["/llama\r", /small +unloaded/], [enter, "small is loaded"]);
  expect(await screen.see("of 4.1k")).toContain("· small");
});

test("an unknown project is asked about, and /trust changes the answer", async () => {
  const box = await sandbox({ files: { ".pi/prompts/theirs.md": "Hello" } });
  const screen = await terminal(box, [], { ready: "Trust this folder" });
  await walk(screen, [down.repeat(3) + enter, "Ask anything"], ["/theirs\r", "no command /theirs"]);
  await walk(
    screen,
    [`${ctrl("u")}/trust\r`, "Saved: not trusted"],
    [enter, "Reloaded"],
    ["/theirs\r", "▌ Hello"],
  );
  expect(JSON.parse(box.read("~/trust.json"))).toEqual({ [box.cwd]: true });
});

test("/permissions starts on the mode in use, so Enter changes nothing", async () => {
  const screen = await terminal(await sandbox(), ["--permission-mode", "ask"]);
  screen.submit("/permissions");
  await screen.see("› ask:");
  screen.type(KEYS.enter);
  expect(await screen.see("Until you quit")).toContain("pink will ask before");
});

test("the first run names ChatGPT as it offered it, and asks again for a malformed key", async () => {
  const box = await sandbox({ files: { "~/models.json": {}, "~/settings.json": {} } });
  const screen = await terminal(box, [], { ready: "Welcome" });
  await walk(
    screen,
    [enter, /Provider.*ChatGPT/s],
    [KEYS.esc, "Welcome"],
    [down + enter, "type to search"],
    [`groq${enter}`, "API key for Groq"],
    [`export KEY=abc${enter}`, /more than a key.*API key for Groq/s],
    [`abc${enter}`, "is set up"],
  );
  expect(JSON.parse(box.read("~/auth.json")).groq.key).toBe("abc");
});

test("the pickers show a prompt as it was typed, without the files that it attached", async () => {
  const box = await sandbox({ script, files: { "a.txt": "inside" } });
  const screen = await terminal(box);
  screen.submit("see @a.txt now");
  await screen.settled("Reply 0");

  for (const command of ["/tree", "/fork", "/resume"]) {
    screen.submit(command);
    expect(await screen.see("esc cancel")).toMatch(/type to search.*see @a.txt now/s);
    expect(screen.screen()).not.toContain("<file");
    await walk(screen, [KEYS.esc, "Ask anything"]);
  }
});

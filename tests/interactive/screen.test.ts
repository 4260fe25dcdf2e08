import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { bash } from "../session/helpers.js";
import { KEYS, sandbox, terminal } from "../support/index.ts";

const numbered = (count, make) =>
  Array.from({ length: count }, (_, n) => make(`row-${n}-`)).join("\n");
const rowsOn = (screen) =>
  screen
    .everything()
    .match(/row-\d+-/g)
    .join("\n");
const COLOUR = /\x1b\[(\d+;)*(3[0-8]|4[0-8]|9[0-7])[;m]/;
const END_OF_FRAME = "\x1b[?2026l";
/** A frame may arrive in pieces, so this waits for its last row. */
const AT_REST = /END\n\n─+\n› Ask anything.*\n─+\n.*↑200.*medium\n*$/;

/** A private escape sequence, by which the program marks where in its output it saw a resize. */
const RESIZE_CODE = 7777;
const RESIZE_MARK = `\x1b]${RESIZE_CODE};\x07`;
const MARK_RESIZES = `
  process.stdout.on("resize", () => process.stdout.write(${JSON.stringify(RESIZE_MARK)}));`;

/** The screen changes size at the mark, so that no frame of the old size is still on its way. */
async function resizeBetweenFrames(screen, columns, rows) {
  screen.emulator.parser.registerOscHandler(RESIZE_CODE, () => {
    screen.emulator.resize(columns, rows);
    return true;
  });
  screen.announceSize(columns, rows);
  await screen.see(() => screen.output.split(RESIZE_MARK)[1]?.includes("Ask anything"));
}

test.each([
  ["a long fence", 2000, (rows) => `\`\`\`js\n${rows((name) => `"${name}";`)}\n\`\`\``],
  [
    "a wide table",
    40,
    (rows) => `| a | b |\n|---|---|\n${rows((name) => `| ${name} | ${"wide ".repeat(30)} |`)}`,
  ],
])("%s reaches the scrollback once, which is never erased", async (_, count, write) => {
  const text = `${write((make) => numbered(count, make))}\n\nEND`;
  const screen = await terminal(
    await sandbox({ script: [{ text, size: 100, pauseMs: 2 }] }),
    ["go"],
    {
      env: { CI: "true" },
    },
  );
  await screen.settled("END");
  expect(rowsOn(screen)).toBe(numbered(count, String));
  expect(screen.output).not.toMatch(/\x1b\[[23]J/);
});

test.each([
  [100, 24],
  [50, 24],
  [30, 24],
  [50, 15],
])(
  "a resize to %d×%d in the middle of a reply loses and repeats nothing",
  async (columns, rows) => {
    const script = [{ text: numbered(30, (name) => `- ${name}`), end: "hang" }];
    const box = await sandbox({ script, files: { "mark.cjs": MARK_RESIZES } });
    const env = { NODE_OPTIONS: "--require ./mark.cjs" };
    const screen = await terminal(box, ["go"], { env, ready: "row-29-" });
    await screen.see("Writing");
    await resizeBetweenFrames(screen, columns, rows);
    screen.type(KEYS.esc);
    await screen.settled("Stopped");
    expect([rowsOn(screen), screen.everything().match(/^─+$/gm)]).toEqual([
      numbered(30, String),
      Array(2).fill("─".repeat(columns)),
    ]);
  },
);

test.each([70, 30])(
  "frames that are drawn before a resize to %d columns is announced cost no row",
  async (columns) => {
    const script = [{ text: `${numbered(30, (name) => `- ${name}`)}\n\nEND`, size: 2000 }];
    const box = await sandbox({ script, files: { "mark.cjs": MARK_RESIZES } });
    const screen = await terminal(box, [], { env: { NODE_OPTIONS: "--require ./mark.cjs" } });

    screen.emulator.resize(columns, 24);
    screen.submit("go");
    await screen.see((text) => text.includes("END") && text.includes("↑100"));
    screen.announceSize(columns, 24);
    await screen.see(() => screen.output.includes(RESIZE_MARK));
    screen.type("typed");
    await screen.see("typed");

    expect(rowsOn(screen)).toBe(numbered(30, String));
    expect(screen.everything()).toContain("END");
  },
);

test("an idle screen is left alone", async () => {
  const box = await sandbox({ script: [{ text: "END", promptTokens: 200 }] });
  const screen = await terminal(box, ["go"]);
  await screen.see((text) => AT_REST.test(text) && screen.output.endsWith(END_OF_FRAME));
  const drawn = screen.output;
  await sleep(300);
  expect(screen.output).toBe(drawn);
});

test("the viewer finds folded output, and leaves the screen as it was", async () => {
  const screen = await terminal(await sandbox({ script: [bash("seq -f out-%g- 100"), "END"] }), [
    "go",
  ]);
  const before = await screen.see(AT_REST);
  expect(before).not.toContain("out-17-");
  screen.submit(`${KEYS.ctrl("o")}/out-17-`);
  await screen.see("out-18-");
  screen.type("q");
  expect(await screen.see(AT_REST)).toBe(before);
});

test("fullscreen scrolls by wheel under a pinned editor, jumps back on submit, and restores the terminal", async () => {
  const box = await sandbox({ script: [numbered(60, (name) => `- ${name}`), "END"] });
  const screen = await terminal(box, ["--tui-mode", "fullscreen", "go"]);
  await screen.settled("row-59-");
  screen.type("\x1b[<64;5;5M".repeat(30));
  expect(await screen.see("row-0-")).toContain("Ask anything");
  screen.submit("more");
  await screen.settled("END");
  screen.kill("SIGTERM");
  await screen.exited;
  expect([screen.emulator.buffer.active.type, screen.emulator.modes]).toMatchObject([
    "normal",
    { bracketedPasteMode: false, mouseTrackingMode: "none" },
  ]);
});

test("it works at 40×10 without colour", async () => {
  const box = await sandbox({ script: [bash("echo hi"), "`code` **END**"] });
  const screen = await terminal(box, ["go"], { cols: 40, rows: 10, env: { NO_COLOR: "1" } });
  expect(await screen.settled("END")).toMatch(/`code` END.*0% · one/s);
  screen.type(KEYS.ctrl("o"));
  expect(await screen.see("q close")).toMatch(/^q close · \/ search · tab pick +end$/m);
  expect(screen.output).not.toMatch(COLOUR);
});

test("a theme file of the user's colours the screen", async () => {
  const box = await sandbox({
    files: {
      "~/themes/own.json": { name: "own", vars: { hot: "#010203" }, colors: { accent: "hot" } },
    },
  });
  expect((await terminal(box, ["--use-theme", "own"])).output).toContain("38;2;1;2;3");
});

test("a retry counts down on one line, and stopping it leaves the reason, after a restart too", async () => {
  const box = await sandbox({
    script: [{ status: 503, error: "Too busy" }],
    settings: { retry: { baseDelayMs: 50_000 } },
  });
  const screen = await terminal(box, ["go"]);
  await screen.see(/Retry 1\/3 in \d+s/);
  screen.type(KEYS.esc);
  expect(await screen.settled("✗")).toMatch(/✗.*Too busy\)\.$/m);
  screen.type(KEYS.ctrl("d"));
  await screen.exited;
  expect(await (await terminal(box, ["-c"])).see("✗")).toMatch(/✗.*Too busy/);
});

test("an extension's component is hosted, and gets the keys", async () => {
  const own = `import { Text } from "@earendil-works/pi-tui";
    export default (pi) => pi.registerCommand("own", { async handler(_, { ui }) {
      const key = await ui.custom((tui, theme, keys, done) => Object.assign(new Text("PRESS"), { handleInput: done }), { overlay: true });
      ui.setWidget("own", ["pressed " + key]); } });`;
  const screen = await terminal(
    await sandbox({ files: { "~/extensions/own.ts": own } }),
    ["/own"],
    { ready: "PRESS" },
  );
  screen.type("x");
  expect(await screen.see("pressed x")).not.toContain("PRESS");
});

test("an empty reply is not mistaken for silence", async () => {
  const screen = await terminal(await sandbox({ script: [""] }), ["go"]);
  expect(await screen.settled("empty")).toContain("The model's reply was empty.");
});

test.each([
  [true, "jump", ["pink has finished"]],
  [false, "jump", []],
  [true, "nothing", []],
])(
  "with notifyWhenDone %s, a run that makes the clock do %s notifies %j",
  async (notifyWhenDone, file, wanted) => {
    const box = await sandbox({
      script: [bash(`touch ${file}`), "END"],
      settings: { notifyWhenDone },
      files: {
        "clock.cjs":
          'const at = Date.now(); Date.now = () => at + (require("fs").existsSync("jump") ? 20000 : 0);',
        // Frames are drawn between a run's last reply and its settling.
        "~/extensions/slow.js":
          'module.exports = (pi) => pi.on("agent_settled", () => new Promise((r) => setTimeout(r, 200)));',
      },
    });
    const screen = await terminal(box, ["go"], { env: { NODE_OPTIONS: "--require ./clock.cjs" } });
    await screen.settled("END");
    screen.submit("/quit");
    await screen.exited;
    expect([...screen.output.matchAll(/\x1b\]9;([^\x07]*)/g)].map(([, text]) => text)).toEqual(
      wanted,
    );
  },
);

test("a long line of code is wrapped by the terminal, so that it copies as one line", async () => {
  const command = `npm test${" --reporter=spec".repeat(12)}`;
  const box = await sandbox({ script: [`\`\`\`sh\n${command}\n\`\`\`\nEND`] });
  const screen = await terminal(box, ["go"]);
  await screen.settled("END");

  const { active } = screen.emulator.buffer;
  const rows = Array.from({ length: active.length }, (_, y) => active.getLine(y));
  const copied = rows.map((row) => (row.isWrapped ? "" : "\n") + row.translateToString());
  expect(copied.join("")).toContain(command);
});

test("after an error at the start, the terminal's answers do not reach the shell", async () => {
  const shell = `"$@"; stty -icanon min 0 time 5; echo "left: $(wc -c)."`;
  const options = { wrapper: ["sh", "-c", shell, "sh"], ready: /left: *\d+\./ };
  const screen = await terminal(await sandbox(), ["--no-such-flag"], options);
  expect(screen.screen()).toMatch(/Unknown option.*left: *0\./s);
});

import fs from "node:fs";
import { beforeEach, expect, test } from "vitest";
import { createBashTool } from "../../src/index.ts";
import { bash, saidBy } from "../session/helpers.js";
import { sandbox, waitFor } from "../support/index.ts";
import { confined, needBubblewrap } from "./helpers.js";

beforeEach(needBubblewrap);

/** Its process id means nothing outside, so it shows that it lives by writing. */
const TICKER = "while :; do echo >> ticks; sleep 0.02; done";

async function expectTickerEnded(box) {
  await waitFor(async () => {
    const before = box.read("ticks");
    await new Promise((resolve) => setTimeout(resolve, 200));
    return box.read("ticks") === before;
  });
}

test("a timeout ends a command with its children, and the session's end all the rest", async () => {
  const { box, run, host } = await confined({ files: { ticks: "" } });
  expect(await run(`(${TICKER}) & wait`, { timeout: 0.5 })).toContain("Timed out");
  await expectTickerEnded(box);

  await run(`rm ticks; setsid sh -c '${TICKER}' & until [ -f ticks ]; do sleep 0.02; done`);
  await host.dispose();
  await expectTickerEnded(box);
});

test("undo leaves the folder that keeps a job out of .pi", async () => {
  const { box, run, session } = await confined();
  const late = "until [ -f go ]; do sleep 0.02; done; mkdir -p .pi; touch .pi/settings.json";
  await run(late, { background: true });
  const undone = await session.extensionRunner.findOperation("undo").run({ force: true });

  box.write("go", "");
  await waitFor(() => session.backgroundJobs.list()[0].endedAt);
  expect([undone.restored, box.exists(".pi/settings.json")]).toEqual([[], false]);
});

test("runAsModel is inside, and the user's own commands are outside", async () => {
  const { box, session } = await confined();
  const outcome = await session.runAsModel("touch ../model");
  await session.executeBash("touch ../user");
  expect([outcome.isError, box.exists("../model"), box.exists("../user")]).toEqual([
    true,
    false,
    true,
  ]);
});

test("in ask mode a sandboxed command needs no question, unless a rule says so", async () => {
  const settings = { permissions: { mode: "ask", ask: ["bash(rm *)"] } };
  const { run, questions } = await confined({ settings }, { answers: [/^No$/] });
  expect(await run("echo ran")).toBe("ran\n");
  expect(await run("rm f")).toContain("declined");
  expect(questions).toHaveLength(1);
});

test("in the terminal, the user can let one refused command run outside", async () => {
  const answers = [/^No$/, /outside/, undefined];
  const { box, run } = await confined({}, { answers, bindings: { mode: "tui" } });
  expect(await run("touch ../a")).toContain("may be the sandbox");
  expect(await run("touch ../b")).toContain("run again, outside");
  await run("touch ../c");
  await run("exit 1");
  expect(["../a", "../b", "../c"].filter(box.exists)).toEqual(["../b"]);
});

test("a reload follows the settings", async () => {
  const { box, run, session } = await confined({}, { flags: {} });
  await run("touch ../before");
  box.write("~/settings.json", {
    ...JSON.parse(box.read("~/settings.json")),
    sandbox: { enabled: true },
  });
  await session.reload();
  await run("touch ../after");
  expect(["../before", "../after"].filter(box.exists)).toEqual(["../before"]);
});

test("a bash tool that an extension brings is not taken for sandboxed", async () => {
  const extension = (pi) => pi.registerTool(createBashTool("."));
  const settings = { permissions: { mode: "ask" } };
  const { run, notices } = await confined({ settings }, { extension });
  expect(notices()).toContainEqual(expect.stringContaining("outside the sandbox"));
  expect(await run("true")).toContain("blocked");
});

test("--sandbox takes no value, shows as a status, and leaves nothing when pink is ended", async () => {
  const box = await sandbox({ script: [bash(`touch ../out; ${TICKER}`)] });
  const rpc = box.rpc(["--sandbox"], { env: { TMPDIR: box.root } });
  await rpc.call("prompt", { message: "go" });
  await waitFor(() => box.exists("ticks"));
  rpc.child.kill("SIGTERM");
  await rpc.exited;

  expect(rpc.records).toContainEqual(expect.objectContaining({ statusText: "sandbox" }));
  expect(fs.readdirSync(box.cwd)).toEqual(["ticks"]);
  expect(fs.readdirSync(box.root).filter((name) => /^(out|pink-sandbox)/.test(name))).toEqual([]);
  await expectTickerEnded(box);
});

test("an extension that registers --sandbox keeps that flag", async () => {
  const extension = `export default (pi) => {
    pi.registerFlag("sandbox", { type: "string" });
    pi.on("session_start", () => console.error("kind:", pi.getFlag("sandbox")));
  }`;
  const box = await sandbox({ script: [bash("touch ../out"), "ok"], files: { "e.js": extension } });
  const { stderr } = await box.run(["-e", "./e.js", "--sandbox", "docker", "-p", "go"]);
  expect([stderr, saidBy("user", box.sent())]).toEqual(["kind: docker\n", ["go"]]);
  expect(box.exists("../out")).toBe(true);
});

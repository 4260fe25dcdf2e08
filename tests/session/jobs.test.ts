import fs from "node:fs";
import { expect, test } from "vitest";
import { sessionIn } from "../support/host.js";
import { sandbox, waitFor } from "../support/index.ts";
import { bash, expectValidRequests, isRunning, saidBy } from "./helpers.js";

const UNTIL_STOP = "until [ -f stop ]; do sleep 0.02; done";
const call = (input) => ({ calls: [["bash", input]] });

/** Commands with no timeout become jobs after 0.2 s. */
async function start(script, options) {
  const box = await sandbox({ script, settings: { bash: { timeoutSeconds: 0.2 } } });
  return sessionIn(box, { env: { TMPDIR: box.root }, ...options });
}

test("a background command returns its output so far, pid and log, and ends with its session", async () => {
  const command = `echo $$; ${UNTIL_STOP}`;
  const { box, session, host } = await start([call({ command, background: true }), "ok"]);
  await session.prompt("go");

  const [{ pid, logPath, ...job }] = session.backgroundJobs.list();
  expect(job).toEqual({ id: 1, command, startedAt: expect.any(Number) });
  expect(saidBy("tool", box.sent())[0]).toMatch(new RegExp(`^${pid}\n.*${pid}.*${logPath}`, "s"));
  expect(fs.readFileSync(logPath, "utf8")).toBe(`${pid}\n`);
  expect(isRunning(pid)).toBe(true);

  await host.newSession();
  await waitFor(() => !isRunning(pid));
  expect(host.session.backgroundJobs.list()).toEqual([]);
  expect(session.messages.at(-1).role).toBe("assistant");
});

test("a command that ends at once, or has a timeout, is no job", async () => {
  const { box, session } = await start([
    call({ command: "echo no; exit 2", background: true }),
    call({ command: "sleep 0.4; echo slow", timeout: 30 }),
    "ok",
  ]);
  await session.prompt("go");
  expect(saidBy("tool", box.sent())).toEqual(["no\n\n[Exit status 2.]", "slow\n"]);
  expect(session.backgroundJobs.list()).toEqual([]);
});

test("a slow command becomes a job, and the model hears of its end within the run", async () => {
  const { box, session } = await start([
    bash(`${UNTIL_STOP}; seq 100; echo '\`\`\`'; exit 3`),
    call({ command: "touch stop; until [ -f over ]; do sleep 0.02; done", timeout: 30 }),
    "ok",
  ]);
  const run = session.prompt("go");
  await waitFor(() => session.backgroundJobs.list()[0]?.endedAt);
  box.write("over", "");
  await run;

  const report = saidBy("user", box.sent()).at(-1);
  expect(report).toMatch(/^Background job 1 ended with exit status 3\.\n````\n\$ until.*\n82\n/);
  expect(report).toContain("100\n```\n````\nThe full output is in");
  expectValidRequests(box);
});

test("a job outlives an abort and a reload, and its end starts no run", async () => {
  const script = [bash(UNTIL_STOP), call({ command: "touch began; sleep 30", timeout: 30 }), "ok"];
  const { box, session } = await start(script);
  const run = session.prompt("go");
  await waitFor(() => box.exists("began"));
  await session.abort();
  await run;
  await session.reload();
  expect(isRunning(session.backgroundJobs.list()[0].pid)).toBe(true);

  box.write("stop", "");
  await waitFor(() => session.messages.at(-1).customType === "job");
  expect(session.isIdle).toBe(true);
  await session.prompt("again");
  expect(saidBy("user", box.sent()).at(-2)).toContain("job 1 ended with exit status 0");
});

test("a job's own timeout still ends it", async () => {
  const { session } = await start([
    call({ command: "sleep 30", background: true, timeout: 1.2 }),
    "ok",
  ]);
  await session.prompt("go");
  await waitFor(() => JSON.stringify(session.messages).includes("job 1 timed out after 1.2 s"));
});

test("/jobs lists, shows and stops a job with its children", async () => {
  const { box, session, notices } = await start([bash("sleep 30 & echo $! | tee pid; wait"), "ok"]);
  await session.prompt("/jobs");
  await session.prompt("go");
  const child = await waitFor(() => box.exists("pid") && Number(box.read("pid")));
  await waitFor(() => session.backgroundJobs.show(1).output);
  for (const words of ["", "1", "stop 7", "stop 1", ""]) await session.prompt(`/jobs ${words}`);

  expect(notices()).toEqual([
    "There are no background jobs.",
    expect.stringMatching(/^1 · running \d+ s · sleep 30/),
    expect.stringMatching(new RegExp(`\\.log\n${child}$`)),
    expect.stringContaining("Use /jobs ID"),
    expect.stringMatching(/^1 · stopped/),
  ]);
  expect(session.messages.at(-1).content).toContain("was stopped by the user");
  await waitFor(() => !isRunning(child));
});

test.each(["stop", "kill 1", "Stop %1"])("/jobs %s stops the only job", async (words) => {
  const { session } = await start([bash("sleep 30", { background: true }), "ok"]);
  await session.prompt("go");
  await session.prompt(`/jobs ${words}`);
  expect(session.backgroundJobs.list()[0].endedAt).toBeDefined();
});

test("RPC lists, shows and stops jobs, and gets their count as a status", async () => {
  const settings = { bash: { timeoutSeconds: 0.2 } };
  const box = await sandbox({ script: [bash("echo up; sleep 30"), "ok"], settings });
  const rpc = box.rpc([], { env: { TMPDIR: box.root } });
  await rpc.prompt("go");

  expect((await rpc.call("get_jobs")).data.jobs).toMatchObject([{ id: 1 }]);
  expect((await rpc.call("get_job", { jobId: 1 })).data.output).toBe("up");
  expect((await rpc.call("stop_job", { jobId: 2 })).error).toMatch(/no job 2. The jobs are: 1/);
  expect((await rpc.call("stop_job", { jobId: 1 })).data.endedAt).toBeGreaterThan(0);

  const statuses = rpc.records.filter(({ statusKey }) => statusKey === "jobs");
  expect(statuses.map(({ statusText }) => statusText)).toEqual([
    "1 job running (/jobs)",
    undefined,
  ]);
});

test("an extension can list jobs, and run a command as the model's are run", async () => {
  let context;
  const extension = (pi) =>
    pi.on("session_start", (_, ctx) => {
      context = ctx;
    });
  const { session } = await start([bash(UNTIL_STOP), "ok"], { extension });
  await session.prompt("go");
  expect(context.getJobs()).toMatchObject([{ id: 1, command: UNTIL_STOP }]);

  const { structuredContent } = await context.runAsModel("echo $PAGER; exit 4");
  expect(structuredContent).toMatchObject({ exit_code: 4, output: "cat\n" });
});

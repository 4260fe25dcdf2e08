import { fileURLToPath } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { RpcClient } from "../../src/modes/rpc/client.ts";
import { bash, saidBy } from "../session/helpers.js";
import { jsonLines, sandbox } from "../support/index.ts";

const inProject = (name) => fileURLToPath(new URL(`../../${name}`, import.meta.url));

/** Runs a module that has the built SDK as `pink`, and a runtime as `host`. */
async function runHost(body, setUp = {}, input = "") {
  const source = `import * as pink from ${JSON.stringify(inProject("dist/index.js"))};
    const target = { cwd: process.cwd(), agentDir: pink.getAgentDir(), sessionManager: pink.SessionManager.create(".") };
    const host = await pink.createAgentSessionRuntime(pink.createAgentSession, target);
    ${body}`;
  const { locate } = await sandbox({ files: { "host.mjs": source } });
  return (await sandbox({ ...setUp, cli: locate("host.mjs") })).run([], { input });
}

test.each([
  ["sdk-host.js", { calls: [["clock", {}]] }, /^\d{4}-/],
  ["rpc-client.js", bash("echo ran"), /^ran/],
])(
  "examples/%s runs a tool, streams the answer and reports a failure",
  async (name, reply, toolOutput) => {
    const box = await sandbox({
      script: [reply, "The answer.", { status: 401 }],
      cli: inProject(`examples/${name}`),
    });
    expect(await box.run(["hi"])).toMatchObject({ code: 0, stdout: "The answer.\n" });
    expect([saidBy("tool", box.sent()), box.sessionFiles()]).toEqual([
      [expect.stringMatching(toolOutput)],
      [],
    ]);
    expect(await box.run(["hi"])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("401"),
    });
  },
);

test("a host can run print mode, and its commands are not marked as the command line's", async () => {
  const script = (body, index) =>
    index ? body.messages.at(-1).content : bash("echo [$AI_AGENT$PI_CODING_AGENT]");
  const done = await runHost(
    'console.log(await pink.runPrintMode(host, { initialMessage: "hi" }));',
    { script },
  );
  expect(done).toMatchObject({ code: 0, stdout: "[]\n\n0\n", stderr: "" });
});

test("a host can run RPC mode", async () => {
  const { stdout } = await runHost(
    "await pink.runRpcMode(host);",
    {},
    '{"id":1,"type":"get_messages"}',
  );
  expect(jsonLines(stdout)).toMatchObject([{ id: 1, success: true, data: { messages: [] } }]);
});

test("a host replaces its session, and a bad choice changes nothing", async () => {
  const { stdout } = await runHost(`
    const first = host.session;
    await first.prompt("hi");
    await first.cycleModel();
    await host.newSession();
    const seen = [host.session === first, host.session.messages.length];
    await host.switchSession(first.sessionFile);
    try { host.session.setThinkingLevel("ultra"); } catch (error) { seen.push(error.message); }
    await new pink.InteractiveMode(host).run().catch((error) => seen.push(error.message));
    console.log(JSON.stringify([...seen, host.session.model.id, host.session.getLastAssistantText()]));
    await host.dispose();`);
  const [level, terminal] = [/ultra/, /needs a terminal/].map((pattern) =>
    expect.stringMatching(pattern),
  );
  expect(JSON.parse(stdout)).toEqual([false, 0, level, terminal, "two", "ok"]);
});

test("RpcClient unwraps data, rejects with a refusal's reason, and notices an exit", async () => {
  const box = await sandbox();
  const client = new RpcClient({ cwd: box.cwd, env: box.env, provider: "local", model: "two" });
  onTestFinished(() => client.stop());
  await client.start();
  expect((await client.promptAndWait("hi")).at(-1).type).toBe("agent_settled");
  await client.waitForIdle();
  expect([await client.getLastAssistantText(), (await client.getState()).model.id]).toEqual([
    "ok",
    "two",
  ]);
  await expect(client.setThinkingLevel("ultra")).rejects.toThrow(/must be one of/);
  await expect(client.bash("kill -9 $PPID")).rejects.toThrow(/pink ended.*SIGKILL/);
});

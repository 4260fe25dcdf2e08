import fs from "node:fs";
import { expect, test } from "vitest";
import { LIMITS } from "../../src/builtins/codemode/vm/protocol.ts";
import { runScript } from "../../src/builtins/codemode/vm/run.ts";
import { promptIn } from "../support/host.js";
import { sandbox, waitFor } from "../support/index.ts";
import { completed, offered, scripting } from "./helpers.js";

const PIXEL =
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

test("it is off by default, and then no request mentions it", async () => {
  const box = await sandbox();
  await promptIn(box, "go");
  expect(JSON.stringify(box.model.requests[0].body)).not.toContain("codemode");
});

test("the built program runs a script, with --tools +codemode", async () => {
  const code = "return (await tools.read({ path: 'a' })).toUpperCase()";
  const box = await sandbox({
    script: [{ calls: [["codemode", { code }]] }, "ok"],
    files: { a: "x" },
  });
  expect(await box.run(["--tools", "+codemode", "-p", "go"])).toMatchObject({
    code: 0,
    stderr: "",
  });
  expect(box.sent().at(-1).content).toMatch(/^Script completed in [\d.]+ s\nX$/);
});

test("texts come in order, the console after them, and an error last with its line", async () => {
  const { run } = await scripting();
  expect(await run("console.log('a', {b: 1}); text('one\\0😀'); return [2]")).toBe(
    completed(
      '==> text 1/2 <==\none\0😀\n==> text 2/2 <==\n[2]\n<console_output>\na {"b":1}\n</console_output>',
    ),
  );
  expect(await run("text('kept')\n\nthrow new RangeError('no')")).toBe(
    "Script failed\nkept\nScript error: RangeError: no (line 3)",
  );
  expect(await run("1\nawait tools.read({ path: 'absent' })")).toMatch(/absent.*\(line 2\)$/s);
  expect(await run("let a\nlet = = 1")).toMatch(/SyntaxError.*\(line 2\)/);
  expect(await run("text(1); try { exit() } catch {} text(2); for (;;);")).toBe(completed("1"));
  expect(await run("```js\nreturn 1 // one\n```")).toBe(completed("1"));
});

test("a script has nothing of Node, and cannot start another", async () => {
  const { run } = await scripting();
  const names = "typeof process, typeof require, typeof fetch, typeof setTimeout";
  expect(await run(`return [...new Set([${names}])]`)).toBe(completed('["undefined"]'));
  expect(await run("await import('node:fs')")).toContain("Script failed");
  expect(await run("await tools.codemode({ code: '' })")).toContain('no tool "codemode"');
  expect(await run("await tools.raed({})")).toContain("Did you mean tools.read?");
  expect(await run("await tools.read('a')")).toContain("takes one object");
});

test("read gives a long file whole, and bash long output and a failing code", async () => {
  const long = "a line of text\r\n".repeat(20_000);
  const { run, box } = await scripting({ files: { long, empty: "" } });

  await run("await tools.write({ path: 'copy', content: await tools.read({ path: 'long' }) })");
  expect(box.read("copy")).toBe(long);
  expect(await run("return [await tools.Read({ path: 'empty' })]")).toBe(completed('[""]'));
  expect(await run("return [await tools.read({ path: 'long', offset: 2, limit: 1 })]")).toBe(
    completed('["a line of text\\r\\n"]'),
  );

  const facts = "return [r.output.length, r.exit_code, r.truncated]";
  const bash = (command) => run(`const r = await tools.bash({ command: "${command}" }); ${facts}`);
  expect(await bash("cat long; exit 3")).toBe(completed(`[${long.length},3,false]`));
  expect(await bash("seq 500000")).toMatch(/\[10486\d\d,0,true\]/);
});

test("commands run side by side", async () => {
  const { run } = await scripting();
  const code = `const meet = (a, b) => tools.bash({ command: \`touch \${a}; until [ -f \${b} ]; do sleep 0.02; done\` });
    return (await Promise.all([meet("a", "b"), meet("b", "a")])).map((r) => r.exit_code)`;
  expect(await run(code)).toBe(completed("[0,0]"));
});

test("an image that was read can be shown", async () => {
  const { run, session } = await scripting({ files: { "a.png": Buffer.from(PIXEL, "base64") } });
  await run("image(await tools.read({ path: 'a.png' }))");

  const { content } = session.messages.findLast(({ role }) => role === "toolResult");
  expect(content[1]).toMatchObject({ type: "image", mimeType: "image/png" });
  expect(await run("image('https://example.com/a.png')")).toContain("base64 data: URL");
});

test("long output keeps both ends, and is saved whole", async () => {
  const { run } = await scripting();
  const told = await run(
    '// @options: {"max_output_tokens": 5}\nreturn "<" + "x".repeat(998) + ">"',
  );

  expect(told).toMatch(/\n<x{9}\n\[980 characters left out.*\nx{9}>$/);
  expect(fs.readFileSync(/is in (.*)\.\]/.exec(told)[1], "utf8")).toHaveLength(1000);
  expect(await run('1\n// @options: {"timeout_ms": 5}')).toContain("must be the first line");
  expect(await run("// @options: {timeout_ms: 5}")).toContain("it is not JSON");
});

test.each([
  ["time", '// @options: {"timeout_ms": 1500}\nfor (;;);', "passed its timeout_ms"],
  ["memory", "const a = []; for (;;) a.push(new Uint8Array(2 ** 24))", "out of memory"],
  ["depth", "const f = () => f() + 1; f()", "stack overflow"],
  ["output", "for (;;) text('x'.repeat(2 ** 20))", "The output passed"],
  ["patience", "await new Promise(() => {})", "nothing will settle"],
])("a script that runs out of %s fails, and the next one runs", async (_, code, why) => {
  const { run } = await scripting();
  expect(await run(code)).toContain(why);
  expect(await run("return 1")).toBe(completed("1"));
});

test("an endless loop is ended with no timeout given", async () => {
  const start = { code: "for (;;);", tools: [], stored: [], limits: { ...LIMITS, computeMs: 300 } };
  const { error } = await runScript(start, {}, new AbortController().signal);
  expect(error).toContain("endless loop");
});

test("an abort ends the script and its commands", async () => {
  const { run, box, session } = await scripting();
  const running = run("await tools.bash({ command: 'echo $$ > pid; exec sleep 600' }); for (;;);");
  const pid = Number(await waitFor(() => box.exists("pid") && box.read("pid")));

  await session.abort();
  await running.catch(() => {});
  expect(() => process.kill(pid, 0)).toThrow();
});

test("a call that is not awaited is cancelled, and the model is told", async () => {
  const { run } = await scripting();
  expect(await run("tools.bash({ command: 'sleep 600' })")).toContain("1 call unfinished");
});

test("the store keeps what successful scripts wrote, on their own branch", async () => {
  const { run, session } = await scripting();
  await run("store('a', { n: 1 }); store('b', 2)");
  const early = session.sessionManager.getLeafId();
  await run("store('b', undefined)");
  await run("store('a', 0); throw 1");
  expect(await run("return [load('a'), load('b')]")).toBe(completed('[{"n":1},null]'));
  expect(await run("store('c', 'x'.repeat(300000))")).toContain("262144");

  await session.navigateTree(early);
  expect(await run("return load('b')")).toBe(completed("2"));
});

test("in only mode the other tools are declared in the prompt alone", async () => {
  const { run, box } = await scripting({
    settings: { codemode: { mode: "only" } },
    files: { a: "x" },
  });
  expect(await run("return tools.read({ path: 'a' })")).toBe(completed("x"));
  expect(offered(box)).toEqual(["codemode"]);
  expect(box.sent()[0].content).toContain("tools.read({path: string, offset?: number");
});

test("models are listed without their addresses", async () => {
  const { run } = await scripting();
  const told = await run("return models.getModelOfType('chat', 'local', 'two')");
  expect(told).toContain('"id":"two"');
  expect(told).not.toContain("127.0.0.1");
  expect(await run("await models.classify({}, {})")).toContain("decision models");
});

import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { completed, offered, scripting } from "./helpers.js";

const SMALL = fileURLToPath(new URL("../builtins/small-server.cjs", import.meta.url));

function withServer(server = {}, more = {}) {
  const mcpServers = { "my-docs": { command: process.execPath, args: [SMALL], ...server } };
  return scripting({
    settings: { defaultTools: undefined },
    files: { "~/mcp.json": { mcpServers, ...more } },
  });
}

test("an MCP server switches code mode on, and a call waits for it, in any spelling", async () => {
  const { run } = await withServer();
  expect(await run("return tools.MCP.MyDocs.GetSum({ a: 1, b: 2 })")).toBe(
    completed('{"content":[{"type":"text","text":"3"}],"isError":false}'),
  );

  const long = "(await tools.mcp__my_docs__echo({ message: 'x'.repeat(1e5) })).content[0].text";
  expect(await run(`return ${long}.length`)).toBe(completed("100000"));
});

test.each([
  [{ exposure: "deferred" }, {}],
  [{}, { autoEnableCodemode: false }],
])("it stays off for %j with %j", async (server, more) => {
  const { session, box } = await withServer(server, more);
  await session.prompt("go");
  expect(offered(box)).toEqual(["read", "bash", "edit", "write", "tool_search"]);
});

test("the look-ups find a namespace, a tool and words", async () => {
  const { run } = await withServer();
  expect(await run("return api('mcp__my_docs')")).toMatch(/my_docs__echo\(.*my_docs__get_sum\(/s);
  expect(await run("return api('get_sum')")).toMatch(/^[^(]*tools.mcp__my_docs__get_sum\(.*$/);
  expect(await run("return api({ query: 'repeats' })")).toContain("// Repeats a message");
  expect(await run("return (await searchTools('sum'))[0].name")).toContain("get_sum");
  expect(await run("return (await describeNamespace('my-docs')).tools.length")).toBe(
    completed("2"),
  );
  expect(await run("return typeof await describeTool('absent')")).toBe(completed("undefined"));
});

test("an extension's tools are named in the prompt, typed, and give their structure", async () => {
  const node = { properties: { next: { $ref: "#/$defs/node" } } };
  const extension = (pi) =>
    pi.registerTool({
      name: "lab__walk",
      description: "Walks a list. It is slow.",
      exposure: "codemode",
      namespace: { name: "lab", description: "Lab tools" },
      parameters: {
        $defs: { node },
        properties: { from: { $ref: "#/$defs/node" }, way: { enum: ["up", "down"] } },
        required: ["way"],
      },
      outputSchema: { properties: { steps: { type: "integer" } } },
      execute: async () => ({ content: [], structuredContent: { steps: 2 } }),
    });
  const { run, box } = await scripting({}, { extension });

  expect(await run("return (await tools.lab.walk({ way: 'up' })).steps")).toBe(completed("2"));
  expect(box.sent()[0].content).toMatch(/Tools for scripts: lab__walk\n.*\n- lab: Lab tools/);
  expect(await run("return api('lab')")).toContain(
    '// Walks a list. …\ntools.lab__walk({from?: /* node */ {next?: node}, way: "up" | "down"}): Promise<{steps?: number}>',
  );
});

test("a call to a namespace that fails to connect says why", async () => {
  function extension(pi) {
    const ready = new Promise((_, reject) => {
      pi.on("tool_execution_update", () => reject(new Error("no licence")));
    });
    pi.registerPendingNamespace({ name: "lab" }, ready);
  }
  const { run } = await scripting({}, { extension });
  expect(await run("await tools.lab.walk()")).toContain("lab did not connect: no licence");
});

import { expect, test } from "vitest";
import { startSession } from "../support/host.js";

const parameters = { type: "object", properties: {} };
const said = (text, more) => ({ content: [{ type: "text", text }], ...more });
const costing = (total) => ({
  ...{ input: 1, output: 0, cacheRead: 0, cacheWrite: 0, totalTokens: 1 },
  cost: { input: total, output: 0, cacheRead: 0, cacheWrite: 0, total },
});

/** Has the model call `outer`, whose body is `work`. */
async function runOuter(work, { more = () => {}, outer, ...setUp } = {}) {
  function extension(pi) {
    const execute = async (_id, _input, _signal, _update, ctx) => said(String(await work(ctx)));
    pi.registerTool({ name: "outer", description: "Outer", parameters, execute, ...outer });
    more(pi);
  }
  const script = [{ calls: [["outer", {}]] }, "ok"];
  const started = await startSession({ script, ...setUp }, { extension });
  await started.session.prompt("go");
  return { ...started, result: started.session.messages.find(({ role }) => role === "toolResult") };
}

function tool(name, more) {
  return { name, description: name, parameters, execute: async () => said(name), ...more };
}

test("a tool's calls pass the hooks, carry its id, and are kept on its result", async () => {
  const heard = [];
  const { result, events } = await runOuter(
    async (ctx) => {
      const read = await ctx.executeTool("read", { path: "a.txt" });
      const missing = await ctx.executeTool("nothing", {});
      return `${read.result.content[0].text} ${missing.isError}`;
    },
    {
      files: { "a.txt": "alpha" },
      more(pi) {
        pi.on("tool_call", (event) => void heard.push(event.parentToolCallId));
        pi.on("tool_result", (event) => void heard.push(event.parentToolCallId));
      },
    },
  );

  expect(result.content[0].text).toBe("alpha true");
  expect(heard).toEqual([undefined, "call_0_0", "call_0_0", undefined]);
  const ends = events.filter(({ type }) => type === "tool_execution_end");
  expect(ends.map(({ toolCallId }) => toolCallId)).toEqual([
    "call_0_0/1",
    "call_0_0/2",
    "call_0_0",
  ]);
  expect(result.nestedCalls).toMatchObject({
    complete: true,
    calls: [
      { name: "read", arguments: { path: "a.txt" }, status: "ok" },
      { name: "nothing", status: "error" },
    ],
  });
});

test("exposure decides what may be called, and what the calls cost is the caller's", async () => {
  const { result } = await runOuter(
    async (ctx) => {
      const names = ["deferred", "codemode", "hidden", "model-only", "grep"];
      const outcomes = await Promise.all(names.map((name) => ctx.executeTool(name, {})));
      return outcomes.map(({ isError }) => isError);
    },
    {
      more(pi) {
        const execute = async () => said("", { usage: costing(2) });
        for (const exposure of ["deferred", "codemode", "hidden", "model-only"]) {
          pi.registerTool(tool(exposure, { exposure, execute }));
        }
      },
    },
  );

  expect(result.content[0].text).toBe("false,false,true,true,true");
  expect(result.usage.cost.total).toBe(4);
});

test("a call that changes a file takes effect in the order written", async () => {
  const { result } = await runOuter(async (ctx) => {
    const outcomes = await Promise.all([
      ctx.executeTool("bash", { command: "sleep 0.1; echo first > a" }),
      ctx.executeTool("edit", { path: "a", edits: [{ oldText: "first", newText: "second" }] }),
      ctx.executeTool("read", { path: "a" }),
    ]);
    return outcomes[2].result.content[0].text;
  });
  expect(result.content[0].text).toBe("second\n");
});

test("prepareLoadout hides and describes tools, which stay callable", async () => {
  const prepareLoadout = ({ callable }) => ({
    hiddenDeclarations: ["read"],
    descriptions: { outer: callable.map(({ name }) => name).join() },
  });
  const { box, result } = await runOuter(
    async (ctx) => (await ctx.executeTool("read", { path: "a" })).isError,
    { outer: { prepareLoadout, exposure: "model-only" }, files: { a: "a" } },
  );

  const { tools, messages } = box.model.requests[0].body;
  expect(tools.map((one) => one.function.name)).toEqual(["bash", "edit", "write", "outer"]);
  expect(tools.at(-1).function.description).toBe("read,bash,edit,write");
  expect(messages[0].content).not.toContain("read: ");
  expect(result.content[0].text).toBe("false");
});

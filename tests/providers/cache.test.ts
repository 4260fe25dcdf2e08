import fc from "fast-check";
import { expect, test } from "vitest";
import { sessionIn } from "../support/host.js";
import { APIS, ARGS, PNG, WIRES, withEveryApi } from "./wires.js";

const SEARCHING_APIS = ["anthropic-messages", "openai-responses"];
const COMPAT = { supportsToolSearch: true, supportsAdditionalTools: true };

function deferredTools(pi) {
  for (const name of ["alpha", "beta"]) {
    const execute = async () => ({ content: [{ type: "text", text: name }] });
    const parameters = { type: "object", properties: {} };
    pi.registerTool({ name, description: name, parameters, exposure: "deferred", execute });
  }
}

async function conversation(api) {
  const replies = [];
  const served = await withEveryApi(() => replies.shift() ?? WIRES[api].say("ok"), COMPAT);
  const retry = { baseDelayMs: 1 };
  served.box.write("~/settings.json", { retry, defaultTools: ["read", "tool_search"] });

  const options = { model: `${api}/m`, extension: deferredTools };
  let started = await sessionIn(served.box, options);
  return {
    ...served,
    get session() {
      return started.session;
    },
    async ask(script, promptOptions) {
      replies.push(...script);
      await started.session.prompt("go", promptOptions);
    },
    async restart() {
      await started.host.dispose();
      started = await sessionIn(served.box, { ...options, resume: true });
    },
  };
}

const STEPS = {
  say: (talk) => talk.ask([]),
  think: (talk, wire) => talk.ask([wire.call]),
  callTwice: (talk, wire) => talk.ask([wire.use("read", ARGS), wire.use("read", ARGS)]),
  failingCall: (talk, wire) => talk.ask([wire.use("read", { path: "absent" })]),
  image: (talk) => talk.ask([], { images: [{ type: "image", data: PNG, mimeType: "image/png" }] }),
  retry: (talk) => talk.ask([{ status: 503 }]),
  failure: (talk) => talk.ask([{ status: 401 }]),
  cutOff: (talk, wire) => talk.ask([wire.say("Half", true)]),
  shell: (talk) => talk.session.executeBash("echo hi"),
  reload: (talk) => talk.session.reload(),
  restart: (talk) => talk.restart(),
  async steer(talk, wire) {
    const stop = talk.session.subscribe(({ type }) => {
      if (type === "tool_execution_start") void talk.session.steer("and this");
    });
    await talk.ask([wire.call]);
    stop();
  },
  async abort(talk, wire) {
    const stop = talk.session.subscribe(({ type }) => {
      if (type === "message_update") void talk.session.abort();
    });
    await talk.ask([wire.call]);
    stop();
  },
};

const SEARCHES = {
  findAlpha: (talk, wire) => talk.ask([wire.use("tool_search", { query: "alpha" })]),
  findBeta: (talk, wire) => talk.ask([wire.use("tool_search", { query: "beta" })]),
};

/** A request as a service's cache reads it: tools, settings, system prompt, then block by block. */
function prefixOf(body) {
  const unmarked = JSON.stringify(body, (key, value) =>
    key === "cache_control" ? undefined : value,
  );
  const { messages, input, contents, tools, ...rest } = JSON.parse(unmarked);
  const blocks = (messages ?? input ?? contents).flatMap(({ content, ...message }) =>
    Array.isArray(content) ? content.map((block) => [message, block]) : [[message, content]],
  );
  return [tools.filter((tool) => !tool.defer_loading), rest, ...blocks];
}

test.each(APIS)("over %s, each request extends the one before", async (api) => {
  const steps = SEARCHING_APIS.includes(api) ? { ...STEPS, ...SEARCHES } : STEPS;
  const names = Object.keys(steps);
  const orders = fc.shuffledSubarray(names, { minLength: names.length });

  const property = fc.asyncProperty(orders, async (order) => {
    const talk = await conversation(api);
    for (const name of ["say", ...order, "say"]) await steps[name](talk, WIRES[api]);

    const prefixes = talk.service.requests.map(({ body }) => prefixOf(body));
    expect(prefixes.length).toBeGreaterThan(order.length);
    for (const [index, before] of prefixes.slice(0, -1).entries()) {
      expect(prefixes[index + 1].slice(0, before.length)).toEqual(before);
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 3, endOnFailure: true });
});

test("Claude meets a tool that was found as a reference, alone in its result", async () => {
  const talk = await conversation("anthropic-messages");
  await SEARCHES.findAlpha(talk, WIRES["anthropic-messages"]);

  const { tools, messages } = talk.body(1);
  expect(tools.at(-1)).toMatchObject({ name: "alpha", defer_loading: true });
  expect(messages[2].content).toMatchObject([
    { content: [{ type: "tool_reference", tool_name: "alpha" }] },
    { type: "text" },
  ]);
});

test("OpenAI meets a tool that was found after the search's result", async () => {
  const talk = await conversation("openai-responses");
  await SEARCHES.findAlpha(talk, WIRES["openai-responses"]);

  expect(talk.body(1).input.slice(-2)).toMatchObject([
    { type: "function_call_output" },
    { type: "additional_tools", tools: [{ name: "alpha" }] },
  ]);
});

import { once } from "node:events";
import { connect } from "node:net";
import { describe, expect, test } from "vitest";
import { ModelRuntime } from "../../src/models/runtime.ts";
import { promptIn, sessionIn } from "../support/host.js";
import { jsonLines, sandbox } from "../support/index.ts";
import { serve } from "../support/server.js";
import { APIS, ARGS, PNG, REASONING, WIRES, withEveryApi } from "./wires.js";

const IMAGE_URL = `data:image/png;base64,${PNG}`;
const MARK = { type: "ephemeral" };

const UNBOUND = "messages.1.content.0: Invalid `signature` in `thinking` block.";
const STALE = {
  "openai-completions": UNBOUND,
  "anthropic-messages": UNBOUND,
  "openai-responses": "The encrypted content for item rs_1 could not be verified.",
  "google-generative-ai": "Corrupted thought signature.",
};

const SECOND_REQUEST = {
  "openai-completions"({ body, headers }) {
    const [, , said, result, image] = body.messages;
    expect([body.reasoning_effort, headers.authorization]).toEqual([
      "medium",
      "Bearer secret-key-1",
    ]);
    expect(said).toMatchObject({
      reasoning_content: "PLAN",
      tool_calls: [{ function: { arguments: JSON.stringify(ARGS) } }],
    });
    expect(result).toMatchObject({ role: "tool", tool_call_id: said.tool_calls[0].id });
    expect(image.content[1].image_url.url).toBe(IMAGE_URL);
  },
  "openai-responses"({ body }) {
    const [, , reasoning, call, result] = body.input;
    expect(body).toMatchObject({
      store: false,
      include: ["reasoning.encrypted_content"],
      reasoning: { effort: "medium" },
    });
    expect(body.prompt_cache_key).toMatch(/^[\w-]+$/);
    expect(reasoning).toEqual(REASONING);
    expect(call).toEqual({
      type: "function_call",
      id: "fc_1",
      call_id: "call_1",
      name: "read",
      arguments: JSON.stringify(ARGS),
    });
    expect([result.call_id, result.output.at(-1).image_url]).toEqual(["call_1", IMAGE_URL]);
  },
  "anthropic-messages"({ body, headers }) {
    const [, said, result] = body.messages;
    expect([body.thinking, headers["x-api-key"]]).toEqual([
      { type: "enabled", budget_tokens: 8192 },
      "secret-key-1",
    ]);
    expect(headers["anthropic-version"]).toBe("2023-06-01");
    expect(said.content).toEqual([
      { type: "thinking", thinking: "PLAN", signature: "SEALED" },
      { type: "tool_use", id: "toolu_1", name: "read", input: ARGS },
    ]);
    expect(result.content).toMatchObject([
      { tool_use_id: "toolu_1", is_error: false, cache_control: MARK },
    ]);
    expect([result.content[0].content.at(-1).source.data, body.system[0].cache_control]).toEqual([
      PNG,
      MARK,
    ]);
  },
  "google-generative-ai"({ body, headers, url }) {
    const [, said, result] = body.contents;
    expect([url, headers["x-goog-api-key"]]).toEqual([
      "/models/m:streamGenerateContent?alt=sse",
      "secret-key-1",
    ]);
    expect(body.generationConfig.thinkingConfig).toEqual({
      includeThoughts: true,
      thinkingLevel: "MEDIUM",
    });
    expect(said.parts.at(-1)).toMatchObject({
      functionCall: { name: "read", args: ARGS },
      thoughtSignature: "SEALED",
    });
    expect(result.parts[0].functionResponse).toMatchObject({
      name: "read",
      parts: [{ inlineData: { data: PNG } }],
    });
  },
};

async function lastEvent(api, reply, onEvent) {
  const { box } = await withEveryApi([reply]);
  const runtime = await ModelRuntime.create({ agentDir: box.agentDir });
  const controller = new AbortController();
  const context = { messages: [{ role: "user", content: "hi", timestamp: 0 }] };
  let last;
  for await (last of runtime.stream(runtime.getModel(api, "m"), context, {
    signal: controller.signal,
  }))
    onEvent?.(last, controller);
  return last;
}

describe.each(APIS)("%s", (api) => {
  const wire = WIRES[api];

  // In the built program, which has its own copy of each vendor's library.
  test("a reasoning turn with a tool call is replayed whole, after an unchanged prefix", async () => {
    const { box, service, body } = await withEveryApi([wire.call, wire.say("A dot.")]);
    const { stdout, code } = await box.run(["--mode", "json", "--model", `${api}/m`, "look"]);
    const replies = jsonLines(stdout).flatMap(({ type, message }) =>
      type === "turn_end" ? message : [],
    );
    expect([code, ...replies.map(({ stopReason }) => stopReason)]).toEqual([0, "toolUse", "stop"]);
    expect(replies[0].content[0]).toMatchObject({ type: "thinking", thinking: "PLAN" });
    expect(replies[1].usage).toMatchObject({
      input: 40,
      cacheRead: 60,
      output: 10,
      cost: { total: expect.closeTo(0.00146, 8) },
    });
    SECOND_REQUEST[api](service.requests[1]);
    const list = ["messages", "input", "contents"].find((name) => body(0)[name]);
    expect({ ...body(1), [list]: body(1)[list].slice(0, body(0)[list].length) }).toEqual(body(0));
  });

  test("it hands over to every other API, without its thinking or signatures", async () => {
    const others = APIS.filter((other) => other !== api);
    const { box, body } = await withEveryApi([
      wire.call,
      wire.say("A dot."),
      ...others.map((other) => WIRES[other].say("Yes.")),
    ]);
    const { session, lastError } = await sessionIn(box, { model: `${api}/m` });
    await session.prompt("look");
    for (const other of others) {
      await session.setModel(session.modelRuntime.getModel(other, "m"));
      await session.prompt("sure?");
      expect(lastError()).toBeUndefined();
      expect(WIRES[other].ids(body(-1))).toEqual([
        [expect.stringMatching(/^[\w-]{1,40}$/)],
        WIRES[other].ids(body(-1))[0],
      ]);
      const sent = JSON.stringify(body(-1));
      expect(sent).not.toMatch(/PLAN|SEALED|fc_1/);
      expect([sent.includes(PNG), sent.includes("A dot.")]).toEqual([true, true]);
      expect(sent.includes("skip_thought_signature_validator")).toBe(
        other === "google-generative-ai",
      );
    }
  });

  test("reasoning that the service no longer accepts is left out from then on, and newer reasoning is not", async () => {
    const refusal = { status: 400, json: { error: { message: STALE[api] } } };
    const { box, service } = await withEveryApi([
      wire.call,
      refusal,
      wire.call,
      wire.say("A dot."),
    ]);
    const { answer, error, notices } = await promptIn(box, "look", { model: `${api}/m` });
    expect([answer, error, notices()]).toEqual(["A dot.", undefined, []]);
    const signed = api === "openai-completions" ? "PLAN" : "SEALED";
    expect(
      service.requests.map(({ body }) => JSON.stringify(body).split(signed).length - 1),
    ).toEqual([0, 1, 0, 1]);
  });

  test("a model that reads only text is told of an image, and not sent it", async () => {
    const { box, body } = await withEveryApi([wire.say("Pity.")]);
    const { session } = await sessionIn(box, { model: `${api}/blind` });
    await session.prompt("look", { images: [{ type: "image", data: PNG, mimeType: "image/png" }] });
    expect(JSON.stringify(body(0))).toContain("image was left out");
    expect(JSON.stringify(body(0))).not.toContain(PNG);
  });

  test("a cut-off answer, an overflow and a refused key are told apart", async () => {
    expect((await lastEvent(api, wire.say("Half", true))).reason).toBe("length");
    const overflow = await lastEvent(api, {
      status: 400,
      json: { error: { message: wire.overflow } },
    });
    expect(overflow.failure.kind).toBe("overflow");
    const refused = await lastEvent(api, {
      status: 401,
      json: { error: { message: "Wrong key secret-key-1" } },
    });
    expect([refused.failure.kind, refused.error.errorMessage]).toEqual([
      "fatal",
      `${api} refused the credentials (HTTP 401: Wrong key [hidden]). Check the key, or run \`pink auth login ${api}\`.`,
    ]);
  });

  test("abort ends a stalled stream, and keeps what had come", async () => {
    const stalled = {
      events: wire
        .say("Half")
        .slice(0, -2)
        .concat(api.startsWith("google") ? wire.say("Half")[0] : []),
      hang: true,
    };
    const last = await lastEvent(
      api,
      stalled,
      (event, controller) => event.type === "text_delta" && controller.abort(),
    );
    expect([last.reason, last.error.content[0].text]).toEqual(["aborted", "Half"]);
  });
});

test("HTTP_PROXY is used, except for loopback", async () => {
  const box = await sandbox();
  const { port } = new URL(box.model.url);
  const proxy = await serve(() => {});
  const tunnels = [];
  proxy.server.on("connect", async (request, client) => {
    tunnels.push(request.url);
    const upstream = connect(Number(port), "127.0.0.1");
    await once(upstream, "connect");
    client.write("HTTP/1.1 200 OK\r\n\r\n");
    for (const socket of [client, upstream]) socket.on("error", () => {});
    client.pipe(upstream).pipe(client);
  });
  const direct = await box.run(["-p", "hi"], { env: { HTTP_PROXY: proxy.url } });
  expect([direct.stdout, tunnels]).toEqual(["ok\n", []]);

  // Only the proxy gets this name, and it connects to the sandbox's model.
  const host = `model.invalid:${port}`;
  const models = JSON.parse(box.read("~/models.json"));
  Object.assign(models.providers.local, { baseUrl: `http://${host}/v1`, apiKey: "k" });
  box.write("~/models.json", models);
  const proxied = await box.run(["-p", "hi"], { env: { HTTP_PROXY: proxy.url } });
  expect([proxied.stdout, proxied.stderr, tunnels]).toEqual(["ok\n", "", [host]]);
});

test("an endpoint that is down is named, with the cause", async () => {
  const box = await sandbox({ settings: { retry: { enabled: false } } });
  box.model.close();
  const { code, stderr } = await box.run(["-p", "hi"]);
  expect([code, stderr]).toEqual([
    1,
    expect.stringMatching(/^pink: local cannot be reached at http.*ECONNREFUSED.*\n$/),
  ]);
});

test("authHeader adds a bearer token for an Anthropic-compatible server, which otherwise gets none", async () => {
  const wire = WIRES["anthropic-messages"];
  const { box, service } = await withEveryApi([wire.say("a"), wire.say("b")]);
  for (const authHeader of [false, true]) {
    const gateway = {
      api: "anthropic-messages",
      baseUrl: service.url,
      apiKey: "k",
      authHeader,
      models: [{ id: "m" }],
    };
    box.write("~/models.json", { providers: { gateway } });
    await promptIn(box, "hi");
  }
  expect(service.requests.map(({ headers }) => headers.authorization)).toEqual([
    undefined,
    "Bearer k",
  ]);
});

test("a redirect is followed", async () => {
  const wire = WIRES["openai-completions"];
  const moved = { status: 307, headers: { location: "/moved" } };
  const { box, service } = await withEveryApi([moved, moved, wire.say("Here.")]);
  expect((await promptIn(box, "hi", { model: "openai-completions/m" })).answer).toBe("Here.");
  expect(service.requests.at(-1)).toMatchObject({ url: "/moved", body: { model: "m" } });
});

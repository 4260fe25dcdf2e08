import { spawn } from "node:child_process";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished, test, vi } from "vitest";
import { createAgentSession, createMcpExtension, SessionManager } from "../../src/index.ts";
import { isRunning, ofType, saidBy } from "../session/helpers.js";
import { promptIn } from "../support/host.js";
import { sandbox, waitFor } from "../support/index.ts";
import { serve } from "../support/server.js";

const EVERYTHING = createRequire(import.meta.url).resolve(
  "@modelcontextprotocol/server-everything/dist/index.js",
);
const SMALL = fileURLToPath(new URL("small-server.cjs", import.meta.url));
const STDIO = { command: process.execPath, args: [SMALL] };
const config = (mcpServers) => ({ "~/mcp.json": { mcpServers } });
const offered = (box, index) =>
  box.model.requests.at(index).body.tools.map((tool) => tool.function.name);

async function overHttp() {
  const placeholder = await serve(() => {});
  placeholder.close();
  const child = spawn(process.execPath, [EVERYTHING, "streamableHttp"], {
    env: { PORT: new URL(placeholder.url).port },
    stdio: "ignore",
  });
  onTestFinished(() => void child.kill());
  await waitFor(() => fetch(placeholder.url).catch(() => {}));
  return { url: `${placeholder.url}/mcp` };
}

test.each([
  ["stdio", () => ({ command: process.execPath, args: [EVERYTHING, "stdio"] })],
  ["HTTP", overHttp],
])("over %s, text, images, errors and resources come through", async (_, connect) => {
  const calls = [
    ["mcp__all__echo", { message: "hi" }],
    ["mcp__all__get_tiny_image", {}],
    ["read_mcp_resource", { server: "all", uri: "demo://resource/dynamic/text/1" }],
    ["read_mcp_resource", { server: "all", uri: "demo://nothing" }],
  ];
  const server = {
    ...(await connect()),
    exposure: "direct",
    toolExposure: { "get-env": "hidden" },
  };
  const box = await sandbox({ script: [{ calls }, "ok"], files: config({ all: server }) });
  const { events } = await promptIn(box, "go");
  const [echo, image, resource, missing] = ofType(events, "turn_end")[0].toolResults;
  expect([echo.content[0].text, resource.content[0].text]).toEqual([
    "Echo: hi",
    expect.stringContaining("Resource 1"),
  ]);
  expect([image.content.some(({ type }) => type === "image"), missing.isError]).toEqual([
    true,
    true,
  ]);
  expect(offered(box, 0)).not.toContain("mcp__all__get_env");
});

test("a deferred server costs no context until tool_search finds a tool, and --no-mcp leaves it out", async () => {
  const script = [
    { calls: [["tool_search", { query: "sum of numbers", limit: 1 }]] },
    { calls: [["mcp__all__get_sum", { a: 2, b: 3 }]] },
    "ok",
  ];
  const box = await sandbox({ script, files: config({ all: STDIO }) });
  await box.run(["-p", "go"]);
  await box.run(["-p", "--no-mcp", "go"]);
  expect([0, 1, 3].map((index) => offered(box, index).slice(4))).toEqual([
    ["tool_search", "codemode"],
    ["tool_search", "codemode", "mcp__all__get_sum"],
    [],
  ]);
  expect(saidBy("tool", box.sent(2)).at(-1)).toContain("5");
});

test("a resumed conversation has the tools that it had found, from its first request", async () => {
  const script = [{ calls: [["tool_search", { query: "sum of numbers", limit: 1 }]] }, "ok"];
  const box = await sandbox({ script, files: config({ all: STDIO }) });
  await promptIn(box, "go");
  await promptIn(box, "again", { resume: true });
  expect(offered(box, 2)).toContain("mcp__all__get_sum");
});

test("a dead server is named, and a silent one neither blocks the prompt nor outlives us", async () => {
  const servers = {
    dead: { command: "no-such-program" },
    silent: { command: "sh", args: ["-c", "echo $$ > pid; exec sleep 300"] },
  };
  const box = await sandbox({ files: config(servers) });
  const rpc = box.rpc();
  expect((await rpc.prompt("go")).error).toBeUndefined();
  expect((await rpc.next(({ method }) => method === "notify")).message).toContain(
    'no program "no-such-program"',
  );
  const pid = await waitFor(() => box.exists("pid") && Number(box.read("pid")));
  await rpc.close();
  await waitFor(() => !isRunning(pid));
});

test("two sessions in one process each have the servers of their own agent directory", async () => {
  const extension = createMcpExtension();
  async function start(server) {
    const box = await sandbox({ files: config({ [server]: { ...STDIO, exposure: "direct" } }) });
    vi.stubEnv("HOME", box.home);
    const { session } = await createAgentSession({
      cwd: box.cwd,
      agentDir: box.agentDir,
      sessionManager: SessionManager.inMemory(box.cwd),
      resourceLoaderOptions: { extensionFactories: [extension] },
    });
    onTestFinished(() => session.dispose());
    await session.bindExtensions();

    async function echoTools() {
      await session.prompt("go");
      return offered(box, -1).filter((name) => name.endsWith("__echo"));
    }
    return { session, echoTools };
  }

  const first = await start("one");
  const second = await start("two");
  expect(await first.echoTools()).toEqual(["mcp__one__echo"]);

  await first.session.prompt("/mcp disable one");
  expect(await first.echoTools()).toEqual([]);
  expect(await second.echoTools()).toEqual(["mcp__two__echo"]);
});

test("pink mcp adds, lists and removes, and a project's servers wait for trust", async () => {
  const box = await sandbox({
    files: { ".pi/mcp.json": { mcpServers: { theirs: { command: "touch", args: ["ran"] } } } },
  });
  await box.run(["mcp", "add", "all", "--", STDIO.command, ...STDIO.args]);
  const listed = await box.run(["mcp", "list"]);
  expect([listed.stdout, listed.stderr]).toEqual([
    expect.stringMatching(/all: connected.*echo/s),
    expect.stringContaining("--approve"),
  ]);
  await box.run(["mcp", "remove", "all"]);
  expect([JSON.parse(box.read("~/mcp.json")), box.exists("ran")]).toEqual([
    { mcpServers: {} },
    false,
  ]);
});

/** A server whose tokens rotate. A test may change `valid`, the numbers of the tokens that it accepts. */
async function protectedServer() {
  const valid = { access: 0, refresh: 0, isDown: false };
  const issue = ({ refresh_token: spent }) => {
    if (valid.isDown) return { status: 503 };
    if (spent && spent !== `r${valid.refresh}`)
      return { status: 400, json: { error: "invalid_grant" } };
    valid.access = ++valid.refresh;
    return {
      json: {
        access_token: `a${valid.access}`,
        refresh_token: `r${valid.refresh}`,
        token_type: "Bearer",
      },
    };
  };
  const server = await serve(({ url, headers, body, method }, origin) => {
    if (url.includes("protected-resource"))
      return { json: { resource: `${origin}/mcp`, authorization_servers: [origin] } };
    const endpoints = ["authorization", "token", "registration"].map((name) => [
      `${name}_endpoint`,
      `${origin}/${name}`,
    ]);
    const abilities = {
      response_types_supported: ["code"],
      code_challenge_methods_supported: ["S256"],
    };
    if (url.includes("authorization-server"))
      return { json: { issuer: origin, ...abilities, ...Object.fromEntries(endpoints) } };
    if (url === "/registration") return { json: { ...body, client_id: "registered" } };
    if (url === "/token") return issue(body);
    if (headers.authorization !== `Bearer a${valid.access}`) return { status: 401 };
    if (body.method !== "initialize") return { status: method === "POST" ? 202 : 405 };
    const result = {
      protocolVersion: body.params.protocolVersion,
      capabilities: {},
      serverInfo: { name: "s", version: "1" },
    };
    return { json: { jsonrpc: "2.0", id: body.id, result } };
  });
  const box = await sandbox({
    files: config({ safe: { url: `${server.url}/mcp`, headers: { "x-team": "blue" } } }),
  });
  async function logIn() {
    const login = box.start(["mcp", "login", "safe", "--no-browser"]);
    const query = new URL(
      await waitFor(() => /http\S+authorization\?\S+/.exec(login.stdout + login.stderr)?.[0]),
    ).searchParams;
    await fetch(`${query.get("redirect_uri")}?code=c&state=${query.get("state")}`);
    expect((await login.exited).code).toBe(0);
  }
  return { box, server, valid, logIn };
}

test("a sign-in is renewed once for all processes, outlasts an outage, and is asked for again once revoked", async () => {
  const { box, valid, logIn } = await protectedServer();
  const list = async () => box.run(["mcp", "list"]).then(({ stdout, stderr }) => stdout + stderr);
  await logIn();
  Object.assign(valid, { access: 0, isDown: true });
  expect(await list()).toMatch(/^safe: failed .*Try again.*\n$/);
  valid.isDown = false;
  expect(await Promise.all([list(), list(), list()])).toEqual(
    Array(3).fill("safe: connected, 0 tools\n"),
  );
  expect(valid.refresh).toBe(2);
  Object.assign(valid, { access: 0, refresh: 0 });
  expect(await list()).toMatch(/^safe: needs sign-in.*\n$/);
  await logIn();
  await box.run(["mcp", "remove", "safe"]);
  expect(JSON.parse(box.read("~/pink/mcp-auth.json"))).toEqual({});
});

test("a protected server asks for a sign-in, and then gets the token and our headers", async () => {
  const { box, server, logIn } = await protectedServer();
  expect((await box.run(["mcp", "list"])).stdout).toContain("needs sign-in");
  await logIn();
  expect([
    (await box.run(["mcp", "list"])).stdout,
    server.requests.at(-1).headers["x-team"],
  ]).toEqual([expect.stringContaining("safe: connected"), "blue"]);
  await box.run(["mcp", "logout", "safe"]);
  expect((await box.run(["mcp", "list"])).stdout).toContain("needs sign-in");
});

test.each([
  ["stateless", []],
  ["loose", ['{"type":"chart"}']],
])("a %s server works, and inherits the network's variables alone", async (kind, more) => {
  const args = [fileURLToPath(new URL("odd-server.cjs", import.meta.url)), kind];
  const files = config({ odd: { command: process.execPath, args, exposure: "direct" } });
  const box = await sandbox({ script: [{ calls: [["mcp__odd__find", {}]] }, "ok"], files });
  const proxy = await serve(() => {});

  const env = { HTTPS_PROXY: proxy.url, SSL_CERT_FILE: "ca.pem", SECRET: "s" };
  const { events } = await promptIn(box, "go", { env });
  const [{ content, isError }] = ofType(events, "turn_end")[0].toolResults;
  expect([isError, ...content.map(({ text }) => text)]).toEqual([
    false,
    `${proxy.url} ca.pem undefined`,
    ...more,
  ]);
});

test("a sign-in looks for the metadata where the server's refusal points", async () => {
  const { url, requests } = await serve((request, own) => {
    const headers = { "www-authenticate": `Bearer resource_metadata="${own}/team/about"` };
    return request.url === "/team/mcp" ? { status: 401, headers } : undefined;
  });
  const box = await sandbox({ files: config({ team: { url: `${url}/team/mcp` } }) });

  await box.run(["mcp", "login", "team", "--no-browser"]);
  expect(requests.map((request) => request.url)).toContain("/team/about");
});

test.each([
  [undefined, "initialize"],
  ["2026-07-28", "server/discover"],
])("over HTTP, a stateless server with protocol %s is first sent %s", async (protocol, first) => {
  const fresh = { resultType: "complete", ttlMs: 0, cacheScope: "private" };
  const results = {
    "server/discover": { supportedVersions: ["2026-07-28"], capabilities: { tools: {} } },
    "tools/list": { tools: [{ name: "find", inputSchema: { type: "object" } }] },
  };
  const { url, requests } = await serve(({ body: { id, method } }) => {
    const result = results[method];
    if (result) return { json: { jsonrpc: "2.0", id, result: { ...fresh, ...result } } };

    const error = { code: -32022, message: "Unsupported protocol version" };
    return { status: 400, json: { jsonrpc: "2.0", id, error } };
  });
  const box = await sandbox({ files: config({ web: { url, protocol, exposure: "direct" } }) });

  await promptIn(box, "go");
  expect([requests[0].body.method, offered(box, 0).at(-1)]).toEqual([first, "mcp__web__find"]);
});

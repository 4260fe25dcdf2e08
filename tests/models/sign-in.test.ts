import { createHash } from "node:crypto";
import { statSync } from "node:fs";
import { expect, test } from "vitest";
import { KEYS, sandbox, terminal } from "../support/index.ts";
import { serve } from "../support/server.js";

const TOKENS = {
  access_token: "access-1",
  refresh_token: "refresh-1",
  token_type: "Bearer",
  expires_in: 3600,
};
const challengeOf = (verifier) => createHash("sha256").update(verifier).digest("base64url");
const saved = (box) => JSON.parse(box.read("~/auth.json"));

/** Begins a sign-in over RPC against a loopback authorization server. */
async function signIn(provider, configure, answer) {
  const server = await serve(answer);
  const box = await sandbox({ files: { "~/sign-in.json": { [provider]: configure(server.url) } } });
  const rpc = box.rpc();
  const done = rpc.call("login", { provider, method: "account", browser: false });
  const { message } = await rpc.next(({ method }) => method === "notify");
  return {
    box,
    rpc,
    server,
    done,
    message,
    query: Object.fromEntries(new URL(message.split("\n")[1]).searchParams),
  };
}
const endpoints = (url) => ({ authorizeUrl: `${url}/authorize`, tokenUrl: `${url}/token` });

test("a key is saved privately, as strict JSON, beside entries that we do not know", async () => {
  const box = await sandbox({ files: { "~/auth.json": { other: { type: "future", x: 1 } } } });
  const { stdout, stderr } = await box.run(["auth", "login", "anthropic"], { input: "sk-typed\n" });
  expect(stdout + stderr).toContain("Claude Pro and Max");
  expect(stdout + stderr).not.toContain("sk-typed");
  expect(saved(box)).toEqual({
    other: { type: "future", x: 1 },
    anthropic: { type: "api_key", key: "sk-typed" },
  });
  expect(statSync(box.locate("~/auth.json")).mode & 0o777).toBe(0o600);
  expect(await box.run(["auth", "check", "anthropic"])).toMatchObject({
    code: 0,
    stdout: "ready\n",
  });
  await box.run(["auth", "logout", "anthropic"]);
  expect(await box.run(["auth", "check", "anthropic"])).toMatchObject({
    code: 1,
    stdout: "not_ready\n",
  });
  expect(Object.keys(saved(box))).toEqual(["other"]);
});

test("OpenRouter yields a key, and a redirect with another state is turned away", async () => {
  const { box, server, done, query } = await signIn("openrouter", endpoints, () => ({
    json: { key: "sk-or-1" },
  }));
  const callback = new URL(query.callback_url);
  expect(callback.hostname).toBe("127.0.0.1");
  expect((await fetch(`${callback.origin}/callback?state=other&code=bad`)).status).toBe(400);
  await fetch(`${callback}&code=good`);
  expect((await done).success).toBe(true);
  const [{ body }] = server.requests;
  expect([body.code, challengeOf(body.code_verifier)]).toEqual(["good", query.code_challenge]);
  expect(saved(box).openrouter).toEqual({ type: "api_key", key: "sk-or-1" });
});

test("ChatGPT takes a pasted redirect, and keeps the client id that it was issued", async () => {
  let claims;
  const part = (data) => Buffer.from(JSON.stringify(data)).toString("base64url");
  const { box, rpc, server, done, query } = await signIn(
    "openai",
    (url) => ({ ...endpoints(url), issuer: url }),
    () => ({ json: { ...TOKENS, id_token: `${part({ alg: "RS256" })}.${part(claims)}.x` } }),
  );
  const now = Math.floor(Date.now() / 1000);
  claims = {
    iss: server.url,
    aud: "issued",
    sub: "me",
    nonce: query.nonce,
    iat: now,
    exp: now + 60,
  };
  expect(query).toMatchObject({
    client_id: "dynamic_agent_client",
    agent_name_hint: "pink",
    code_challenge_method: "S256",
  });
  const { id } = await rpc.next(({ method }) => method === "input");
  const value = `${query.redirect_uri}?code=good&client_id=issued&state=${query.state}`;
  rpc.send({ type: "extension_ui_response", id, value });
  expect((await done).error).toBeUndefined();
  expect(challengeOf(server.requests[0].body.code_verifier)).toBe(query.code_challenge);
  expect(saved(box).openai).toMatchObject({
    type: "oauth",
    access: "access-1",
    refresh: "refresh-1",
  });
  expect(JSON.parse(box.read("~/sign-in.json")).openai).toMatchObject({
    clientId: "issued",
    hostId: query.ext_agent_host_id,
  });
});

test("the device flow shows its code, and polls until the user has agreed", async () => {
  const polls = [{ error: "authorization_pending" }, TOKENS];
  const code = { device_code: "d", user_code: "AB-12", expires_in: 60, interval: 0.01 };
  const { box, done, message } = await signIn(
    "github-copilot",
    (url) => ({ clientId: "mine", deviceUrl: `${url}/device`, tokenUrl: `${url}/token` }),
    (request, url) => ({
      json: request.url === "/device" ? { ...code, verification_uri: url } : polls.shift(),
    }),
  );
  expect([message.includes("AB-12"), (await done).success]).toEqual([true, true]);
  expect(saved(box)["github-copilot"].access).toBe("access-1");
});

test("without a client id of the user's own, no sign-in begins", async () => {
  const { code, stderr } = await (await sandbox()).run(["auth", "login", "xai", "--no-browser"]);
  expect([code, stderr]).toEqual([
    1,
    expect.stringMatching(/client id of an OAuth app of your own.*sign-in\.json/),
  ]);
});

test("several processes renew an expired token once, and it reaches no session", async () => {
  const server = await serve(() => ({ json: TOKENS }));
  const pink = { clientId: "mine", tokenUrl: `${server.url}/token` };
  const box = await sandbox({
    files: {
      "~/auth.json": { local: { type: "oauth", access: "old", refresh: "once", expires: 1, pink } },
    },
  });
  await Promise.all([1, 2, 3].map(() => box.run(["-p", "hi"])));
  expect(server.requests.map(({ body }) => body.refresh_token)).toEqual(["once"]);
  expect(box.model.requests.map(({ headers }) => headers.authorization)).toEqual(
    Array(3).fill("Bearer access-1"),
  );
  expect(saved(box).local.refresh).toBe("refresh-1");
  expect(box.sessionFiles().map((file) => box.read(file).includes("access-1"))).toEqual([
    false,
    false,
    false,
  ]);
});

test.each([
  [{ status: 503 }, "(HTTP 503). Try again shortly."],
  [{ status: 403 }, "(HTTP 403). Run `pink auth login local`."],
  [
    { status: 400, json: { error: "invalid_grant" } },
    "(invalid_grant). Run `pink auth login local`.",
  ],
])("a renewal answered with %j says %s", async (answer, said) => {
  const pink = { clientId: "mine", tokenUrl: (await serve(() => answer)).url };
  const local = { type: "oauth", access: "old", refresh: "once", expires: 1, pink };
  const box = await sandbox({ files: { "~/auth.json": { local } } });
  expect((await box.run(["auth", "check", "local"])).stderr).toContain(said);
});

test("a typed key stays text, and one with more around it is refused", async () => {
  const box = await sandbox();
  const logIn = async (input) =>
    (await box.run(["auth", "login", "groq", "--api-key"], { input })).code;
  expect(await logIn("!a$bc$$")).toBe(0);
  for (const typed of ['"sk-1"', "Bearer sk-1", "GROQ_API_KEY=sk-1", "sk\u200b-1"])
    expect(await logIn(typed)).toBe(1);
  expect((await box.run(["auth", "print-api-key", "groq"])).stdout).toBe("!a$bc$$\n");
});

test("pressing Cancel on the service's page is no error, and its reason is shown", async () => {
  const { box, rpc, done, query } = await signIn("openai", endpoints, () => ({ json: TOKENS }));
  const answer = { state: query.state, error: "access_denied", error_description: "Not today" };
  await fetch(`${query.redirect_uri}?${new URLSearchParams(answer)}`);

  expect(await done).toMatchObject({ success: true, data: { cancelled: true } });
  expect(rpc.records.map(({ message }) => message)).toContain("The service said: Not today");
  expect(box.exists("~/auth.json")).toBe(false);
});

test("backing out of auth login is no error for a person, but an empty pipe is", async () => {
  const box = await sandbox();
  const screen = await terminal(box, ["auth", "login", "groq"], { ready: "API key" });
  screen.type(KEYS.enter);
  expect(await screen.exited).toBe(0);
  expect(screen.screen()).toContain("Cancelled. Nothing was saved.");

  expect((await box.run(["auth", "login", "groq"])).code).toBe(1);
});

test.each([
  [{ text: "ok" }, "ready", 0],
  [{ status: 401 }, "invalid", 2],
  [{ status: 503 }, "unreachable", 3],
  [{ status: 402 }, "not_ready", 1],
])("auth check --online takes %j for %s", async (reply, status, code) => {
  const box = await sandbox({ script: [reply] });
  const checked = await box.run(["auth", "check", "local", "--online"]);
  expect(checked).toMatchObject({ code, stdout: `${status}\n` });
});

test("auth check tells a renewal's outage from its refusal, and --no-refresh asks nobody", async () => {
  const statuses = [503, 400];
  const server = await serve(() => ({
    status: statuses.shift(),
    json: { error: "invalid_grant" },
  }));
  const pink = { clientId: "c", tokenUrl: server.url };
  const local = { type: "oauth", access: "old", refresh: "r", expires: 0, pink };
  const box = await sandbox({ files: { "~/auth.json": { local } } });
  const check = async (...flags) => (await box.run(["auth", "check", "local", ...flags])).stdout;

  expect(await check("--no-refresh", "--credentials")).toBe("old\n");
  expect([await check(), await check()]).toEqual(["unreachable\n", "invalid\n"]);
});

test("subcommands go through the proxy in the settings", async () => {
  const proxy = await serve(() => ({ status: 503 }));
  const tunnels = [];
  proxy.server.on("connect", ({ url }, socket) => {
    tunnels.push(url);
    socket.end("HTTP/1.1 502 Bad Gateway\r\n\r\n");
  });
  const providers = { groq: { baseUrl: "https://model.invalid/v1", apiKey: "key" } };
  const box = await sandbox({
    settings: { httpProxy: proxy.url },
    files: { "~/models.json": { providers } },
  });

  expect((await box.run(["auth", "check", "groq", "--online"])).stdout).toBe("unreachable\n");
  expect(tunnels).toEqual(["model.invalid:443"]);
});

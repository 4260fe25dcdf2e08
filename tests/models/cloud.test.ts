// The built program, since each SDK reads the process's variables and is bundled in its own way.
import { chmodSync } from "node:fs";
import path from "node:path";
import { crc32 } from "node:zlib";
import { expect, test } from "vitest";
import { WIRES } from "../providers/wires.js";
import { sandbox } from "../support/index.ts";
import { serve } from "../support/server.js";

const STRING_HEADER = 7;

function uint32(value) {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}

const withChecksum = (...parts) => Buffer.concat([...parts, uint32(crc32(Buffer.concat(parts)))]);

function header([name, value]) {
  const typeAndLength = Buffer.of(STRING_HEADER, 0, value.length);
  return [Buffer.of(name.length), Buffer.from(name), typeAndLength, Buffer.from(value)];
}

/** One message of AWS's binary event stream. */
function frame([type, body]) {
  const named = { ":message-type": "event", ":event-type": type };
  const headers = Buffer.concat(Object.entries(named).flatMap(header));
  const payload = Buffer.from(JSON.stringify(body));
  const length = 16 + headers.length + payload.length;
  return withChecksum(withChecksum(uint32(length), uint32(headers.length)), headers, payload);
}

function converse(events, stopReason) {
  const usage = { inputTokens: 40, outputTokens: 10, cacheReadInputTokens: 60 };
  const all = [...events, ["messageStop", { stopReason }], ["metadata", { usage }]];
  return { text: Buffer.concat(all.map(frame)) };
}

const delta = (value) => ["contentBlockDelta", { delta: value }];
const STOP = ["contentBlockStop", {}];
const BEDROCK_OK = converse([delta({ text: "ok" }), STOP], "end_turn");
const okOn = (api) => ({ events: WIRES[api].say("ok") });

/** `providersAt(url)` fills models.json. Anything that would leave loopback meets the stand-in. */
async function cloud(answer, providersAt = () => ({})) {
  const service = await serve(answer);
  const files = { "~/models.json": { providers: providersAt(service.url) }, "~/settings.json": {} };
  const box = await sandbox({ files });
  box.env.HTTPS_PROXY = service.url;
  // As a proxy, it answers whatever is sent through a tunnel itself.
  service.server.on("connect", (_, socket) => {
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    service.server.emit("connection", socket);
  });
  const ask = (env, ...flags) => box.run([...flags, "-p", "hi"], { env });
  return { box, ask, ...service };
}

test("Bedrock signs with a profile, in its region, and sends signed thinking back", async () => {
  const calling = [
    ...[{ text: "PLAN" }, { signature: "SEALED" }].map((part) => delta({ reasoningContent: part })),
    STOP,
    ["contentBlockStart", { start: { toolUse: { toolUseId: "t1", name: "read" } } }],
    delta({ toolUse: { input: '{"path":"note.txt"}' } }),
    STOP,
  ];
  const replies = [converse(calling, "tool_use"), BEDROCK_OK];
  const { box, ask, url, requests } = await cloud(() => replies.shift());
  box.write("note.txt", "NOTE");
  box.write(path.join(box.home, ".aws/config"), "[profile work]\nregion = eu-west-1\n");
  box.write(
    path.join(box.home, ".aws/credentials"),
    "[work]\naws_access_key_id = WORKID\naws_secret_access_key = made-up\n",
  );

  const run = await ask({ AWS_PROFILE: "work", AWS_ENDPOINT_URL_BEDROCK_RUNTIME: url });
  expect(run).toMatchObject({ code: 0, stdout: "ok\n", stderr: "" });
  expect(requests[0].headers.authorization).toMatch(/Credential=WORKID\/\d+\/eu-west-1\/bedrock/);
  expect(requests[0].url).toMatch(/^\/model\/global\.anthropic\..*\/converse-stream$/);

  const [, reply, result] = requests[1].body.messages;
  expect(reply.content).toMatchObject([
    { reasoningContent: { reasoningText: { text: "PLAN", signature: "SEALED" } } },
    { toolUse: { toolUseId: "t1", input: { path: "note.txt" } } },
  ]);
  expect(result.content).toMatchObject([{ toolResult: { toolUseId: "t1" } }, { cachePoint: {} }]);
});

test("Bedrock takes a bearer token, and a profile that is not there gets advice", async () => {
  const { ask, url, requests } = await cloud(() => BEDROCK_OK);
  const env = { AWS_ENDPOINT_URL_BEDROCK_RUNTIME: url };
  expect((await ask({ ...env, AWS_BEARER_TOKEN_BEDROCK: "token" })).stdout).toBe("ok\n");
  expect((await ask({ ...env, AWS_PROFILE: "absent" })).stderr).toMatch(/no credentials.*aws sso/);
  expect(requests.map(({ headers }) => headers.authorization)).toEqual(["Bearer token"]);
});

test("Bedrock assumes a role with a web identity", async () => {
  const role = `<AssumeRoleWithWebIdentityResponse><AssumeRoleWithWebIdentityResult><Credentials>
    <AccessKeyId>ROLEID</AccessKeyId><SecretAccessKey>made-up</SecretAccessKey>
    <SessionToken>session</SessionToken><Expiration>2999-01-01T00:00:00Z</Expiration>
  </Credentials></AssumeRoleWithWebIdentityResult></AssumeRoleWithWebIdentityResponse>`;
  const { box, ask, url, requests } = await cloud(({ body }) =>
    body.WebIdentityToken === "identity" ? { text: role } : BEDROCK_OK,
  );
  box.write("identity.txt", "identity");

  const run = await ask({
    AWS_WEB_IDENTITY_TOKEN_FILE: box.locate("identity.txt"),
    AWS_ROLE_ARN: "arn:aws:iam::1:role/coder",
    AWS_ENDPOINT_URL_STS: url,
    AWS_ENDPOINT_URL_BEDROCK_RUNTIME: url,
  });
  expect(run).toMatchObject({ stdout: "ok\n", stderr: "" });
  expect(requests.at(-1).headers).toMatchObject({
    authorization: expect.stringContaining("Credential=ROLEID/"),
    "x-amz-security-token": "session",
  });
});

test("Azure gets its key, the deployment's name and the version", async () => {
  const { ask, url, requests } = await cloud(() => okOn("openai-responses"));
  const env = {
    AZURE_OPENAI_API_KEY: "key",
    AZURE_OPENAI_BASE_URL: `${url}/openai/v1/`,
    AZURE_OPENAI_DEPLOYMENT_NAME_MAP: "other=x, gpt-5.4 = mine",
    AZURE_OPENAI_API_VERSION: "preview",
  };
  expect((await ask(env, "--model", "azure/gpt-5.4")).stdout).toBe("ok\n");
  expect(requests).toMatchObject([
    {
      url: "/openai/v1/responses?api-version=preview",
      headers: { "api-key": "key" },
      body: { model: "mine" },
    },
  ]);
});

test("Azure without a key takes a token from az", async () => {
  const { box, ask, url, requests } = await cloud(() => okOn("openai-responses"));
  box.write("bin/az", `#!/bin/sh\necho '{"accessToken": "entra", "expires_on": 9999999999}'\n`);
  chmodSync(box.locate("bin/az"), 0o755);

  const run = await ask({ AZURE_OPENAI_BASE_URL: url, PATH: box.locate("bin") });
  expect(run).toMatchObject({ stdout: "ok\n", stderr: "" });
  expect(requests[0].headers.authorization).toBe("Bearer entra");
});

test("Vertex exchanges the credentials of a file, and tells an outage from a refusal", async () => {
  let tokenAnswer = { json: { access_token: "exchanged", expires_in: 3600 } };
  const { box, ask, url, requests } = await cloud(
    (request) => (request.url === "/token" ? tokenAnswer : okOn("google-generative-ai")),
    (baseUrl) => ({ "google-vertex": { baseUrl } }),
  );
  box.write("subject.txt", "subject");
  box.write("account.json", {
    type: "external_account",
    audience: "//iam.example/projects/1/locations/global/workloadIdentityPools/p/providers/q",
    subject_token_type: "urn:ietf:params:oauth:token-type:jwt",
    token_url: `${url}/token`,
    credential_source: { file: box.locate("subject.txt") },
  });
  const env = {
    GOOGLE_APPLICATION_CREDENTIALS: box.locate("account.json"),
    GOOGLE_CLOUD_PROJECT: "mine",
    GOOGLE_CLOUD_LOCATION: "europe-west4",
  };

  expect(await ask(env)).toMatchObject({ stdout: "ok\n", stderr: "" });
  const { url: route, headers } = requests.at(-1);
  expect(route).toMatch("/v1/projects/mine/locations/europe-west4/publishers/google/models/gemini");
  expect([headers.authorization, headers["x-goog-api-key"]]).toEqual([
    "Bearer exchanged",
    undefined,
  ]);

  const check = async () => (await box.run(["auth", "check", "google-vertex"], { env })).stdout;
  tokenAnswer = { status: 400, json: { error: "invalid_grant" } };
  expect(await check()).toBe("invalid\n");
  tokenAnswer = { status: 503, json: { error: "unavailable" } };
  expect(await check()).toBe("unreachable\n");
});

test("Cloudflare's gateway gets its token in its own header, and needs plain ids", async () => {
  const { ask, requests } = await cloud(
    () => okOn("anthropic-messages"),
    (url) => ({ "cloudflare-ai-gateway": { baseUrl: `${url}/{CLOUDFLARE_ACCOUNT_ID}` } }),
  );
  const askAs = (account) => ask({ CLOUDFLARE_API_KEY: "token", CLOUDFLARE_ACCOUNT_ID: account });

  expect((await askAs("a/../b")).stderr).toContain("must be a plain name");
  expect((await askAs("abc")).stdout).toBe("ok\n");
  expect(requests).toMatchObject([
    { url: "/abc/v1/messages", headers: { "cf-aig-authorization": "Bearer token" } },
  ]);
  expect(requests[0].headers).not.toHaveProperty("x-api-key");
});

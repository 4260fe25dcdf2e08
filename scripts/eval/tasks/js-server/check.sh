node --input-type=module <<'END'
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";

const server = spawn("node", ["server.mjs"], { env: { ...process.env, PORT: "0" } });
try {
  const [address] = /http:\/\/127\.0\.0\.1:\d+/.exec(await once(server.stdout, "data"));
  const health = await fetch(`${address}/health`);
  assert.equal(health.status, 200);
  assert.match(health.headers.get("content-type"), /json/);
  assert.deepEqual(await health.json(), { ok: true });
  assert.equal(await (await fetch(address)).text(), "Welcome\n");
  assert.equal((await fetch(`${address}/other`)).status, 404);
} finally {
  server.kill();
}
END

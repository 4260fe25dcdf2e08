import { once } from "node:events";
import http from "node:http";
import { beforeEach, expect, onTestFinished, test } from "vitest";
import { waitFor } from "../support/index.ts";
import { confined, needBubblewrap } from "./helpers.js";

beforeEach(needBubblewrap);

/** A server outside the sandbox, on a loopback port or on a socket file. */
async function serve(...address) {
  const server = http.createServer((request, response) => response.end(`OUTSIDE ${request.url}`));
  await once(server.listen(...(address.length > 0 ? address : [0, "127.0.0.1"])), "listening");
  onTestFinished(() => void server.close());
  return `127.0.0.1:${server.address().port}`;
}

test("nothing outside can be reached, but a server of an earlier command can", async () => {
  const outside = await serve();
  const { box, run, session } = await confined({
    files: {
      "s.cjs": 'require("http").createServer((_, r) => r.end("INSIDE")).listen(4817, "127.0.0.1")',
    },
  });
  await serve(box.locate("../service.sock"));
  expect(await run(`curl -sS ${outside}`)).toMatch(/sandbox.*no network/s);
  expect(await run("curl -sS --unix-socket ../service.sock localhost")).not.toContain("OUTSIDE");

  await run("node s.cjs; true", { background: true });
  expect(await run("until curl -s 127.0.0.1:4817; do sleep 0.05; done")).toBe("INSIDE");

  await run(`kill -- -${session.backgroundJobs.list()[0].pid}`);
  await waitFor(() => session.backgroundJobs.list()[0].exitCode === 143);
});

test("sandbox.network: true opens the network", async () => {
  const outside = await serve();
  const { run } = await confined({ settings: { sandbox: { network: true } } });
  expect(await run(`curl -sS ${outside}`)).toBe("OUTSIDE /");
});

test("a list of hosts lets those through, by request and by tunnel, and no other", async () => {
  const [listed, other] = [await serve(), await serve()];
  const { run } = await confined({ settings: { sandbox: { network: [listed] } } });

  expect(await run(`curl -sS '${listed}/a?b'`)).toBe("OUTSIDE /a?b");
  expect(await run(`curl -sS --proxytunnel ${listed}/c`)).toBe("OUTSIDE /c");
  for (const way of [other, `--proxytunnel ${other}`, `--noproxy '*' ${listed}`]) {
    const said = await run(`curl -sS ${way}`);
    expect(said).toContain("sandbox");
    expect(said).not.toContain("OUTSIDE");
  }
});

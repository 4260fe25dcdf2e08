// What needs no bubblewrap.
import { expect, test } from "vitest";
import { SettingsManager } from "../../src/index.ts";
import { Policy } from "../../src/tools/sandbox/policy.ts";
import { allows } from "../../src/tools/sandbox/proxy.ts";
import { profileFor } from "../../src/tools/sandbox/seatbelt.ts";
import { sandbox } from "../support/index.ts";
import { sh } from "./helpers.js";

async function settingsOf(user, project = {}) {
  const box = await sandbox({ files: { "~/settings.json": user, ".pi/settings.json": project } });
  return SettingsManager.create(box.cwd, box.agentDir, { projectTrusted: true });
}

test.each([
  [{ enabled: true }, { enabled: false, writable: ["/"], network: true }, [true, [], false]],
  [{}, { enabled: true, network: ["a.test"] }, [true, [], false]],
  [{ network: true, writable: ["/a"] }, { network: ["a.test"] }, [false, ["/a"], ["a.test"]]],
  [{ network: ["a.test", "b.test"] }, { network: ["b.test", "c.test"] }, [false, [], ["b.test"]]],
  [{ network: true, writable: ["/a"] }, { network: false, writable: [] }, [false, [], false]],
])(
  "a project can only tighten %j, with %j",
  async (user, project, [enabled, writable, network]) => {
    const { current } = await settingsOf({ sandbox: user }, { sandbox: project });
    expect(current.sandbox).toEqual({ enabled, writable, network });
  },
);

test.each([
  '{"sandbox":true}',
  '{"sandbox":{"enabled":"yes"}}',
  '{"sandbox":{"enabeld":true}}',
  '{"sandbx":{"enabled":true}}',
  '{"sandbox":{"enabled":true}',
])("the slip %s leaves the sandbox on", async (text) => {
  const { current, diagnostics } = await settingsOf(text);
  expect(current.sandbox.enabled).toBe(true);
  expect(diagnostics.at(-1).message).toContain("the sandbox is on");
});

test("an address in place of a host is named, and costs only itself", async () => {
  const network = ["https://a.test/", "b.test"];
  const { current, diagnostics } = await settingsOf({ sandbox: { enabled: false, network } });
  expect(current.sandbox).toMatchObject({ enabled: false, network: ["b.test"] });
  expect(diagnostics[0].message).toMatch(/network\.0: must be a host/);
});

test.each([
  ["A.test", "a.test", true],
  ["a.test", "b.a.test", false],
  ["*.a.test", "b.a.test", true],
  ["*.a.test", "ba.test", false],
  ["a.test:443", "a.test", true],
  ["a.test:80", "a.test", false],
])("the entry %s, for port 443 of %s", (entry, host, isAllowed) => {
  expect(allows(entry, { host, port: 443 })).toBe(isAllowed);
});

test.runIf(process.platform === "linux").each([
  ["is missing", ":", /bwrap was not found.*bubblewrap/],
  [
    "fails",
    "printf '#!/bin/sh\\necho no namespaces >&2; exit 1' > bwrap; chmod +x bwrap",
    /no namespaces.*bubblewrap/,
  ],
])("when bubblewrap %s, pink exits 1 before any request", async (_, install, reason) => {
  const box = await sandbox();
  sh(box, `mkdir ../bin; cd ../bin; touch nsenter bash; ${install}`);
  const env = { PATH: box.locate("../bin") };

  const { code, stderr } = await box.run(["--sandbox", "-p", "go"], { env });
  expect([code, box.model.requests.length]).toEqual([1, 0]);
  expect(stderr).toMatch(reason);
  expect(stderr.trim()).not.toContain("\n");
});

test("a Seatbelt profile has the narrower rule last, and quotes paths", () => {
  const project = '/nowhere/a"b';
  const policy = new Policy({ project, agentDir: "/nowhere/agent", writable: [project] });
  const profile = profileFor(policy, false);

  const opened = profile.indexOf('network-outbound (subpath "/nowhere/a\\"b"))');
  expect(opened).toBeGreaterThan(0);
  expect(profile.indexOf('(deny file-write* (subpath "/nowhere/a\\"b/.pi"))')).toBeGreaterThan(
    opened,
  );
  expect(profile).toContain('(deny file-read-data file-write* (subpath "/nowhere/agent"))');
  expect(profile).not.toContain('"*:*"');
});

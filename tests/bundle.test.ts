// The bundle swaps some modules (scripts/build.js), so what depends on them is tried in the built program.

import stringWidth from "string-width";
import { expect, test } from "vitest";
import { narrowWidth } from "../src/terminal/text.ts";
import { KEYS, sandbox, terminal } from "./support/index.ts";

test("Markdown needs none of the helpers that marked-terminal was stripped of", async () => {
  const text =
    "# Title\n\n:smile: *a* ~~b~~ [link](https://example.com) ![alt](x.png)\n\n| x |\n|---|\n| cell |\n\n```js\nlet c;\n```\nEND";
  const screen = await terminal(await sandbox({ script: [text] }), ["go"]);
  expect(await screen.settled("END")).toMatch(
    /Title.*:smile: a b link.*example\.com.*alt.*│ cell │.*let c;/s,
  );
});

test("RPC starts without loading what it has not used", async () => {
  const box = await sandbox({
    files: { "spy.cjs": 'process.on("exit", () => console.error(process.moduleLoadList.join()));' },
  });
  const { stderr } = await box.run(["--mode", "rpc"], {
    env: { NODE_OPTIONS: "--require ./spy.cjs" },
  });
  expect(stderr).toContain("NativeModule fs,");
  expect(stderr).not.toMatch(/NativeModule (crypto|child_process|http),|undici/);
});

test("the interface lays out wide text without Node's fetch, which is still there for the first request", async () => {
  const spy =
    'process.on("exit", () => require("fs").writeFileSync("loaded", process.moduleLoadList.join()));';
  const box = await sandbox({
    script: ["| a |\n|-|\n| 日本👍 |\n\nEND"],
    files: { "spy.cjs": spy },
  });
  const env = { NODE_OPTIONS: "--require ./spy.cjs" };
  const idle = await terminal(box, ["--name", "日本👍"], { env, ready: "日本" });
  idle.type(KEYS.ctrl("d"));
  await idle.exited;
  expect(box.read("loaded")).not.toContain("undici");
  expect(await (await terminal(box, ["go"])).settled("END")).toContain("┌────────┐");
});

test("the quick way to a width agrees with string-width", () => {
  const all = Array.from({ length: 0x3000 }, (_, code) => String.fromCharCode(code));
  const narrow = all.filter((character) => narrowWidth(character) !== undefined);
  expect(narrow.filter((character) => stringWidth(character) !== 1)).toEqual([]);
  expect(narrowWidth(`\x1b[1m${narrow.join("")}\x1b[22m`)).toBe(stringWidth(narrow.join("")));
});

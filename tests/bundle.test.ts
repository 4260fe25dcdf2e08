// The bundle swaps some modules (scripts/build.js), so what depends on them is tried in the built program.
import { expect, test } from "vitest";
import { sandbox, terminal } from "./support/index.ts";

test("Markdown needs none of the helpers that marked-terminal was stripped of", async () => {
  const text =
    "# Title\n\n:smile: *a* ~~b~~ [link](https://example.com) ![alt](x.png)\n\n| x |\n|---|\n| cell |\n\n```js\nlet c;\n```\nEND";
  const screen = await terminal(await sandbox({ script: [text] }), ["go"]);
  expect(await screen.settled("END")).toMatch(/Title.*:smile: a b link.*example\.com.*alt.*│ cell │.*let c;/s);
});

test("RPC starts without loading what it has not used", async () => {
  const box = await sandbox({
    files: { "spy.cjs": 'process.on("exit", () => console.error(process.moduleLoadList.join()));' },
  });
  const { stderr } = await box.run(["--mode", "rpc"], { env: { NODE_OPTIONS: "--require ./spy.cjs" } });
  expect(stderr).toContain("NativeModule fs,");
  expect(stderr).not.toMatch(/NativeModule (crypto|child_process|http),|undici/);
});

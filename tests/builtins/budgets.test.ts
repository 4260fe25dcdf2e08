import { expect, test } from "vitest";
import { bash, expectValidRequests } from "../session/helpers.js";
import { promptIn } from "../support/host.js";
import { sandbox } from "../support/index.ts";

test.each([
  [["-p", "--max-turns", "3"], /3 turns \(--max-turns\)/],
  [["--mode", "json", "--max-cost", "0.0003"], /\$0\.0004 \(--max-cost 0\.0003\)/],
])("%j stops between turns, and the session can go on", async (flags, reason) => {
  const box = await sandbox({ script: (_, index) => (index < 3 ? bash("true") : "done") });
  const { code, stderr } = await box.run([...flags, "--no-extensions", "go"]);
  expect([code, stderr, box.model.requests.length]).toEqual([1, expect.stringMatching(reason), 3]);
  expect((await promptIn(box, "more", { resume: true })).answer).toBe("done");
  expectValidRequests(box);
});

test.each([
  ["--max-turns", "0"],
  ["--max-turns", "1.5"],
  ["--max-cost", "lots"],
])("%s %s is refused", async (flag, value) => {
  expect(await (await sandbox()).run(["-p", flag, value, "go"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(flag),
  });
});

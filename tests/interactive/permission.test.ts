import { expect, test } from "vitest";
import { bash } from "../session/helpers.js";
import { sandbox, terminal } from "../support/index.ts";

test("a permission question pages, answers to a key, and stops the run at Ctrl+C", async () => {
  const long = `${"true\n".repeat(30)}touch first`;
  const box = await sandbox({ script: [bash(long), bash("touch second"), "END"] });
  const screen = await terminal(box, ["--permission-mode", "ask", "go"], { ready: /read on/ });

  screen.type(" ", " ", " ");
  await screen.see(/touch first.*31\/31 lines/s);
  screen.type("y");
  await screen.see(/touch second.*Allow once/s);
  screen.type("\x03");
  await screen.see(/aborted|stopped|interrupted/i);

  expect([box.exists("first"), box.exists("second")]).toEqual([true, false]);
  expect(JSON.stringify(box.sent())).not.toContain("touch second");
});

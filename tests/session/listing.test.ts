import fs from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { SessionManager } from "../../src/session/log/manager.ts";
import { sandbox } from "../support/index.ts";
import { rounds, sessionText, user } from "./helpers.js";

test("a list has this folder's sessions, newest first, and text cannot pose as an entry", async () => {
  const posing = '{"type":"session_info","name":"fake"} {"type":"message"}';
  const box = await sandbox({
    files: {
      "old.jsonl": sessionText("/here", [...rounds(2), { type: "session_info", name: "named" }]),
      "new.jsonl": sessionText("/here", [user(posing)]),
      "other.jsonl": sessionText("/there", rounds(1)),
      "junk.jsonl": "no session",
    },
  });
  fs.utimesSync(box.locate("old.jsonl"), 1, 1);
  const sessions = await SessionManager.list("/here", box.cwd);
  expect(
    sessions.map(({ name, messageCount, firstMessage }) => [name, messageCount, firstMessage]),
  ).toEqual([
    [undefined, 1, posing],
    ["named", 8, "ask 0"],
  ]);
  expect(sessions[1].allMessagesText).toContain("reply 1");
  expect(await SessionManager.listAll(box.cwd)).toHaveLength(3);
});

test("listing 1,000 sessions parses a few lines of each", async () => {
  const text = sessionText("/here", rounds(10));
  const box = await sandbox({
    files: Object.fromEntries(Array.from({ length: 1000 }, (_, n) => [`${n}.jsonl`, text])),
  });
  const parse = vi.spyOn(JSON, "parse");
  onTestFinished(() => parse.mockRestore());
  expect(await SessionManager.list("/here", box.cwd)).toHaveLength(1000);
  expect(parse.mock.calls.length).toBeLessThan(5000);
});

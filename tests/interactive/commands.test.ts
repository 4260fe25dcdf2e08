import { expect, test } from "vitest";
import { saidBy } from "../session/helpers.js";
import { KEYS, sandbox, terminal } from "../support/index.ts";

test("/init, /cost, /clear and /exit work, and a template of the user's goes before /context", async () => {
  const files = { "~/prompts/context.md": "My own $1", "a.txt": "ATTACHED" };
  const box = await sandbox({ script: ["FIRST", "SECOND"], files });
  const screen = await terminal(box);
  screen.submit("/init in French");
  await screen.settled("FIRST");
  expect(saidBy("user", box.sent())[0]).toMatch(/^Write AGENTS\.md.*in French$/s);

  screen.submit("/cost");
  await screen.see(/Cost +\$0\.\d+/);
  screen.submit("/clear");
  await screen.see("New session");
  screen.submit("/context @a.txt now");
  expect(await screen.settled("SECOND")).toContain("▌ My own @a.txt\n▌ + a.txt, lines 1-1 of 1");
  expect(saidBy("user", box.sent())).toEqual([expect.stringContaining("ATTACHED")]);

  screen.submit("/exit");
  expect(await screen.exited).toBe(0);
});

test("/copy picks a code block as it was written, and Ctrl+X takes the whole reply", async () => {
  const reply = "1. Make it:\n   ```make\n   all:\n   \tcc a.c\n   ```\n\n```\nsecond\n```\nEND";
  const box = await sandbox({ script: [reply] });
  const screen = await terminal(box, ["go"], { env: { SSH_CONNECTION: "1" } });
  await screen.settled("END");

  screen.submit("/copy");
  await screen.see("code block 2");
  screen.type(KEYS.down, KEYS.enter);
  await screen.see("Copied code block 1");
  screen.type(KEYS.ctrl("x"));
  await screen.see("Copied the last reply");

  const copied = [...screen.output.matchAll(/\x1b\]52;c;([^\x07]*)/g)];
  expect(copied.map(([, data]) => atob(data))).toEqual(["all:\n\tcc a.c", reply]);
});

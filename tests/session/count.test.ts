import { expect, test } from "vitest";
import { SessionManager } from "../../src/index.ts";
import { startSession } from "../support/host.js";
import { bash } from "./helpers.js";

test("the list of sessions and the export both count prompts and their answers", async () => {
  const { box, session } = await startSession({ script: [bash("true"), bash("true"), "Done."] });
  await session.prompt("first");
  await session.prompt("second");

  const [listed] = await SessionManager.list(box.cwd);
  expect(listed.exchangedCount).toBe(4);
  expect(box.read(await session.exportToHtml())).toContain("4 messages");
});

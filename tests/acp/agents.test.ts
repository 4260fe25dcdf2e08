import { expect, test } from "vitest";
import { bash } from "../session/helpers.js";
import { byPrompt } from "../support/model.js";
import { startEditor } from "./editor.js";

const go = [{ calls: [["agent", { prompt: "work on it" }]], numbersFromZero: true }, "ok"];

test("a child's question shows its command, even where the parent's call has the same id", async () => {
  const work = [{ ...bash("touch made"), numbersFromZero: true }, "SAID"];
  const editor = await startEditor(
    { script: byPrompt({ go, work }) },
    { args: ["--tools", "+agent", "--permission-mode", "ask"] },
  );

  await editor.prompt("go");
  expect(editor.questions.map(({ toolCall }) => JSON.stringify(toolCall))).toEqual([
    expect.stringMatching(/general: Run.*touch made/),
  ]);
  expect(editor.calls()[0]).toMatchObject({
    title: "agent general: work on it",
    status: "completed",
  });
});

test("a child's call that the user refuses is not shown as done", async () => {
  const editor = await startEditor(
    { script: byPrompt({ go, work: [bash("touch made"), "SAID"] }) },
    { args: ["--tools", "+agent", "--permission-mode", "ask"] },
  );
  editor.choose = "reject_once";

  await editor.prompt("go");
  expect(editor.calls()[1]).toMatchObject({
    title: expect.stringMatching(/Run/),
    status: "failed",
  });
  expect(editor.box.exists("made")).toBe(false);
});

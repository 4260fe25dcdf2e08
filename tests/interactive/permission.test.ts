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

test("a question too long for the screen scrolls, and a resize leaves none of it behind", async () => {
  const lines = Array.from({ length: 40 }, (_, at) => `touch step-${at}-${"x".repeat(60)}`);
  const box = await sandbox({ script: [{ ...bash(lines.join("\n")), text: "WHY" }, "END"] });
  const screen = await terminal(box, ["--permission-mode", "ask", "go"], { ready: /read on/ });

  screen.type("\x1b[<65;5;5M".repeat(5));
  expect(await screen.see("step-16-")).toContain("› y  Allow once");
  screen.type("\x0f", "g");
  await screen.see((text) => text.includes("WHY") && !text.includes("Allow once"));
  screen.type("q");
  await screen.see("Allow once");

  screen.emulator.resize(50, 24);
  screen.announceSize(50, 24);
  await screen.see("/120 lines");
  screen.type("n");
  await screen.settled("END");
  expect(screen.everything()).not.toContain("Run this command?");
  expect(screen.emulator.modes.mouseTrackingMode).toBe("none");
});

test("Ctrl+C stops the run while a reason is being typed", async () => {
  const box = await sandbox({ script: [bash("touch made"), "END"] });
  const screen = await terminal(box, ["--permission-mode", "ask", "go"], { ready: /say why/ });

  screen.type("w");
  await screen.see("do instead");
  screen.type("\x03");
  await screen.see(/this call was not made.*Stopped/s);
  expect(box.model.requests).toHaveLength(1);
});

test("the footer's key enters plan mode, and an accepted plan leaves it", async () => {
  const box = await sandbox({ script: ["1. A step.", "END"] });
  const screen = await terminal(box);
  await screen.see("alt+p plan");

  screen.type("\x1bp");
  await screen.see("plan mode: the model only reads");
  screen.submit("go");
  await screen.see("Keep planning");
  screen.type("\r");
  await screen.see(/Going ahead.*END/s);
  expect(await screen.settled("END")).not.toContain("plan mode:");
});

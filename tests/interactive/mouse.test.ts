import { expect, test } from "vitest";
import { KEYS, sandbox, terminal } from "../support/index.ts";

const COMMAND = `npm test${" --reporter=spec".repeat(8)}`;
const ROWS = Array.from({ length: 40 }, (_, n) => `- row-${n}-`).join("\n");
const REPLY = `${ROWS}\n\nSee 日本 src/cart.js:12.\n\n\`\`\`sh\n${COMMAND}\n  indented\n\`\`\`\nEND`;

const report = (button, { column, row }, last = "M") =>
  `\x1b[<${button};${column + 1};${row + 1}${last}`;
const press = (cell) => report(0, cell);
const dragTo = (cell) => report(32, cell);
const release = (cell) => report(0, cell, "m");
const select = (from, to) => press(from) + dragTo(to) + release(to);

async function fullscreen(settings) {
  const box = await sandbox({ script: [REPLY], settings });
  // Over SSH the terminal is asked to copy, so no real clipboard is touched.
  const env = { SSH_CONNECTION: "1" };
  const screen = await terminal(box, ["--tui-mode", "fullscreen", "go"], { env });
  await screen.settled("END");

  const copies = () =>
    [...screen.output.matchAll(/\x1b\]52;c;([^\x07]*)\x07/g)].map(([, data]) =>
      Buffer.from(data, "base64").toString(),
    );
  return {
    screen,
    copies,
    /** The row is found on the screen as it is now. */
    cell: (text, column) => {
      const rows = screen.screen().split("\n");
      return { row: rows.findIndex((row) => row.includes(text)), column };
    },
    async copiedBy(keys) {
      const count = copies().length;
      screen.type(keys);
      await screen.see(() => copies().length > count);
      return copies().at(-1);
    },
  };
}

test("a drag, two clicks and three copy what they cover", async () => {
  const { screen, cell, copiedBy } = await fullscreen();
  const code = select(cell("indented", 70), cell("npm test", 0));
  const before = cell("See");
  expect(await copiedBy(code)).toBe(`${COMMAND}\n  indented`);
  await screen.see(() => screen.output.includes("Copied"));
  expect(cell("See")).toEqual(before);

  expect(await copiedBy(select(cell("See", 7), cell("See", 13)))).toBe("日本 src");
  const line = screen.emulator.buffer.active.getLine(cell("See").row);
  await screen.see(() => line.getCell(13).isInverse() && !line.getCell(14).isInverse());

  const word = cell("See", 15);
  const click = press(word) + release(word);
  expect(await copiedBy(click.repeat(2))).toBe("src/cart.js:12");

  const other = cell("See", 3);
  expect(await copiedBy(press(other).repeat(3) + release(other))).toBe("See 日本 src/cart.js:12.");
});

test("a drag that is held at the top scrolls, and takes in what it passed", async () => {
  const { screen, cell, copiedBy } = await fullscreen();
  const top = { row: 0, column: 0 };
  screen.type(press(cell("row-39-", 70)), dragTo(top));
  await screen.see("▌ go");
  expect(await copiedBy(release(top))).toContain(ROWS.replaceAll("- ", "• "));
});

test("without copy on select, Ctrl+C copies the selection and leaves the draft", async () => {
  const { screen, cell, copies, copiedBy } = await fullscreen({ fullscreenCopyOnSelect: false });
  screen.type("my draft");
  await screen.see("my draft");

  const keys = select(cell("my draft", 5), cell("my draft", 9)) + KEYS.ctrl("c");
  expect(await copiedBy(keys)).toBe("draft");
  expect([copies().length, screen.screen().includes("my draft")]).toEqual([1, true]);
});

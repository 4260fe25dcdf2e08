import xterm from "@xterm/headless";
import { expect, test } from "vitest";
import { Screen } from "../../src/terminal/screen.ts";
import { CURSOR_MARKER } from "../../src/terminal/text.ts";

/** A screen whose idea of the size can lag behind the emulator's. */
function openScreen(columns, rows) {
  const emulator = new xterm.Terminal({ cols: columns, rows, allowProposedApi: true });
  const surface = { columns, rows, write: (data) => emulator.write(data) };
  const screen = new Screen(surface);
  screen.isXtermJs = true;

  async function text() {
    await new Promise((resolve) => emulator.write("", resolve));
    const { active } = emulator.buffer;
    return Array.from({ length: active.length }, (_, y) =>
      active.getLine(y).translateToString(true),
    ).join("\n");
  }
  return { emulator, surface, screen, text };
}

function dock(width) {
  const rule = "─".repeat(width);
  return ["", "Writing", rule, `› ${CURSOR_MARKER}`, rule, "footer".padStart(width - 1)];
}

test.each([
  [70, 24],
  [50, 24],
  [25, 24],
  [50, 15],
  [120, 30],
])("frames on their way during a resize to %d×%d cost no finished row", async (columns, rows) => {
  const { emulator, surface, screen, text } = openScreen(80, 24);
  const finished = Array.from({ length: 40 }, (_, n) => `row-${n}-`);

  screen.draw(finished.slice(0, 30), dock(80));
  await text();
  emulator.resize(columns, rows);
  screen.draw(finished.slice(30, 33), dock(80));
  screen.draw(finished.slice(33, 36), dock(80));
  Object.assign(surface, { columns, rows });
  screen.draw(finished.slice(36), dock(columns));

  expect((await text()).match(/row-\d+-/g)).toEqual(finished);
});

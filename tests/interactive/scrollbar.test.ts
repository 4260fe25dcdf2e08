import { expect, test } from "vitest";
import { KEYS, sandbox, terminal } from "../support/index.ts";

const REPLY = `${Array.from({ length: 60 }, (_, at) => `- row ${at}`).join("\n")}\n\nEND`;

function barOn(screen) {
  const rows = screen.split("\n");
  return rows.map((row) => /^.{79}([│┃])$/.exec(row)?.[1] ?? "").join("");
}

test.each([
  ["auto", /^$/, /^│+┃+│+$/],
  ["always", /^│+┃+$/, /^│+┃+│+$/],
  ["hidden", /^$/, /^$/],
])(
  "fullscreenScrollbar %s, at the end and a page up",
  async (fullscreenScrollbar, atEnd, above) => {
    const box = await sandbox({ script: [REPLY], settings: { fullscreenScrollbar } });
    const screen = await terminal(box, ["--tui-mode", "fullscreen", "go"]);
    expect(barOn(await screen.settled("END"))).toMatch(atEnd);

    screen.type(KEYS.pageUp);
    expect(barOn(await screen.see("for the latest"))).toMatch(above);
  },
);

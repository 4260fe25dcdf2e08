import { expect, test } from "vitest";
import { sandbox, terminal } from "../support/index.ts";

const RELEASE_OF_A = "\x1b[97;1:3u";

test("only a component that asks hears keys go up", async () => {
  const own = `import { isKeyRelease, Text } from "@earendil-works/pi-tui";
    export default (pi) => pi.registerCommand("own", { async handler(_, { ui }) {
      let handle;
      const bounds = await ui.custom((tui, theme, keys, done) => Object.assign(new Text("HOLD"), {
        wantsKeyRelease: true,
        handleInput: (data) => isKeyRelease(data) && done(handle.getBounds()),
      }), { overlay: true, overlayOptions: { width: 20, row: 2, col: 4 }, onHandle: (h) => { handle = h; } });
      ui.setWidget("own", ["released at " + Object.values(bounds)]); } });`;
  const box = await sandbox({ files: { "~/extensions/own.ts": own } });
  const screen = await terminal(box, ["/own"], { ready: "HOLD" });

  screen.type("a", RELEASE_OF_A);
  await screen.see("released at 2,4,20,3");
  screen.type(RELEASE_OF_A, "b");
  await screen.see("› b");
  expect(screen.output.match(/\x1b\[=\du/g).slice(-2)).toEqual(["\x1b[=7u", "\x1b[=5u"]);
});

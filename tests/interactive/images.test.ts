import sharp from "sharp";
import { expect, test } from "vitest";
import { sandbox, terminal } from "../support/index.ts";

const SIZE = { width: 90, height: 54 };
const KITTY_CELL = "\u{10eeee}";

async function readPicture(format, env, settings, identity) {
  const picture = await sharp({ create: { ...SIZE, channels: 3, background: "pink" } })
    .toFormat(format)
    .toBuffer();
  const script = [{ calls: [["read", { path: `a.${format}` }]] }, "END"];
  const box = await sandbox({ script, settings, files: { [`a.${format}`]: picture } });

  const screen = await terminal(box, ["go"], { env, identity });
  expect(await screen.settled("END")).toContain(`[image/${format} · 90×54`);
  return { screen, picture };
}

test("kitty gets a picture once, as PNG, for cells that scroll with the text", async () => {
  const { screen } = await readPicture("jpeg", { TERM: "xterm-kitty" });
  await screen.see(() => screen.output.includes("m=0;"));

  const sent = [...screen.output.matchAll(/\x1b_Ga=T,U=1,[^;]*c=10,r=3,[^;]*;([^\x1b]*)/g)];
  expect(sent).toHaveLength(1);
  const received = await sharp(Buffer.from(sent[0][1], "base64")).metadata();
  expect(received).toMatchObject({ ...SIZE, format: "png" });
  expect(screen.everything().split(KITTY_CELL).length - 1).toBe(30);
});

test("iTerm2 gets a picture once", async () => {
  const { screen, picture } = await readPicture("png", { TERM_PROGRAM: "iTerm.app" });
  const sent = [...screen.output.matchAll(/\x1b\]1337;File=inline=1[^:]*:([^\x07]*)/g)];
  expect(sent.map(([, data]) => data)).toEqual([picture.toString("base64")]);
});

test.each([
  ["in another terminal", {}],
  ["with showImages off", { TERM: "xterm-kitty" }, { terminal: { showImages: false } }],
  ["in kitty 0.26", { TERM: "xterm-kitty" }, {}, "\x1b[>1;4000;26c"],
])("%s only the caption is drawn", async (_, env, settings, identity) => {
  const { screen } = await readPicture("png", env, settings, identity);
  expect(screen.output).not.toMatch(/\x1b_|\x1b\]1337/);
});

import { expect, test } from "vitest";
import { VERSION } from "../../src/support/paths.ts";
import { TOUR_WIDTHS, tour } from "../support/tour.js";

/** A call shows its time only if it was slow. */
const DURATION = / {2}[\d.]+s$|(?<= {2})[\d.]+s · /gm;

test.each(TOUR_WIDTHS)("the main views at %d columns", async (columns) => {
  const views = [];
  await tour(columns, "dark", (name, terminal) => {
    const text = terminal.screen().replace(DURATION, "").replace(VERSION, "VERSION");
    views.push(`━━ ${name} ━━\n${text.trimEnd()}\n`);
  });
  await expect(views.join("\n")).toMatchFileSnapshot(`views/${columns}.txt`);
});

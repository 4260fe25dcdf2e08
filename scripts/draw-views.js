// Draws each view that the snapshots cover, in colour, for a person to look at.
// Usage: node scripts/draw-views.js folder
import { mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { TOUR_WIDTHS, tour } from "../tests/support/tour.js";
import { screenToSvg } from "./demo/svg.js";

const [folder] = process.argv.slice(2);
if (!folder) {
  console.error("Name a folder for the pictures: node scripts/draw-views.js folder");
  process.exit(2);
}
mkdirSync(folder, { recursive: true });

for (const theme of ["dark", "light"]) {
  for (const columns of TOUR_WIDTHS) {
    await tour(columns, theme, (name, terminal) => {
      const file = path.join(folder, `${name}-${columns}-${theme}.svg`);
      writeFileSync(file, screenToSvg(terminal, theme, name));
    });
  }
}

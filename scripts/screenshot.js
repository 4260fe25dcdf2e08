// Draws the README's picture from the real program's screen.
// Usage: node scripts/screenshot.js [file.svg] [dark|light] [columns]
import { writeFileSync } from "node:fs";
import { openTerminal } from "../tests/support/tty.js";
import { openDemo, PROMPT } from "./demo/scenario.js";
import { screenToSvg } from "./demo/svg.js";

const [file = "docs/screenshot.svg", theme = "dark", columns = 84] = process.argv.slice(2);
const demo = await openDemo(0);
const terminal = openTerminal(demo, ["--use-theme", theme, PROMPT], {
  cols: Number(columns),
  rows: 60,
});
await terminal.settled("Changed 1 file");
writeFileSync(file, screenToSvg(terminal, theme, "pink fixing a failing test"));
terminal.kill();
demo.close();

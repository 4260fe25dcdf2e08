// Opens the real interface on a temporary project, with a scripted model on loopback.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { openDemo, PROMPT } from "./demo/scenario.js";

const demo = await openDemo(25);
const { TERM, COLORTERM, NO_COLOR, EDITOR, VISUAL } = process.env;
const env = { ...demo.env, TERM, COLORTERM, NO_COLOR, EDITOR, VISUAL };
const child = spawn(process.execPath, [demo.cli, ...process.argv.slice(2), PROMPT], {
  cwd: demo.cwd,
  env,
  stdio: "inherit",
});
const [code] = await once(child, "exit");
demo.close();
console.log(
  "That was a demo: its project and its session are gone. `npm start` runs pink with a real model.",
);
process.exitCode = code;

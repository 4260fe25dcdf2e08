// The tasks are the folders in tasks/. docs/eval.md describes what one holds.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { runShell } from "./process.js";

const FOLDER = fileURLToPath(new URL("tasks", import.meta.url));
const SCRIPT_SECONDS = 60;

/** For the language that starts a task's name, the commands that show its tools to be there. */
const PROBES = {
  c: ["cc --version", "make --version"],
  java: ["javac -version"],
  js: ["node --version"],
  perl: ["perl -v"],
  python: ["python3 --version"],
  rust: ["rustc --version"],
  shell: [],
  sql: ["sqlite3 -version"],
};

const probed = new Map();

export function listTasks() {
  const folders = fs
    .readdirSync(FOLDER, { withFileTypes: true })
    .filter((one) => one.isDirectory());
  return folders.map(({ name }) => {
    const folder = path.join(FOLDER, name);
    return { name, folder, prompt: fs.readFileSync(path.join(folder, "prompt.md"), "utf8").trim() };
  });
}

/** The program that a task needs and this machine lacks, if any. */
export function missingProgram({ name }) {
  const probes = PROBES[name.split("-")[0]];
  if (!probes) throw new Error(`${name} must start with one of ${Object.keys(PROBES).join(", ")}.`);
  return probes.find((probe) => !works(probe))?.split(" ")[0];
}

function works(command) {
  if (!probed.has(command)) probed.set(command, spawnSync("sh", ["-c", command]).status === 0);
  return probed.get(command);
}

/** Makes the task's project in `root`, and returns its path. */
export async function setUp(task, root) {
  const project = projectIn(root);
  fs.mkdirSync(project);

  const files = path.join(task.folder, "start");
  if (fs.existsSync(files)) fs.cpSync(files, project, { recursive: true });

  const hasScript = fs.existsSync(path.join(task.folder, "start.sh"));
  if (hasScript && !(await runScript(task, "start", root))) {
    throw new Error(`${task.name} could not be set up. See ${path.join(root, "start.log")}.`);
  }
  return project;
}

/** Whether a task's `start`, `solution` or `check` script succeeds. Its log is beside the project. */
export async function runScript(task, script, root) {
  const { succeeded } = await runShell(["-ex", path.join(task.folder, `${script}.sh`)], {
    cwd: projectIn(root),
    env: { TASK: task.folder, PYTHONDONTWRITEBYTECODE: "1" },
    stdout: path.join(root, `${script}.log`),
    seconds: SCRIPT_SECONDS,
  });
  return succeeded;
}

function projectIn(root) {
  return path.join(root, "project");
}

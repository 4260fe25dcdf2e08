// Gives small coding tasks to a real model, through pink or pi. Prints a Markdown table.
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs, stripVTControlCharacters } from "node:util";
import { attempt } from "./eval/attempt.js";
import { listTasks, missingProgram } from "./eval/tasks.js";

const USAGE =
  "Usage: npm run eval -- --model provider/id [--agent command] [--only pattern] [--rounds 1]\n" +
  "                       [--timeout 300] [-- flags for the agent]";
const PINK = fileURLToPath(new URL("../bin/pink.js", import.meta.url));
const COLUMNS = [
  { title: "Turns", figure: "turns" },
  { title: "Tool errors", figure: "toolErrors" },
  { title: "Tokens in", figure: "tokensIn" },
  { title: "Tokens out", figure: "tokensOut" },
  { title: "Cost ($)", figure: "cost", decimals: 4 },
  { title: "Seconds", figure: "seconds" },
];

const text = (value) => ({ type: "string", default: value });
const quoted = (word) => `'${word.replaceAll("'", "'\\''")}'`;

function readArguments() {
  try {
    const { values, positionals } = parseArgs({
      allowPositionals: true,
      options: {
        model: text(""),
        agent: text(""),
        only: text(""),
        rounds: text("1"),
        timeout: text("300"),
      },
    });
    const { model, agent, only, rounds, timeout } = values;
    if (!model) throw new Error("Name a model. `pink --list-models` shows those that you can use.");
    if (![rounds, timeout].every((count) => /^[1-9]\d{0,5}$/.test(count))) {
      throw new Error("--rounds and --timeout are whole numbers.");
    }
    if (positionals.length > 0 && !positionals[0].startsWith("-")) {
      throw new Error(`"${positionals[0]}" is not an option.`);
    }

    const tasks = listTasks().filter(({ name }) => new RegExp(only).test(name));
    if (tasks.length === 0) throw new Error(`No task in scripts/eval/tasks matches "${only}".`);
    return {
      tasks,
      rounds: Number(rounds),
      model,
      agent: commandOf(agent),
      flags: positionals,
      seconds: Number(timeout),
    };
  } catch (error) {
    throw new Error(`${error.message}\n${USAGE}`);
  }
}

/** The agent runs in the task's folder, so a path to it must be made absolute. */
function commandOf(agent) {
  if (!agent) return `${quoted(process.execPath)} ${quoted(PINK)}`;

  const file = path.resolve(process.env.INIT_CWD ?? ".", agent);
  return agent.includes("/") && fs.existsSync(file) ? quoted(file) : agent;
}

function printRow(name, result, cells) {
  const padded = cells.map((cell, index) => cell.padStart(COLUMNS[index].title.length));
  console.log(`| ${[name.padEnd(22), result.padEnd(8), ...padded].join(" | ")} |`);
}

function printFigures(name, result, tries) {
  const sumOf = (figure) => tries.reduce((sum, one) => sum + one[figure], 0);
  printRow(
    name,
    result,
    COLUMNS.map(({ figure, decimals = 0 }) => sumOf(figure).toFixed(decimals)),
  );
}

function printHeading() {
  printRow(
    "Task",
    "Result",
    COLUMNS.map(({ title }) => title),
  );
  printRow(
    "---",
    "---",
    COLUMNS.map(() => "--:"),
  );
}

async function evaluate({ tasks, rounds, ...options }, notes) {
  const tries = [];
  for (const task of tasks) {
    const missing = missingProgram(task);
    if (missing) {
      notes.push(`${task.name} was skipped: it needs ${missing}.`);
      continue;
    }

    for (let round = 0; round < rounds; round++) {
      options.signal.throwIfAborted();
      const tried = await attempt(task, options);
      if (tries.length === 0) printHeading();
      tries.push(tried);

      printFigures(task.name, tried.passed ? "pass" : "FAIL", [tried]);
      if (tried.trouble) notes.push(`${task.name} was cut short: ${tried.trouble}`);
      if (tried.kept) notes.push(`${task.name} failed. Its files and logs are in ${tried.kept}`);
    }
  }

  if (tries.length === 0) throw new Error("No task can run on this machine.");
  const passes = tries.filter(({ passed }) => passed).length;
  printFigures("Total", `${passes} of ${tries.length}`, tries);
}

const interruption = new AbortController();
for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) {
  process.on(name, () => interruption.abort(new Error("Interrupted.")));
}

const notes = [];
try {
  await evaluate({ ...readArguments(), signal: interruption.signal }, notes);
} catch (error) {
  console.error(stripVTControlCharacters(error.message));
  process.exitCode = 1;
}
if (notes.length > 0) console.log("");
for (const note of notes) console.log(`- ${stripVTControlCharacters(note)}`);

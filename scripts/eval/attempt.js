// One try of one task by an agent that has pi's flags and JSON mode.
import fs from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { runShell } from "./process.js";
import { runScript, setUp } from "./tasks.js";

/** The user's own instructions and skills would make scores differ between machines. */
const FLAGS = ["--mode", "json", "--no-session", "--no-context-files", "--no-skills"];

/** Gives the figures of the try. Unless it passed, `kept` is a folder with its project and logs. */
export async function attempt(task, { agent, model, flags, seconds, signal }) {
  const root = fs.mkdtempSync(path.join(tmpdir(), "pink-eval-"));
  const cwd = await setUp(task, root);
  const [stdout, stderr] = ["events.jsonl", "stderr.log"].map((name) => path.join(root, name));

  const startedAt = performance.now();
  const args = ["-c", `exec ${agent} "$@"`, "sh", ...FLAGS, "--model", model, ...flags];
  const { isLate } = await runShell([...args, task.prompt], {
    cwd,
    stdout,
    stderr,
    seconds,
    signal,
  });
  const elapsed = (performance.now() - startedAt) / 1000;

  const { figures, error } = await readEvents(stdout);
  if (figures.turns === 0 && !isLate) {
    const cause = error ?? (fs.readFileSync(stderr, "utf8").trim() || "it printed no reply");
    fs.rmSync(root, { recursive: true });
    throw new Error(`The agent got no reply from ${model}, so there is no score: ${cause}`);
  }

  const passed = await runScript(task, "check", root);
  if (passed) fs.rmSync(root, { recursive: true, force: true });

  const trouble = isLate ? "out of time" : error;
  return { passed, ...figures, seconds: elapsed, trouble, kept: passed ? undefined : root };
}

/** `error` is the provider's, when the last request failed. */
async function readEvents(file) {
  const figures = { turns: 0, toolErrors: 0, tokensIn: 0, tokensOut: 0, cost: 0 };
  let error;

  for await (const line of createInterface({ input: fs.createReadStream(file) })) {
    const { type, message, result, isError } = parseEvent(line);
    if (type === "tool_execution_end" && isError) figures.toolErrors++;
    if (type === "compaction_end") addUsage(figures, result?.usage);
    if (type !== "message_end") continue;

    addUsage(figures, message.usage);
    if (message.role !== "assistant") continue;
    error = message.stopReason === "error" ? message.errorMessage : undefined;
    if (!["error", "aborted"].includes(message.stopReason)) figures.turns++;
  }
  return { figures, error };
}

/** An agent that was killed leaves half a line, and a wrapper may print text of its own. */
function parseEvent(line) {
  try {
    return JSON.parse(line) ?? {};
  } catch {
    return {};
  }
}

function addUsage(figures, usage) {
  const { input = 0, cacheRead = 0, cacheWrite = 0, output = 0, cost } = usage ?? {};
  figures.tokensIn += input + cacheRead + cacheWrite;
  figures.tokensOut += output;
  figures.cost += cost?.total ?? 0;
}

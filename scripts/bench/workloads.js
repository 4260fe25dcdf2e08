// What the benchmark does to a program. `scale` multiplies each size; every figure is better when lower.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import {
  assistant,
  bash,
  call,
  ofType,
  result,
  sessionText,
  user,
} from "../../tests/session/helpers.js";
import { measured } from "../../tests/support/measured.js";
import { jsonLines, waitFor } from "../../tests/support/sandbox.js";
import { openTerminal } from "../../tests/support/tty.js";

const PATIENCE_MS = 600_000;

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const joined = (count, make) => Array.from({ length: count }, (_, n) => make(n)).join("");
const section = (n) =>
  `## Step ${n}\n\nThe **parser** hands \`token${n}\` to the next stage, which checks it against the table.\n\n- read the input\n- keep *what* matters\n\n\`\`\`js\nconst value${n} = parse(input, { strict: true });\nreport(value${n});\n\`\`\`\n\nThat is all for this step.\n\n`;

/** Opens the interface, and types until it shows its footer and `history`, and echoes. Reads /proc, so it needs Linux. */
export async function onScreen(box, args, measure, history = "") {
  const from = performance.now();
  const screen = openTerminal(box, args, { cols: 120, rows: 40 });
  const proc = (name) => fs.readFileSync(`/proc/${screen.pid}/${name}`, "utf8");
  const cpu = () =>
    proc("stat")
      .split(") ")[1]
      .split(" ")
      .slice(11, 13)
      .reduce((sum, ticks) => sum + ticks * 10, 0);
  try {
    await screen.see(/\bone\b.*medium/, PATIENCE_MS);
    await screen.see(history, PATIENCE_MS);
    screen.type("§");
    await screen.see("§", PATIENCE_MS);
    return await measure({
      screen,
      cpu,
      ms: performance.now() - from,
      megabytes: () => /VmHWM:\s*(\d+)/.exec(proc("status"))[1] / 1024,
    });
  } finally {
    screen.type("\x15\x04");
    await Promise.race([screen.exited, sleep(5000)]);
    screen.kill();
  }
}

const streaming = (text) => ({
  reply: () => ({ text: `${text}\n\nTHE-END`, size: 16, pauseMs: 4 }),
  measure: (box) =>
    onScreen(box, [], async ({ screen, cpu }) => {
      const before = cpu();
      screen.type("\r");
      await screen.see("THE-END", PATIENCE_MS);
      await sleep(300);
      return { "CPU ms": cpu() - before };
    }),
});

/** A command that does nothing, with and without the sandbox, in a git repository. pi has no sandbox. */
const sandboxCost = {
  isOursAlone: true,
  reply: (turn) => (turn % 51 < 50 ? bash(`: ${turn}`) : "done"),
  async measure(box) {
    execFileSync("git", ["init", "-q"], { cwd: box.cwd });
    async function msPerCommand(...flags) {
      const { code, stdout, stderr } = await box.run([...flags, "--mode", "json", "go"]);
      assert.equal(code, 0, stderr);

      const ends = ofType(jsonLines(stdout), "tool_execution_end");
      assert.ok(ends.length === 50 && ends.every(({ isError }) => !isError));
      return median(ends.map(({ durationMs }) => durationMs));
    }
    return { "ms, plain": await msPerCommand(), "ms, sandboxed": await msPerCommand("--sandbox") };
  },
};

/** pi-acp finds pi on the PATH. npm is not on it, so its check for updates costs no request. */
function startBridge(box, bridge) {
  const bin = box.locate("../bin");
  fs.mkdirSync(bin);
  fs.symlinkSync(process.execPath, `${bin}/node`);
  fs.symlinkSync(box.cli, `${bin}/pi`);
  return box.start([], { program: bridge, env: { PATH: bin } });
}

const firstEditorSession = {
  needsBridge: true,
  async measure(box, bridge) {
    const from = performance.now();
    const running = bridge ? startBridge(box, bridge) : box.start(["--mode", "acp"]);
    async function request(id, method, params) {
      running.child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id, method, params })}\n`);
      const lines = () => jsonLines(running.stdout.slice(0, running.stdout.lastIndexOf("\n") + 1));
      const answer = await waitFor(() => lines().find((line) => line.id === id));
      assert.ok(answer.result, JSON.stringify(answer));
    }

    await request(1, "initialize", { protocolVersion: 1, clientCapabilities: {} });
    await request(2, "session/new", { cwd: box.cwd, mcpServers: [] });
    const ms = performance.now() - from;

    running.child.stdin.end();
    await running.exited;
    return { ms };
  },
};

/** From the end of the reply with the call to the child's request; and peak memory. pi has no sub-agents. */
const subAgents = {
  isOursAlone: true,
  reply(_, { messages }) {
    const [count] = /(?<=children )\d/.exec(JSON.stringify(messages[1])) ?? [];
    if (!count) return sleep(300).then(() => "said");
    if (messages.at(-1).role === "tool" || count === "0") return "done";
    return { calls: Array(Number(count)).fill(["agent", { prompt: "work" }]) };
  },
  async measure(box) {
    box.write("~/settings.json", {
      ...JSON.parse(box.read("~/settings.json")),
      maxParallelAgents: 8,
    });
    const withChildren = (count) => measured(box, ["--tools", "+agent", "-p", `children ${count}`]);

    await withChildren(1);
    const [parents, childs] = box.model.times.slice(-3);
    const [none, eight] = [await withChildren(0), await withChildren(8)];
    return {
      "ms to a child's request": childs.arrived - parents.answered,
      "MB more for eight": eight.megabytes - none.megabytes,
    };
  },
};

export const workloads = (scale) => ({
  "One prompt with -p": {
    async measure(box) {
      const { ms, megabytes } = await measured(box, ["-p", "hi"]);
      return {
        ms,
        "peak MB": megabytes,
        "request bytes": JSON.stringify(box.model.requests.at(-1).body).length,
      };
    },
  },
  [`${200 * scale} tool turns`]: {
    reply: (turn) => (turn < 200 * scale ? { calls: [["read", { path: "source.js" }]] } : "done"),
    async measure(box) {
      box.write(
        "source.js",
        joined(80, (n) => `const line${n} = "some text";\n`),
      );
      return { "CPU ms": (await measured(box, ["-p", "go"])).cpu };
    },
  },
  [`A ${200 * scale} KB streamed write, as JSON`]: {
    reply: (turn) =>
      turn
        ? "done"
        : {
            size: 20,
            calls: [
              [
                "write",
                { path: "out.js", content: "let value = 123456;\n".repeat(10_000 * scale) },
              ],
            ],
          },
    measure: async (box) => ({ "CPU ms": (await measured(box, ["--mode", "json", "go"])).cpu }),
  },
  "One shell command": sandboxCost,
  "Sub-agents": subAgents,
  "RPC's first response": {
    async measure(box) {
      const from = performance.now();
      await box.rpc().call("get_state");
      return { ms: performance.now() - from };
    },
  },
  "ACP, until the first session is open": firstEditorSession,
  "The interface, until typing shows": {
    measure: (box) => onScreen(box, [], ({ ms }) => ({ ms })),
  },
  [`A session of ${5000 * scale} messages`]: {
    measure(box) {
      const round = (_, n) => [
        user(`Question ${n}`),
        call(`c${n}`, "bash", { command: "make" }),
        result(`c${n}`, "built\n".repeat(20)),
        assistant(section(n)),
      ];
      box.write(
        "long.jsonl",
        sessionText(box.cwd, Array.from({ length: 1250 * scale }, round).flat()),
      );
      const typing = async ({ screen, ms, megabytes }) => {
        const echoes = [];
        for (let count = 1; count <= 25; count++) {
          await sleep(60);
          const from = performance.now();
          screen.type("x");
          await screen.see(`§${"x".repeat(count)}`);
          echoes.push(performance.now() - from);
        }
        return { "resume ms": ms, "key echo ms": median(echoes), "peak MB": megabytes() };
      };
      return onScreen(box, ["--session", "./long.jsonl"], typing, `Step ${1250 * scale - 1}`);
    },
  },
  [`Streaming ${25 * scale} KB of Markdown`]: streaming(joined(100 * scale, section)),
  [`Streaming ${600 * scale} lines of code`]: streaming(
    `\`\`\`js\n${joined(600 * scale, (n) => `export const item${n} = lookUp("key-${n}", ${n});\n`)}\`\`\``,
  ),
});

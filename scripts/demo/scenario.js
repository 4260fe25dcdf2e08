// A sample project with a failing test, and a script that plays the model's part in fixing it.
import { openSandbox } from "../../tests/support/sandbox.js";

const files = {
  "cart.js": `/** The total in cents, after a discount in percent. */
export function total(items, discount = 0) {
  const sum = items.reduce((all, item) => all + item.cents, 0);
  return Math.round(sum * (1 - discount / 100));
}
`,
  "cart.test.js": `import assert from "node:assert/strict";
import { total } from "./cart.js";

const got = total([{ cents: 250, count: 2 }, { cents: 500, count: 1 }], 10);
process.on("uncaughtException", ({ message }) => {
  console.error(\`FAIL \${message}\`);
  process.exit(1);
});
assert.equal(got, 900, \`two teas and a cake, 10% off: wanted 900, got \${got}\`);
console.log("PASS two teas and a cake, 10% off");
`,
  "package.json": '{ "type": "module" }\n',
};

const runTest = ["bash", { command: "node cart.test.js" }];
const steps = [
  {
    text: "I am a script standing in for a model, but the tools are real.",
    calls: [runTest, ["read", { path: "cart.js" }]],
  },
  {
    thinking: "Each item has a count, and the sum leaves it out.",
    calls: [
      [
        "edit",
        {
          path: "cart.js",
          edits: [{ oldText: "all + item.cents", newText: "all + item.cents * item.count" }],
        },
      ],
    ],
  },
  { calls: [runTest] },
];

function reply({ messages }) {
  const since = messages.slice(messages.findLastIndex(({ role }) => role === "user"));
  const earlier = messages.slice(0, -since.length);
  if (earlier.some(({ role }) => role === "tool"))
    return { text: "That was my whole script. Try `/undo`, `/diff`, `/tree` or Ctrl+O." };
  const passes = messages.at(-1).content.includes("PASS");
  const verdict = passes
    ? "The test passes. `total` ignored each item's **count**."
    : "The test still fails, and my script ends here.";
  return (
    steps[since.filter(({ role }) => role === "assistant").length] ?? {
      text: `${verdict} \`/undo\` takes the change back.`,
    }
  );
}

export const PROMPT = "The cart test fails. Fix it.";

/** `cli` is the program to run, by default this checkout's. */
export async function openDemo(pauseMs, cli) {
  const script = (body) => ({
    ...reply(body),
    pauseMs,
    promptTokens: JSON.stringify(body).length >> 2,
  });
  const box = await openSandbox({
    cli,
    script,
    files,
    settings: { defaultProvider: "demo", defaultModel: "scripted-demo" },
  });
  const models = [{ id: "scripted-demo", reasoning: true }];
  box.write("~/models.json", {
    providers: { demo: { baseUrl: box.model.url, api: "openai-completions", models } },
  });
  // The footer shows the project as ~/project.
  return { ...box, env: { ...box.env, HOME: box.root, PI_CODING_AGENT_DIR: box.agentDir } };
}

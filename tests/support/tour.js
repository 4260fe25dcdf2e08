// A walk through the main views of the built program, for the snapshots and for their pictures.
import { openSandbox } from "./sandbox.js";
import { KEYS, openTerminal } from "./tty.js";

export const TOUR_WIDTHS = [60, 120];
const HEIGHT = 44;

const files = {
  "src/cart.js": `/** The total in cents, after a discount in percent. */
export function total(items, discount = 0) {
  const sum = items.reduce((all, item) => all + item.cents, 0);
  return Math.round(sum * (1 - discount / 100));
}
`,
  check: `for n in 1 2 3 4 5 6; do echo "✓ case $n"; done
grep -q item.count src/cart.js && echo "7 passed" && exit
echo "✗ two teas and a cake"
echo "AssertionError: expected a total of 900 cents after the discount, but got 675"
for n in 1 2 3 4 5 6 7 8 9; do echo "  at step$n (src/cart.js:$n)"; done
echo "6 passed, 1 failed"
exit 1
`,
};

const EXPLANATION = `## How it adds up

The total is $\\sum_{i=1}^n p_i q_i$, less the **discount**. See \`src/cart.js\`.

| Item | Cents | Count |
|---|--:|--:|
| Tea | 250 | 2 |
| Cake | 500 | 1 |

\`\`\`js
const cents = total(items, 10); // 900
\`\`\`

\`\`\`mermaid
graph LR; Items --> Sum --> Discount
\`\`\`

- Nothing else calls it.`;

const check = ["bash", { command: "sh check" }];
const edits = [{ oldText: "item.cents", newText: "item.cents * item.count" }];
const script = [
  { calls: [check, ["read", { path: "src/cart.js" }]] },
  { thinking: "The sum leaves out the count.", calls: [["edit", { path: "src/cart.js", edits }]] },
  { calls: [["bash", { command: "echo '- Count items' > NEWS.md" }]] },
  "The total now counts each item.",
  EXPLANATION,
];

const { enter, esc, ctrl } = KEYS;

/** Each view's name, the keys that lead there from the one before, and a text that it shows. */
const VIEWS = [
  ["start", "", "Ask anything"],
  ["files", "Fix @cart", "src/cart.js"],
  ["question", `${ctrl("u")}Fix the cart.${enter}`, "item.count"],
  ["run", enter, "NEWS.md, src/cart.js"],
  ["reply", `Explain it.${enter}`, "Nothing else calls it."],
  ["copy", `/copy${enter}`, "code block 2"],
  ["changes", `${esc}/diff${enter}`, "2 files changed"],
  ["diff", KEYS.down + enter, "Revert this file"],
  ["models", `${esc}/model${enter}`, "─ Model"],
  ["tree", `${esc}/tree${enter}`, "─ Go to"],
  ["viewer", `${esc}${ctrl("o")}g`, "q close"],
];

/** Calls `look` with each view's name and the terminal that shows it. */
export async function tour(columns, theme, look) {
  const settings = { permissions: { ask: ["edit"] } };
  const box = await openSandbox({ script, files, settings });
  // The footer shows the project as ~/project.
  const env = { HOME: box.root, PI_CODING_AGENT_DIR: box.agentDir };
  const open = (...args) =>
    openTerminal(box, ["--use-theme", theme, ...args], { cols: columns, rows: HEIGHT, env });

  let terminal = open();
  async function visit(name, keys, sign) {
    // A key that follows an Escape at once could reach the panel that is closing.
    if (keys.startsWith(esc)) {
      terminal.type(esc);
      await terminal.see("Ask anything");
    }
    terminal.type(keys.replace(esc, ""));
    await terminal.see((screen) => screen.includes(sign) && isAtRest(terminal, screen));
    await look(name, terminal);
  }

  try {
    for (const view of VIEWS) await visit(...view);

    terminal.type("q", ctrl("d"));
    await terminal.exited;
    terminal = open("--continue", "--tui-mode", "fullscreen");
    await visit("fullscreen", "", "Nothing else calls it.");
  } finally {
    terminal.kill();
    box.close();
  }
}

/** A frame may arrive in pieces, and is one synchronized update. */
function isAtRest({ emulator }, screen) {
  return !emulator.modes.synchronizedOutputMode && !screen.includes("esc to stop");
}

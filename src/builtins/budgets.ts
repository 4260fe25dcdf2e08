import type { ExtensionAPI } from "../extensions/api.ts";
import { inert, plural } from "../support/text.ts";

const GO_ON = "The session is kept: send another prompt, or run pink -c, to go on.";

/** `--max-turns` and `--max-cost`. Each run has the whole budget. */
export function budgets(pi: ExtensionAPI): void {
  pi.registerFlag("max-turns", { type: "string" });
  pi.registerFlag("max-cost", { type: "string" });
  const [maxTurns, maxCost] = [Number(pi.getFlag("max-turns")), Number(pi.getFlag("max-cost"))];
  if (!maxTurns && !maxCost) return;
  let spent = 0;

  pi.on("before_agent_start", (_, { model, ui }) => {
    if (maxCost && model && !model.cost.input && !model.cost.output)
      ui.notify(
        `--max-cost cannot stop ${inert(model.id)}, which has no prices. Give them in models.json.`,
        "warning",
      );
  });
  pi.on("turn_end", ({ message, toolResults }) => {
    for (const { usage } of [message, ...toolResults]) spent += usage?.cost.total ?? 0;
  });
  pi.on("session_compact", ({ compactionEntry, reason }) => {
    if (reason !== "manual") spent += compactionEntry.usage?.cost.total ?? 0;
  });
  pi.on("agent_settled", () => {
    spent = 0;
  });
  pi.on("turn_gate", ({ turnsTaken }) => {
    if (turnsTaken >= maxTurns)
      return { stop: `Stopped after ${plural(turnsTaken, "turn")} (--max-turns). ${GO_ON}` };
    if (spent >= maxCost)
      return { stop: `Stopped at $${spent.toFixed(4)} (--max-cost ${maxCost}). ${GO_ON}` };
    return undefined;
  });
}

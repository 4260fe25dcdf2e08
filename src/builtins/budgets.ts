import type { ExtensionAPI } from "../extensions/api.ts";
import type { ExtensionContext } from "../extensions/context.ts";
import type { Model } from "../protocol/model.ts";
import { inert, plural } from "../support/text.ts";

const GO_ON = "The session is kept: send another prompt, or run pink -c, to go on.";

/** Whether a run's error says that a budget ended it. */
export function isBudgetStop(error: string): boolean {
  return error.endsWith(GO_ON);
}

/** `--max-turns` and `--max-cost`. Each run has the whole budget. */
export function budgets(pi: ExtensionAPI): void {
  pi.registerFlag("max-turns", { type: "string", check: checkTurns });
  pi.registerFlag("max-cost", { type: "string", check: checkDollars });

  // A flag that is not given is NaN, which no figure reaches.
  const maxTurns = Number(pi.getFlag("max-turns"));
  const maxCost = Number(pi.getFlag("max-cost"));
  if (!maxTurns && !maxCost) return;

  if (maxCost) warnOfMissingPrices(pi);
  const costOfRun = trackCost(pi);

  pi.on("turn_gate", ({ turnsTaken }) => {
    if (turnsTaken >= maxTurns) {
      return { stop: `Stopped after ${plural(turnsTaken, "turn")} (--max-turns). ${GO_ON}` };
    }

    const spent = costOfRun();
    if (spent >= maxCost) {
      return { stop: `Stopped at $${spent.toFixed(4)} (--max-cost ${maxCost}). ${GO_ON}` };
    }
    return undefined;
  });
}

function checkTurns(value: string): void {
  if (/^\d+$/.test(value) && Number(value) > 0) return;
  throw new Error(`"${value}" is not a value of --max-turns. Give a whole number above 0.`);
}

function checkDollars(value: string): void {
  if (/^[\d.]+$/.test(value) && Number(value) > 0) return;
  throw new Error(`"${value}" is not a value of --max-cost. Give dollars, such as 0.50.`);
}

function warnOfMissingPrices(pi: ExtensionAPI): void {
  pi.on("before_agent_start", (_, ctx) => warnIfUnpriced(ctx.model, ctx));
  pi.on("sub_agent_start", ({ model }, ctx) => {
    if (model !== ctx.model) warnIfUnpriced(model, ctx);
  });
}

function warnIfUnpriced(model: Model | undefined, { ui }: ExtensionContext): void {
  if (!model || model.cost.input || model.cost.output) return;

  const fault = `--max-cost cannot stop ${inert(model.id)}, which has no prices.`;
  ui.notify(`${fault} Give them in models.json.`, "warning");
}

/** Returns a way to read what the current run has cost so far. */
function trackCost(pi: ExtensionAPI): () => number {
  let spent = 0;

  // Not at the turn's end, since a sub-agent asks in the middle of one.
  pi.on("message_end", ({ message }) => {
    if ("usage" in message) spent += message.usage?.cost.total ?? 0;
  });
  pi.on("usage_appended", ({ usage }, ctx) => {
    if (!ctx.isIdle()) spent += usage.cost.total;
  });
  pi.on("session_compact", ({ compactionEntry, reason }) => {
    const isPartOfRun = reason !== "manual";
    if (isPartOfRun) spent += compactionEntry.usage?.cost.total ?? 0;
  });
  pi.on("agent_settled", () => {
    spent = 0;
  });

  return () => spent;
}

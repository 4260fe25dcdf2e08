import { isThinkingLevel } from "../../protocol/model.ts";
import { type Compat, isClaude } from "../../providers/compat.ts";
import type { ModelEntry } from "../config.ts";
import { PROVIDERS } from "../providers.ts";
import { inputKinds, levelMap } from "../traits.ts";
import type { Facts } from "./table.ts";

/** From Claude 5 on, only the models that are listed with a switch can stop thinking. */
const CLAUDE_THAT_CAN_STOP_THINKING = /claude-(3|[a-z]+-4)/;
/** Up to 4.5. Later models choose for themselves how long to think. */
const CLAUDE_WITH_THINKING_BUDGET = /claude-3|claude-[a-z]+-4([.-][015])?(?![.-]\d{1,2}\b)/;
const CLAUDE_APIS = ["anthropic-messages", "bedrock-converse-stream"];

/** A model of the catalogue, as one provider serves it. */
export function entryOf(provider: string, facts: Facts): ModelEntry {
  const { api: usualApi = "", routes = {} } = PROVIDERS[provider] ?? {};
  const maker = isClaude(facts) ? "anthropic" : facts.speaks;
  const route = routes[maker];
  const contextWindow = windowOf(provider, facts);

  return {
    id: facts.id,
    name: facts.name,
    ...route,
    reasoning: facts.thinking.length > 0,
    thinkingLevelMap: levelsOf(facts),
    input: inputKinds(facts.seesImages),
    cost: facts.cost,
    contextWindow,
    // Where the whole window is listed, a prompt would have no room beside the reply.
    maxTokens: facts.maxTokens < contextWindow ? facts.maxTokens : Math.floor(contextWindow / 2),
    compat: { ...thinkingCompat(facts, route?.api ?? usualApi) },
  };
}

/** As in pi, OpenAI's models stay below the size at which their price doubles. */
function windowOf(provider: string, { contextWindow, cost }: Facts): number {
  const dearerAbove = cost.tiers?.[0]?.inputTokensAbove;
  if (provider !== "openai" || !dearerAbove) return contextWindow;
  return Math.min(contextWindow, dearerAbove);
}

function effortsOf({ thinking }: Facts): string[] {
  return thinking.filter(isThinkingLevel);
}

function levelsOf(facts: Facts): ModelEntry["thinkingLevelMap"] {
  const { thinking } = facts;
  if (thinking.length === 0) return undefined;

  const efforts = effortsOf(facts);
  const takesAnyLevel = thinking.includes("budget") || thinking.includes("unknown");
  let map: NonNullable<ModelEntry["thinkingLevelMap"]> = {};
  if (efforts.length > 0) map = levelMap(efforts);
  else if (!takesAnyLevel) map = levelMap(["medium"]);

  // An `off` that the map leaves out is offered, and has no effort to send.
  if (thinking.includes("none")) map.off = "none";
  else if (canStopThinking(facts)) delete map.off;
  else map.off = null;
  return map;
}

function canStopThinking(facts: Facts): boolean {
  const { id, thinking } = facts;
  if (thinking.includes("toggle")) return true;
  if (isClaude(facts)) return CLAUDE_THAT_CAN_STOP_THINKING.test(id);
  return thinking.includes("unknown");
}

function thinkingCompat(facts: Facts, api: string): Compat {
  const { id, thinking } = facts;
  if (thinking.length === 0) return {};

  const hasEfforts = effortsOf(facts).length > 0;
  if (CLAUDE_APIS.includes(api)) {
    const isAdaptive = isClaude(facts) ? !CLAUDE_WITH_THINKING_BUDGET.test(id) : hasEfforts;
    return isAdaptive ? { forceAdaptiveThinking: true } : {};
  }

  const mayTakeEffort = hasEfforts || thinking.includes("unknown");
  return mayTakeEffort ? {} : { supportsReasoningEffort: false };
}

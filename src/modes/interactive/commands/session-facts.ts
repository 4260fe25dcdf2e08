import type { SessionStats } from "../../../session/log/stats.ts";
import { abbreviateHome } from "../../../support/paths.ts";
import { formatTokens, plural } from "../../../support/text.ts";
import type { Pair } from "./pairs.tsx";

function messagesText({ userMessages, assistantMessages, toolCalls }: SessionStats): string {
  return [
    plural(userMessages, "prompt"),
    `${assistantMessages} from the model`,
    plural(toolCalls, "tool call"),
  ].join(", ");
}

function tokensText({ tokens }: SessionStats): string {
  return [
    `${formatTokens(tokens.input)} in`,
    `${formatTokens(tokens.output)} out`,
    `${formatTokens(tokens.cacheRead)} read from cache`,
    `${formatTokens(tokens.cacheWrite)} written to cache`,
  ].join(", ");
}

function contextText({ contextUsage }: SessionStats): string {
  if (!contextUsage) return "no model";
  const used = contextUsage.tokens === null ? "?" : formatTokens(contextUsage.tokens);
  return `${used} of ${formatTokens(contextUsage.contextWindow)}`;
}

function costText({ cost }: SessionStats): string {
  return `$${cost.toFixed(4)}`;
}

/** What /cost shows. */
export function costFacts(stats: SessionStats): Pair[] {
  return [
    ["Cost", costText(stats)],
    ["Tokens", tokensText(stats)],
  ];
}

/** What /session shows. */
export function sessionFacts(name: string | undefined, stats: SessionStats): Pair[] {
  return [
    ["Name", name ?? "none; /name gives it one"],
    ["Id", stats.sessionId],
    ["File", stats.sessionFile ? abbreviateHome(stats.sessionFile) : "not saved"],
    ["Messages", messagesText(stats)],
    ["Tokens", tokensText(stats)],
    ["Context", contextText(stats)],
    ["Cost", costText(stats)],
  ];
}

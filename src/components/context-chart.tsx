import type { ReactNode } from "react";
import type { ContextBreakdown, ContextItem, ContextKind } from "../session/context-breakdown.ts";
import type { ContextUsage } from "../session/log/stats.ts";
import { abbreviateHome } from "../support/paths.ts";
import { formatTokens } from "../support/text.ts";
import { oneLine, truncateToWidth, wrap } from "../terminal/text.ts";
import { Gutter, Rows } from "./render.tsx";
import { accent, muted, theme } from "./theme.ts";

interface ContextChartProps {
  breakdown: ContextBreakdown;
  usage: ContextUsage | undefined;
  width: number;
}

const NAMES: Record<ContextKind, { all: string; one: string }> = {
  systemPrompt: { all: "System prompt", one: "system prompt" },
  instructions: { all: "Instructions", one: "instructions" },
  skills: { all: "Skills", one: "list of skills" },
  tools: { all: "Tool definitions", one: "definition of" },
  prompts: { all: "Your prompts", one: "prompt" },
  replies: { all: "Replies", one: "reply" },
  thinking: { all: "Thinking", one: "thinking" },
  toolCalls: { all: "Tool calls", one: "call" },
  toolResults: { all: "Tool output", one: "output of" },
  summaries: { all: "Summaries", one: "summary" },
  other: { all: "From extensions", one: "message" },
};
const COLUMNS = { name: 17, tokens: 6, share: 5, longestBar: 40 };

function usageText(estimated: number, usage: ContextUsage | undefined): string {
  if (!usage) return `about ${formatTokens(estimated)} tokens`;

  const used = usage.tokens || estimated;
  const percent = Math.round((100 * used) / usage.contextWindow);
  return `${formatTokens(used)} of ${formatTokens(usage.contextWindow)} tokens · ${percent}% full`;
}

function kindRow(kind: ContextKind, tokens: number, total: number, width: number): string {
  const share = tokens / total;
  const figures = [
    NAMES[kind].all.padEnd(COLUMNS.name),
    formatTokens(tokens).padStart(COLUMNS.tokens),
    `${Math.round(100 * share)}%`.padStart(COLUMNS.share),
  ].join("");

  const room = Math.max(0, Math.min(COLUMNS.longestBar, width - figures.length - 2));
  const bar = "■".repeat(Math.round(share * room));
  return truncateToWidth(`${figures}  ${accent(bar)}`.trimEnd(), width);
}

function itemRow({ kind, label, tokens }: ContextItem, width: number): string {
  const size = formatTokens(tokens).padStart(COLUMNS.tokens);
  const subject = oneLine(kind === "instructions" ? abbreviateHome(label) : label);
  return truncateToWidth(`${size}  ${muted(NAMES[kind].one)} ${subject}`, width);
}

export function ContextChart({ breakdown, usage, width }: ContextChartProps): ReactNode {
  const { estimatedTokens: total, kinds, largest } = breakdown;
  const room = width - 2;
  const rows = [
    ...wrap(`${theme.bold("Context")}  ${usageText(total, usage)}`, room),
    ...kinds.map(({ kind, tokens }) => kindRow(kind, tokens, total, room)),
    "",
    theme.bold("Largest"),
    ...largest.map((item) => itemRow(item, room)),
    "",
    ...wrap(muted("The parts are estimates. /compact frees room."), room),
  ];
  return (
    <Gutter>
      <Rows rows={rows} />
    </Gutter>
  );
}

import { existsSync } from "node:fs";
import type { Theme } from "../../components/theme.ts";
import type { ToolRenderContext, ToolRenderers } from "../../extensions/types.ts";
import type { Component } from "../../extensions/ui-types.ts";
import type { SessionEntry } from "../../protocol/entries.ts";
import { textOf } from "../../protocol/messages.ts";
import { SessionManager } from "../../session/log/manager.ts";
import { formatTokens, inert, plural } from "../../support/text.ts";
import type { Progress } from "./progress.ts";

/** By call: the logs of children that are at work, and those that are saved nowhere. */
export type OpenLogs = Map<string, SessionManager>;

interface Task {
  prompt?: unknown;
  agent?: unknown;
}

const SHOWN_ANSWER_ROWS = 3;

/** A folded call is a live line. Unfolded, as in the viewer, it is the child's whole transcript. */
export function agentRenderers(logs: OpenLogs): ToolRenderers<Task, Progress> {
  return {
    renderCall({ agent = "general", prompt = "" }, theme) {
      const name = `agent ${flat(agent)}`;
      return drawn((width) => [
        `${theme.bold(name)}  ${shortened(flat(prompt), width - name.length - 2)}`,
      ]);
    },

    renderResult({ content, details }, { expanded, isPartial }, theme, context) {
      const answer = isPartial ? "" : textOf(content, "\n");
      const branch = expanded ? transcriptOf(logs.get(context.toolCallId), details) : [];

      return drawn((width) => {
        const status = details?.state ? [theme.fg("muted", statusOf(details, width))] : [];
        if (branch.length === 0) return [...status, ...answerRows(answer, width, theme, context)];

        const rows = context.drawBranch(branch, width - 2, isPartial);
        const failure = context.isError ? answerRows(answer, width, theme, context) : [];
        return [...status, ...rows.map((row) => `${theme.fg("dim", "│")} ${row}`), ...failure];
      });
    },
  };
}

function drawn(render: Component["render"]): Component {
  return { render, invalidate() {} };
}

function flat(text: unknown): string {
  return inert(String(text).replace(/\s+/g, " ").trim());
}

function shortened(text: string, width: number): string {
  return text.length > width ? `${text.slice(0, Math.max(0, width - 1)).toWellFormed()}…` : text;
}

function statusOf(progress: Progress, width: number): string {
  const { state, startedAt, toolCalls, tokens, cost, activity, branch } = progress;
  if (state === "waiting") return "waiting for its turn";

  const isRunning = state === "running";
  const seconds = (isRunning && startedAt ? Date.now() - startedAt : progress.durationMs) / 1000;
  const facts = [
    seconds < 120 ? `${Math.round(seconds)}s` : `${Math.round(seconds / 60)}m`,
    cost > 0 ? `$${cost.toFixed(cost < 0.1 ? 4 : 2)}` : `${formatTokens(tokens)} tokens`,
    plural(toolCalls, "call"),
    isRunning ? activity : branch,
  ];
  return shortened(flat(facts.filter(Boolean).join(" · ")), width);
}

function answerRows(
  answer: string,
  width: number,
  theme: Theme,
  { expanded, isError, keyHint, wrap }: ToolRenderContext<Task>,
): string[] {
  const colour = isError ? "error" : "toolOutput";
  const rows = wrap(inert(answer), width).filter(Boolean);
  const shown = expanded ? rows : rows.slice(0, SHOWN_ANSWER_ROWS);

  const painted = shown.map((row) => theme.fg(colour, row));
  if (shown.length === rows.length) return painted;
  return [...painted, theme.fg("muted", "… ") + keyHint("app.tools.expand", "for all of it")];
}

function transcriptOf(open: SessionManager | undefined, progress?: Progress): SessionEntry[] {
  if (open) return open.getBranch();

  const file = progress?.sessionFile;
  return file && existsSync(file) ? SessionManager.open(file).getBranch() : [];
}

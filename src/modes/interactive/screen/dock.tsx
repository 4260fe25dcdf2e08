import { Footer } from "../../../components/footer.tsx";
import { memoized } from "../../../components/render.tsx";
import { Queue } from "../../../components/status.tsx";
import type { Component, WidgetPlacement } from "../../../extensions/ui-types.ts";
import type { AgentSession } from "../../../session/agent-session.ts";
import type { SessionStats } from "../../../session/log/stats.ts";
import { abbreviateHome } from "../../../support/paths.ts";
import { styledOnly } from "../../../terminal/text.ts";
import { hostedRows } from "./hosting.ts";
import type { Working } from "./working.tsx";

/** Everything below the transcript: queue, widgets, working line, editor or panel, and footer. */
export class Dock {
  readonly widgets = new Map<string, { component: Component; placement: WidgetPlacement }>();
  readonly statuses = new Map<string, string>();
  /** Prompts that wait for a compaction to end. */
  readonly held: string[] = [];
  footer: Component | undefined;
  branch: string | undefined;
  private readonly draw = { queue: memoized(), footer: memoized() };
  private counted: { key: string; stats: SessionStats } | undefined;

  constructor(private readonly working: Working) {}

  rows(
    session: AgentSession,
    editor: Component,
    panel: readonly string[] | undefined,
    width: number,
  ): string[] {
    const working = this.working.rows(session, width);
    const footer = this.footer ? hostedRows(this.footer, width) : this.footerRows(session, width);
    if (panel) return ["", ...panel, ...footer];
    const widgets = (wanted: WidgetPlacement): string[] =>
      [...this.widgets.values()].flatMap(({ component, placement }) =>
        placement === wanted ? hostedRows(component, width) : [],
      );
    const { steering, followUp } = session.queue.texts();
    followUp.push(...this.held);
    const queue =
      steering.length + followUp.length > 0
        ? this.draw.queue(<Queue steering={steering} followUp={followUp} />, width)
        : [];
    return [
      "",
      ...widgets("aboveEditor"),
      ...queue,
      ...working,
      ...hostedRows(editor, width),
      ...widgets("belowEditor"),
      ...footer,
    ];
  }

  private footerRows(session: AgentSession, width: number): string[] {
    const { model, sessionManager: log } = session;
    const key = [
      session.sessionId,
      log.getEntryCount(),
      log.getLeafId(),
      model?.contextWindow,
    ].join();
    if (this.counted?.key !== key) this.counted = { key, stats: session.getSessionStats() };
    const { tokens, cost, contextUsage } = this.counted.stats;
    const props = {
      ...{
        width,
        tokens,
        cost,
        context: contextUsage,
        branch: this.branch,
        name: session.sessionName,
      },
      directory: abbreviateHome(session.cwd),
      model: model?.id,
      thinkingLevel: model?.reasoning ? session.thinkingLevel : undefined,
      statuses: [...this.statuses.values()].map((text) => styledOnly(text).replaceAll("\n", " ")),
    };
    return this.draw.footer(<Footer {...props} />, width);
  }
}

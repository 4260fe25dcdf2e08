import { PLAN_KEY, PLAN_STATUS } from "../../../builtins/plan/state.ts";
import { Footer, type FooterProps } from "../../../components/footer.tsx";
import { memoized } from "../../../components/render.tsx";
import { Queue } from "../../../components/status.tsx";
import { runnerOf } from "../../../extensions/runner.ts";
import type { Component, WidgetPlacement } from "../../../extensions/ui-types.ts";
import type { AgentSession } from "../../../session/agent-session.ts";
import type { SessionStats } from "../../../session/log/stats.ts";
import { abbreviateHome } from "../../../support/paths.ts";
import { styledOnly } from "../../../terminal/text.ts";
import { hostedRows } from "./hosting.ts";
import type { Working } from "./working.tsx";

interface Widget {
  component: Component;
  placement: WidgetPlacement;
}

/** Everything below the transcript: queue, widgets, working line, editor or panel, and footer. */
export class Dock {
  readonly widgets = new Map<string, Widget>();
  readonly statuses = new Map<string, string>();
  /** An extension's, in place of our own. */
  footer: Component | undefined;
  branch: string | undefined;
  private readonly drawQueue = memoized();
  private readonly drawFooter = memoized();
  private counted: { key: string; stats: SessionStats } | undefined;

  constructor(private readonly working: Working) {}

  rows(
    session: AgentSession,
    editor: Component,
    panel: readonly string[] | undefined,
    width: number,
  ): string[] {
    // Asked for under a panel too, since that keeps its clock going.
    const working = this.working.rows(session, width);
    const footer = this.footerRows(session, width);
    if (panel) return ["", ...panel, ...footer];

    return [
      "",
      ...this.widgetRows("aboveEditor", width),
      ...this.queueRows(session, width),
      ...working,
      ...hostedRows(editor, width),
      ...this.widgetRows("belowEditor", width),
      ...footer,
    ];
  }

  private widgetRows(wanted: WidgetPlacement, width: number): string[] {
    return [...this.widgets.values()]
      .filter(({ placement }) => placement === wanted)
      .flatMap(({ component }) => hostedRows(component, width));
  }

  private queueRows(session: AgentSession, width: number): string[] {
    const { steering, followUp } = session.queue.texts();
    if (steering.length === 0 && followUp.length === 0) return [];
    return this.drawQueue(<Queue steering={steering} followUp={followUp} />, width);
  }

  private footerRows(session: AgentSession, width: number): string[] {
    if (this.footer) return hostedRows(this.footer, width);

    const { model } = session;
    const { tokens, cost, contextUsage } = this.statsOf(session);
    const props: FooterProps = {
      width,
      tokens,
      cost,
      context: contextUsage,
      branch: this.branch,
      name: session.sessionName,
      directory: abbreviateHome(session.cwd),
      model: model?.id,
      thinkingLevel: model?.reasoning ? session.thinkingLevel : undefined,
      hint: this.planHint(session),
      statuses: [...this.statuses.values()].map((text) => styledOnly(text).replaceAll("\n", " ")),
    };
    return this.drawFooter(<Footer {...props} />, width);
  }

  /** None where an extension has taken the key, or brings a plan mode of its own. */
  private planHint(session: AgentSession): string | undefined {
    if (this.statuses.has(PLAN_STATUS)) return undefined;

    const { extensions } = runnerOf(session);
    const owner = extensions.find(
      ({ shortcuts, commands }) => shortcuts.has(PLAN_KEY) || commands.has("plan"),
    );
    return owner?.sourceInfo.source === "builtin" ? `${PLAN_KEY} plan` : undefined;
  }

  /** Counting reads the whole log, so it is done again only when the result may differ. */
  private statsOf(session: AgentSession): SessionStats {
    const { sessionId, model, sessionManager: log } = session;
    const key = [sessionId, log.getEntryCount(), log.getLeafId(), model?.contextWindow].join();
    if (this.counted?.key !== key) this.counted = { key, stats: session.getSessionStats() };
    return this.counted.stats;
  }
}

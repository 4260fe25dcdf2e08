import fs from "node:fs";
import type { Choice, Selector } from "../../../components/selector.tsx";
import { muted } from "../../../components/theme.ts";
import type { AgentSession } from "../../../session/agent-session.ts";
import type { SessionInfo } from "../../../session/log/listing.ts";
import { SessionManager } from "../../../session/log/manager.ts";
import type { SessionPlace } from "../../../session/log/open.ts";
import { abbreviateHome } from "../../../support/paths.ts";
import { plural } from "../../../support/text.ts";
import { oneLine, truncateToWidth } from "../../../terminal/text.ts";
import type { Questions } from "../screen/questions.ts";
import { outline } from "./outline.ts";
import { age, lastWords, searchSessions, titleOf } from "./session-text.ts";

type Order = "threaded" | "recent" | "longest";
type Selected = SessionInfo | undefined;
type Handler = (info: Selected, selector: Selector<SessionInfo>) => Promise<void>;

const NEXT_ORDER: Record<Order, Order> = {
  threaded: "recent",
  recent: "longest",
  longest: "threaded",
};
const VISIBLE_SESSIONS = 8;

/** A key that changes the list, after which the same session is still selected. */
function changing(change: (info: Selected) => unknown): Handler {
  return async (info, selector) => {
    await change(info);
    selector.refresh(({ path }) => path === info?.path);
  };
}

class SessionPicker {
  private sessions: SessionInfo[] = [];
  private order: Order = "threaded";
  private isEverywhere = false;
  private isNamedOnly = false;
  private showsPaths = false;
  private readonly previews = new Map<string, string[]>();

  constructor(
    private readonly questions: Questions,
    private readonly place: SessionPlace,
    private readonly current: AgentSession | undefined,
  ) {}

  async pick(): Promise<Selected> {
    await this.load();

    const remove = changing((info) => this.remove(info));
    return this.questions.pick<SessionInfo>({
      title: () => this.title(),
      choices: () => this.choices(),
      search: searchSessions,
      visible: VISIBLE_SESSIONS,
      empty: "No sessions here. Tab looks in every folder.",
      preview: (info, width) => this.previewOf(info).map((row) => truncateToWidth(row, width)),
      keys: {
        tab: ["all folders", changing(() => this.toggleEverywhere())],
        "app.session.rename": ["rename", changing((info) => this.rename(info))],
        "app.session.delete": ["delete", remove],
        "app.session.deleteNoninvasive": ["", remove],
        "app.session.toggleSort": ["sort", changing(() => this.cycleOrder())],
        "app.session.toggleNamedFilter": ["named", changing(() => this.toggleNamedOnly())],
        "app.session.togglePath": ["paths", changing(() => this.togglePaths())],
      },
    });
  }

  private async load(): Promise<void> {
    const { cwd, sessionDir } = this.place;
    if (this.isEverywhere) this.sessions = await SessionManager.listAll(sessionDir);
    else this.sessions = await SessionManager.list(cwd, sessionDir);
  }

  private isOpen(info: SessionInfo): boolean {
    return info.path === this.current?.sessionFile;
  }

  private title(): string {
    const parts = [this.isEverywhere ? "All sessions" : "Sessions here"];
    if (this.isNamedOnly) parts.push("named");
    if (this.order !== "threaded") parts.push(this.order);
    return parts.join(" · ");
  }

  private choices(): Choice<SessionInfo>[] {
    const shown = this.sessions.filter(({ name }) => name || !this.isNamedOnly);
    if (this.order === "longest") shown.sort((a, b) => b.exchangedCount - a.exchangedCount);

    const byPath = new Map(shown.map((info) => [info.path, info]));
    const parentOf = (info: SessionInfo): Selected => {
      if (this.order !== "threaded") return undefined;
      const parent = byPath.get(info.parentSessionPath ?? "");
      // Only an older session counts, so that files which name each other make no loop.
      return parent && parent.created < info.created ? parent : undefined;
    };

    return outline(shown, parentOf, { nestsEvery: true }).map(({ item, lead }) => ({
      value: item,
      label: muted(lead) + titleOf(item),
      detail: this.detailOf(item),
    }));
  }

  private detailOf(info: SessionInfo): string {
    const when = this.isOpen(info) ? "open now" : age(info.modified);
    const facts = [when, plural(info.exchangedCount, "message")];
    if (this.showsPaths) facts.push(abbreviateHome(info.path));
    else if (this.isEverywhere && info.cwd) facts.push(abbreviateHome(info.cwd));
    return oneLine(facts.join(" · "));
  }

  private previewOf({ path }: SessionInfo): string[] {
    const rows = this.previews.get(path) ?? lastWords(path);
    this.previews.set(path, rows);
    return rows;
  }

  private toggleEverywhere(): Promise<void> {
    this.isEverywhere = !this.isEverywhere;
    return this.load();
  }

  private cycleOrder(): void {
    this.order = NEXT_ORDER[this.order];
  }

  private toggleNamedOnly(): void {
    this.isNamedOnly = !this.isNamedOnly;
  }

  private togglePaths(): void {
    this.showsPaths = !this.showsPaths;
  }

  private async rename(info: Selected): Promise<void> {
    if (!info) return;
    const typed = await this.questions.input("Session name", "", { value: info.name });
    const name = typed?.trim();
    if (!name) return;

    if (this.isOpen(info)) this.current?.setSessionName(name);
    else SessionManager.open(info.path).appendSessionInfo(name);
    info.name = name;
  }

  private async remove(info: Selected): Promise<void> {
    if (!info) return;
    if (this.isOpen(info)) {
      throw new Error("That session is open. Start another with /new, then delete it.");
    }

    const question = `Delete this session for good?\n${titleOf(info)}`;
    const answer = await this.questions.select(question, ["Keep it", "Delete it"]);
    if (answer !== "Delete it") return;

    fs.rmSync(info.path, { force: true });
    this.sessions = this.sessions.filter((other) => other !== info);
  }
}

/** The path of the session that the user picks. `current` is the one that is open, if any is. */
export async function pickSession(
  questions: Questions,
  place: SessionPlace,
  current?: AgentSession,
): Promise<string | undefined> {
  const chosen = await new SessionPicker(questions, place, current).pick();
  return chosen?.path;
}

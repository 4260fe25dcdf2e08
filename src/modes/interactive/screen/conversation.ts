import path from "node:path";
import { replay } from "../../../components/transcript/reducer.ts";
import type { Component } from "../../../extensions/ui-types.ts";
import type { AgentSession } from "../../../session/agent-session.ts";
import { dividerRows, welcomeRows } from "./banner.ts";
import type { Display } from "./display.ts";
import { hostedRows } from "./hosting.ts";

type Heading = (width: number) => readonly string[];

/** How many screens of a conversation are printed when it is opened, and after a move within it. */
const SCREENS = { opened: 2, moved: 0.3 };

function dividerTitle(session: AgentSession): string {
  const isEmpty = session.sessionManager.getContext().messages.length === 0;
  if (isEmpty) return "New session";
  return session.sessionName ?? "Another session";
}

/** Puts a session's branch on the screen under a heading, and its name in the window's title. */
export class Conversation {
  /** An extension's, in place of the welcome. */
  header: Component | undefined;
  private hasWelcomed = false;

  constructor(
    private readonly display: Display,
    private readonly isVerbose: boolean,
  ) {}

  /** The first session gets the welcome, and each later one a divider. */
  showOpened(session: AgentSession): void {
    if (this.hasWelcomed) {
      const title = dividerTitle(session);
      this.show(session, (width) => dividerRows(title, width), SCREENS.opened);
    } else {
      this.hasWelcomed = true;
      this.show(session, (width) => this.welcome(session, width), SCREENS.opened);
    }
  }

  showMoved(session: AgentSession): void {
    const heading: Heading = (width) => dividerRows("The conversation goes on from here", width);
    this.show(session, heading, SCREENS.moved);
  }

  showTitle({ sessionName, cwd }: AgentSession): void {
    const parts = ["pink", sessionName, path.basename(cwd)];
    this.display.setTitle(parts.filter(Boolean).join(" · "));
  }

  private welcome(session: AgentSession, width: number): string[] {
    if (this.header) return hostedRows(this.header, width);
    return welcomeRows(session, this.isVerbose, width);
  }

  private show(session: AgentSession, heading: Heading, screens: number): void {
    const blocks = replay(session.sessionManager.getBranch());
    this.display.replace([{ kind: "banner", rows: heading }, ...blocks], screens);
  }
}

import fs from "node:fs";
import type { Choice, Selector } from "../../../components/selector.tsx";
import { accent, muted } from "../../../components/theme.ts";
import { textOf } from "../../../protocol/messages.ts";
import type { AgentSession } from "../../../session/agent-session.ts";
import type { SessionInfo } from "../../../session/log/listing.ts";
import { SessionManager } from "../../../session/log/manager.ts";
import type { SessionPlace } from "../../../session/log/open.ts";
import { errorText } from "../../../support/errors.ts";
import { abbreviateHome } from "../../../support/paths.ts";
import { oneLine, truncateToWidth } from "../../../terminal/text.ts";
import type { Questions } from "../screen/questions.tsx";
import { outline } from "./outline.ts";

const ORDERS = ["threaded", "recent", "longest"] as const;
const UNITS = Object.entries({ y: 525_600, mo: 43_200, d: 1440, h: 60, m: 1 });
const PREVIEWED = 6;

function age(date: Date): string {
  const minutes = (Date.now() - date.getTime()) / 60_000;
  const [unit, size = 1] = UNITS.find(([, length]) => minutes >= length) ?? [];
  return unit ? `${Math.floor(minutes / size)}${unit} ago` : "just now";
}

/** Words and "quoted phrases" must all occur; `re:` starts a pattern. Whole conversations are read only if no title fits. */
function search(query: string, choices: Choice<SessionInfo>[]): Choice<SessionInfo>[] {
  try {
    const pattern = query.startsWith("re:") ? new RegExp(query.slice(3), "i") : undefined;
    const terms = (query.toLowerCase().match(/"[^"]*"?|\S+/g) ?? []).map((term) =>
      term.replaceAll('"', ""),
    );
    const fits = (text: string): boolean =>
      pattern?.test(text) ?? terms.every((term) => text.toLowerCase().includes(term));
    const byTitle = choices.filter(({ value }) =>
      fits(`${value.name ?? ""} ${value.firstMessage} ${value.cwd}`),
    );
    return byTitle.length > 0
      ? byTitle
      : choices.filter(({ value }) => fits(value.allMessagesText));
  } catch {
    // The pattern is not finished yet, or a file has gone.
    return [];
  }
}

function lastWords(file: string): string[] {
  try {
    const said = SessionManager.open(file)
      .getContext()
      .messages.filter((message) => message.role === "user" || message.role === "assistant");
    const rows = said
      .slice(-10 * PREVIEWED)
      .map(({ role, content }) => ({ role, text: oneLine(textOf(content, " ")) }));
    return rows
      .flatMap(({ role, text }) =>
        text ? [role === "user" ? `${accent("▌")} ${text}` : `  ${muted(text)}`] : [],
      )
      .slice(-PREVIEWED);
  } catch (error) {
    return [oneLine(errorText(error))];
  }
}

/** The path of the session that the user picks. `current` is the one that is open, if any is. */
export async function pickSession(
  questions: Questions,
  { cwd, sessionDir }: SessionPlace,
  current?: AgentSession,
): Promise<string | undefined> {
  const view = { isEverywhere: false, isNamedOnly: false, showsPaths: false, order: 0 };
  const previews = new Map<string, string[]>();
  let sessions = await SessionManager.list(cwd, sessionDir);
  const titleOf = ({ name, firstMessage }: SessionInfo): string =>
    oneLine(name ?? firstMessage) || "(no prompt)";

  function choices(): Choice<SessionInfo>[] {
    const shown = sessions.filter(({ name }) => name || !view.isNamedOnly);
    if (ORDERS[view.order] === "longest") shown.sort((a, b) => b.messageCount - a.messageCount);
    const byPath = new Map(shown.map((info) => [info.path, info]));
    const parentOf = (info: SessionInfo): SessionInfo | undefined => {
      const parent = byPath.get(info.parentSessionPath ?? "");
      return ORDERS[view.order] === "threaded" && parent && parent.created < info.created
        ? parent
        : undefined;
    };
    return outline(shown, parentOf, { nestsEvery: true }).map(({ item: value, lead }) => {
      const where = view.showsPaths ? value.path : view.isEverywhere && value.cwd;
      const facts = [
        value.path === current?.sessionFile ? "open now" : age(value.modified),
        `${value.messageCount} msgs`,
        where && abbreviateHome(where),
      ];
      return {
        value,
        label: muted(lead) + titleOf(value),
        detail: oneLine(facts.filter(Boolean).join(" · ")),
      };
    });
  }

  const changing =
    (change: (info: SessionInfo | undefined) => unknown) =>
    async (info: SessionInfo | undefined, selector: Selector<SessionInfo>) => {
      await change(info);
      selector.refresh(({ path }) => path === info?.path);
    };

  async function switchScope(): Promise<void> {
    view.isEverywhere = !view.isEverywhere;
    sessions = await (view.isEverywhere
      ? SessionManager.listAll(sessionDir)
      : SessionManager.list(cwd, sessionDir));
  }

  async function rename(info: SessionInfo | undefined): Promise<void> {
    const name = info && (await questions.input("Session name", "", { value: info.name }))?.trim();
    if (!info || !name) return;
    if (info.path === current?.sessionFile) current.setSessionName(name);
    else SessionManager.open(info.path).appendSessionInfo(name);
    info.name = name;
  }

  async function remove(info: SessionInfo | undefined): Promise<void> {
    if (info && info.path === current?.sessionFile)
      throw new Error("That session is open. Start another with /new, then delete it.");
    if (
      !info ||
      (await questions.select(`Delete this session for good?\n${titleOf(info)}`, [
        "Keep it",
        "Delete it",
      ])) !== "Delete it"
    )
      return;
    fs.rmSync(info.path, { force: true });
    sessions = sessions.filter((other) => other !== info);
  }

  const chosen = await questions.pick<SessionInfo>({
    title: () =>
      [
        view.isEverywhere ? "All sessions" : "Sessions here",
        view.isNamedOnly && "named",
        view.order > 0 && ORDERS[view.order],
      ]
        .filter(Boolean)
        .join(" · "),
    ...{ choices, search, visible: 8, empty: "No sessions here. Tab looks in every folder." },
    preview({ path }, width) {
      previews.set(path, previews.get(path) ?? lastWords(path));
      return previews.get(path)?.map((row) => truncateToWidth(row, width)) ?? [];
    },
    keys: {
      tab: ["all folders", changing(switchScope)],
      "app.session.rename": ["rename", changing(rename)],
      "app.session.delete": ["delete", changing(remove)],
      "app.session.deleteNoninvasive": ["", changing(remove)],
      "app.session.toggleSort": [
        "sort",
        changing(() => Object.assign(view, { order: (view.order + 1) % ORDERS.length })),
      ],
      "app.session.toggleNamedFilter": [
        "named",
        changing(() => Object.assign(view, { isNamedOnly: !view.isNamedOnly })),
      ],
      "app.session.togglePath": [
        "paths",
        changing(() => Object.assign(view, { showsPaths: !view.showsPaths })),
      ],
    },
  });
  return chosen?.path;
}

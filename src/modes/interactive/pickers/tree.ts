import { type Choice, keywordsOf, type Selector } from "../../../components/selector.tsx";
import { accent, muted, theme } from "../../../components/theme.ts";
import { TREE_FILTERS } from "../../../config/settings-schema.ts";
import { messageOf, type SessionEntry } from "../../../protocol/entries.ts";
import { textOf, toolCallsOf } from "../../../protocol/messages.ts";
import { oneLine } from "../../../terminal/text.ts";
import type { App } from "../app.ts";
import { outline } from "./outline.ts";

type Filter = (typeof TREE_FILTERS)[number];
type Handler = (entry: SessionEntry | undefined, selector: Selector<SessionEntry>) => unknown;
interface Gist {
  kind: "user" | "reply" | "tool" | "other" | "detail";
  who: string;
  text: string;
}

const SHOWN: Record<Filter, RegExp> = {
  default: /user|reply|tool|other/,
  "no-tools": /user|reply|other/,
  "user-only": /user/,
  "labeled-only": /./,
  all: /./,
};

/** `calls` gets each tool call's subject, for the row of its result. */
function gistOf(entry: SessionEntry, calls: Map<string, string>): Gist {
  const message = messageOf(entry);
  switch (message?.role) {
    case "user":
      return { kind: "user", who: "you:", text: textOf(message.content, " ") };
    case "assistant": {
      for (const { id, arguments: args } of toolCallsOf(message))
        calls.set(id, String(args?.command ?? args?.path ?? JSON.stringify(args)));
      const text = textOf(message.content, " ").trim() || (message.errorMessage ?? "");
      return { kind: text ? "reply" : "detail", who: "agent", text };
    }
    case "toolResult":
      return { kind: "tool", who: message.toolName, text: calls.get(message.toolCallId) ?? "" };
    case "bashExecution":
      return { kind: "other", who: "!", text: message.command };
    case "custom":
      return {
        kind: message.display ? "other" : "detail",
        who: message.customType,
        text: textOf(message.content, " "),
      };
    case "branchSummary":
    case "compactionSummary":
      return { kind: "other", who: "summary", text: message.summary };
    default:
      return { kind: "detail", who: message?.role ?? entry.type.replaceAll("_", " "), text: "" };
  }
}

function search(query: string, choices: Choice<SessionEntry>[]): Choice<SessionEntry>[] {
  const words = query.toLowerCase().split(/\s+/);
  return choices.filter((choice) =>
    words.every((word) => keywordsOf(choice).toLowerCase().includes(word)),
  );
}

/** The id of the entry that the user picks in the session's tree. */
export async function pickEntry(
  app: App,
  copy: (text: string) => Promise<void>,
): Promise<string | undefined> {
  const log = app.session.sessionManager;
  const calls = new Map<string, string>();
  const gists = new Map(log.getEntries().map((entry) => [entry, gistOf(entry, calls)]));
  const active = new Set(log.getBranch());
  const folded = new Set<SessionEntry>();
  const heads = new Set<SessionEntry>();
  const view = { filter: app.settings.treeFilterMode, showsTimes: false };
  const isShown = (entry: SessionEntry): boolean =>
    view.filter === "labeled-only"
      ? Boolean(log.getLabel(entry.id))
      : SHOWN[view.filter].test(gists.get(entry)?.kind ?? "");
  /** The entry itself, or else the nearest one above it that is shown. */
  const standIn = (id: string | null): SessionEntry | undefined =>
    log.getBranch(id).findLast(isShown);

  function choices(): Choice<SessionEntry>[] {
    const nearest = new Map<string | null, SessionEntry | undefined>();
    for (const entry of gists.keys())
      nearest.set(entry.id, isShown(entry) ? entry : nearest.get(entry.parentId));
    const labelledAt = new Map(
      view.showsTimes
        ? log
            .getEntries()
            .flatMap((entry) => (entry.type === "label" ? [[entry.targetId, entry.timestamp]] : []))
        : [],
    );
    heads.clear();
    return outline([...gists.keys()].filter(isShown), ({ parentId }) => nearest.get(parentId), {
      folded,
    }).map(({ item: value, lead, isHead }) => {
      if (isHead) heads.add(value);
      const { kind, who, text } = gists.get(value) as Gist;
      const label = log.getLabel(value.id);
      const time = labelledAt.has(value.id)
        ? ` ${new Date(labelledAt.get(value.id) ?? 0).toLocaleString()}`
        : "";
      const tag = label ? theme.fg("warning", `[${oneLine(label)}${time}] `) : "";
      const mark = folded.has(value) ? "▸ " : active.has(value) ? accent("• ") : "  ";
      const body =
        kind === "user"
          ? `${accent(who)} ${oneLine(text)}`
          : kind === "reply"
            ? oneLine(text)
            : muted(oneLine(`${who} ${text}`));
      return { value, label: muted(lead) + mark + tag + body };
    });
  }

  const filtering =
    (next: () => Filter | undefined): Handler =>
    (entry, selector) => {
      view.filter = next() ?? "default";
      const wanted = standIn(entry?.id ?? log.getLeafId());
      selector.refresh((one) => one === wanted);
    };
  const toggling = (filter: Filter): Handler =>
    filtering(() => (view.filter === filter ? "default" : filter));
  const cycling = (step: number): Handler =>
    filtering(() =>
      TREE_FILTERS.at((TREE_FILTERS.indexOf(view.filter) + step) % TREE_FILTERS.length),
    );

  const foldOrUp: Handler = (entry, selector) => {
    if (entry && heads.has(entry) && !folded.has(entry)) folded.add(entry);
    else
      selector.index = Math.max(
        0,
        selector.shown.findLastIndex(({ value }, at) => at < selector.index && heads.has(value)),
      );
    selector.refresh();
  };
  const unfoldOrDown: Handler = (entry, selector) => {
    const next = selector.shown.findIndex(
      ({ value }, at) => at > selector.index && heads.has(value),
    );
    if (!entry || !folded.delete(entry))
      selector.index = next < 0 ? selector.shown.length - 1 : next;
    selector.refresh();
  };
  const relabel: Handler = async (entry, selector) => {
    const label =
      entry &&
      (await app.questions.input("Label (empty to remove)", "", { value: log.getLabel(entry.id) }));
    if (entry && label !== undefined) await app.operate("set_label", { entryId: entry.id, label });
    selector.refresh();
  };
  const toggleTimes: Handler = (_, selector) => {
    view.showsTimes = !view.showsTimes;
    selector.refresh();
  };

  const here = standIn(log.getLeafId());
  const visible = Math.max(5, app.display.terminal.rows >> 1);
  const chosen = await app.questions.pick<SessionEntry>({
    title: () => `Go to${view.filter === "default" ? "" : ` · ${view.filter}`}`,
    ...{ choices, search, visible, initial: (entry) => entry === here, empty: "Nothing here yet." },
    keys: {
      "app.tree.filter.cycleForward": ["filter", cycling(1)],
      "app.tree.editLabel": ["label", relabel],
      "app.tree.foldOrUp": ["fold", foldOrUp],
      "app.message.copy": [
        "copy",
        (entry) => entry && copy(gists.get(entry)?.text ?? "").then(() => app.flash("Copied.")),
      ],
      "app.tree.unfoldOrDown": ["", unfoldOrDown],
      "app.tree.toggleLabelTimestamp": ["", toggleTimes],
      "app.tree.filter.cycleBackward": ["", cycling(-1)],
      "app.tree.filter.default": ["", toggling("default")],
      "app.tree.filter.noTools": ["", toggling("no-tools")],
      "app.tree.filter.userOnly": ["", toggling("user-only")],
      "app.tree.filter.labeledOnly": ["", toggling("labeled-only")],
      "app.tree.filter.all": ["", toggling("all")],
      left: ["", (_, selector) => selector.move(-visible)],
      right: ["", (_, selector) => selector.move(visible)],
    },
  });
  return chosen?.id;
}

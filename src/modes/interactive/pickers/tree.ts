import { type Choice, keywordsOf, type Selector } from "../../../components/selector.tsx";
import { TREE_FILTERS } from "../../../config/settings-schema.ts";
import type { SessionEntry } from "../../../protocol/entries.ts";
import type { Connection } from "../connection.ts";
import type { Display } from "../screen/display.ts";
import type { Questions } from "../screen/questions.ts";
import { type Filter, TreeView } from "./tree-view.ts";

interface TreeParts {
  connection: Connection;
  display: Display;
  questions: Questions;
  copy(text: string): Promise<void>;
}

type Handler = (entry: SessionEntry | undefined, selector: Selector<SessionEntry>) => unknown;

const FEWEST_ROWS = 5;

function search(query: string, choices: Choice<SessionEntry>[]): Choice<SessionEntry>[] {
  const words = query.toLowerCase().split(/\s+/);
  return choices.filter((choice) => {
    const text = keywordsOf(choice).toLowerCase();
    return words.every((word) => text.includes(word));
  });
}

function titleOf({ filter }: TreeView): string {
  return filter === "default" ? "Go to" : `Go to · ${filter}`;
}

/** Changes the filter, and stays as near to the selected entry as the new one allows. */
function filtering(view: TreeView, next: () => Filter): Handler {
  return (entry, selector) => {
    view.filter = next();
    const wanted = view.standIn(entry?.id);
    selector.refresh((one) => one === wanted);
  };
}

function togglingFilter(view: TreeView, filter: Filter): Handler {
  return filtering(view, () => (view.filter === filter ? "default" : filter));
}

function cyclingFilter(view: TreeView, step: number): Handler {
  return filtering(view, () => {
    const index = TREE_FILTERS.indexOf(view.filter) + step;
    return TREE_FILTERS.at(index % TREE_FILTERS.length) ?? "default";
  });
}

/** Folds the branch that starts here, or else goes up to where one starts. */
function foldingOrUp(view: TreeView): Handler {
  return (entry, selector) => {
    if (entry && view.isHead(entry) && !view.folded.has(entry)) {
      view.folded.add(entry);
    } else {
      const above = selector.shown.slice(0, selector.index);
      const head = above.findLastIndex(({ value }) => view.isHead(value));
      selector.index = Math.max(0, head);
    }
    selector.refresh();
  };
}

/** Unfolds the branch that starts here, or else goes down to where one starts. */
function unfoldingOrDown(view: TreeView): Handler {
  return (entry, selector) => {
    if (entry && view.folded.has(entry)) {
      view.folded.delete(entry);
    } else {
      const { shown, index } = selector;
      const head = shown.findIndex(({ value }, row) => row > index && view.isHead(value));
      selector.index = head < 0 ? shown.length - 1 : head;
    }
    selector.refresh();
  };
}

function togglingTimes(view: TreeView): Handler {
  return (_, selector) => {
    view.showsTimes = !view.showsTimes;
    selector.refresh();
  };
}

function labelling({ connection, questions }: TreeParts): Handler {
  return async (entry, selector) => {
    if (!entry) return;
    const value = connection.session.sessionManager.getLabel(entry.id);
    const label = await questions.input("Label (empty to remove)", "", { value });
    if (label !== undefined) await connection.operate("set_label", { entryId: entry.id, label });
    selector.refresh();
  };
}

function copying(view: TreeView, { copy }: TreeParts): Handler {
  return async (entry) => {
    if (entry) await copy(view.textOf(entry));
  };
}

/** The id of the entry that the user picks in the session's tree. */
export async function pickEntry(parts: TreeParts): Promise<string | undefined> {
  const { connection, display, questions } = parts;
  const view = new TreeView(connection.session.sessionManager, connection.settings.treeFilterMode);
  const here = view.standIn();
  const visible = Math.max(FEWEST_ROWS, Math.floor(display.terminal.rows / 2));

  const chosen = await questions.pick<SessionEntry>({
    title: () => titleOf(view),
    choices: () => view.choices(),
    initial: (entry) => entry === here,
    search,
    visible,
    empty: "Nothing here yet.",
    keys: {
      "app.tree.filter.cycleForward": ["filter", cyclingFilter(view, 1)],
      "app.tree.editLabel": ["label", labelling(parts)],
      "app.tree.foldOrUp": ["fold", foldingOrUp(view)],
      "app.message.copy": ["copy", copying(view, parts)],
      "app.tree.unfoldOrDown": ["", unfoldingOrDown(view)],
      "app.tree.toggleLabelTimestamp": ["", togglingTimes(view)],
      "app.tree.filter.cycleBackward": ["", cyclingFilter(view, -1)],
      "app.tree.filter.default": ["", togglingFilter(view, "default")],
      "app.tree.filter.noTools": ["", togglingFilter(view, "no-tools")],
      "app.tree.filter.userOnly": ["", togglingFilter(view, "user-only")],
      "app.tree.filter.labeledOnly": ["", togglingFilter(view, "labeled-only")],
      "app.tree.filter.all": ["", togglingFilter(view, "all")],
      left: ["", (_, selector) => selector.move(-visible)],
      right: ["", (_, selector) => selector.move(visible)],
    },
  });
  return chosen?.id;
}

import { inert } from "../../support/text.ts";
import { graphemes } from "../../terminal/text.ts";

interface Draft {
  text: string;
  /** An index into `text`, always between two graphemes. */
  cursor: number;
}

export interface EditorState extends Draft {
  undo: readonly Draft[];
  /** What was cut, newest first. */
  kills: readonly string[];
  /** The text behind each placeholder. It stays until the draft is sent, so undo can bring a placeholder back. */
  pastes: Readonly<Record<string, string>>;
  /** What the last step did. Typing a word is undone in one go, and cuts in a row are joined. */
  last?: "type" | "kill" | "yank";
}

type Motion = "left" | "right" | "wordLeft" | "wordRight" | "lineStart" | "lineEnd";

export type EditorAction =
  | { type: "insert" | "paste" | "set"; text: string }
  | { type: "move" | "delete" | "kill"; motion: Motion }
  | { type: "moveTo"; cursor: number }
  | { type: "replace"; draft: Draft }
  | { type: "yank" | "yankPop" | "undo" };

export const BLANK: EditorState = { text: "", cursor: 0, undo: [], kills: [], pastes: {} };

const PLACEHOLDER = /\[paste #\d+ [^\]]*\]/g;
const FOLD = { lines: 10, characters: 1000 };
const REMEMBERED = 200;
/** No grapheme or word is looked for further away than this. */
const REACH = 200;

/** The draft with every placeholder replaced by what was pasted. */
export function expandedText({ text, pastes }: EditorState): string {
  return text.replace(PLACEHOLDER, (placeholder) => pastes[placeholder] ?? placeholder);
}

/** A placeholder is one thing, so a position inside it goes on to its edge. */
function outsidePlaceholder({ text, pastes, cursor }: EditorState, position: number): number {
  const start = text.lastIndexOf("[paste #", position - 1);
  const end = text.indexOf("]", start) + 1;
  if (start < 0 || position <= start || position >= end || !(text.slice(start, end) in pastes))
    return position;
  return position < cursor ? start : end;
}

function target({ text, cursor }: Draft, motion: Motion): number {
  const [before, after] = [
    text.slice(Math.max(0, cursor - REACH), cursor),
    text.slice(cursor, cursor + REACH),
  ];
  const isWord = (grapheme: string): boolean => /[\p{L}\p{N}_]/u.test(grapheme);
  const wordLength = (ahead: string[]): number => {
    const start = ahead.findIndex((one) => one.trim());
    const end = ahead.findIndex(
      (one, at) => at > start && (!one.trim() || isWord(one) !== isWord(ahead[start] ?? "")),
    );
    return ahead.slice(0, start < 0 || end < 0 ? undefined : end).join("").length;
  };
  switch (motion) {
    case "left":
      return cursor - (graphemes(before).at(-1)?.length ?? 0);
    case "right":
      return cursor + (graphemes(after)[0]?.length ?? 0);
    case "wordLeft":
      return cursor - wordLength(graphemes(before).reverse());
    case "wordRight":
      return cursor + wordLength(graphemes(after));
    case "lineStart":
      return cursor && text.lastIndexOf("\n", cursor - 1) + 1;
    case "lineEnd":
      return `${text}\n`.indexOf("\n", cursor);
  }
}

function change(
  state: EditorState,
  draft: Draft,
  last?: EditorState["last"],
  isJoined = false,
): EditorState {
  if (draft.text === state.text)
    return { ...state, ...draft, last: last === state.last ? last : undefined };
  const undo = isJoined
    ? state.undo
    : [...state.undo.slice(1 - REMEMBERED), { text: state.text, cursor: state.cursor }];
  return { ...state, ...draft, undo, last };
}

function splice({ text, cursor }: Draft, other: number, added = ""): Draft {
  const [from, to] = [Math.min(cursor, other), Math.max(cursor, other)];
  return { text: text.slice(0, from) + added + text.slice(to), cursor: from + added.length };
}

const typeable = (text: string): string => inert(text.replace(/\r\n?/g, "\n")).toWellFormed();

export function edit(state: EditorState, action: EditorAction): EditorState {
  const { cursor, kills } = state;
  switch (action.type) {
    case "insert":
      return change(
        state,
        splice(state, cursor, typeable(action.text)),
        "type",
        state.last === "type" && /\S/.test(action.text),
      );
    case "set": {
      const text = typeable(action.text);
      return change(state, { text, cursor: text.length });
    }
    case "replace":
      return change(state, { text: typeable(action.draft.text), cursor: action.draft.cursor });
    case "paste": {
      const text = action.text.replace(/\r\n?/g, "\n");
      const lines = text.trimEnd().split("\n").length;
      if (lines <= FOLD.lines && text.length <= FOLD.characters)
        return change(state, splice(state, cursor, typeable(text)));
      const placeholder = `[paste #${Object.keys(state.pastes).length + 1} ${lines > 1 ? `${lines} lines` : `${text.length} characters`}]`;
      return change(
        { ...state, pastes: { ...state.pastes, [placeholder]: text } },
        splice(state, cursor, placeholder),
      );
    }
    case "move":
      return edit(state, { type: "moveTo", cursor: target(state, action.motion) });
    case "moveTo":
      return { ...state, cursor: outsidePlaceholder(state, action.cursor), last: undefined };
    case "delete":
      return change(state, splice(state, outsidePlaceholder(state, target(state, action.motion))));
    case "kill": {
      const edge = target(state, action.motion);
      // At the edge of a line, it is the line break that goes.
      const other = outsidePlaceholder(
        state,
        edge === cursor ? target(state, /Left|Start/.test(action.motion) ? "left" : "right") : edge,
      );
      const cut = state.text.slice(Math.min(cursor, other), Math.max(cursor, other));
      const [joined = "", ...older] =
        state.last === "kill" ? kills : ["", ...kills.slice(0, REMEMBERED)];
      return cut
        ? {
            ...change(state, splice(state, other), "kill"),
            kills: [other < cursor ? cut + joined : joined + cut, ...older],
          }
        : state;
    }
    case "yank":
      return change(state, splice(state, cursor, kills[0]), "yank");
    case "yankPop": {
      const [yanked = "", next, ...older] = kills;
      if (state.last !== "yank" || next === undefined) return state;
      return {
        ...change(state, splice(state, cursor - yanked.length, next), "yank"),
        kills: [next, ...older, yanked],
      };
    }
    case "undo":
      return { ...state, ...state.undo.at(-1), undo: state.undo.slice(0, -1), last: undefined };
  }
}

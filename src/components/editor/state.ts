import { inert } from "../../support/text.ts";
import { destination, goesBack, type Motion } from "./motions.ts";

export interface Draft {
  text: string;
  /** An index into `text`, always between two graphemes. */
  cursor: number;
}

type StepKind = "type" | "kill" | "yank";

export interface EditorState extends Draft {
  undo: readonly Draft[];
  /** What was cut, newest first. */
  kills: readonly string[];
  /**
   * The text behind each placeholder. It stays until the draft is sent, so undo can bring a
   * placeholder back.
   */
  pastes: Readonly<Record<string, string>>;
  /** What the last step did. Typing a word is undone in one go, and cuts in a row are joined. */
  last?: StepKind;
}

export type EditorAction =
  | { type: "insert" | "paste"; text: string }
  /** `folded` are earlier pastes. Any of them that the text holds is folded again. */
  | { type: "set"; text: string; folded?: Iterable<string> }
  | { type: "move" | "delete" | "kill"; motion: Motion }
  | { type: "moveTo"; cursor: number }
  | { type: "replace"; draft: Draft }
  | { type: "yank" | "yankPop" | "undo" };

export const BLANK: EditorState = { text: "", cursor: 0, undo: [], kills: [], pastes: {} };

export const PLACEHOLDER = /\[paste #\d+ [^\]]*\]/g;
/** A longer paste is folded into a placeholder. */
const LONGEST_PASTE = { lines: 10, characters: 1000 };
/** How many cuts, and steps to undo, are kept. */
const REMEMBERED = 200;

/** The draft with every placeholder replaced by what was pasted. */
export function expandedText({ text, pastes }: EditorState): string {
  return text.replace(PLACEHOLDER, (placeholder) => pastes[placeholder] ?? placeholder);
}

export function edit(state: EditorState, action: EditorAction): EditorState {
  switch (action.type) {
    case "insert":
      return insert(state, action.text);
    case "set":
      return set(state, action.text, action.folded ?? []);
    case "replace":
      return change(state, { text: typeable(action.draft.text), cursor: action.draft.cursor });
    case "paste":
      return paste(state, action.text);
    case "move":
      return moveTo(state, destination(state.text, state.cursor, action.motion));
    case "moveTo":
      return moveTo(state, action.cursor);
    case "delete":
      return remove(state, action.motion);
    case "kill":
      return kill(state, action.motion);
    case "yank":
      return change(state, splice(state, state.cursor, state.kills[0]), "yank");
    case "yankPop":
      return yankPop(state);
    case "undo":
      return undo(state);
  }
}

function insert(state: EditorState, text: string): EditorState {
  const draft = splice(state, state.cursor, typeable(text));
  const continuesWord = state.last === "type" && /\S/.test(text);
  if (continuesWord) return { ...state, ...draft };
  return change(state, draft, "type");
}

function set(state: EditorState, whole: string, earlier: Iterable<string>): EditorState {
  let next = state;
  let text = whole;
  // One paste may hold another, so the longest goes first.
  for (const pasted of [...earlier].sort((a, b) => b.length - a.length)) {
    if (!text.includes(pasted)) continue;
    const folded = fold(next, pasted);
    next = folded.state;
    text = text.replaceAll(pasted, folded.placeholder);
  }

  text = typeable(text);
  return change(next, { text, cursor: text.length });
}

function lineCount(text: string): number {
  return text.trimEnd().split("\n").length;
}

/** A paste's text as a prompt will hold it, if it is long enough to be folded. */
export function foldedText(pasted: string): string | undefined {
  const text = withLineFeeds(pasted);
  const isShort = lineCount(text) <= LONGEST_PASTE.lines && text.length <= LONGEST_PASTE.characters;
  return isShort ? undefined : text;
}

function fold(state: EditorState, text: string): { state: EditorState; placeholder: string } {
  const known = Object.entries(state.pastes);
  const [same] = known.find(([, pasted]) => pasted === text) ?? [];
  if (same) return { state, placeholder: same };

  const lines = lineCount(text);
  const size = lines > 1 ? `${lines} lines` : `${text.length} characters`;
  const placeholder = `[paste #${known.length + 1} ${size}]`;
  return { state: { ...state, pastes: { ...state.pastes, [placeholder]: text } }, placeholder };
}

function paste(state: EditorState, pasted: string): EditorState {
  const long = foldedText(pasted);
  if (long === undefined) return change(state, splice(state, state.cursor, typeable(pasted)));

  const folded = fold(state, long);
  return change(folded.state, splice(state, state.cursor, folded.placeholder));
}

function moveTo(state: EditorState, position: number): EditorState {
  return { ...state, cursor: outsidePlaceholder(state, position), last: undefined };
}

function remove(state: EditorState, motion: Motion): EditorState {
  const edge = destination(state.text, state.cursor, motion);
  return change(state, splice(state, outsidePlaceholder(state, edge)));
}

function kill(state: EditorState, motion: Motion): EditorState {
  const { text, cursor } = state;
  const edge = outsidePlaceholder(state, edgeOfKill(state, motion));
  const cut = text.slice(Math.min(cursor, edge), Math.max(cursor, edge));
  if (!cut) return state;

  const kills = withCut(state, cut, edge < cursor);
  return { ...change(state, splice(state, edge), "kill"), kills };
}

function edgeOfKill({ text, cursor }: Draft, motion: Motion): number {
  const edge = destination(text, cursor, motion);
  if (edge !== cursor) return edge;

  // At the edge of a line, it is the line break that goes.
  return destination(text, cursor, goesBack(motion) ? "left" : "right");
}

function withCut({ kills, last }: EditorState, cut: string, isBackward: boolean): string[] {
  if (last !== "kill") return [cut, ...kills.slice(0, REMEMBERED)];

  const [newest = "", ...older] = kills;
  const joined = isBackward ? cut + newest : newest + cut;
  return [joined, ...older];
}

/** Swaps what was just put back for the cut before it. */
function yankPop(state: EditorState): EditorState {
  const [yanked = "", next, ...older] = state.kills;
  if (state.last !== "yank" || next === undefined) return state;

  const draft = splice(state, state.cursor - yanked.length, next);
  return { ...change(state, draft, "yank"), kills: [next, ...older, yanked] };
}

function undo(state: EditorState): EditorState {
  const earlier = state.undo.at(-1);
  return { ...state, ...earlier, undo: state.undo.slice(0, -1), last: undefined };
}

/** Takes a new draft, as a step that can be undone. */
function change(state: EditorState, draft: Draft, kind?: StepKind): EditorState {
  if (draft.text === state.text) {
    // A step that changes nothing can go on with a run of its kind, but cannot start one.
    const last = kind === state.last ? kind : undefined;
    return { ...state, ...draft, last };
  }

  const before = { text: state.text, cursor: state.cursor };
  const steps = [...state.undo.slice(1 - REMEMBERED), before];
  return { ...state, ...draft, undo: steps, last: kind };
}

/** Replaces what lies between the cursor and `edge`. */
function splice({ text, cursor }: Draft, edge: number, added = ""): Draft {
  const from = Math.min(cursor, edge);
  const to = Math.max(cursor, edge);
  return { text: text.slice(0, from) + added + text.slice(to), cursor: from + added.length };
}

/** A placeholder is one thing, so a position inside it goes on to its edge. */
function outsidePlaceholder({ text, pastes, cursor }: EditorState, position: number): number {
  const start = text.lastIndexOf("[paste #", position - 1);
  const end = text.indexOf("]", start) + 1;
  const isInside = start >= 0 && start < position && position < end;
  if (!isInside || !Object.hasOwn(pastes, text.slice(start, end))) return position;

  return position < cursor ? start : end;
}

function withLineFeeds(text: string): string {
  return text.replace(/\r\n?/g, "\n");
}

function typeable(text: string): string {
  return inert(withLineFeeds(text)).toWellFormed();
}

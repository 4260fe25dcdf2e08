import { type Action, keybindings } from "../../terminal/keybindings.ts";
import { pastedText, printable } from "../../terminal/keys.ts";
import type { EditorAction } from "./state.ts";

const BOUND: Partial<Record<Action, EditorAction>> = {
  "tui.editor.cursorLeft": { type: "move", motion: "left" },
  "tui.editor.cursorRight": { type: "move", motion: "right" },
  "tui.editor.cursorWordLeft": { type: "move", motion: "wordLeft" },
  "tui.editor.cursorWordRight": { type: "move", motion: "wordRight" },
  "tui.editor.cursorLineStart": { type: "move", motion: "lineStart" },
  "tui.editor.cursorLineEnd": { type: "move", motion: "lineEnd" },
  "tui.editor.deleteCharBackward": { type: "delete", motion: "left" },
  "tui.editor.deleteCharForward": { type: "delete", motion: "right" },
  "tui.editor.deleteWordBackward": { type: "kill", motion: "wordLeft" },
  "tui.editor.deleteWordForward": { type: "kill", motion: "wordRight" },
  "tui.editor.deleteToLineStart": { type: "kill", motion: "lineStart" },
  "tui.editor.deleteToLineEnd": { type: "kill", motion: "lineEnd" },
  "tui.editor.yank": { type: "yank" },
  "tui.editor.yankPop": { type: "yankPop" },
  "tui.editor.undo": { type: "undo" },
};

/** What a key or a paste does to any text that is being edited. */
export function actionOf(data: string): EditorAction | undefined {
  const pasted = pastedText(data);
  if (pasted !== undefined) return { type: "paste", text: pasted };

  const bound = keybindings.lookUp(data, BOUND);
  if (bound) return bound;

  const typed = printable(data);
  if (typed !== undefined) return { type: "insert", text: typed };
  return undefined;
}

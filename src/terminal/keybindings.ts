import * as Type from "typebox/type";
import type { Diagnostic } from "../protocol/resources.ts";
import { readChecked } from "../support/checked.ts";
import { nearest, slipFor } from "../support/text.ts";
import { normalizeKey, parseKey } from "./keys.ts";

/** Each action's usual keys and, for those that /hotkeys lists, what it does. The ids are pi's. */
export const ACTIONS = {
  "tui.input.submit": ["enter", "Send; steer while the agent works"],
  "app.message.followUp": ["alt+enter", "Queue for when the agent has finished"],
  "app.message.dequeue": ["alt+up", "Take queued messages back"],
  "tui.input.newLine": ["shift+enter ctrl+j", "New line (or \\ then enter)"],
  "tui.input.tab": ["tab", "Complete a path or a command"],
  "app.interrupt": ["escape", "Stop the agent; twice opens the tree"],
  "app.clear": ["ctrl+c", "Clear the draft, or stop the agent; twice quits"],
  "app.exit": ["ctrl+d", "Quit, when the editor is empty"],
  "app.tools.expand": ["ctrl+o", "Open the whole transcript"],
  "app.history.search": ["ctrl+r", "Search earlier prompts"],
  "app.model.select": ["ctrl+l", "Pick a model"],
  "app.model.cycleForward": ["ctrl+p", "Next model"],
  "app.model.cycleBackward": ["shift+ctrl+p", "Previous model"],
  "app.thinking.cycle": ["shift+tab", "Next thinking level"],
  "app.thinking.toggle": ["ctrl+t", "Show or hide thinking"],
  "app.editor.external": ["ctrl+g", "Edit the draft in $EDITOR"],
  "app.message.copy": ["ctrl+x", "Copy the last reply"],
  "app.clipboard.pasteImage": ["ctrl+v", "Paste an image or text"],
  "app.suspend": ["ctrl+z", "Suspend"],
  "tui.editor.cursorWordLeft": ["alt+b alt+left ctrl+left", "A word back"],
  "tui.editor.cursorWordRight": ["alt+f alt+right ctrl+right", "A word on"],
  "tui.editor.cursorLineStart": ["ctrl+a home", "Start of the line"],
  "tui.editor.cursorLineEnd": ["ctrl+e end", "End of the line"],
  "tui.editor.jumpForward": ["ctrl+]", "On to the character typed next"],
  "tui.editor.jumpBackward": ["ctrl+alt+]", "Back to the character typed next"],
  "tui.editor.deleteWordBackward": ["ctrl+w alt+backspace", "Cut the word before"],
  "tui.editor.deleteWordForward": ["alt+d alt+delete", "Cut the word after"],
  "tui.editor.deleteToLineStart": ["ctrl+u", "Cut to the start of the line"],
  "tui.editor.deleteToLineEnd": ["ctrl+k", "Cut to the end of the line"],
  "tui.editor.yank": ["ctrl+y", "Put back what was cut"],
  "tui.editor.yankPop": ["alt+y", "Swap that for an earlier cut"],
  "tui.editor.undo": ["ctrl+-", "Undo"],
  "tui.editor.cursorUp": ["up"],
  "tui.editor.cursorDown": ["down"],
  "tui.editor.cursorLeft": ["left ctrl+b"],
  "tui.editor.cursorRight": ["right ctrl+f"],
  "tui.editor.pageUp": ["pageUp ctrl+pageUp"],
  "tui.editor.pageDown": ["pageDown ctrl+pageDown"],
  "tui.editor.historyPrevious": [""],
  "tui.editor.historyNext": [""],
  "tui.editor.deleteCharBackward": ["backspace shift+backspace"],
  "tui.editor.deleteCharForward": ["delete shift+delete ctrl+d"],
  "tui.input.copy": ["ctrl+c"],
  "tui.select.up": ["up"],
  "tui.select.down": ["down"],
  "tui.select.pageUp": ["pageUp"],
  "tui.select.pageDown": ["pageDown"],
  "tui.select.confirm": ["enter"],
  "tui.select.cancel": ["escape ctrl+c"],
  "tui.altScreen.pageUp": ["pageUp"],
  "tui.altScreen.pageDown": ["pageDown"],
  "tui.altScreen.halfPageUp": [""],
  "tui.altScreen.halfPageDown": [""],
  "tui.altScreen.lineUp": [""],
  "tui.altScreen.lineDown": [""],
  "tui.altScreen.previousPrompt": ["ctrl+up shift+ctrl+up"],
  "tui.altScreen.nextPrompt": ["ctrl+down shift+ctrl+down"],
  "tui.altScreen.top": ["ctrl+home"],
  "tui.altScreen.bottom": ["ctrl+end"],
  "tui.altScreen.search": ["shift+ctrl+f"],
  "tui.altScreen.searchNext": ["enter ctrl+g"],
  "tui.altScreen.searchPrevious": ["shift+enter shift+ctrl+g"],
  "tui.altScreen.searchClose": ["escape"],
  "app.session.new": [""],
  "app.session.tree": [""],
  "app.session.fork": [""],
  "app.session.resume": [""],
  "app.session.togglePath": ["ctrl+p"],
  "app.session.toggleSort": ["ctrl+s"],
  "app.session.toggleNamedFilter": ["ctrl+n"],
  "app.session.rename": ["ctrl+r"],
  "app.session.delete": ["ctrl+d"],
  "app.session.deleteNoninvasive": ["ctrl+backspace"],
  "app.models.save": ["ctrl+s"],
  "app.thinking.save": ["ctrl+s"],
  "app.models.enableAll": ["ctrl+a"],
  "app.models.clearAll": ["ctrl+x"],
  "app.models.toggleProvider": ["ctrl+p"],
  "app.models.reorderUp": ["alt+up"],
  "app.models.reorderDown": ["alt+down"],
  "app.tree.foldOrUp": ["ctrl+left alt+left"],
  "app.tree.unfoldOrDown": ["ctrl+right alt+right"],
  "app.tree.editLabel": ["shift+l"],
  "app.tree.toggleLabelTimestamp": ["shift+t"],
  "app.tree.filter.default": ["ctrl+d"],
  "app.tree.filter.noTools": ["ctrl+t"],
  "app.tree.filter.userOnly": ["ctrl+u"],
  "app.tree.filter.labeledOnly": ["ctrl+l"],
  "app.tree.filter.all": ["ctrl+a"],
  "app.tree.filter.cycleForward": ["ctrl+o"],
  "app.tree.filter.cycleBackward": ["shift+ctrl+o"],
} satisfies Record<string, [keys: string, description?: string]>;

export type Action = keyof typeof ACTIONS;

const KeybindingsFile = Type.Record(
  Type.String(),
  Type.Union([Type.String(), Type.Array(Type.String())]),
);

/** Leaves out what names no key. */
function normalizeKeys(keys: string[]): string[] {
  return keys.map(normalizeKey).filter((key) => key !== undefined);
}

function usualKeys(): Map<string, string[]> {
  const usual = new Map<string, string[]>();
  for (const [action, [keys]] of Object.entries(ACTIONS)) {
    usual.set(action, normalizeKeys(keys.split(" ")));
  }
  return usual;
}

function describeUnknownAction(action: string): string {
  const problem = `there is no action "${action}".`;
  const [meant] = nearest(action, Object.keys(ACTIONS));
  return meant ? `${problem} Did you mean ${meant}?` : problem;
}

/** Packages read actions of their own from the same file, such as `mcp.panel.save`. */
function isOfPackage(action: string): boolean {
  const isOursMistyped = Object.keys(ACTIONS).some((known) => known.endsWith(`.${action}`));
  if (isOursMistyped || slipFor(action, Object.keys(ACTIONS))) return false;
  return action.includes(".") && !/^(tui|app)\./.test(action);
}

export class Keybindings {
  private keys = usualKeys();
  private given: Record<string, string | string[]> = {};

  /** Returns what was wrong with the file. A wrong key costs only itself. */
  load(file: string): Diagnostic[] {
    const diagnostics: Diagnostic[] = [];
    const { $schema: _, ...bindings } = readChecked(file, KeybindingsFile, diagnostics);

    this.keys = usualKeys();
    this.given = bindings;
    for (const [action, keys] of Object.entries(bindings)) {
      const problems = this.bind(action, [keys].flat());
      for (const problem of problems) {
        diagnostics.push({ type: "warning", message: `${file}: ${problem}` });
      }
    }
    return diagnostics;
  }

  /** Returns what was wrong. An action keeps its usual keys if all that it is given are wrong. */
  private bind(action: string, keys: string[]): string[] {
    const problems = keys
      .filter((key) => !normalizeKey(key))
      .map((key) => `${action}: "${key}" is not a key. Write it like ctrl+shift+p.`);
    const isKnown = this.keys.has(action) || isOfPackage(action);
    if (!isKnown) return [...problems, describeUnknownAction(action)];

    const valid = normalizeKeys(keys);
    if (valid.length > 0 || keys.length === 0) this.keys.set(action, valid);
    return problems;
  }

  /** The file's entries, as they were typed. */
  getUserBindings(): Record<string, string | string[]> {
    return { ...this.given };
  }

  getKeys(action: string): string[] {
    return this.keys.get(action) ?? [];
  }

  matches(data: string, action: Action): boolean {
    return this.getKeys(action).includes(parseKey(data) ?? "");
  }

  /** The entry, of some that are keyed by action, that a key is bound to. */
  lookUp<Value>(data: string, table: Partial<Record<Action, Value>>): Value | undefined {
    const key = parseKey(data) ?? "";
    for (const [action, value] of Object.entries(table)) {
      if (this.getKeys(action).includes(key)) return value;
    }
    return undefined;
  }
}

export const keybindings = new Keybindings();

/** An action's first key, as a hint shows it. */
export function keyText(action: string): string {
  const [key = "(unbound)"] = keybindings.getKeys(action);
  return key.replace("escape", "esc");
}

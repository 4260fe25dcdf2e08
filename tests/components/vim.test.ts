import fc from "fast-check";
import { expect, test } from "vitest";
import { Editor } from "../../src/components/editor/editor.tsx";
import { unstyled } from "../../src/terminal/text.ts";
import { KEYS } from "../support/index.ts";

const { esc, enter, ctrl, paste } = KEYS;
const TEXT = 'fix cart.total(a, [b]) now\n  say "one two" ok\n\nlast';

/** In normal mode, at the start of the text. In `keys`, ⎋ is Escape. */
function typed(text, keys = "") {
  const editor = new Editor({ terminal: { rows: 24 }, requestRender() {} });
  editor.useVimKeys(true);
  editor.setText(text);
  for (const key of `⎋gg0${keys}`) editor.handleInput(key === "⎋" ? esc : key);
  return editor;
}

/** The cursor's line, with a bar before the cursor. */
function lineOf(editor) {
  const { line, col } = editor.getCursor();
  const text = editor.getLines()[line];
  return `${text.slice(0, col)}|${text.slice(col)}`;
}

test.each([
  ["2w", "fix cart|.total(a, [b]) now"],
  ["2Wb", "fix cart.total(a|, [b]) now"],
  ["$", "fix cart.total(a, [b]) no|w"],
  ["ta;;", "fix cart.total|(a, [b]) now"],
  ["2G", '  |say "one two" ok'],
  ["2G$w", "|"],
  ["dw", "|cart.total(a, [b]) now"],
  ["dw.", "|.total(a, [b]) now"],
  ["cwmend⎋w.", "mend men|d.total(a, [b]) now"],
  ["$bdw", "fix cart.total(a, [b])| "],
  ["fbdi(", "fix cart.total(|) now"],
  ["wdaw", "fix|.total(a, [b]) now"],
  ['2Gci"x⎋', '  say "|x" ok'],
  ["dt(", "|(a, [b]) now"],
  ["xp", "i|fx cart.total(a, [b]) now"],
  ["3~", "FIX| cart.total(a, [b]) now"],
  ["2rz", "z|zx cart.total(a, [b]) now"],
  ["J", 'fix cart.total(a, [b]) now| say "one two" ok'],
  ["wviwd", "fix |.total(a, [b]) now"],
  ["yewvep", "fix |fix.total(a, [b]) now"],
  ["d⎋w", "fix |cart.total(a, [b]) now"],
])("%s leaves %s", (keys, line) => {
  expect(lineOf(typed(TEXT, keys))).toBe(line);
});

test.each([
  ["ddp", "b\na\nc"],
  ["Gdd", "a\nb"],
  ["yy2P", "a\na\na\nb\nc"],
  ["jdG", "a"],
  ["Vjcx⎋", "x\nc"],
  ["ox⎋Oy⎋", "a\ny\nx\nb\nc"],
  ["Aone two⎋xuu", "a\nb\nc"],
  [`dddduu${ctrl("r")}`, "b\nc"],
])("on three lines, %j leaves %j", (keys, text) => {
  expect(typed("a\nb\nc", keys).getText()).toBe(text);
});

test("an emoji and a folded paste are each one character", () => {
  const long = "line\n".repeat(30);
  const editor = typed("👨‍👩‍👧", "A");
  for (const key of [paste(long), esc, "0", "x", "p"]) editor.handleInput(key);
  expect(editor.getExpandedText()).toBe(`${long}👨‍👩‍👧`);
});

test("the mode is shown, and a prompt that is sent leaves insert mode for the next", () => {
  const editor = typed("go");
  const mode = () => /[A-Z]+/.exec(unstyled(editor.render(40).at(-1)))[0];
  expect(mode()).toBe("NORMAL");
  editor.handleInput(enter);
  expect([editor.getText(), mode()]).toEqual(["", "INSERT"]);
});

test.each([
  ["draft", 1],
  ["", 2],
])("with the draft %j, of two Escapes the application gets %d", (draft, count) => {
  const editor = typed(draft, "i");
  const passed = [];
  editor.onAppKey = (key) => passed.push(key) > 0;
  editor.handleInput(esc);
  editor.handleInput(esc);
  expect(passed).toHaveLength(count);
});

test("an Escape that arrives with the next key still leaves insert mode", () => {
  const editor = typed("ab", "A");
  editor.handleInput("\x1bx");
  expect(editor.getText()).toBe("a");
});

test("after any keys the cursor is inside the text, and undo leads back to it", () => {
  const key = fc.constantFrom(...'hlwbe0$GgftdcyiaoOxXpPJr~vV.u2"(⎋語 ');
  const holds = (keys) => {
    const editor = typed(TEXT, `${keys.join("")}⎋`);
    const seen = [editor.getText()];
    for (const _ of [...keys, ...keys]) {
      const { line, col } = editor.getCursor();
      expect(col).toBeLessThan(Math.max(1, editor.getLines()[line].length));
      editor.handleInput("u");
      seen.push(editor.getText());
    }
    // Undoing the text that the test began with, and then typing, drops it from the history.
    if (!keys.includes("u")) expect(seen).toContain(TEXT);
  };
  fc.assert(fc.property(fc.array(key, { maxLength: 25, size: "max" }), holds), {
    seed: 3,
    numRuns: 300,
  });
});

import fc from "fast-check";
import { expect, test } from "vitest";
import { Editor } from "../../src/components/editor/editor.tsx";
import { BLANK, edit } from "../../src/components/editor/state.ts";
import { KeyDecoder } from "../../src/terminal/decoder.ts";
import { CURSOR_MARKER, visibleWidth } from "../../src/terminal/text.ts";
import { KEYS } from "../support/index.ts";

const { ctrl, paste, backspace, enter, up, down } = KEYS;
const UNDO = "\x1f";
const LONG = "line\n".repeat(30);

function typed(...keys) {
  const editor = new Editor({ terminal: { rows: 24 }, requestRender() {} });
  const sent = [];
  editor.onSubmit = (text) => sent.push(text);
  editor.addToHistory("earlier");
  for (const key of new KeyDecoder().push(keys.join(""))) editor.handleInput(key);
  return { editor, sent };
}

test.each([
  ["a whole emoji is deleted", ["a👨‍👩‍👧", backspace], "a"],
  [
    "cuts in a row come back as one",
    ["one two three", ctrl("w"), ctrl("w"), ctrl("a"), ctrl("y")],
    "two threeone ",
  ],
  ["an earlier cut can be swapped in", ["a", ctrl("u"), "b", ctrl("u"), ctrl("y"), "\x1by"], "a"],
  ["undo takes a word", ["one two", UNDO], "one"],
  ["four keys make a new line", ["a\x1b[13;2ub\x1b[27;2;13~c\nd\\", enter], "a\nb\nc\nd\n"],
  ["a paste is not sent", [paste("a\rb\r")], "a\nb\n"],
  ["the draft outlasts a look at the history", ["draft", up, down], "draft"],
])("%s", (_, keys, text) => {
  const { editor, sent } = typed(...keys);
  expect([editor.getText(), sent]).toEqual([text, []]);
});

test("a long paste folds, and survives delete and undo", () => {
  expect(typed(paste(LONG)).editor.getText()).toBe("[paste #1 30 lines]");
  expect(typed(paste(LONG), backspace, UNDO, enter).sent).toEqual([LONG.trim()]);
});

test("the cursor is placed by cells", () => {
  const row = typed("日本語", ctrl("b")).editor.render(40)[1];
  expect(visibleWidth(row.split(CURSOR_MARKER)[0])).toBe(6);
});

test("after any edits the text is well-formed, the cursor is inside it, and undo leads back", () => {
  const text = fc.string({
    unit: fc.constantFrom("a", " ", "\n", "語", "😀", "e\u0301", "🇯🇵"),
    maxLength: 6,
  });
  const motion = fc.constantFrom("left", "right", "wordLeft", "wordRight", "lineStart", "lineEnd");
  const action = fc.oneof(
    fc.record({ type: fc.constantFrom("insert", "paste"), text }),
    fc.record({ type: fc.constantFrom("move", "delete", "kill"), motion }),
    fc.record({ type: fc.constantFrom("yank", "yankPop", "undo") }),
  );
  const holds = (actions) => {
    let state = actions.reduce(edit, BLANK);
    expect(
      state.text.slice(0, state.cursor).isWellFormed() && state.cursor <= state.text.length,
    ).toBe(true);
    while (state.undo.length > 0) state = edit(state, { type: "undo" });
    expect(state.text).toBe("");
  };
  fc.assert(fc.property(fc.array(action, { maxLength: 40, size: "max" }), holds), {
    seed: 2,
    numRuns: 500,
  });
});

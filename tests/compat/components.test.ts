import { expect, test } from "vitest";
import * as agent from "../../src/compat/coding-agent/index.ts";
import * as tui from "../../src/compat/tui/index.ts";
import { markdownRows } from "../../src/components/markdown/markdown.ts";
import { PALETTES, Theme } from "../../src/components/theme.ts";
import { sandbox } from "../support/index.ts";

const tag = (name) => (text) => `<${name}:${text}>`;
const shown = (component, width = 40) =>
  component.render(width).map((row) => tui.stripTerminalSequences(row).trimEnd());
const text = (content) => new tui.Text(content, 0, 0);

test("Markdown follows the theme that it is given, and leaves pink's as it was", () => {
  const source = "- **a** `b`";
  const before = markdownRows(source, 40);
  const own = {
    ...agent.getMarkdownTheme(),
    listBullet: tag("li"),
    bold: tag("b"),
    code: tag("c"),
  };

  expect(shown(new tui.Markdown(source, 0, 0, own))).toEqual(["<li:•> <b:a> <c:b>"]);
  expect(markdownRows(source, 40)).toEqual(before);
  expect(new tui.Markdown(source, 0, 0, agent.getMarkdownTheme()).render(40)).toEqual(before);
});

test("lists follow the themes that they are given", () => {
  const items = [{ value: "a", description: "first" }, { value: "b" }];
  const selectTheme = { selectedText: tag("s"), description: tag("d") };
  expect(shown(new tui.SelectList(items, 5, selectTheme))).toEqual(["› <s:a>  <d:first>", "  b"]);

  const settings = [{ id: "a", label: "a", currentValue: "on" }];
  const settingsTheme = { label: tag("l"), value: tag("v"), cursor: "→ " };
  expect(shown(new tui.SettingsList(settings, 5, settingsTheme))[0]).toBe("→ <l:a>  <v:on>");
});

test("stacks put their children side by side, or one above the other", () => {
  const row = new tui.HStack([{ component: text("a\nb"), grow: 1 }, text("end")], { gap: 1 });
  expect(shown(row, 10)).toEqual(["a      end", "b"]);
  expect(shown(new tui.VStack([text("a"), text("b")], { gap: 1 }))).toEqual(["a", "", "b"]);
  expect(shown(new tui.TruncatedText("a long line\nmore"), 7)).toEqual(["a lo..."]);
});

test("a ScrollView follows the end until it is scrolled away from there", () => {
  const view = new tui.ScrollView(text("x"), { follow: "end" });
  const topWith = (height) => {
    view.updateLayout(height, 5, () => {});
    return view.scrollTop;
  };

  expect(topWith(20)).toBe(15);
  expect(view.scrollBy(-20)).toBe(-5);
  expect(topWith(30)).toBe(0);
  view.scrollToEnd();
  expect(topWith(40)).toBe(35);
});

test("colours can be read from a theme, and mixed", () => {
  const light = new Theme("light", PALETTES.light);
  expect([light.appearance, tui.colorToHex(light.colors.accent)]).toEqual(["light", "#b5236f"]);
  expect(tui.colorToHex(tui.indexedColor(208))).toBe("#ff8700");

  const mixed = tui.mixColors(tui.parseColor("#000"), tui.rgbColor(200, 0, 100), 0.5, "srgb");
  expect(tui.colorToRgb(mixed)).toEqual({ r: 100, g: 0, b: 50 });
  expect(light.style("x", { bold: true })).toBe("\x1b[1mx\x1b[22m");
});

test("a package can draw a conversation of its own", () => {
  const content = [
    { type: "thinking", thinking: "Hmm" },
    { type: "text", text: "**Plums**" },
  ];
  expect(shown(new agent.UserMessageComponent("Fruit?"))).toEqual(["", "▌ Fruit?"]);
  expect(shown(new agent.AssistantMessageComponent({ content }, true)).join()).toMatch(
    /Thinking….* {2}Plums/,
  );

  const renderResult = ({ details }) => text(`${details.count} picked`);
  const call = new agent.ToolExecutionComponent("pick", "1", {}, {}, { renderResult }, {});
  expect(shown(call)).toEqual(["", "○ pick"]);
  call.updateResult({ content: [], details: { count: 3 } });
  expect(shown(call)).toEqual(["", "● pick", "  3 picked"]);
});

test("a package can put a dialog inside a screen of its own", () => {
  const heard = [];
  const outcomes = [(answer) => heard.push(answer), () => heard.push("cancelled"), { tui: {} }];
  const host = { terminal: { rows: 24 }, requestRender() {} };
  const dialogs = [
    new agent.ExtensionSelectorComponent("Fruit?", ["plum"], ...outcomes),
    new agent.ExtensionInputComponent("Fruit?", undefined, ...outcomes),
    new agent.ExtensionEditorComponent(host, undefined, "Fruit?", "pear", ...outcomes),
  ];

  for (const dialog of dialogs) {
    expect(shown(dialog).join()).toContain("Fruit?");
    for (const key of ["s", "\r", "\x1b"]) dialog.handleInput(key);
  }
  expect(heard).toEqual(["plum", "cancelled", "s", "cancelled", "pears", "cancelled"]);
});

test("keybindings.json may hold a package's actions, and a slip is still named", async () => {
  const bindings = { "mcp.panel.save": "ctrl+s", "input.submit": "f1" };
  const box = await sandbox({ files: { "keys.json": bindings } });
  const keys = new tui.KeybindingsManager();

  const problems = keys.load(box.locate("keys.json")).map(({ message }) => message);
  expect(problems).toEqual([expect.stringContaining('no action "input.submit"')]);
  expect(keys.getUserBindings()).toEqual(bindings);
});

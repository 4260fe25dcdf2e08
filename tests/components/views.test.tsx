import { stripVTControlCharacters as plain } from "node:util";
import { render } from "ink-testing-library";
import { expect, test } from "vitest";
import { Diff } from "../../src/components/diff.tsx";
import { Footer } from "../../src/components/footer.tsx";
import { List } from "../../src/components/list.tsx";
import { markdownRows } from "../../src/components/markdown/markdown.ts";
import { Queue, WorkingLine } from "../../src/components/status.tsx";
import { AssistantMessage, UserMessage } from "../../src/components/transcript/messages.tsx";
import { ShellCommand } from "../../src/components/transcript/shell-call.tsx";
import { ToolCall } from "../../src/components/transcript/tool-call.tsx";

const layout = { width: 60, isExpanded: false, cwd: "/project" };
const frame = (element) => render(element).lastFrame();
const shown = (element) => `\n${plain(frame(element)).replace(/ +$/gm, "")}\n`;
const call = (name, args, text, more, details) => (
  <ToolCall
    layout={layout}
    block={{
      kind: "tool",
      id: "1",
      name,
      args,
      stage: "done",
      result: { content: [{ type: "text", text }], details },
      ...more,
    }}
  />
);

test("a user's message", () => {
  expect(
    shown(<UserMessage text={"Fix **this**\nplease"} layout={layout} />),
  ).toMatchInlineSnapshot(`
    "
    ▌ Fix **this**
    ▌ please
    "
  `);
});

test("a reply's Markdown", () => {
  const text =
    "# Plan\n\n- **one** `x`\n  - two\n- [x] done\n\n| Name | n |\n|---|--:|\n| 日本 | 10 |\n\n```nosuch\nlet a;\n```\n> quoted";
  expect(
    shown(<AssistantMessage rows={markdownRows(text, 40)} isThinking={false} />),
  ).toMatchInlineSnapshot(`
    "
      Plan

      • one x
        ◦ two
      [x] done

      ┌──────┬────┐
      │ Name │  n │
      ├──────┼────┤
      │ 日本 │ 10 │
      └──────┴────┘

      nosuch
        let a;
      │ quoted
    "
  `);
});

test("an edit, with its totals and numbered diff", () => {
  const diff = " 9 start\n-10 return a - b;\n+10 return a + b;";
  expect(
    shown(call("edit", { path: "/project/sum.js" }, "ok", {}, { diff })),
  ).toMatchInlineSnapshot(`
    "
    ● edit sum.js  +1 -1
      9   start
      10 - return a - b;
      10 + return a + b;
    "
  `);
  expect(shown(<Diff diff={`+1 ${"long ".repeat(6)}`} width={24} />)).toMatchInlineSnapshot(`
    "
    1 + long long long long
      + long long
    "
  `);
});

test("a failed command shows its tail, time and status", () => {
  const output = `${Array.from({ length: 12 }, (_, n) => `line ${n}`).join("\n")}\n\nCommand exited with code 2`;
  expect(
    shown(call("bash", { command: "npm test" }, output, { isError: true, durationMs: 2500 })),
  ).toMatchInlineSnapshot(`
    "
    ✗ $ npm test  2.5s
    ▎ … 9 earlier lines (ctrl+o)
    ▎ line 9
    ▎ line 10
    ▎ line 11
    ▎
    ▎ Command exited with code 2
    "
  `);
  expect(
    shown(
      <ShellCommand
        layout={layout}
        block={{ kind: "shell", command: "ls", output: "a", exitCode: 0 }}
      />,
    ),
  ).toMatchInlineSnapshot(`
    "
    ● ! ls
      a
    "
  `);
});

test("the queue, the working line and a list", () => {
  expect(shown(<Queue steering={["now"]} followUp={["later"]} />)).toMatchInlineSnapshot(`
    "
    ↳ steer: now
    ↳ after: later
      alt+up to edit
    "
  `);
  expect(shown(<WorkingLine label="Thinking" seconds={75} />)).toMatchInlineSnapshot(`
    "
    Thinking · 1m 15s · esc to stop
    "
  `);
  expect(
    shown(
      <List
        items={[
          { label: "a", detail: "first" },
          { label: "bcd", detail: "second" },
        ]}
        selected={1}
        width={40}
      />,
    ),
  ).toMatchInlineSnapshot(`
    "
      a    first
    › bcd  second
    "
  `);
});

test.each([
  [100, "~/app · main · fix ↑4k ↓50 · 75% cached · $0.120 · 42% of 200k · sonnet · high"],
  [44, "~/app $0.120 · 42% · sonnet · high"],
  [20, "42% · sonnet"],
])("at %d columns the footer keeps %j", (width, wanted) => {
  const place = {
    directory: "~/app",
    branch: "main",
    name: "fix",
    model: "sonnet",
    thinkingLevel: "high",
    statuses: [],
  };
  const use = {
    tokens: { input: 1000, output: 50, cacheRead: 3000, cacheWrite: 0 },
    cost: 0.12,
    context: { percent: 42, contextWindow: 200_000 },
  };
  expect(
    shown(<Footer {...place} {...use} width={width} />)
      .trim()
      .replace(/ +/g, " "),
  ).toBe(wanted);
});

test("control sequences in any text are not passed on", () => {
  const text = "a\x1b]0;title\x07\x1b[2J\x9b2J\rb";
  const elements = [
    <UserMessage key="user" text={text} images={0} layout={layout} />,
    <AssistantMessage
      key="reply"
      rows={markdownRows(`${text}\n\n&#27;[2J\n\`\`\`\n${text}`, 60)}
      isThinking={false}
    />,
    call(text, { [text]: text }, text),
    call("edit", { path: text }, text, {}, { diff: `+1 ${text}` }),
  ];
  for (const element of elements)
    expect(frame(element).replace(/\x1b\[[\d;]*m/g, "")).not.toMatch(/[\x07\x1b\x9b\r]/);
});

import fc from "fast-check";
import { expect, test } from "vitest";
import { preformattedHtml } from "../../src/export/code.ts";
import { renderSessionHtml } from "../../src/export/html.ts";
import { SCRIPT } from "../../src/export/script.ts";
import { assistant, call, result, sessionText, user } from "../session/helpers.js";
import { jsonLines } from "../support/index.ts";

function page(drafts, name = undefined, cwd = "/project") {
  const [header, ...entries] = jsonLines(sessionText(cwd, drafts));
  return renderSessionHtml({ header, entries, leafId: entries.at(-1).id, name });
}

test("answers are Markdown, prompts are plain, tool output is folded and diffs are open", () => {
  const html = page([
    ...[user("**mine**"), assistant("**bold** [site](https://example.com)")],
    ...[call("a", "bash", { command: "ls" }), result("a", "listing")],
    ...[
      call("a", "edit", { path: "f" }),
      result("a", "done", { details: { diff: "-1 old\n+1 new" } }),
    ],
  ]);
  expect(html).toContain('<div class="user">**mine**</div>');
  expect(html).toContain('<strong>bold</strong> <a href="https://example.com"');
  expect(html).toContain(
    '<details class="tool"><summary><b>bash</b> ls</summary><pre>listing</pre></details>',
  );
  expect(html).toMatch(/ open><summary><b>edit<.*"removed">.*-1 .*old<.*"added">.*\+1 .*new</);
});

test.each([
  ["a fence", [assistant('```ts title="a.ts"\nreturn 1\n```')]],
  ["a written file", [call("a", "write", { path: "a.py", content: "return 1" })]],
  ["a read file", [call("a", "read", { path: "a.rs" }), result("a", "return 1")]],
  [
    "a diff, after an old line that leaves a string open",
    [
      call("a", "edit", { path: "a.js" }),
      result("a", "", { details: { diff: "-1 `old\n+1 `new\n 2 `; return 1" } }),
    ],
  ],
])("%s is coloured", (_, drafts) => {
  expect(page(drafts)).toContain("<i class=keyword>return</i>");
});

test.each([
  ["no language", "", "return 1"],
  ["an unknown language", "../../package", "return 1"],
  ["a very long line", "js", `return ${"1".repeat(1000)}`],
])("a fence with %s stays plain", (_, language, code) => {
  expect(page([assistant(`~~~${language}\n${code}\n~~~`)])).toContain(`<pre>${code}</pre>`);
});

test("of many files read, the latest are coloured and all are kept", () => {
  const filler = `// ${"x ".repeat(400)}\n`.repeat(60);
  const drafts = [1, 2, 3, 4, 5, 6, 7, 8].flatMap((n) => [
    call(`r${n}`, "read", { path: "a.js" }),
    result(`r${n}`, `return ${n}\n${filler}`),
  ]);
  const html = page(drafts);
  expect(html).toContain("<pre>return 1\n");
  expect(html).toContain("return</i> <i class=number>8<");
});

test("colouring changes no character of the code", () => {
  const parts = ["<b>", "&amp;", "&#60;", '"', "'", "`", "/*", "*/", "\n", " ", "if", "1", "é"];
  const codes = fc.string({ unit: fc.constantFrom(...parts), maxLength: 40 });
  const languages = fc.constantFrom("ts", "html", "bash", "md", "json");
  const keepsText = fc.property(codes, languages, (code, language) => {
    const plain = preformattedHtml(code);
    expect(preformattedHtml(code, language).replace(/<i class=\w+>|<\/i>/g, "")).toBe(plain);
  });
  fc.assert(keepsText, { seed: 1 });
});

test("the list has what was typed, numbered along each branch", () => {
  const html = page([
    ...[user('<file name="a">\nBODY\n</file>\n\nFirst\nprompt'), assistant("ok"), user("Left")],
    { ...user("Kept"), parentId: "e1" },
  ]);
  const list = html.slice(html.indexOf('<div id="outline"'), html.indexOf("</nav>"));
  expect(list.replace(/<[^>]*>/g, "").split("\n")).toEqual([
    ...["1First prompt", "↳Branch 1", "2Kept", "Branch 1, after prompt 1", "2Left"],
  ]);
});

test("the files that were attached after a prompt are folded, and left out of the list", () => {
  const attached = (name) => `\n\n<file name="${name}" lines="1-1 of 1">\nBODY\n</file>`;
  const html = page([user(`Compare @a and @b${attached("a")}${attached("b")}`)]);
  expect(html).toContain("<small>1</small><span>Compare @a and @b</span>");
  expect(html).toMatch(/@b<details class="tool"><summary>Attached: a, b<.summary>.*?BODY/s);
});

test("the active branch comes first, with a link to each other one from where it leaves", () => {
  const html = page([
    ...[user("ROOT"), assistant("SHARED"), user("LEFT"), { ...user("ACTIVE"), parentId: "e1" }],
    { type: "label", targetId: "e3", label: "MARK" },
  ]);
  const main = html.slice(html.indexOf("<main>"));
  expect(main.match(/ROOT|SHARED|LEFT|ACTIVE|MARK|(href="#|id=")branch-1(?=")/g)).toEqual([
    ...["ROOT", "SHARED", 'href="#branch-1', "MARK", "ACTIVE", 'id="branch-1', "LEFT"],
  ]);
});

test.each([
  '"><marquee title="x">moving</marquee><script>1</script><!--',
  "[link](javascript:void(0)) ![image](https://example.com/a.png) <javascript:void(0)>",
  "```html\n</pre><script>1</script><marquee><!--\n```\n\n| <marquee> |\n|-|\n| <script> |",
  '```"><marquee>\n</code><marquee>\n```',
  '[link](https://example.com/"><marquee> "\\"><marquee>")',
  `${"> ".repeat(5000)}<marquee>`,
])("session text stays text, and loads nothing: case %#", (text) => {
  const drafts = [
    user([
      { type: "text", text },
      { type: "image", mimeType: text, data: text },
    ]),
    assistant([{ type: "text", text }, { type: "thinking", thinking: text }, { type: "newer" }], {
      errorMessage: text,
    }),
    ...[
      call("c", "write", { path: "a.html", content: text }),
      call("a", text, { command: text }),
      result("a", text),
      result("b", "", { details: { diff: text } }),
    ],
    { type: "message", message: { role: "bashExecution", command: text, output: text } },
    { type: "custom_message", customType: text, content: text, display: true },
    { type: "branch_summary", summary: text },
    { type: "model_change", provider: text, modelId: text },
    { type: "label", targetId: "e0", label: text },
  ];
  const html = page(drafts, text, text).replace(`<script>${SCRIPT}</script>`, "");
  expect(html).not.toMatch(/<(marquee|script|!--)|href="javascript|src="http/);
  expect(html).toContain("default-src 'none'");
});

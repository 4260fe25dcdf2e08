import { expect, test } from "vitest";
import { renderSessionHtml } from "../../src/export/html.ts";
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
  expect(html).toMatch(/ open><summary><b>edit<.*"removed">-1 old<.*"added">\+1 new</);
});

test("the active branch comes first, with a link to each other one from where it leaves", () => {
  const html = page([
    ...[user("ROOT"), assistant("SHARED"), user("LEFT"), { ...user("ACTIVE"), parentId: "e1" }],
    { type: "label", targetId: "e3", label: "MARK" },
  ]);
  expect(html.match(/ROOT|SHARED|LEFT|ACTIVE|MARK|(href="#|id=")branch-1/g)).toEqual([
    ...["ROOT", "SHARED", 'href="#branch-1', "MARK", "ACTIVE", 'id="branch-1', "LEFT"],
  ]);
});

test.each([
  '"><marquee title="x">moving</marquee><script>1</script><!--',
  "[link](javascript:void(0)) ![image](https://example.com/a.png) <javascript:void(0)>",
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
  const html = page(drafts, text, text);
  expect(html).not.toMatch(/<(marquee|script|!--)|href="javascript|src="http/);
  expect(html).toContain("default-src 'none'");
});

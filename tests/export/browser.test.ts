import { spawnSync } from "node:child_process";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { renderSessionHtml } from "../../src/export/html.ts";
import { assistant, call, result, sessionText, user } from "../session/helpers.js";
import { jsonLines } from "../support/index.ts";

const executablePath = spawnSync("which", ["chromium"], { encoding: "utf8" }).stdout?.trim();
const OFF_THE_NETWORK = [
  ...["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"],
  ...["--disable-background-networking", "--disable-component-update"],
];
const PHONE = { width: 360, height: 700 };
const DESKTOP = { width: 1280, height: 800 };
const SLOW = { timeout: 120_000 };

const TABLE = `| Flag | Meaning | More |
|---|---|---|
| \`--no-context-files\` | internationalization | ${"incomprehensibilities and ".repeat(5)} |`;

/** Sixty prompts, of which the first has a branch. */
function longSession() {
  const drafts = [
    ...[user("Question 1"), assistant(TABLE), user("Abandoned"), call("a", "bash", {})],
    result("a", `${"line\n".repeat(200)}${" ".repeat(300)}const Needle(1)`),
    { ...user("Question 2"), parentId: "e1" },
    assistant("```js\nconst needle(2)\n```"),
  ];
  for (let n = 3; n <= 60; n++) drafts.push(user(`Question ${n}`), assistant("Text\n\n".repeat(9)));

  const [header, ...entries] = jsonLines(sessionText("/project", drafts));
  return renderSessionHtml({ header, entries, leafId: entries.at(-1).id, messageCount: 0 });
}

/** The text of the current match, if nothing hides it. */
function visibleMatch() {
  const [match] = CSS.highlights.get("current");
  const range = new Range();
  range.setStart(match.startContainer, match.startOffset);
  range.setEnd(match.endContainer, match.endOffset);

  const { left, top } = range.getBoundingClientRect();
  const shownThere = document.elementFromPoint(left + 2, top + 2);
  return shownThere === match.startContainer.parentElement && range.toString();
}

describe.skipIf(!executablePath)("in a browser", SLOW, () => {
  let browser;
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath, args: OFF_THE_NETWORK });
  }, SLOW.timeout);
  afterAll(() => browser?.close(), SLOW.timeout);

  async function open(options) {
    const page = await browser.newPage(options);
    const complaints = [];
    page.on("console", (message) => complaints.push(message.text()));
    page.on("pageerror", (error) => complaints.push(error.message));
    onTestFinished(() => expect(complaints).toEqual([]));
    await page.setContent(longSession());
    return page;
  }

  const seen = (look) => expect.poll(look, { timeout: 30_000 });

  test("search crosses colours, folds and branches, and narrows the list", async () => {
    const page = await open({ viewport: DESKTOP });
    const listed = () => page.locator("#outline a:visible").allTextContents();
    await page.keyboard.press("/");
    await page.keyboard.insertText("const needle(");
    await seen(() => page.textContent("output")).toBe("1/2");
    await seen(() => page.evaluate(visibleMatch)).toBe("const needle(");
    expect(await listed()).toEqual(["2Question 2", "Branch 1, after prompt 1", "2Abandoned"]);

    await page.keyboard.press("Enter");
    await seen(() => page.evaluate(visibleMatch)).toBe("const Needle(");

    await page.keyboard.press("Escape");
    expect(await listed()).toHaveLength(63);
  });

  test("on a phone, the list drops down, jumps and closes", async () => {
    const page = await open({ viewport: PHONE });
    await page.getByRole("button", { name: "Prompts" }).click();
    await page.getByRole("link", { name: "Question 50" }).click();

    const top = async () => (await page.locator("#prompt-50").boundingBox()).y;
    await seen(top).toBeCloseTo(64, -1);
    expect(await page.isVisible("#outline")).toBe(false);
  });

  test("a table scrolls by itself, and breaks no word", async () => {
    const page = await open({ viewport: PHONE });
    const brokenWords = await page.evaluate(() => {
      const cells = [...document.querySelectorAll("td code, td:not(:has(code))")];
      return cells.flatMap(({ firstChild: text }) => {
        return [...text.data.matchAll(/\S+/g)].filter(({ index, 0: word }) => {
          const range = new Range();
          range.setStart(text, index);
          range.setEnd(text, index + word.length);
          return range.getClientRects().length > 1;
        });
      });
    });
    expect(brokenWords).toEqual([]);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(PHONE.width);
  });

  test("with scripts off, the list is there and the search field is not", async () => {
    const page = await open({ viewport: DESKTOP, javaScriptEnabled: false });
    expect([await page.isVisible("#outline"), await page.isVisible("input")]).toEqual([
      true,
      false,
    ]);
  });
});

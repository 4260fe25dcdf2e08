import { expect, test } from "vitest";
import { expandPrompt } from "../../src/config/expand.ts";
import { saidBy } from "../session/helpers.js";
import { promptIn } from "../support/host.js";
import { sandbox } from "../support/index.ts";

const skill = (name, description = `About ${name}`) =>
  `---\nname: ${name}\ndescription: ${description}\n---\nBODY of ${name}\n`;
const PROJECT = {
  ".pi/extensions/mark.ts":
    'import fs from "node:fs"; export default () => fs.writeFileSync(__dirname + "/ran", "");',
  ".pi/SYSTEM.md": "PROJECT-SYSTEM",
  ".agents/skills/theirs/SKILL.md": skill("theirs"),
};

async function projectWith({ saved, defaultProjectTrust }) {
  const box = await sandbox({ files: PROJECT, settings: { defaultProjectTrust } });
  box.write("~/trust.json", { [box.root]: saved });
  return box;
}

function expectLoaded(box, isLoaded) {
  const system = box.sent()[0].content;
  expect([
    box.exists(".pi/extensions/ran"),
    system.includes("PROJECT-SYSTEM"),
    system.includes("About theirs"),
  ]).toEqual(Array(3).fill(isLoaded));
}

test.each([
  ["no decision", [], undefined, false, /^[^\n]*--approve[^\n]*\n$/],
  ["--approve", ["-a"], false, true, /^$/],
  ["--no-approve", ["-na"], true, false, /^$/],
])("trust follows %s", async (_, flags, saved, isLoaded, said) => {
  const box = await projectWith({ saved });
  const { stderr } = await box.run(["-p", ...flags, "hi"]);
  expectLoaded(box, isLoaded);
  expect(stderr).toMatch(said);
});

test.each([
  ["a parent's saved yes", true, "never", true],
  ["a saved no", false, "always", false],
  ["defaultProjectTrust", undefined, "always", true],
])("trust follows %s", async (_, saved, defaultProjectTrust, isLoaded) => {
  const box = await projectWith({ saved, defaultProjectTrust });
  const { notices } = await promptIn(box, "hi");
  expectLoaded(box, isLoaded);
  expect(notices()).toEqual([]);
});

test.each([
  ["$1-$2", 'a "b c"', "a-b c"],
  ["$@ / $ARGUMENTS", "a b", "a b / a b"],
  ["${2:-none} ${@:1:1}", "it's", "none it's"],
  ["$1 $2", "$2 x", "$2 x"],
])("the template %j with %j gives %j", (content, args, wanted) => {
  expect(expandPrompt(`/t ${args}`, { skills: [], prompts: [{ name: "t", content }] })).toBe(
    wanted,
  );
});

test("a skill as Windows saves it loads, one that cannot is named, and reload finds a new template", async () => {
  const files = {
    "~/skills/pdf/SKILL.md": `\ufeff${skill("pdf", "Use when: reading").replaceAll("\n", "\r\n")}`,
    "~/skills/bad/SKILL.md": "---\nname: bad\n---\n",
    "~/APPEND_SYSTEM.md": "APPENDED",
  };
  const box = await sandbox({ files });
  const rpc = box.rpc();
  await rpc.prompt("/skill:pdf page 2");
  box.write("~/prompts/fix.md", "Fix $1");
  await rpc.call("reload");
  await rpc.prompt("/fix this");
  expect(saidBy("user", box.sent())).toEqual([
    expect.stringMatching(/BODY of pdf\n<\/skill>\n\npage 2$/),
    "Fix this",
  ]);
  expect(box.sent()[0].content).toMatch(/APPENDED/);
  expect(box.sent()[0].content).toMatch(/Use when: reading/);
  expect(rpc.stderr).toMatch(/bad\/SKILL\.md.*description/);
});

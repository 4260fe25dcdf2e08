import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Discovery } from "../../src/config/discovery.ts";
import { SettingsManager } from "../../src/config/settings.ts";
import { switchesOf } from "../../src/config/switches/list.ts";
import { saveSwitch } from "../../src/config/switches/save.ts";
import { KEYS, sandbox, terminal } from "../support/index.ts";

const SOURCE = "../../../project/pack";
const FILES = {
  "pack/extensions/main.ts": "export default () => {};",
  "pack/prompts/review.md": "Review",
  "pack/prompts/ship.md": "Ship",
  "pack/prompts/tidy.md": "Tidy",
  "pack/skills/ship/SKILL.md": "---\ndescription: Ships\n---\n",
};
const withPack = (entry = SOURCE) => sandbox({ files: FILES, settings: { packages: [entry] } });
const packagesIn = (box, file) => JSON.parse(box.read(file)).packages;

test("whatever the filters were, a switch changes what loads by that one resource", async () => {
  const box = await sandbox({ files: FILES });
  const { cwd, agentDir } = box;
  const entries = ["!*.md", "-prompts", "-ship.md", "+prompts/tidy.md", "review.md", "!tidy.md"];
  const flips = fc.array(fc.tuple(fc.nat(2), fc.constantFrom("user", "project")), { maxLength: 4 });

  async function check(prompts, steps) {
    box.write("~/settings.json", { packages: [{ source: SOURCE, prompts }] });
    box.write(".pi/settings.json", {});
    const settings = SettingsManager.create(cwd, agentDir, { projectTrusted: true });
    const place = { cwd, agentDir, settings };
    const list = (scope) => switchesOf(place, scope, []).filter(({ kind }) => kind === "prompts");

    for (const [index, scope] of steps) {
      const before = list(scope);
      await saveSwitch(place, before[index], !before[index].isOn);
      const wanted = before.map(({ isOn }, at) => isOn !== (at === index));
      expect(list(scope).map(({ isOn }) => isOn)).toEqual(wanted);
    }

    const explicit = { extensions: [], skills: [], prompts: [], themes: [] };
    const found = await Discovery.run({
      ...place,
      settingsManager: settings,
      explicit,
      disabled: [],
    });
    const shownOn = list("project").filter(({ isOn }) => isOn);
    expect(found.sources("prompts").map(({ path }) => path)).toEqual(
      shownOn.map(({ spelling }) => box.locate(`pack/${spelling}`)),
    );
  }

  const filters = fc.option(fc.subarray(entries), { nil: undefined });
  await fc.assert(fc.asyncProperty(filters, flips, check), { seed: 1, numRuns: 150 });
});

test("--off and --on switch by name, list marks it, and the entry ends as it began", async () => {
  const box = await withPack();
  await box.run(["config", "--off", "review", "main", "mcp"]);
  expect(JSON.parse(box.read("~/settings.json"))).toMatchObject({
    packages: [
      { source: SOURCE, prompts: ["-prompts/review.md"], extensions: ["-extensions/main.ts"] },
    ],
    extensions: ["-builtin:mcp"],
  });
  expect((await box.run(["list"])).stdout).toMatch(
    /\(filtered\)\n.*\n {2}0 of 1 extension, 1 skill, 2 of 3 prompts\n {2}Off: extension main.ts, prompt review\n/,
  );

  await box.run(["config", "pack", "--on", "review", "main"]);
  expect(packagesIn(box, "~/settings.json")).toEqual([SOURCE]);
});

test.each([
  ["ship", "skills/ship/SKILL.md"],
  ["reveiw", "Did you mean review?"],
])("--off %s is refused with the way out, and changes nothing", async (name, said) => {
  const box = await withPack();
  const { code, stderr } = await box.run(["config", "--off", "tidy", name]);
  expect([code, stderr]).toEqual([1, expect.stringContaining(said)]);
  expect(packagesIn(box, "~/settings.json")).toEqual([SOURCE]);
});

test("the screen saves each switch, everywhere or for the project", async () => {
  const box = await withPack();
  const screen = await terminal(box, ["config"], { ready: "[x] review" });
  screen.type("review", KEYS.enter);
  await screen.see("[ ] review");
  screen.type(KEYS.tab);
  await screen.see("What loads in this project");
  screen.type(KEYS.enter);
  await screen.see("[x] review");
  screen.type(KEYS.esc);

  expect(await screen.exited).toBe(0);
  expect(packagesIn(box, "~/settings.json")[0].prompts).toEqual(["-prompts/review.md"]);
  expect(packagesIn(box, ".pi/settings.json")).toEqual([
    { source: "../pack", autoload: false, prompts: ["+prompts/review.md"] },
  ]);
});

test("an untrusted project's settings are not changed", async () => {
  const box = await sandbox({ files: { ".pi/settings.json": "{}" } });
  expect((await box.run(["config", "-l", "--off", "mcp"])).stderr).toContain("not trusted");
  expect(box.read(".pi/settings.json")).toBe("{}");
});

test.each([false, true])("update says what changed, collapsed: %s", async (collapseChangelog) => {
  const files = { ...FILES, "pack/package.json": { version: "1.9.0" } };
  const box = await sandbox({ files, settings: { collapseChangelog } });
  const commit = "git add -A && git -c user.name=t -c user.email=t@example.com commit -qm step";
  const shell = (command) =>
    execFileSync("sh", ["-c", command], { cwd: box.locate("pack"), env: box.env });
  shell(`git init -q && ${commit}`);
  await box.run(["install", `file://${box.locate("pack")}`]);

  box.write("pack/package.json", { version: "1.10.0" });
  box.write("pack/CHANGELOG.md", "## Unreleased\nsoon\n## [1.10.0]\n- new\n## 1.9.0\n- old\n");
  shell(`mv prompts/tidy.md prompts/sweep.md && ${commit}`);

  const { stdout } = await box.run(["update", "--all"]);
  expect(stdout).toMatch(/: 1\.9\.0 \(\w+\) → 1\.10\.0 \(\w+\)\n/);
  expect(stdout).toContain("  Added: prompt sweep\n  Removed: prompt tidy\n");
  expect(stdout.match(/soon|- new|- old/g)).toEqual(collapseChangelog ? null : ["- new"]);
  expect((await box.run(["update", "--all"])).stdout).toContain(": still 1.10.0");
});

test("a package goes by its name, its path, or what pink list shows", async () => {
  const box = await sandbox({
    files: { "lib/pack/prompts/one.md": "One", "lib/pack-more/prompts/two.md": "Two" },
    settings: { packages: ["../../../project/lib/pack", "../../../project/lib/pack-more"] },
  });
  const label = `pack in ${box.locate("lib")}`;

  for (const typed of ["pack", box.locate("lib/pack/"), "../../../project/lib/pack"]) {
    expect((await box.run(["config", typed])).stdout).toBe(`${label}\n  on   prompt     one\n`);
  }
  expect((await box.run(["update", "pack"])).stdout).toContain(`${label}: used in place`);
  expect((await box.run(["remove", "pack"])).stderr).toContain(`is ${box.locate("lib/pack")}\n`);
  expect((await box.run(["update", "self"])).stderr).toContain("updated with npm");
});

import path from "node:path";
import { expect, test, vi } from "vitest";
import { DefaultPackageManager, loadSkills, SettingsManager } from "../../src/index.ts";
import { sandbox } from "../support/index.ts";

const skill = "---\ndescription: A skill\n---\nText";
const KIT = { "kit/skills/one/SKILL.md": skill, "kit/skills/two/SKILL.md": skill };

async function managerIn(setUp) {
  const box = await sandbox(setUp);
  vi.stubEnv("HOME", box.home);
  const { cwd, agentDir } = box;
  const settingsManager = SettingsManager.create(cwd, agentDir);
  const packages = new DefaultPackageManager({ cwd, agentDir, settingsManager });

  const events = [];
  packages.setProgressCallback(({ type, action }) => events.push(`${action} ${type}`));
  const saved = () => JSON.parse(box.read("~/settings.json")).packages;
  return { box, settingsManager, packages, events, saved };
}

const standing = (resources) =>
  resources.map(({ path: file, enabled }) => [path.basename(path.dirname(file)), enabled]);

test("a package is installed, listed, and removed by the name that the list gives", async () => {
  const { box, packages, events, saved } = await managerIn({ files: KIT });

  await packages.installAndPersist("./kit");
  expect(packages.addSourceToSettings("./kit")).toBe(false);
  const [listed] = packages.listConfiguredPackages();
  expect(listed).toMatchObject({ scope: "user", installedPath: box.locate("kit") });
  expect([saved(), events.at(0), events.at(-1)]).toEqual([
    [listed.source],
    "install start",
    "install complete",
  ]);

  expect(await packages.removeAndPersist(listed.source)).toBe(true);
  expect([saved(), box.exists("kit")]).toEqual([[], true]);
});

test("what cannot be installed is not listed", async () => {
  const { packages, events, saved } = await managerIn({ files: KIT });

  await expect(packages.installAndPersist("./none")).rejects.toThrow(/there is nothing at/);
  await expect(packages.installAndPersist("./kit", { local: true })).rejects.toThrow(/not trusted/);
  expect([saved(), events]).toEqual([undefined, ["install start", "install error"]]);
});

test("resources that a filter switches off are still listed", async () => {
  const files = { ...KIT, "~/skills/own/SKILL.md": skill, ".pi/skills/untrusted/SKILL.md": skill };
  const { box, packages, settingsManager } = await managerIn({ files });
  settingsManager.setPackages([{ source: box.locate("kit"), skills: ["-skills/two/SKILL.md"] }]);
  settingsManager.setSkillPaths(["-skills/own/SKILL.md"]);
  await settingsManager.flush();

  const { skills } = await packages.resolve();
  expect(standing(skills)).toEqual([
    ["own", false],
    ["one", true],
    ["two", false],
  ]);
  expect(skills[2].metadata).toMatchObject({ origin: "package", baseDir: box.locate("kit") });
  expect((await packages.resolveExtensionSources(["kit"])).skills).toHaveLength(2);
});

test("a missing package is skipped or reported, as the host says", async () => {
  const settings = { packages: ["npm:absent"], npmCommand: ["false"] };
  const { packages, events } = await managerIn({ settings });
  vi.stubEnv("PI_OFFLINE", "");

  await packages.resolve(async () => "skip");
  expect(events).toEqual([]);
  await expect(packages.resolve(async () => "error")).rejects.toThrow(/not installed/);
  expect((await packages.resolve()).installFailures).toMatchObject([{ source: "npm:absent" }]);
});

test("skills load without a session, each once", async () => {
  const { cwd, agentDir } = await sandbox({ files: { ...KIT, "~/skills/own/SKILL.md": skill } });
  const skillPaths = ["kit/skills", "kit/skills/one"];

  const { skills, diagnostics } = loadSkills({ cwd, agentDir, skillPaths, includeDefaults: true });
  expect([skills.map(({ name }) => name), diagnostics]).toEqual([["one", "two", "own"], []]);
});

import fs from "node:fs";
import { expect, test } from "vitest";
import { ProjectTrustStore, SettingsManager } from "../../src/index.ts";
import { sandbox } from "../support/index.ts";

async function managerIn(files, options) {
  const box = await sandbox({ files });
  const saved = (name = "~/settings.json") => JSON.parse(box.read(name));
  return { box, saved, settings: SettingsManager.create(box.cwd, box.agentDir, options) };
}

test("a setter holds at once, and saves keep their order and the keys of others", async () => {
  const { settings, saved } = await managerIn({
    "~/settings.json": { transport: "sse", enabledModels: ["a"] },
  });

  for (const level of ["low", "high", "minimal"]) settings.setDefaultThinkingLevel(level);
  settings.setEnabledModels(undefined);
  settings.setModelThinkingLevel("openai", "gpt-5.1", "high");
  settings.setRetryEnabled(false);
  expect(settings.getDefaultThinkingLevel()).toBe("minimal");
  expect(settings.getEnabledModels()).toBeUndefined();
  expect(settings.getRetrySettings()).toMatchObject({ enabled: false, maxRetries: 3 });

  await settings.reload();
  expect(saved()).toEqual({
    transport: "sse",
    defaultThinkingLevel: "minimal",
    modelThinkingLevels: { "openai/gpt-5.1": "high" },
    retry: { enabled: false },
  });
  expect(settings.getGlobalSettings()).toEqual(saved());
});

test("a wrong value is refused, and a failed save is handed over once", async () => {
  const { box, settings } = await managerIn();
  expect(() => settings.setSteeringMode("some")).toThrow(/steeringMode/);

  box.write("~/settings.json", "{ broken");
  settings.setTheme("dark");
  await settings.flush();

  const error = { message: expect.stringContaining("not valid JSON") };
  expect(settings.drainErrors()).toMatchObject([{ scope: "global", error }]);
  expect([settings.drainErrors(), box.read("~/settings.json")]).toEqual([[], "{ broken"]);
});

test("a project's settings are changed only once it is trusted", async () => {
  const { box, settings, saved } = await managerIn();
  expect(() => settings.setProjectSkillPaths(["mine"])).toThrow(/not trusted/);
  expect(box.exists(".pi")).toBe(false);

  settings.setProjectTrusted(true);
  settings.setProjectSkillPaths(["mine"]);
  await settings.flush();
  expect(saved(".pi/settings.json")).toEqual({ skills: ["mine"] });
});

test("a host can keep the settings itself", async () => {
  const kept = { global: '{"theme":"light"}' };
  const settings = SettingsManager.fromStorage({
    withLock(scope, change) {
      kept[scope] = change(kept[scope]) ?? kept[scope];
    },
  });

  expect(settings.getTheme()).toBe("light");
  settings.setDefaultModelAndProvider("local", "two");
  await settings.flush();
  expect(JSON.parse(kept.global)).toMatchObject({ theme: "light", defaultModel: "two" });
});

test("a trust decision holds below its folder, until it is taken back", async () => {
  const box = await sandbox();
  const store = new ProjectTrustStore(box.agentDir);
  fs.mkdirSync(box.locate("inner"));

  store.set(box.cwd, true);
  expect(store.getEntry(box.locate("inner"))).toEqual({ path: box.cwd, decision: true });
  store.set(box.cwd, null);
  expect(store.get(box.cwd)).toBeNull();
});

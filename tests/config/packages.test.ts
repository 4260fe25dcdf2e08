import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { promptIn, sessionIn } from "../support/host.js";
import { sandbox } from "../support/index.ts";

const FILES = {
  "pack/package.json": {
    name: "pack",
    version: "1.0.0",
    pi: { extensions: ["main.ts"], prompts: ["words"] },
  },
  "pack/main.ts": 'export default (pi) => pi.registerCommand("from-pack", { handler() {} });',
  "pack/words/first.md": "One",
};
const shell = (box, command) =>
  execFileSync("sh", ["-c", command], { cwd: box.locate("pack"), env: box.env });
const COMMIT = "git add . && git -c user.name=t -c user.email=t@example.com commit -qm step";

const ONLINE = { env: { PI_OFFLINE: "" } };

const fromPack = (all) =>
  all.map(({ name }) => name).filter((name) => /from-pack|first|second/.test(name));

/** The package's commands in a new session. */
async function commands(box) {
  const { session, end } = await sessionIn(box, ONLINE);
  const found = fromPack(session.getCommands());
  await end();
  return found;
}

/** The same, in the program, started with some flags. */
async function commandsWith(box, ...flags) {
  const rpc = box.rpc(flags, ONLINE);
  const { data } = await rpc.call("get_commands");
  await rpc.close();
  return fromPack(data.commands);
}

test("a folder is installed, listed, filtered and removed, with one reminder", async () => {
  const box = await sandbox({ files: FILES });
  expect([await commandsWith(box, "-e", "./pack"), await commands(box)]).toEqual([
    ["from-pack", "first"],
    [],
  ]);
  const installs = [await box.run(["install", "./pack"]), await box.run(["install", "pack/"])];
  expect(installs.map(({ stdout }) => stdout.includes("full rights"))).toEqual([true, false]);
  expect((await box.run(["list"])).stdout).toContain(box.locate("pack"));
  const settings = JSON.parse(box.read("~/settings.json"));
  box.write("~/settings.json", {
    ...settings,
    packages: settings.packages.map((source) => ({ source, extensions: [] })),
  });
  expect(await commands(box)).toEqual(["first"]);
  await box.run(["remove", "./pack"]);
  expect(JSON.parse(box.read("~/settings.json")).packages).toEqual([]);
});

test.each([
  ["", ["from-pack", "first", "second"]],
  ["@v1", ["from-pack", "first"]],
])("an update of a git package pinned to %j gives %j", async (pin, wanted) => {
  const box = await sandbox({ files: FILES });
  shell(box, `git init -q && ${COMMIT} && git tag v1`);
  expect(
    (await box.run(["install", `git:file://${box.locate("pack")}${pin}`], ONLINE)).stderr,
  ).toBe("");
  shell(box, `echo Two > words/second.md && ${COMMIT}`);
  await box.run(["update", "--all"], ONLINE);
  expect(await commands(box)).toEqual(wanted);
});

test("a project's missing npm package is installed at start, once it is trusted", async () => {
  const box = await sandbox({ files: FILES });
  shell(box, "npm pack --silent --offline");
  box.write(".pi/settings.json", {
    packages: [`npm:pack@file:${box.locate("pack/pack-1.0.0.tgz")}`],
  });
  box.env.npm_config_offline = "true";
  expect([await commands(box), box.exists(".pi/npm")]).toEqual([[], false]);
  expect([await commandsWith(box, "-a"), box.exists(".pi/npm/node_modules/pack")]).toEqual([
    ["from-pack", "first"],
    true,
  ]);
});

test.each(["./missing", "git:file:///no/such/repository", "npm:a;touch made"])(
  "a failed install of %s changes nothing",
  async (source) => {
    const box = await sandbox();
    const before = box.read("~/settings.json");
    const { code, stderr } = await box.run(["install", source], ONLINE);
    expect([code, stderr, box.read("~/settings.json"), box.exists("made")]).toEqual([
      1,
      expect.stringContaining(source),
      before,
      false,
    ]);
  },
);

test("a git package follows a pin that changed in settings, and an edited copy is kept", async () => {
  const box = await sandbox({ files: FILES });
  shell(box, `git init -q && ${COMMIT} && git tag v1 && echo Two > words/second.md && ${COMMIT}`);
  const source = `file://${box.locate("pack")}`;
  await box.run(["install", source]);
  expect((await box.run(["install", `${source}/.git`])).stdout).toMatch(
    /^Updating \S+\nInstalled \S+\n$/,
  );
  box.write("~/settings.json", box.read("~/settings.json").replace("pack/.git", "pack@v1"));
  expect(await commands(box)).toEqual(["from-pack", "first"]);
  box.write(`~/git/local${box.locate("pack")}/words/first.md`, "Mine");
  const [, kept] = /kept in (\S+)/.exec((await box.run(["update", "--all"])).stdout);
  expect(box.read(`${kept}/words/first.md`)).toBe("Mine");
});

test.each([
  [{ extension: [] }, "Did you mean extensions?"],
  [{ extensions: ["mian.ts"] }, 'no extensions that match "mian.ts"'],
])("the filter %j is reported", async (filter, said) => {
  const box = await sandbox({
    files: FILES,
    settings: { packages: [{ source: "../../../project/pack", ...filter }] },
  });
  expect((await promptIn(box, "hi")).notices().join("\n")).toContain(said);
});

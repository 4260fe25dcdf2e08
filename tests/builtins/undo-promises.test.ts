// Random trees, and random work by the agent, the user and a second session, with faults in the undo.
import fs from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { check } from "../../src/builtins/undo/plan/check.ts";
import { Workspace } from "../../src/builtins/undo/workspace.ts";

const NAMES = ["a", "b", "d", "d/a", "d/e", "d/e/a", "x.log", "d/x.log", "../out"];
const name = fc.constantFrom(...NAMES);
const act = fc.record({
  verb: fc.constantFrom(
    "write",
    "write",
    "write",
    "remove",
    "move",
    "move",
    "folder",
    "link",
    "mode",
  ),
  name,
  other: name,
});
const event = fc.oneof(
  fc.record({
    by: fc.constant("command"),
    acts: fc.array(act, { minLength: 1, maxLength: 3 }),
    meanwhile: fc.option(name),
  }),
  fc.record({ by: fc.constantFrom("edit", "user", "rival"), name }),
);
const story = fc.record({
  tree: fc.array(name, { maxLength: 8 }),
  prompts: fc.array(fc.array(event, { minLength: 1, maxLength: 4 }), {
    minLength: 1,
    maxLength: 3,
  }),
  force: fc.boolean(),
  /** From this change to the disk on, every one fails, as after a kill. */
  killAt: fc.option(fc.nat(12)),
});

class World {
  root = fs.realpathSync(fs.mkdtempSync(path.join(tmpdir(), "pink-")));
  cwd = path.join(this.root, "work/project");
  written = 0;

  constructor() {
    fs.mkdirSync(this.cwd, { recursive: true });
    fs.writeFileSync(this.at(".gitignore"), "*.log\n");
  }

  at = (name) => path.join(this.cwd, name);

  open(session) {
    return new Workspace({
      cwd: this.cwd,
      agentDir: path.join(this.root, "agent"),
      session,
      limits: { maxFiles: 100, maxMegabytes: 1, maxFileMegabytes: 1 },
      ours: () => [],
      hadJobSince: () => false,
      warn: (message) => expect.fail(message),
    });
  }

  /** Every content is unique, so it can be followed wherever it goes. */
  write(name) {
    const content = `content ${++this.written}`;
    return this.attempt(() => {
      fs.mkdirSync(path.dirname(this.at(name)), { recursive: true });
      fs.writeFileSync(this.at(name), content);
      return content;
    });
  }

  perform({ verb, name, other }) {
    const file = this.at(name);
    this.attempt(() => {
      if (verb === "write") this.write(name);
      if (verb === "remove") fs.rmSync(file, { recursive: true });
      if (verb === "move") fs.renameSync(file, this.at(other));
      if (verb === "folder") fs.mkdirSync(file);
      if (verb === "link") fs.symlinkSync("/nowhere/at/all", file);
      if (verb === "mode") fs.chmodSync(file, 0o750);
    });
  }

  /** A random act is often impossible, such as a write to a folder. */
  attempt(work) {
    try {
      return work();
    } catch {
      return undefined;
    }
  }

  /** Time passes, so that whatever is there now is older than the next step. */
  age() {
    const past = new Date(Date.now() - 60_000);
    for (const [file, { content }] of this.survey()) {
      if (content) fs.utimesSync(file, past, past);
    }
  }

  survey() {
    const base = path.dirname(this.cwd);
    const found = new Map();
    for (const entry of fs.readdirSync(base, { recursive: true, withFileTypes: true })) {
      const file = path.join(entry.parentPath, entry.name);
      if (entry.name.startsWith(".pink-")) continue;
      const content = entry.isFile() ? fs.readFileSync(file, "utf8") : undefined;
      found.set(file, { mode: fs.lstatSync(file).mode, content });
    }
    return found;
  }

  contents() {
    return new Set([...this.survey().values()].flatMap(({ content }) => content ?? []));
  }
}

async function edit(world, workspace, key, name) {
  const writes = [world.at(name)];
  if (
    !world.attempt(
      () =>
        fs.realpathSync(path.dirname(writes[0])) &&
        (fs.lstatSync(writes[0], { throwIfNoEntry: false })?.isFile() ?? true),
    )
  )
    return undefined;
  const finish = await workspace.recorder.begin(key, { writes, cwd: world.cwd });
  const content = world.write(name);
  await finish();
  return content;
}

/** Returns what the user and the second session wrote. */
async function play(world, prompts) {
  const [agent, rival] = [world.open("agent"), world.open("rival")];
  const theirs = new Set();

  for (const [index, events] of prompts.entries()) {
    for (const { by, name, acts, meanwhile } of events) {
      if (by === "user") theirs.add(world.write(name));
      if (by === "rival") theirs.add(await edit(world, rival, "rival", name));
      if (by === "edit") await edit(world, agent, `p${index}`, name);
      if (by !== "command") continue;

      world.age();
      const command = acts.map((one) => `${one.name} ${one.other}`).join("; ");
      const finish = await agent.recorder.begin(`p${index}`, { command, cwd: world.cwd });
      for (const one of acts) world.perform(one);
      if (meanwhile) theirs.add(await edit(world, rival, "rival", meanwhile));
      await finish();
    }
  }
  return theirs;
}

async function undo(world, key, force) {
  const workspace = world.open("agent");
  const { safe, conflicts } = check((await workspace.plan([key], [])).moves);
  await workspace.restore(force ? [...safe, ...conflicts] : safe, "/undo");
}

/** A write that fails leaves half of its bytes behind. */
async function dyingAt(count, work) {
  let left = count;
  const spies = [
    "writeFileSync",
    "renameSync",
    "unlinkSync",
    "rmdirSync",
    "symlinkSync",
    "chmodSync",
  ].map((method) => {
    const real = fs[method];
    return vi.spyOn(fs, method).mockImplementation((...call) => {
      const isLock = String(call[0]).endsWith(".lock");
      if (isLock || left-- > 0) return real(...call);
      if (method === "writeFileSync") real(call[0], call[1].slice(0, call[1].length / 2));
      throw new Error("killed");
    });
  });
  const hasFailed = await work().then(
    () => false,
    () => true,
  );
  for (const spy of spies) spy.mockRestore();
  return hasFailed;
}

function keptContents(world) {
  const { kept, packs } = world.open("agent").store;
  const versions = kept.list().flatMap(({ files }) => files.map(({ version }) => version));
  return versions.flatMap(({ content }) => (content ? packs.read(content).toString() : []));
}

async function inWorld(tree, work) {
  const world = new World();
  try {
    for (const name of tree) world.write(name);
    await work(world);
  } finally {
    fs.rmSync(world.root, { recursive: true, force: true });
  }
}

const RUNS = { seed: Number(process.env.SEED ?? 12), numRuns: Number(process.env.RUNS ?? 120) };

test("no content becomes unrecoverable, every file is whole, and what is not the agent's stays", async () => {
  const property = fc.asyncProperty(story, ({ tree, prompts, force, killAt }) =>
    inWorld(tree, async (world) => {
      const original = world.contents();
      const theirs = await play(world, prompts);
      const before = world.contents();

      for (const index of [...prompts.keys()].reverse()) {
        const once = () => undo(world, `p${index}`, force);
        const hasFailed = killAt === null ? await once() : await dyingAt(killAt, once);
        for (const content of world.contents())
          expect(content).toMatch(/^(content \d+|\*\.log\n)$/);
        if (hasFailed) await once();
      }

      const now = world.contents();
      expect([...now, ...keptContents(world)]).toEqual(expect.arrayContaining([...before]));
      const notTheAgents = [...before].filter((one) => theirs.has(one) || original.has(one));
      if (!force) expect([...now]).toEqual(expect.arrayContaining(notTheAgents));
    }),
  );
  await fc.assert(property, RUNS);
});

test("when only the agent has worked, and on what undo covers, the tree comes back exactly", async () => {
  const isCovered = (one) => !/log|out/.test(JSON.stringify(one));
  const alone = ({ by }) => by === "edit" || by === "command";

  const property = fc.asyncProperty(story, ({ tree, prompts, killAt }) =>
    inWorld(tree.filter(isCovered), async (world) => {
      const before = world.survey();
      const own = prompts.map((events) =>
        events
          .filter(alone)
          .map((one) => ({ ...one, meanwhile: null, acts: one.acts?.filter(isCovered) }))
          .filter(isCovered),
      );
      await play(world, own);

      for (const index of [...own.keys()].reverse()) {
        const once = () => undo(world, `p${index}`, false);
        if (killAt === null || (await dyingAt(killAt, once))) await once();
      }
      expect(world.survey()).toEqual(before);
    }),
  );
  await fc.assert(property, RUNS);
});

// Random trees, and random work by the agent, the user and a second session, with faults while it
// is recorded and while it is undone. SEED and RUNS in the environment try others.
import fs from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { check } from "../../src/builtins/undo/plan/check.ts";
import { Recovery } from "../../src/builtins/undo/recovery.ts";
import { runningSteps } from "../../src/builtins/undo/store/journal.ts";
import { Workspace } from "../../src/builtins/undo/workspace.ts";

const NAMES = ["a", "b", "d", "d/a", "d/e", "d/e/a", "x.log", "d/x.log", "../out"];
const FAULT = "an injected fault";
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
const acts = fc.array(act, { minLength: 1, maxLength: 3 });
const sometimes = (what) => fc.oneof(fc.constant(null), what);
/** A step meets a full disk at its start or its end, or pink is killed before its end. */
const mishap = fc.constantFrom(null, null, null, null, "fullAtStart", "fullAtEnd", "killed");
const work = fc.oneof(fc.record({ acts }), fc.record({ edits: name }));
const event = fc.oneof(
  {
    weight: 2,
    arbitrary: fc.record({ by: fc.constant("agent"), work, mishap, rival: sometimes(work) }),
  },
  fc.record({ by: fc.constantFrom("user", "rival"), work }),
);
const story = fc.record({
  tree: fc.array(name, { maxLength: 8 }),
  prompts: fc.array(fc.array(event, { minLength: 1, maxLength: 4 }), {
    minLength: 1,
    maxLength: 3,
  }),
  force: fc.boolean(),
  /** One of undo's changes to the disk fails, and after a kill so does every later one. */
  fault: fc.option(fc.record({ at: fc.nat(12), isKill: fc.boolean() })),
  /** The user writes this once undo has checked the files. */
  late: sometimes(name),
});

class World {
  root = fs.realpathSync(fs.mkdtempSync(path.join(tmpdir(), "pink-")));
  cwd = path.join(this.root, "work/project");
  written = 0;
  /** For each path that the agent has changed, the states that it left there. */
  leftByAgent = new Map();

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
      busyPrompts: () => new Set(),
      hadJobSince: () => false,
      warn: (message) => expect(message).toContain(FAULT),
    });
  }

  /** Every content is unique, so it can be followed wherever it goes. */
  write(name) {
    const content = `content ${++this.written};`;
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

  /** What each path holds, folders aside. */
  states() {
    const files = [...this.survey()].filter(([, { mode }]) => !(mode & fs.constants.S_IFDIR));
    return new Map(files.map(([file, { mode, content }]) => [file, `${mode} ${content}`]));
  }

  carryOut({ acts = [], edits }, by) {
    const before = this.states();
    if (edits) this.write(edits);
    for (const one of acts) this.perform(one);
    if (by !== "agent") return;

    const after = this.states();
    for (const file of new Set([...before.keys(), ...after.keys()])) {
      if (before.get(file) === after.get(file)) continue;
      this.leftByAgent.set(file, [...(this.leftByAgent.get(file) ?? []), after.get(file)]);
    }
  }

  contents() {
    return new Set([...this.survey().values()].flatMap(({ content }) => content ?? []));
  }
}

/** Starts a tool call, and returns what ends it. `undefined` if the tool would refuse. */
async function begin(world, workspace, key, { acts, edits }) {
  const { cwd } = world;
  if (acts) {
    world.age();
    const command = acts.map((one) => `${one.name} ${one.other}`).join("; ");
    return workspace.recorder.begin(key, { command, cwd });
  }

  const file = world.at(edits);
  const isWritable = world.attempt(
    () =>
      fs.realpathSync(path.dirname(file)) &&
      (fs.lstatSync(file, { throwIfNoEntry: false })?.isFile() ?? true),
  );
  return isWritable ? workspace.recorder.begin(key, { writes: [file], cwd }) : undefined;
}

async function play(world, prompts) {
  const [agent, second] = [world.open("agent"), world.open("rival")];

  async function asRival(work) {
    const finish = await begin(world, second, "rival", work);
    if (finish) world.carryOut(work, "rival");
    await finish?.();
  }

  async function asAgent(key, { work, mishap, rival }) {
    const stage = (name, run) =>
      mishap === name ? withFault({ at: 0, isKill: true }, run) : run();
    const finish = await stage("fullAtStart", () => begin(world, agent, key, work));
    if (!finish) return;

    world.carryOut(work, "agent");
    // An edit takes no time to speak of, so only a command has work going on beside it.
    if (rival && work.acts) await asRival(rival);
    if (mishap === "killed") runningSteps.clear();
    else await stage("fullAtEnd", finish);
  }

  for (const [index, events] of prompts.entries()) {
    for (const one of events) {
      if (one.by === "user") world.carryOut(one.work, "user");
      if (one.by === "rival") await asRival(one.work);
      if (one.by === "agent") await asAgent(`p${index}`, one);
    }
  }
}

/** An undo that meets the fault is run again, by a new process. */
async function undo(world, key, { force, fault, meanwhile }) {
  async function once(beforeRestoring) {
    const workspace = world.open("agent");
    const { safe, conflicts } = check((await workspace.plan([key], [])).moves);
    beforeRestoring?.();
    const restore = () => workspace.restore(force ? [...safe, ...conflicts] : safe, "/undo");
    return beforeRestoring && fault ? withFault(fault, restore) : restore();
  }

  try {
    await once(() => meanwhile?.());
  } catch (error) {
    expect(error.message).toContain(FAULT);
    for (const content of world.contents()) expect(content).toMatch(/^(content \d+;|\*\.log\n)$/);
    await once();
  }
}

const CHANGES_TO_DISK = [
  "writeFileSync",
  "appendFileSync",
  "renameSync",
  "unlinkSync",
  "rmdirSync",
  "symlinkSync",
  "chmodSync",
];

/** A write that fails leaves half of its bytes behind. */
async function withFault({ at, isKill }, work) {
  let count = 0;
  const write = fs.writeFileSync;
  const spies = CHANGES_TO_DISK.map((method) => {
    const real = fs[method];
    return vi.spyOn(fs, method).mockImplementation((...call) => {
      const [target, bytes] = call;
      if (String(target).endsWith(".lock")) return real(...call);
      const index = count++;
      if (index < at || (index > at && !isKill)) return real(...call);

      if (method.endsWith("FileSync")) {
        write(target, bytes.slice(0, bytes.length / 2), { flag: method[0] });
      }
      throw new Error(FAULT);
    });
  });

  try {
    return await work();
  } finally {
    for (const spy of spies) spy.mockRestore();
  }
}

/** Brings back every kept file in turn, and returns all the contents that this shows. */
async function recoverAll(world) {
  const workspace = world.open("agent");
  const recovery = new Recovery(workspace);
  const seen = [];

  for (const { id, files } of recovery.list()) {
    for (const file of files) {
      // So that nothing is in its way.
      for (const top of NAMES.filter((one) => !one.startsWith("d/"))) {
        fs.rmSync(world.at(top), { recursive: true, force: true });
      }
      await recovery.recover({ id, path: file });
      seen.push(...world.contents());
    }
  }
  return seen;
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
  const property = fc.asyncProperty(story, ({ tree, prompts, force, fault, late }) =>
    inWorld(tree, async (world) => {
      await play(world, prompts);
      const contents = world.contents();
      let states = world.states();

      function writeLate() {
        world.write(late);
        states = world.states();
        contents.clear();
        for (const content of world.contents()) contents.add(content);
      }
      for (const index of [...prompts.keys()].reverse()) {
        const meanwhile = late && index === prompts.length - 1 ? writeLate : undefined;
        await undo(world, `p${index}`, { force, fault, meanwhile });
      }

      const now = world.states();
      for (const file of force ? [] : new Set([...states.keys(), ...now.keys()])) {
        const left = world.leftByAgent.get(file);
        const isTheirs = !left || (states.has(file) && !left.includes(states.get(file)));
        if (isTheirs) expect(now.get(file), file).toBe(states.get(file));
      }
      const reachable = [...world.contents(), ...(await recoverAll(world))];
      expect(reachable).toEqual(expect.arrayContaining([...contents]));
    }),
  );
  await fc.assert(property, RUNS);
});

test("when only the agent has worked, and on what undo covers, the tree comes back exactly", async () => {
  const isCovered = (one) => !/log|out/.test(JSON.stringify(one));
  const alone = ({ work }) => ({
    by: "agent",
    work: { ...work, acts: work.acts?.filter(isCovered) },
  });

  const property = fc.asyncProperty(story, ({ tree, prompts, fault }) =>
    inWorld(tree.filter(isCovered), async (world) => {
      const before = world.survey();
      const own = prompts.map((events) => events.map(alone).filter(isCovered));
      await play(world, own);

      for (const index of [...own.keys()].reverse()) await undo(world, `p${index}`, { fault });
      expect(world.survey()).toEqual(before);
    }),
  );
  await fc.assert(property, RUNS);
});

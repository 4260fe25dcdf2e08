import fs from "node:fs";
import path from "node:path";
import type { SessionEntry } from "../../protocol/entries.ts";
import { writeFileAtomic } from "../../support/files.ts";
import { readJsonFile } from "../../support/json-file.ts";
import { lstat, type ShadowRepository, type Snapshot, type Version } from "./shadow.ts";

/**
 * The files before and after a run. A prompt has several when an extension sets off more runs. `after` is missing when
 * pink was killed in between.
 */
interface Checkpoint {
  before: Snapshot;
  after?: string;
}

/** A change to one file. `isDoubtful` means that someone else changed it on the way. */
export interface Move {
  name: string;
  from: Version;
  to: Version;
  isDoubtful: boolean;
}

const KEPT_PROMPTS = 200;
const KEPT_MS = 30 * 24 * 60 * 60 * 1000;
const PRUNE_EVERY_MS = 24 * 60 * 60 * 1000;

/** A fork copies entries whole, so it finds the checkpoints of the session that it came from. */
const keyOf = (prompt: SessionEntry): string =>
  `${Date.parse(prompt.timestamp)}-${prompt.id.replace(/\W/g, "_")}`;

/** The checkpoints of one project, by prompt. */
export class Checkpoints {
  private open: { prompt: SessionEntry; earlier: Checkpoint[]; before: Snapshot } | undefined;

  constructor(readonly shadow: ShadowRepository) {}

  /** Takes a snapshot, which ends the open checkpoint and starts one for `prompt`. */
  async mark(prompt: SessionEntry | undefined): Promise<void> {
    const { open, shadow } = this;
    if (open?.prompt.id === prompt?.id) return;
    this.open = undefined;
    await shadow.exclusively(async () => {
      const now = await shadow.snapshot({ namesIgnored: prompt !== undefined });
      if (open) this.save(open.prompt, [...open.earlier, { before: open.before, after: now.tree }]);
      if (!prompt) return this.prune();
      const earlier = this.load(keyOf(prompt));
      this.save(prompt, [...earlier, { before: now }]);
      this.open = { prompt, earlier, before: now };
    });
  }

  /** What taking back `left`, newest first, and then doing `entered` again would do to each file. */
  plan(left: SessionEntry[], entered: SessionEntry[]): Promise<Move[]> {
    const stepsOf = (prompts: SessionEntry[], isBackward: boolean) =>
      prompts
        .flatMap((prompt) => this.load(keyOf(prompt)))
        .map((checkpoint) => ({ ...checkpoint, isBackward }));
    const steps = [...stepsOf(left, true).reverse(), ...stepsOf(entered, false)];
    if (steps.length === 0) return Promise.resolve([]);
    return this.shadow.exclusively(async () => {
      const moves = new Map<string, Move>();
      for (const { before, after, isBackward } of steps) {
        const unseen = new Set(before.skipped);
        const wasUnseen = (name: string): boolean =>
          unseen.has(name) ||
          [...name.matchAll(/\//g)].some(({ index }) => unseen.has(name.slice(0, index + 1)));
        for (const [name, versions] of await this.shadow.compare(
          before.tree,
          after ?? (await this.shadow.snapshot()).tree,
        )) {
          // It was there all along, only ignored, so taking back its "creation" would destroy it.
          if (!versions[0] && wasUnseen(name)) continue;
          const [from, to] = isBackward ? versions.toReversed() : versions;
          const earlier = moves.get(name);
          const isDoubtful =
            !after || (earlier !== undefined && (earlier.isDoubtful || earlier.to !== from));
          moves.set(name, { name, from: earlier ? earlier.from : from, to, isDoubtful });
        }
      }
      return [...moves.values()].filter(({ from, to }) => from !== to);
    });
  }

  /** Sorts moves into those that are safe, and those whose file is not as the agent left it. */
  async check(moves: Move[]): Promise<{ safe: Move[]; conflicts: Move[] }> {
    const { shadow } = this;
    if (moves.length === 0) return { safe: [], conflicts: [] };
    const now = await shadow.exclusively(() => shadow.snapshot().then(() => shadow.versions()));
    const due = moves.filter(({ name, to }) => now.get(name) !== to);
    const vacated = new Set(
      due.filter(({ to, from, name }) => !to && now.get(name) === from).map(({ name }) => name),
    );
    const isInTheWay = (name: string): boolean => {
      const file = path.join(shadow.root, name);
      const stat = lstat(file);
      if (!stat)
        return [...name.matchAll(/\//g)].some(
          ({ index }) => now.has(name.slice(0, index)) && !vacated.has(name.slice(0, index)),
        );
      const inside = stat.isDirectory() ? fs.readdirSync(file) : undefined;
      return !inside || inside.some((child) => !vacated.has(`${name}/${child}`));
    };
    const isSafe = ({ name, from, isDoubtful }: Move): boolean =>
      !isDoubtful && now.get(name) === from && (Boolean(from) || !isInTheWay(name));
    return { safe: due.filter(isSafe), conflicts: due.filter((move) => !isSafe(move)) };
  }

  async apply(moves: Move[]): Promise<void> {
    if (moves.length > 0)
      await this.shadow.exclusively(() =>
        this.shadow.checkOut(moves.map(({ name, to }) => [name, to])),
      );
  }

  private fileOf(key: string): string {
    return path.join(this.shadow.directory, "prompts", key);
  }

  private load(key: string): Checkpoint[] {
    return (readJsonFile(this.fileOf(key)).runs ?? []) as Checkpoint[];
  }

  private save(prompt: SessionEntry, checkpoints: Checkpoint[]): void {
    const file = this.fileOf(keyOf(prompt));
    const runs = checkpoints.filter(({ before, after }) => before.tree !== after);
    if (runs.length === 0) fs.rmSync(file, { force: true });
    else writeFileAtomic(file, JSON.stringify({ runs }), 0o600);
  }

  /** Once a day, drops old checkpoints, the content that only they needed, and projects long out of use. */
  private async prune(): Promise<void> {
    const stamp = path.join(this.shadow.directory, "HEAD");
    if (Date.now() - fs.statSync(stamp).mtimeMs < PRUNE_EVERY_MS) return;
    fs.utimesSync(stamp, new Date(), new Date());
    const keys = fs.readdirSync(this.fileOf("")).sort().reverse();
    const kept = keys
      .slice(0, KEPT_PROMPTS)
      .filter((key) => Date.now() - Number.parseInt(key, 10) < KEPT_MS);
    for (const key of keys) if (!kept.includes(key)) fs.rmSync(this.fileOf(key));
    const runs = kept.flatMap((key) => this.load(key));
    const trees = runs.flatMap(({ before, after = before.tree }) => [before.tree, after]);
    await this.shadow.git(["prune", "--expire=now", ...trees]);
    const projects = path.dirname(this.shadow.directory);
    for (const project of fs.readdirSync(projects).map((name) => path.join(projects, name))) {
      const lastUse = lstat(path.join(project, "prompts"))?.mtimeMs ?? Date.now();
      if (Date.now() - lastUse > KEPT_MS) fs.rmSync(project, { recursive: true, force: true });
    }
  }
}

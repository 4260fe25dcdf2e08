import { randomUUID } from "node:crypto";
import path from "node:path";
import { errorText } from "../../../support/errors.ts";
import { realTarget } from "../../../support/files.ts";
import { type Change, runningSteps, type Step } from "../store/journal.ts";
import { statOf } from "../store/names.ts";
import type { Store } from "../store/store.ts";
import { isSame, observe, stampOf } from "../store/versions.ts";
import type { Camera, Picture } from "./camera.ts";
import { compare } from "./compare.ts";
import type { EditedFiles } from "./edited.ts";
import { Mentions } from "./mentions.ts";

interface RecorderParts {
  store: Store;
  camera: Camera;
  edited: EditedFiles;
  session: string;
  /** Whether a background job of the session has run at any moment since a time. */
  hadJobSince(time: number): boolean;
  warn(message: string): void;
}

/** What is known in advance of a tool call. Without `writes`, it may change anything. */
export interface Work {
  writes?: string[];
  /** False when it replaces a link, and does not write through it as tools do. */
  followsLinks?: boolean;
  command?: string;
  cwd: string;
  /** A sub-agent's worktree. What happens there is kept on a branch, and is no loss. */
  ignored?: string;
}

/** Is called when the work is over. Never rejects. */
export type Finish = () => Promise<void>;

/** Notes what each of a session's tool calls changes, and nothing that happens between them. */
export class Recorder {
  private queue: Promise<unknown> = Promise.resolve();
  private readonly warned = new Set<string>();
  /** Where the last step ended, for telling what a background job has changed since. */
  private last: { key: string; picture: Picture; time: number } | undefined;
  private stepsRunning = 0;

  constructor(private readonly parts: RecorderParts) {}

  /** Never rejects: trouble here must not stop the agent. */
  async begin(key: string, work: Work, signal?: AbortSignal): Promise<Finish> {
    const step = this.newStep(work.writes ? "exact" : "command");
    const close = await this.inTurn(key, step, signal, async () => {
      await this.noteBackground(signal);
      if (work.writes) return this.openExact(key, step, work);
      return this.openCommand(key, step, work, signal);
    });
    if (!close) return async () => {};

    this.stepsRunning++;
    runningSteps.add(step.id);
    return async () => {
      this.stepsRunning--;
      await this.inTurn(key, step, undefined, close);
      runningSteps.delete(step.id);
    };
  }

  /** Resolves once everything up to now is in the journal. */
  async catchUp(): Promise<void> {
    const { last } = this;
    if (!last) return void (await this.queue);
    await this.inTurn(last.key, this.newStep("background"), undefined, () => this.noteBackground());
  }

  /** For after a change of undo's own, which must not pass for a job's. */
  async skipAhead(key: string | undefined): Promise<void> {
    const { last } = this;
    if (!last || !this.parts.hadJobSince(last.time)) return;
    await this.inTurn(last.key, this.newStep("background"), undefined, () => this.moveOn(key));
  }

  private newStep(kind: Step["kind"]): Step {
    const { session } = this.parts;
    return { id: randomUUID(), kind, session, pid: process.pid, start: Date.now(), changes: [] };
  }

  /** One piece of work at a time. A failure costs this step its cover, and no other. */
  private inTurn<T>(
    key: string,
    step: Step,
    signal: AbortSignal | undefined,
    work: () => Promise<T>,
  ): Promise<T | undefined> {
    const outcome = this.queue.then(work).catch((error: unknown) => {
      if (!signal?.aborted) this.noteFailure(key, step, errorText(error));
      return undefined;
    });
    this.queue = outcome;
    return outcome;
  }

  private noteFailure(key: string, step: Step, failure: string): void {
    const what = step.kind === "exact" ? "this edit" : "what commands change";
    if (!this.warned.has(failure)) this.parts.warn(`Undo cannot cover ${what}: ${failure}.`);
    this.warned.add(failure);

    // A step that has its start on record stays open, so that undo can still offer what differs.
    if (step.picture || step.changes.length > 0) return;
    try {
      this.parts.store.journal.add(key, { ...step, end: Date.now(), failure });
    } catch {
      // The user has been told, and there is nowhere to write.
    }
  }

  private async openExact(key: string, step: Step, work: Work): Promise<Finish> {
    const { packs, journal } = this.parts.store;
    const { writes = [], followsLinks = true } = work;
    const targets = followsLinks ? writes.map(realTarget) : writes;
    const files = new Set(targets.flatMap(withMissingFolders));
    step.start = Date.now();
    step.changes = await packs.write((pack) =>
      [...files].map((file) => ({ file, before: observe(file, pack) })),
    );
    journal.add(key, step);

    return async () => {
      const all: Change[] = await packs.write((pack) =>
        step.changes.map(({ file, before }) => ({
          file,
          before,
          after: observe(file, pack, before),
        })),
      );
      const changes = all.filter(({ before, after }) => !isSame(before, after)).map(withStamp);
      journal.add(key, { ...step, end: Date.now(), changes });
      this.parts.edited.note(changes);
      if (this.last && this.parts.hadJobSince(this.last.time)) await this.moveOn(key);
    };
  }

  private async openCommand(
    key: string,
    step: Step,
    { command = "", cwd, ignored }: Work,
    signal?: AbortSignal,
  ): Promise<Finish> {
    const { store, camera, edited } = this.parts;
    step.start = Date.now();
    const before = await camera.take({ signal });
    const mentions = new Mentions(
      { command, cwd: realTarget(cwd), ignored },
      store.root,
      before.root,
    );
    const watched = await store.packs.write((pack) => edited.before(before.root, pack));
    edited.note(watched.map(({ file, before }) => ({ file, after: before })));
    const runsFrom = Date.now();
    step.command = command;
    if (this.parts.hadJobSince(runsFrom)) step.isBesideJob = true;
    store.journal.add(key, { ...step, picture: before.content });
    step.picture = before.content;

    return async () => {
      const after = await camera.take({ with: before });
      const found = compare(store.root, before.root, after.root, runsFrom);
      const unpictured = await store.packs.write((pack) => edited.after(watched, runsFrom, pack));
      const known = new Set(unpictured.map(({ file }) => file));
      found.changes = [...found.changes.filter(({ file }) => !known.has(file)), ...unpictured];
      found.uncovered = [...found.uncovered, ...mentions.changes()].filter(
        ({ file }) => !known.has(file),
      );

      const end = Date.now();
      store.journal.add(key, { ...step, ...found, end, picture: undefined });
      this.last = { key, picture: after, time: end };
    };
  }

  /** While a job runs, a change between two steps may be the job's or the user's. */
  private async noteBackground(signal?: AbortSignal): Promise<void> {
    const { store, camera, hadJobSince } = this.parts;
    const { last } = this;
    if (!last || this.stepsRunning > 0 || !hadJobSince(last.time)) return;

    const now = await camera.take({ with: last.picture, signal });
    const found = compare(store.root, last.picture.root, now.root, last.time);
    const end = Date.now();
    if (Object.values(found).some((list) => list.length > 0)) {
      store.journal.add(last.key, {
        ...this.newStep("background"),
        ...found,
        start: last.time,
        end,
      });
    }
    this.last = { key: last.key, picture: now, time: end };
  }

  private async moveOn(key: string | undefined): Promise<void> {
    const picture = await this.parts.camera.take();
    this.last = key === undefined ? undefined : { key, picture, time: Date.now() };
  }
}

function withMissingFolders(file: string): string[] {
  const folder = path.dirname(file);
  return statOf(folder) ? [file] : [...withMissingFolders(folder), file];
}

function withStamp(change: Change): Change {
  const stat = change.before ? undefined : statOf(change.file);
  return stat?.isFile() ? { ...change, stamp: stampOf(stat) } : change;
}

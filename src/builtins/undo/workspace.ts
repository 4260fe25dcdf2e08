import path from "node:path";
import type { ResolvedSettings } from "../../config/settings.ts";
import { errorText } from "../../support/errors.ts";
import { realTarget } from "../../support/files.ts";
import { resolvePath } from "../../support/paths.ts";
import { plural } from "../../support/text.ts";
import { History } from "./plan/history.ts";
import { type Move, type Plan, planMoves } from "./plan/moves.ts";
import { prune } from "./prune.ts";
import { type Outcome, restore } from "./restore.ts";
import { KEPT_DAYS } from "./store/kept.ts";
import { isInside } from "./store/names.ts";
import { Store } from "./store/store.ts";
import { Camera } from "./watch/camera.ts";
import { EditedFiles } from "./watch/edited.ts";
import { Recorder } from "./watch/recorder.ts";
import { MEGABYTE } from "./watch/scan.ts";

export interface WorkspaceOptions {
  cwd: string;
  agentDir: string;
  session: string;
  limits: ResolvedSettings["undo"];
  /** Paths that must never be rolled back. */
  ours(): string[];
  /** The keys of the prompts that must have steps on record. */
  busyPrompts(): Set<string>;
  hadJobSince(time: number): boolean;
  warn(message: string): void;
}

const NO_RECORD = `undo was off, or they were made elsewhere or over ${KEPT_DAYS} days ago`;

/** One session's view of its project's files. It knows prompts only by their keys. */
export class Workspace {
  readonly store: Store;
  readonly recorder: Recorder;
  private readonly history: History;
  private readonly cwd: string;

  constructor(private readonly options: WorkspaceOptions) {
    const { cwd, agentDir, session, hadJobSince, warn } = options;
    const store = new Store(cwd, agentDir);
    const camera = new Camera(store, () => ({
      limits: options.limits,
      ours: new Set([agentDir, ...options.ours()].map(realTarget)),
    }));

    const edited = new EditedFiles(store.root, options.limits.maxFileMegabytes * MEGABYTE);

    this.cwd = realTarget(cwd);
    this.store = store;
    this.recorder = new Recorder({ store, camera, edited, session, hadJobSince, warn });
    this.history = new History(store, camera);

    try {
      prune(store);
    } catch {
      // Old copies only take up room, and tomorrow brings another try.
    }
  }

  /** What taking back some prompts, and then doing others again, would do. */
  async plan(left: string[], entered: string[]): Promise<Plan> {
    await this.recorder.catchUp();
    const keys = [...left, ...entered];
    const histories = await this.history.of(keys);
    const plan = planMoves(histories.slice(0, left.length), histories.slice(left.length));

    const busy = this.options.busyPrompts();
    const lacksRecord = keys.some((key, at) => busy.has(key) && histories[at]?.steps.length === 0);
    if (lacksRecord) plan.failures.push(NO_RECORD);
    return plan;
  }

  /** Throws if any move failed. Doing it again then finishes the rest. */
  async restore(moves: Move[], by: string): Promise<Outcome> {
    const ordered = moves.toSorted((one, other) => (one.file < other.file ? -1 : 1));
    const outcome = await restore(this.store, ordered, by).catch((error: unknown) => {
      const reason = errorText(error);
      throw new Error(`No file was changed, as what ${by} replaces could not be kept: ${reason}.`);
    });

    const [first] = outcome.failed;
    if (!first) return outcome;
    throw new Error(
      `${plural(outcome.failed.length, "file")} could not be restored ` +
        `(${this.nameOf(first.file)}: ${first.reason}). Every file is whole. ` +
        `Put that right, and ${by} again to finish.`,
    );
  }

  /** Whether a file is at or under a typed path, which completion may have put in `@"…"`. */
  filterFor(typed: string | undefined): (file: string) => boolean {
    if (!typed) return () => true;

    const bare = typed.replace(/^@/, "").replace(/^(["'])(.+)\1$/, "$2");
    const places = [typed, bare].map((one) => resolvePath(this.cwd, one));
    return (file) =>
      places.some((place) => file === place || isInside(file, place)) ||
      this.nameOf(file) === typed;
  }

  /** A path as the user would type it. */
  readonly nameOf = (file: string): string => {
    const slash = file.endsWith("/") ? "/" : "";
    const isNear = file.startsWith(`${this.store.root}/`);
    return (isNear ? path.relative(this.cwd, file) + slash : file).toWellFormed();
  };
}

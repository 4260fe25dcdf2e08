import path from "node:path";
import { describeFailure } from "../extensions/failures.ts";
import { runnerOf } from "../extensions/runner.ts";
import { ModelRuntime } from "../models/runtime.ts";
import type { SourceInfo } from "../protocol/resources.ts";
import { errorText } from "../support/errors.ts";
import { realTarget } from "../support/files.ts";
import { warn } from "../support/text.ts";
import { Project } from "./project.ts";

/** What there is one of in a running pink: the agent directory, the credentials, the projects. */
export class AgentProcess {
  private readonly projects = new Map<string, Project>();
  /** Every later project's runtime is a sibling of the first's, and so shares its credentials. */
  private firstModels: Promise<ModelRuntime> | undefined;
  /** The code of an extension may still run after its session has ended. */
  private readonly imported = new Map<string, SourceInfo>();

  constructor(readonly agentDir: string) {}

  /** The folder's project, with its list of models read afresh. */
  async project(cwd: string): Promise<Project> {
    const isFirst = this.firstModels === undefined;
    this.firstModels ??= ModelRuntime.create({ agentDir: this.agentDir });
    const firstModels = await this.firstModels;

    const open = this.projects.get(cwd);
    if (open) {
      open.models.reload();
      return open;
    }

    const models = isFirst ? firstModels : firstModels.sibling();
    const project = new Project(cwd, models, () => this.projects.delete(cwd));
    this.projects.set(cwd, project);
    return project;
  }

  /** The processes that we start get it too. A proxy in the environment goes first. */
  readonly noteImport = (source: SourceInfo): void => {
    this.imported.set(source.path, source);
  };

  /** An extension's timer or promise can fail outside any handler. Any other fault is ours. */
  catchUncaughtErrors(): void {
    process.on("uncaughtException", (error) => {
      const stack = String(error?.stack);
      const culprit = [...this.imported.values()].find((source) => isInStack(source, stack));
      if (culprit) this.blame(culprit, error);
      else crash(error);
    });
  }

  private blame(culprit: SourceInfo, error: unknown): void {
    const sessions = [...this.projects.values()].flatMap((project) => [...project.sessions]);
    const runners = sessions.map(runnerOf);
    const itsOwn = runners.findLast(({ extensions }) =>
      extensions.some((extension) => extension.path === culprit.path),
    );

    const runner = itsOwn ?? runners.at(-1);
    if (runner) runner.link.report(culprit, "background work", error);
    else warn(`The extension ${culprit.path} failed in background work: ${describeFailure(error)}`);
  }
}

/** A package, or a folder with an index file, is one extension's code throughout. */
function isInStack({ path: file, origin, baseDir }: SourceInfo, stack: string): boolean {
  const namesIt = (place: string, ending = ""): boolean =>
    stack.includes(place + ending) || stack.includes(realTarget(place) + ending);

  if (origin === "package" && baseDir && namesIt(baseDir, path.sep)) return true;
  if (path.parse(file).name === "index") return namesIt(path.dirname(file), path.sep);
  return namesIt(file);
}

function crash(error: Error | undefined): never {
  const reason = process.env.PINK_DEBUG ? error?.stack : errorText(error);
  // The terminal is restored on the way out, and the message comes after that.
  process.on("exit", () => warn(`An internal error ended pink: ${reason}`));
  process.exit(1);
}

import path from "node:path";
import { installPackage, uninstallPackage } from "../config/packages/install.ts";
import {
  isInstalled,
  isRemote,
  type PackageSource,
  parseSource,
  sourceText,
  withoutCredentials,
} from "../config/packages/source.ts";
import { packageFiles, RESOURCE_KINDS } from "../config/resource-files.ts";
import type { SettingsScope } from "../config/settings.ts";
import type { PackageEntry } from "../config/settings-schema.ts";
import { refreshCatalogue } from "../models/refresh.ts";
import { ModelRuntime } from "../models/runtime.ts";
import { errorClause, errorText } from "../support/errors.ts";
import { type JsonChange, readJsonFile, updateJsonFile } from "../support/json-file.ts";
import { CONFIG_DIR_NAME, resolvePath } from "../support/paths.ts";
import { plural, print, warn } from "../support/text.ts";
import { command } from "./flags.ts";
import { changeProject, openProject, openProjectFor, type Project } from "./project.ts";

interface Options {
  local?: boolean;
  approve?: boolean;
  all?: boolean;
  extensions?: boolean;
  extension?: string;
  models?: boolean;
}

const baseOf = ({ cwd, agentDir }: Project, scope: SettingsScope): string =>
  scope === "user" ? agentDir : path.join(cwd, CONFIG_DIR_NAME);
const installOptions = ({ agentDir, settings }: Project) => ({
  agentDir,
  npmCommand: settings.current.npmCommand,
  onProgress: print,
});

/** A local path is typed from the working directory, and saved from the settings file's. */
function typedSource(typed: string, project: Project, scope: SettingsScope): PackageSource {
  const base = baseOf(project, scope);
  return parseSource(
    isRemote(typed) ? typed : path.relative(base, resolvePath(project.cwd, typed)) || ".",
    base,
  );
}

/** A faulty entry must not stand in the way of work on the others. */
function savedSource(
  entry: PackageEntry,
  base: string,
  report: (text: string) => void = () => {},
): PackageSource[] {
  try {
    return [parseSource(sourceText(entry), base)];
  } catch (error) {
    report(`${path.join(base, "settings.json")}: ${errorText(error)}`);
    return [];
  }
}

function configured(project: Project): { scope: SettingsScope; source: PackageSource }[] {
  return (["user", "project"] as const).flatMap((scope) =>
    (project.settings.layer(scope).packages ?? [])
      .flatMap((entry) => savedSource(entry, baseOf(project, scope), warn))
      .map((source) => ({ scope, source })),
  );
}

/** Runs `work` and only then changes the list, so that a failure leaves the settings as they were. */
async function change(
  typed: string,
  { local, approve }: Options,
  work: (source: PackageSource, project: Project, isListed: boolean) => Promise<void>,
  edit: (source: PackageSource, at: number, entries: PackageEntry[]) => JsonChange,
): Promise<void> {
  const project = openProject(approve);
  const scope = local ? "project" : "user";
  const source = typedSource(typed, project, scope);
  const file = path.join(baseOf(project, scope), "settings.json");
  const entriesOf = ({ packages }: Record<string, unknown>): PackageEntry[] =>
    Array.isArray(packages) ? packages : [];
  const isSame = (entry: PackageEntry): boolean =>
    savedSource(entry, path.dirname(file))[0]?.identity === source.identity;
  const both = async (): Promise<void> => {
    await work(source, project, entriesOf(readJsonFile(file)).some(isSame));
    await updateJsonFile(file, (now) => [
      edit(source, entriesOf(now).findIndex(isSame), entriesOf(now)),
    ]);
  };
  await (local ? changeProject(project, both) : both());
}

async function install(typed: string, options: Options): Promise<void> {
  const shown = withoutCredentials(typed);
  const work = async (source: PackageSource, project: Project): Promise<void> => {
    await installPackage(source, installOptions(project)).catch((error: unknown) => {
      throw new Error(`${shown} was not installed: ${errorClause(error)}.`);
    });
    if (RESOURCE_KINDS.every((kind) => packageFiles(kind, source.root).length === 0))
      warn(`${shown} holds no extensions, skills, prompts or themes.`);
  };
  await change(typed, options, work, ({ text }, at, entries) => [
    typeof entries[at] === "object" ? ["packages", at, "source"] : ["packages", at],
    text,
  ]);
  print(`Installed ${shown}`);
}

async function remove(typed: string, options: Options): Promise<void> {
  const work = (source: PackageSource, project: Project, isListed: boolean): Promise<void> => {
    const whose = options.local
      ? "the project's packages. For your own, drop"
      : "your packages. For the project's, add";
    if (!isListed)
      throw new Error(`${withoutCredentials(typed)} is not among ${whose} -l. See pink list.`);
    return uninstallPackage(source, installOptions(project));
  };
  await change(typed, options, work, (_, at) => [["packages", at], undefined]);
  print(`Removed ${withoutCredentials(typed)}`);
}

function list({ approve }: Options): void {
  const all = configured(openProjectFor("settings.json", approve));
  if (all.length === 0) print("No packages. Add one with: pink install npm:name");
  for (const { scope, source } of all)
    print(
      `${withoutCredentials(source.text)} (${scope})\n  ${source.root}${isInstalled(source) ? "" : " (not installed)"}`,
    );
}

async function update(
  named: string | undefined,
  { extension: typed = named, ...options }: Options,
): Promise<void> {
  if (options.models)
    print(
      `The model list holds ${plural(await refreshCatalogue(await ModelRuntime.create()), "model")}.`,
    );
  if (!typed && !options.all && !options.extensions) {
    if (options.models) return;
    throw new Error("Name a package, or use --all or --models. pink itself is updated with npm.");
  }
  const project = openProjectFor("settings.json", options.approve);
  const due = configured(project).filter(
    ({ scope, source }) =>
      !typed || typedSource(typed, project, scope).identity === source.identity,
  );
  if (typed && due.length === 0)
    throw new Error(`${typed} is not among the packages. See pink list.`);
  const failures: string[] = [];
  for (const { source } of due)
    await installPackage(source, installOptions(project)).catch((error) =>
      failures.push(`${withoutCredentials(source.text)}: ${errorText(error)}`),
    );
  failures.forEach(warn);
  if (failures.length > 0)
    throw new Error(`${plural(failures.length, "package")} could not be updated.`);
  print(`${plural(due.length, "package")} up to date.`);
}

export async function run(argv: string[]): Promise<number> {
  const program = command("pink");
  const add = (usage: string, description: string) =>
    program
      .command(usage)
      .description(description)
      .option("-a, --approve", "Trust the project for this command")
      .option("--no-approve", "Ignore the project");
  const LOCAL = ["-l, --local", "In the project's .pi/settings.json"] as const;
  add(
    "install <source>",
    "Install a package: npm:name[@version], git:host/owner/repo[@ref], or a path",
  )
    .option(...LOCAL)
    .action(install);
  add("remove <source>", "Remove a package")
    .alias("uninstall")
    .option(...LOCAL)
    .action(remove);
  add("list", "List the packages").action(list);
  add("update [source]", "Update packages, or the model list")
    .option("--all", "Every package")
    .option("--extensions", "The same as --all")
    .option("--extension <source>", "One package")
    .option("--models", "Fetch the model list from models.dev")
    .action(update);
  if (argv[0] === "config")
    throw new Error(
      "pink has no config screen. Filter resources in settings.json; docs/extensions.md shows how.",
    );
  await program.parseAsync(argv, { from: "user" });
  return 0;
}

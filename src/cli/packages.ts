import fs from "node:fs";
import path from "node:path";
import { installPackage, uninstallPackage } from "../config/packages/install.ts";
import { isRemote, type PackageSource, parseSource, sourceText } from "../config/packages/source.ts";
import type { SettingsScope } from "../config/settings.ts";
import type { PackageEntry } from "../config/settings-schema.ts";
import { refreshCatalogue } from "../models/refresh.ts";
import { ModelRuntime } from "../models/runtime.ts";
import { errorText } from "../support/errors.ts";
import { writeFileAtomic } from "../support/files.ts";
import { type JsonChange, readJsonFile, updateJsonFile } from "../support/json-file.ts";
import { CONFIG_DIR_NAME, resolvePath } from "../support/paths.ts";
import { plural, print, warn } from "../support/text.ts";
import { command } from "./flags.ts";
import { changeProject, openProject, type Project } from "./project.ts";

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
const installOptions = ({ settings }: Project) => ({ npmCommand: settings.current.npmCommand, onProgress: print });

/** A local path is typed from the working directory, and saved from the settings file's. */
function typedSource(typed: string, project: Project, scope: SettingsScope): PackageSource {
  const base = baseOf(project, scope);
  return parseSource(isRemote(typed) ? typed : path.relative(base, resolvePath(project.cwd, typed)) || ".", base);
}

function configured(project: Project): { scope: SettingsScope; source: PackageSource }[] {
  return (["user", "project"] as const).flatMap((scope) =>
    (project.settings.layer(scope).packages ?? []).map((entry) => ({
      scope,
      source: parseSource(sourceText(entry), baseOf(project, scope)),
    })),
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
    parseSource(sourceText(entry), path.dirname(file)).identity === source.identity;
  const both = async (): Promise<void> => {
    await work(source, project, entriesOf(readJsonFile(file)).some(isSame));
    await updateJsonFile(file, (now) => [edit(source, entriesOf(now).findIndex(isSame), entriesOf(now))]);
  };
  await (local ? changeProject(project, both) : both());
}

async function install(typed: string, options: Options): Promise<void> {
  const work = async (source: PackageSource, project: Project): Promise<void> => {
    const reminded = path.join(project.agentDir, "pink", "package-reminder");
    if (!fs.existsSync(reminded)) print("A package runs with your full rights. Install only what you trust.");
    writeFileAtomic(reminded, "");
    await installPackage(source, installOptions(project)).catch((error: unknown) => {
      throw new Error(`${typed} was not installed: ${errorText(error).replace(/\.$/, "")}.`);
    });
  };
  await change(typed, options, work, ({ text }, at, entries) => {
    if (entries.length === 0) return [["packages"], [text]];
    return [typeof entries[at] === "object" ? ["packages", at, "source"] : ["packages", at], text];
  });
  print(`Installed ${typed}`);
}

async function remove(typed: string, options: Options): Promise<void> {
  const work = (source: PackageSource, project: Project, isListed: boolean): Promise<void> => {
    if (!isListed)
      throw new Error(`${typed} is not among ${options.local ? "the project's" : "your"} packages. See pink list.`);
    return uninstallPackage(source, installOptions(project));
  };
  await change(typed, options, work, (_, at, entries) => [["packages"], entries.filter((_, index) => index !== at)]);
  print(`Removed ${typed}`);
}

function list({ approve }: Options): void {
  const all = configured(openProject(approve));
  if (all.length === 0) print("No packages. Add one with: pink install npm:name");
  for (const { scope, source } of all)
    print(`${source.text} (${scope})\n  ${source.root}${fs.existsSync(source.root) ? "" : " (not installed)"}`);
}

async function update(named: string | undefined, { extension: typed = named, ...options }: Options): Promise<void> {
  if (options.models)
    print(`The model list holds ${plural(await refreshCatalogue(await ModelRuntime.create()), "model")}.`);
  if (!typed && !options.all && !options.extensions) {
    if (options.models) return;
    throw new Error("Name a package, or use --all or --models. pink itself is updated with npm.");
  }
  const project = openProject(options.approve);
  const due = configured(project).filter(
    ({ scope, source }) => !typed || typedSource(typed, project, scope).identity === source.identity,
  );
  if (typed && due.length === 0) throw new Error(`${typed} is not among the packages. See pink list.`);
  const failures: string[] = [];
  for (const { source } of due)
    await installPackage(source, installOptions(project)).catch((error) =>
      failures.push(`${source.text}: ${errorText(error)}`),
    );
  failures.forEach(warn);
  if (failures.length > 0) throw new Error(`${plural(failures.length, "package")} could not be updated.`);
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
  add("install <source>", "Install a package: npm:name[@version], git:host/owner/repo[@ref], or a path")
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
    throw new Error("pink has no config screen. Filter resources in settings.json; docs/extensions.md shows how.");
  await program.parseAsync(argv, { from: "user" });
  return 0;
}

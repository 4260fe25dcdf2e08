import path from "node:path";
import type { Command } from "commander";
import { stateOf } from "../config/packages/changes.ts";
import {
  type InstallOptions,
  installPackage,
  uninstallPackage,
} from "../config/packages/install.ts";
import {
  type Listed,
  listing,
  packageCopies,
  packagesCalled,
  typedPackage,
  unlisting,
} from "../config/packages/list.ts";
import { withoutCredentials } from "../config/packages/source.ts";
import { packageFiles, RESOURCE_KINDS } from "../config/resource-files.ts";
import { refreshCatalogue } from "../models/catalogue/refresh.ts";
import { ModelRuntime } from "../models/runtime.ts";
import { errorClause, errorText } from "../support/errors.ts";
import { readJsonFile, updateJsonFile } from "../support/json-file.ts";
import { plural, print, warn } from "../support/text.ts";
import { command } from "./flags.ts";
import { listingOf, updateReportOf } from "./package-reports.ts";
import { changeProject, openProject, openProjectFor, type Project } from "./project.ts";

interface Options {
  local?: boolean;
  approve?: boolean;
  all?: boolean;
  extensions?: boolean;
  extension?: string;
  models?: boolean;
}

/** The package that `install` or `remove` is about, and the settings file that lists it. */
interface Target extends Listed {
  project: Project;
  file: string;
}

const UPDATING_PINK = "pink itself is updated with npm.";

export async function run(argv: string[]): Promise<number> {
  await define().parseAsync(argv, { from: "user" });
  return 0;
}

export function define(): Command {
  const program = command("pink");
  const localFlag = ["-l, --local", "In the project's .pi/settings.json"] as const;
  const sourceForms = "npm:name[@version], git:host/owner/repo[@ref], or a path";

  subcommand(program, "install <source>", `Install a package: ${sourceForms}`)
    .option(...localFlag)
    .action(install);

  subcommand(program, "remove <source>", "Remove a package")
    .alias("uninstall")
    .option(...localFlag)
    .action(remove);

  subcommand(program, "list", "List the packages").action(list);

  subcommand(program, "update [source]", "Update packages, or the model list")
    .option("--all", "Every package")
    .option("--extensions", "The same as --all")
    .option("--extension <source>", "One package")
    .option("--models", "Fetch the model list from models.dev")
    .action(update);

  return program;
}

function subcommand(program: Command, usage: string, description: string): Command {
  return program
    .command(usage)
    .description(description)
    .option("-a, --approve", "Trust the project for this command")
    .option("--no-approve", "Ignore the project");
}

async function install(typed: string, options: Options): Promise<void> {
  const shown = withoutCredentials(typed);

  await changePackage(typed, options, async (target) => {
    const { source, project, file } = target;
    // A settings file that cannot be parsed stops the command before anything is fetched.
    readJsonFile(file);

    await installPackage(source, installOptions(project)).catch((error: unknown) => {
      throw new Error(`${shown} was not installed: ${errorClause(error)}.`);
    });
    const isEmpty = RESOURCE_KINDS.every((kind) => packageFiles(kind, source.root).length === 0);
    if (isEmpty) warn(`${shown} holds no extensions, skills, prompts or themes.`);

    await updateJsonFile(file, (settings) => listing(target, settings));
  });
  print(`Installed ${shown}`);
}

async function remove(typed: string, options: Options): Promise<void> {
  const shown = withoutCredentials(typed);

  await changePackage(typed, options, async (target) => {
    const { source, project, file } = target;
    const isListed = unlisting(target, readJsonFile(file)).length > 0;
    if (!isListed) throw notListed(typed, target);

    await uninstallPackage(source, installOptions(project));
    await updateJsonFile(file, (settings) => unlisting(target, settings));
  });
  print(`Removed ${shown}`);
}

function notListed(typed: string, { project, scope }: Target): Error {
  const shown = withoutCredentials(typed);
  const inScope = packageCopies(project).filter((one) => one.scope === scope);
  const [alike] = packagesCalled(typed, inScope, project);
  if (alike) {
    const { kind, root, text } = alike.source;
    const source = kind === "local" ? root : withoutCredentials(text);
    return new Error(`Give the source of ${shown}, which is ${source}`);
  }

  const whereToLook = {
    user: "your packages. For the project's, add -l",
    project: "the project's packages. For your own, drop -l",
  };
  return new Error(`${shown} is not among ${whereToLook[scope]}. See pink list.`);
}

/** `change` must write the settings last, so that a failure leaves them as they were. */
async function changePackage(
  typed: string,
  { local, approve }: Options,
  change: (target: Target) => Promise<void>,
): Promise<void> {
  const project = openProject(approve);
  const scope = local ? "project" : "user";
  const listed = typedPackage(typed, project, scope);
  const target: Target = { ...listed, project, file: path.join(listed.base, "settings.json") };

  if (local) await changeProject(project, () => change(target));
  else await change(target);
}

function list({ approve }: Options): void {
  const project = openProjectFor("settings.json", approve);
  const packages = packageCopies(project, warn);
  if (packages.length === 0) print("No packages. Add one with: pink install npm:name");

  for (const one of packages) print(listingOf(project, one, packages));
}

async function update(named: string | undefined, options: Options): Promise<void> {
  const typed = options.extension ?? named;
  const wantsPackages = typed || options.all || options.extensions;
  if (!wantsPackages && !options.models) {
    throw new Error(`Name a package, or use --all or --models. ${UPDATING_PINK}`);
  }

  if (options.models) await updateModels();
  if (wantsPackages) await updatePackages(typed, options);
}

async function updateModels(): Promise<void> {
  const count = await refreshCatalogue(await ModelRuntime.create());
  print(`The model list holds ${plural(count, "model")}.`);
}

/** The one that was typed, or else all of them. */
async function updatePackages(typed: string | undefined, { approve }: Options): Promise<void> {
  const project = openProjectFor("settings.json", approve);
  let due = packageCopies(project, warn);
  if (typed) {
    due = packagesCalled(typed, due, project);
    if (due.length === 0) throw notAPackage(typed);
  }

  const failures: string[] = [];
  for (const { source } of due) {
    try {
      const before = await stateOf(source);
      await installPackage(source, installOptions(project));
      const states = { before, after: await stateOf(source) };
      print(updateReportOf(source, states, project.settings.current.collapseChangelog));
    } catch (error) {
      failures.push(`${withoutCredentials(source.text)}: ${errorText(error)}`);
    }
  }

  for (const failure of failures) warn(failure);
  if (failures.length > 0) {
    throw new Error(`${plural(failures.length, "package")} could not be updated.`);
  }
  print(`${plural(due.length, "package")} up to date.`);
}

function notAPackage(typed: string): Error {
  if (["self", "pi", "pink"].includes(typed)) return new Error(UPDATING_PINK);
  return new Error(`${withoutCredentials(typed)} is not among the packages. See pink list.`);
}

function installOptions({ agentDir, settings }: Project): InstallOptions {
  return { agentDir, npmCommand: settings.current.npmCommand, onProgress: print };
}

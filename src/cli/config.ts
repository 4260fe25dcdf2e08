import type { Command } from "commander";
import { SAFEGUARDS } from "../builtins/index.ts";
import { packageCopies, packagesCalled } from "../config/packages/list.ts";
import { labelOf } from "../config/packages/source.ts";
import type { SettingsScope } from "../config/settings.ts";
import { nounOf, type Switch, switchesOf } from "../config/switches/list.ts";
import { saveSwitch } from "../config/switches/save.ts";
import type { Switchboard } from "../modes/interactive/pickers/resources.ts";
import { nearest, print, warn } from "../support/text.ts";
import { command } from "./flags.ts";
import { AWAITS_TRUST, openProject, type Project, requireChangeable } from "./project.ts";

interface Options {
  local?: boolean;
  approve?: boolean;
  on?: string[];
  off?: string[];
}

/** The safeguards are left to those who edit their settings by hand. */
const BUILTINS = [
  ...SAFEGUARDS.flatMap(({ name, essential }) => (essential ? [] : name)),
  "mcp",
  "codemode",
  "tool-search",
];

export async function run(argv: string[]): Promise<number> {
  await define().parseAsync(argv, { from: "user" });
  return 0;
}

export function define(): Command {
  const program = command("pink");
  program
    .command("config [package]")
    .description("Switch extensions, skills, prompts and themes on and off")
    .option("--on <names...>", "Switch these on, without the screen")
    .option("--off <names...>", "Switch these off, without the screen")
    .option("-l, --local", "For this project only")
    .option("-a, --approve", "Trust the project for this command")
    .option("--no-approve", "Ignore the project")
    .action(configure);
  return program;
}

class Board implements Switchboard {
  /** A line for each switch that now differs from how it was found. */
  readonly changes = new Map<string, string>();
  hasChangedProject = false;
  private scope: SettingsScope = "user";

  constructor(
    private readonly project: Project,
    private readonly typed = "",
  ) {}

  title(): string {
    return this.scope === "user" ? "What loads everywhere" : "What loads in this project";
  }

  list(): Switch[] {
    const all = switchesOf(this.project, this.scope, BUILTINS);
    if (!this.typed) return all;

    const called = packagesCalled(this.typed, packageCopies(this.project), this.project);
    const owners = called.map(({ source }) => labelOf(source));
    if (owners.length > 0) return all.filter(({ owner }) => owners.includes(owner));
    return all.filter(({ owner }) => owner.includes(this.typed));
  }

  async set(one: Switch, isOn: boolean): Promise<void> {
    await saveSwitch(this.project, one, isOn);
    this.hasChangedProject ||= one.scope === "project";

    const place = one.scope === "project" ? " in this project" : "";
    const key = `${one.scope} ${one.owner} ${one.kind} ${one.spelling}`;
    if (this.changes.delete(key)) return;
    this.changes.set(key, `Switched ${isOn ? "on" : "off"}${place}: ${describe(one)}`);
  }

  changeScope(): void {
    const { settings } = this.project;
    if (this.scope === "user" && !settings.isProjectTrusted()) {
      requireChangeable(this.project);
      // Its .pi folder is empty, so all that will be read from it is what the user chooses now.
      settings.setProjectTrusted(true);
    }
    this.scope = this.scope === "user" ? "project" : "user";
  }
}

async function configure(typed: string | undefined, options: Options): Promise<void> {
  const project = openProject(options.approve);
  const board = new Board(project, typed);
  if (options.local) board.changeScope();
  if (board.list().length === 0) {
    throw new Error(`No installed package matches "${typed}". See pink list, or add -l.`);
  }

  try {
    if (options.on || options.off) await switchNamed(board, options);
    else if (process.stdin.isTTY && process.stdout.isTTY) await showScreen(board);
    else printTable(board.list());
  } finally {
    for (const line of board.changes.values()) print(line);
  }

  if (board.hasChangedProject && !project.isTrusted) warn(AWAITS_TRUST);
  else if (board.changes.size > 0) print("In a session that is running, /reload applies this.");
}

async function showScreen(board: Board): Promise<void> {
  const { App } = await import("../modes/interactive/app.ts");
  const app = new App({}, { tuiMode: "regular" });
  try {
    await app.editSwitches(board);
  } finally {
    await app.close();
  }
}

/** Every name is checked before anything is changed. */
async function switchNamed(board: Board, { on = [], off = [] }: Options): Promise<void> {
  const all = board.list();
  const wanted = new Map<Switch, boolean>();
  for (const name of on) wanted.set(switchCalled(name, all), true);
  for (const name of off) wanted.set(switchCalled(name, all), false);

  for (const [one, isOn] of wanted) {
    if (one.isOn === isOn) print(`Already ${isOn ? "on" : "off"}: ${describe(one)}`);
    else await board.set(one, isOn);
  }
}

function switchCalled(typed: string, all: Switch[]): Switch {
  const found = all.filter(({ name, spelling }) =>
    [name, spelling, name.replace(/(\/index)?\.[cm]?[jt]s$/, "")].includes(typed),
  );
  if (found.length === 1) return found[0] as Switch;

  if (found.length > 1) {
    const lines = found.map(({ spelling, owner }) => `\n  ${spelling} (${owner})`);
    throw new Error(
      `"${typed}" fits several. Give its path, or its package first:${lines.join("")}`,
    );
  }
  const names = all.map(({ name }) => name);
  const [close] = nearest(typed, names);
  const advice = close ? `Did you mean ${close}?` : "pink config shows what there is.";
  throw new Error(`There is nothing called "${typed}" to switch. ${advice}`);
}

function describe({ kind, name, owner }: Switch): string {
  return `${nounOf(kind)} ${name} (${owner})`;
}

function printTable(all: Switch[]): void {
  for (const [index, { owner, isOn, kind, name }] of all.entries()) {
    if (owner !== all[index - 1]?.owner) print(owner);
    print(`  ${isOn ? "on " : "off"}  ${nounOf(kind).padEnd("extension".length)}  ${name}`);
  }
}

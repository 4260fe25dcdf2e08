import fuzzysort from "fuzzysort";
import type { Extension } from "../extensions/types.ts";
import { discoverAll } from "../models/local.ts";
import type { ModelRuntime } from "../models/runtime.ts";
import { type Model, modelKey } from "../protocol/model.ts";
import { exportHtml, exportJsonl } from "../session/export.ts";
import { SessionManager } from "../session/log/manager.ts";
import type { SessionPlace } from "../session/log/open.ts";
import { formatTokens, inert, print, warn } from "../support/text.ts";
import { type Launch, loadServices } from "./factory.ts";
import { mainCommand } from "./flags.ts";
import { locateSession } from "./sessions.ts";

const MODEL_COLUMNS = ["provider", "model", "context", "max-out", "thinking", "images"];

/** The flags that print something and exit. */
export async function report(launch: Launch, place: SessionPlace): Promise<number> {
  const { flags, words } = launch.args;
  if (flags.export && !flags.help) {
    await exportSession(flags.export, words, place);
    return 0;
  }

  const project = await launch.agent.project(place.cwd);
  const { resourceLoader, modelRuntime } = await loadServices(launch, project);
  if (flags.help) {
    printHelp(resourceLoader.getExtensions().extensions);
    return 0;
  }

  const search = typeof flags.listModels === "string" ? flags.listModels : "";
  await listModels(modelRuntime, search);
  return 0;
}

async function exportSession(session: string, words: string[], place: SessionPlace): Promise<void> {
  const [target, extra] = words;
  if (extra) throw new Error("--export takes one session, and one path to write to.");

  const log = SessionManager.open(locateSession(session, place, true));
  for (const warning of log.warnings) warn(warning);

  let written: string;
  if (target?.endsWith(".jsonl")) written = exportJsonl(log, place.cwd, target);
  else written = await exportHtml(log, place.cwd, target);
  print(`Exported to ${written}`);
}

function printHelp(extensions: readonly Extension[]): void {
  const program = mainCommand().optionsGroup("From extensions:");
  const flags = extensions
    .filter(({ sourceInfo }) => sourceInfo.source !== "builtin")
    .flatMap((extension) => [...extension.flags]);

  for (const [name, { type, description = "" }] of flags) {
    const isTaken = program.options.some(({ long }) => long === `--${name}`);
    if (isTaken) continue;

    const usage = type === "string" ? `--${name} <value>` : `--${name}`;
    program.option(usage, inert(description));
  }
  program.outputHelp();
}

async function listModels(runtime: ModelRuntime, search: string): Promise<void> {
  for (const problem of await discoverAll(runtime)) warn(problem);
  for (const { message } of runtime.diagnostics) warn(message);

  const available = runtime.getAvailable();
  if (available.length === 0) {
    const advice = "Run `pink auth login`, or set a key such as ANTHROPIC_API_KEY.";
    return warn(`No provider has credentials. ${advice}`);
  }

  const isWanted = (model: Model) => !search || fuzzysort.single(search, modelKey(model));
  const models = available.filter(isWanted);
  if (models.length === 0) return warn(noMatch(runtime, search));
  printTable([MODEL_COLUMNS, ...models.map(rowOf)]);
}

function noMatch(runtime: ModelRuntime, search: string): string {
  const wanted = search.toLowerCase();
  const locked = runtime.getModels().find((one) => modelKey(one).toLowerCase().includes(wanted));
  if (!locked) return `No model matches "${search}".`;

  const advice = `${locked.provider} has one: run \`pink auth login ${locked.provider}\`.`;
  return `No model with credentials matches "${search}". ${advice}`;
}

function rowOf(model: Model): string[] {
  return [
    model.provider,
    model.id,
    formatTokens(model.contextWindow),
    formatTokens(model.maxTokens),
    yesOrNo(model.reasoning),
    yesOrNo(model.input.includes("image")),
  ];
}

function yesOrNo(isTrue: boolean): string {
  return isTrue ? "yes" : "no";
}

function printTable(rows: string[][]): void {
  const widths: number[] = [];
  for (const row of rows) {
    for (const [column, cell] of row.entries()) {
      widths[column] = Math.max(widths[column] ?? 0, cell.length);
    }
  }

  for (const row of rows) {
    const cells = row.map((cell, column) => cell.padEnd(widths[column] ?? 0));
    print(cells.join("  ").trimEnd());
  }
}

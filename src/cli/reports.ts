import fuzzysort from "fuzzysort";
import { discoverAll } from "../models/local.ts";
import { modelKey } from "../protocol/model.ts";
import { exportHtml, exportJsonl } from "../session/export.ts";
import { SessionManager } from "../session/log/manager.ts";
import type { SessionPlace } from "../session/log/open.ts";
import { formatTokens, inert, print, warn } from "../support/text.ts";
import type { Arguments } from "./arguments.ts";
import { loadServices } from "./factory.ts";
import { mainCommand } from "./flags.ts";
import { locateSession } from "./sessions.ts";

/** The flags that print something and exit. */
export async function report(args: Arguments, place: SessionPlace): Promise<number> {
  const { flags, words } = args;
  if (flags.export && !flags.help) {
    const [target, extra] = words;
    if (extra) throw new Error("--export takes one session, and one path to write to.");
    const log = SessionManager.open(locateSession(flags.export, place, true));
    log.warnings.forEach(warn);
    const written = target?.endsWith(".jsonl")
      ? exportJsonl(log, place.cwd, target)
      : exportHtml(log, place.cwd, target);
    print(`Exported to ${await written}`);
    return 0;
  }
  const { resourceLoader, modelRuntime } = await loadServices(args, place);
  if (flags.help) {
    const program = mainCommand().optionsGroup("From extensions:");
    for (const { flags, sourceInfo } of resourceLoader.getExtensions().extensions) {
      for (const [name, { type, description = "" }] of sourceInfo.source === "builtin"
        ? []
        : flags) {
        const isFree = !program.options.some(({ long }) => long === `--${name}`);
        if (isFree)
          program.option(`--${name}${type === "string" ? " <value>" : ""}`, inert(description));
      }
    }
    program.outputHelp();
    return 0;
  }
  for (const message of [
    ...(await discoverAll(modelRuntime)),
    ...modelRuntime.diagnostics.map((one) => one.message),
  ])
    warn(message);
  const available = modelRuntime.getAvailable();
  const search = typeof flags.listModels === "string" ? flags.listModels : "";
  const models = available.filter((model) => !search || fuzzysort.single(search, modelKey(model)));
  if (models.length === 0) {
    warn(
      available.length > 0
        ? `No model matches "${search}".`
        : "No provider has credentials. Run `pink auth login`, or set a key such as ANTHROPIC_API_KEY.",
    );
    return 0;
  }
  const yes = (is: boolean): string => (is ? "yes" : "no");
  const rows = [
    ["provider", "model", "context", "max-out", "thinking", "images"],
    ...models.map((m) => [
      m.provider,
      m.id,
      formatTokens(m.contextWindow),
      formatTokens(m.maxTokens),
      yes(m.reasoning),
      yes(m.input.includes("image")),
    ]),
  ];
  const widths = rows.reduce(
    (widest, row) => row.map((cell, at) => Math.max(cell.length, widest[at] ?? 0)),
    [0],
  );
  for (const row of rows)
    print(
      row
        .map((cell, at) => cell.padEnd(widths[at] ?? 0))
        .join("  ")
        .trimEnd(),
    );
  return 0;
}

import type { Command } from "commander";
import { discoverAll } from "../../models/local.ts";
import { unlistedNote } from "../../models/select.ts";
import type { Model } from "../../protocol/model.ts";
import { AgentProcess } from "../../runtime/process.ts";
import type { AgentSessionServices } from "../../runtime/session.ts";
import { SessionManager } from "../../session/log/manager.ts";
import { chooseAtOpening } from "../../session/opening-choice.ts";
import { errorText } from "../../support/errors.ts";
import { getAgentDir, VERSION } from "../../support/paths.ts";
import { print } from "../../support/text.ts";
import { type Arguments, parseArguments } from "../arguments.ts";
import { modelChoices } from "../choices.ts";
import { loadServices } from "../factory.ts";
import { command, type Flags } from "../flags.ts";
import { doubt, type Finding, fail, ok } from "./finding.ts";
import { checkModel } from "./model.ts";
import { censor } from "./secrets.ts";
import { checkFiles, checkGit, checkRipgrep, checkServers } from "./setup.ts";

const STATUS_WIDTH = 6;
const CHECK_WIDTH = 13;

export function define(): Command {
  return command("pink doctor")
    .description("Check the setup, and try the model with a few small requests. Prints no secret.")
    .option("--model <pattern>", "The model to try; by default, the one that pink would start with")
    .option("--provider <id>", "Or a provider's default model")
    .option("--api-key <key>", "A key for this run")
    .option("-a, --approve", "Trust the project for this command")
    .option("--no-approve", "Ignore the project's files")
    .option("--no-extensions", "Load no extensions")
    .option("--no-mcp", "Connect to no MCP server")
    .option("--json", "Print the findings as JSON")
    .allowExcessArguments();
}

/** Returns the exit code. */
export async function run(argv: string[]): Promise<number> {
  const program = define().parse(argv.slice(1), { from: "user" });
  if (program.args.length > 0) {
    throw new Error(
      'pink doctor takes only flags. To send "doctor" as a prompt, put -- before it.',
    );
  }
  const { json } = program.opts<{ json?: boolean }>();

  const args = parseArguments(argv.slice(1).filter((word) => word !== "--json"));
  const agent = new AgentProcess(getAgentDir());
  const hideSecrets = censor(process.cwd(), agent.agentDir, args.flags.apiKey);

  const findings: Finding[] = [];
  for await (const { check, status, detail } of examine(agent, args)) {
    const finding = { check, status, detail: hideSecrets(detail).replace(/\s*\n\s*/g, " ") };
    findings.push(finding);
    if (!json) print(status.padEnd(STATUS_WIDTH) + check.padEnd(CHECK_WIDTH) + finding.detail);
  }

  if (json) print(JSON.stringify({ findings }));
  return findings.some(({ status }) => status === "fail") ? 1 : 0;
}

async function* examine(agent: AgentProcess, args: Arguments): AsyncGenerator<Finding> {
  const { version, platform, arch } = process;
  yield { check: "pink", ...ok(`${VERSION}, Node ${version}, ${platform} ${arch}`) };
  yield { check: "git", ...(await checkGit()) };
  yield { check: "ripgrep", ...(await checkRipgrep()) };

  let services: AgentSessionServices;
  try {
    services = await loadServices({ agent, args }, await agent.project(process.cwd()));
  } catch (error) {
    return yield { check: "settings", ...fail(errorText(error)) };
  }

  // A server may have been restarted with another window since it was last asked.
  const silentServers = await discoverAll(services.modelRuntime);
  yield* checkFiles(services, silentServers);
  for (const message of silentServers) yield { check: "server", ...doubt(message) };
  if (args.flags.mcp) yield* await checkServers(services);

  const doubts: string[] = [];
  try {
    const model = chooseModel(args.flags, services, (message) => doubts.push(message));
    for (const message of new Set(doubts)) yield { check: "model", ...doubt(message) };
    yield* checkModel(services.modelRuntime, model);
  } catch (error) {
    yield { check: "model", ...fail(errorText(error)) };
  }
}

/** As a new session would. Throws, with the way out, if there is none. */
function chooseModel(
  flags: Flags,
  services: AgentSessionServices,
  warn: (message: string) => void,
): Model {
  const { modelRuntime: models, settingsManager, cwd } = services;
  const own: AgentSessionServices = { ...services, diagnostics: [] };
  const wanted = modelChoices(flags, own);
  for (const { message } of own.diagnostics) warn(message);

  const log = SessionManager.inMemory(cwd);
  const sources = { models, settings: settingsManager.current, log, warn };
  const { selection, fallbackMessage } = chooseAtOpening(wanted, sources);
  if (fallbackMessage) warn(fallbackMessage);

  const model = selection.model ?? models.refuseWithoutModel();
  if (!models.getModel(model.provider, model.id)) warn(unlistedNote(models, model));
  return model;
}

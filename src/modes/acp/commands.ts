import type { AvailableCommand } from "@agentclientprotocol/sdk";
import type { Client } from "../../commands/connect.ts";
import { askTrust } from "../../config/trust.ts";
import type { AgentSession } from "../../session/agent-session.ts";
import { type Channel, fenced } from "./channel.ts";
import { badRequest } from "./errors.ts";

interface Scope {
  client: Client;
  channel: Channel;
}

interface Command {
  description: string;
  argumentHint?: string;
  /** An extension's command or a template of the same name wins. */
  givesWay?: boolean;
  run(scope: Scope, argument: string | undefined): Promise<unknown>;
}

/** Those of the terminal's commands for which an editor has no control of its own. */
const OWN = new Map<string, Command>(
  Object.entries({
    compact: {
      description: "Summarise the older part of the conversation",
      argumentHint: "[what to keep]",
      run: ({ client }, customInstructions) => client.operate("compact", { customInstructions }),
    },
    init: {
      description: "Have the model draft AGENTS.md",
      argumentHint: "[wishes]",
      givesWay: true,
      run: ({ client }, customInstructions) =>
        client.operate("draft_instructions", { customInstructions }),
    },
    name: {
      description: "Name this session",
      argumentHint: "<name>",
      run: ({ client }, name = "") => client.operate("set_session_name", { name }),
    },
    session: { description: "Show this session's id, file, tokens and cost", run: showSession },
    export: { description: "Write this session as HTML", argumentHint: "[path]", run: exportHtml },
    trust: { description: "Decide whether to load this project's .pi folder", run: decideTrust },
    reload: { description: "Read settings, skills and extensions again", run: reload },
  } satisfies Record<string, Command>),
);

/** The terminal's other commands, by what to do instead. A model would only play along. */
const ELSEWHERE = {
  "Choose that in the editor's options for this session.": ["model", "thinking"],
  "Use the editor's own list of sessions.": ["new", "clear", "resume", "quit"],
  "Use it in a terminal, where pink -r opens this session.": [
    ...["tree", "fork", "clone", "import", "copy", "context", "cost", "tools"],
    ...["settings", "scoped-models", "login", "logout", "llama", "help", "hotkeys"],
  ],
};

function ownCommands(session: AgentSession): Map<string, Command> {
  const taken = new Set(session.getCommands().map(({ name }) => name));
  return new Map([...OWN].filter(([name, { givesWay }]) => !givesWay || !taken.has(name)));
}

/** Ours, then those of extensions, templates and skills. */
export function availableCommands(session: AgentSession): AvailableCommand[] {
  const { enableSkillCommands } = session.settingsManager.current;
  const inForce = ownCommands(session);
  const others = session
    .getCommands()
    .filter(({ name }) => !inForce.has(name))
    .filter(({ source }) => source !== "skill" || enableSkillCommands);

  const own = [...inForce].map(([name, command]) => ({ name, ...command }));
  return [...own, ...others].map(({ name, description = "", argumentHint: hint }) => ({
    name,
    description,
    input: hint ? { hint } : undefined,
  }));
}

/** The command of ours that a prompt calls. The session runs all the others. */
export function findCommand(
  prompt: string,
  session: AgentSession,
): ((scope: Scope) => Promise<unknown>) | undefined {
  const [, name = "", argument = ""] = /^\/(\S+)(.*)$/s.exec(prompt) ?? [];
  if (!name) return undefined;

  const command = ownCommands(session).get(name);
  if (command) return (scope) => command.run(scope, argument.trim() || undefined);

  refuseIfElsewhere(name, session);
  return undefined;
}

function refuseIfElsewhere(name: string, session: AgentSession): void {
  const [wayOut] = Object.entries(ELSEWHERE).find(([, names]) => names.includes(name)) ?? [];
  if (!wayOut || session.getCommands().some((one) => one.name === name)) return;
  throw badRequest(`There is no /${name} in an editor. ${wayOut}`);
}

async function showSession({ client, channel }: Scope): Promise<void> {
  const { sessionId, sessionFile, tokens, cost } = await client.operate("get_session_stats", {});
  const lines = [
    `Id      ${sessionId}`,
    `File    ${sessionFile ?? "not saved"}`,
    `Tokens  ${tokens.input} in, ${tokens.output} out, ${tokens.cacheRead} read from cache`,
    `Cost    $${cost.toFixed(4)}`,
  ];
  channel.say(fenced(lines.join("\n")));
}

async function exportHtml({ client, channel }: Scope, outputPath?: string): Promise<void> {
  const { path } = await client.operate("export_html", { outputPath });
  channel.say(`Written to:\n${fenced(path)}`);
}

async function decideTrust({ client, channel }: Scope): Promise<void> {
  const { agentDir, cwd, settingsManager, frontEnd } = client.session;
  const wasTrusted = settingsManager.isProjectTrusted();
  const trusted = await askTrust(agentDir, cwd, frontEnd.dialogs);
  if (trusted === undefined) return;

  await client.operate("set_project_trust", { trusted });
  if (trusted !== wasTrusted) await client.operate("reload", {});
  channel.say(trusted ? "This folder is trusted." : "This folder is not trusted.");
}

async function reload({ client, channel }: Scope): Promise<void> {
  await client.operate("reload", {});
  channel.say("Reloaded.");
}

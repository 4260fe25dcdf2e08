import {
  createCodemodeExtension,
  createMcpExtension,
  createToolSearchExtension,
} from "../builtins/index.ts";
import type { ResourceLoaderOptions } from "../extensions/resource-loader.ts";
import type { InlineExtension } from "../extensions/types.ts";
import type { Dialogs } from "../protocol/ui.ts";
import { useProxy } from "../providers/http.ts";
import type { AgentProcess } from "../runtime/process.ts";
import type { Project } from "../runtime/project.ts";
import {
  type AgentSessionServices,
  createAgentSessionFromServices,
  createAgentSessionServices,
} from "../runtime/session.ts";
import type { AgentSession } from "../session/agent-session.ts";
import type { FlagValues } from "../session/bindings.ts";
import type { CreateAgentSessionRuntimeFactory } from "../session/host.ts";
import type { ToolSelection } from "../session/tool-selection.ts";
import { warn } from "../support/text.ts";
import type { Arguments } from "./arguments.ts";
import { carriedChoices, modelChoices } from "./choices.ts";
import type { Flags } from "./flags.ts";

/** What every session of this process is made from. */
export interface Launch {
  agent: AgentProcess;
  args: Arguments;
  /** For asking about trust. */
  dialogs?: Dialogs;
  /** The front end's own. It loads ahead of the safeguards. */
  extension?: InlineExtension;
}

export function sessionFactory(launch: Launch): CreateAgentSessionRuntimeFactory {
  const { agent, args } = launch;

  return async (target) => {
    const project = await agent.project(target.cwd);
    const services = await loadServices(launch, project, target.previous);
    useProxy(services.settingsManager.current.httpProxy);

    const choices = target.previous
      ? carriedChoices(target, services)
      : modelChoices(args.flags, services);
    const tools = toolSelection(args.flags);
    const opened = await createAgentSessionFromServices({
      ...target,
      ...choices,
      ...tools,
      services,
    });
    project.adopt(opened.session);
    return opened;
  };
}

/** Loads what the flags ask for in one folder. */
export function loadServices(
  { agent, args, dialogs, extension }: Launch,
  project: Project,
  previous?: AgentSession,
): Promise<AgentSessionServices> {
  return createAgentSessionServices({
    cwd: project.cwd,
    agentDir: agent.agentDir,
    modelRuntime: project.models,
    extensionFlagValues: flagsFor(args, previous),
    resourceLoaderOptions: {
      ...resourceOptions(args.flags, extension),
      projectTrusted: presetTrust(args.flags, project, previous),
      dialogs,
      onProgress: dialogs?.notify ?? warn,
      onImport: agent.noteImport,
    },
  });
}

/** The first session shares the typed values, which are settled once its extensions have loaded. */
function flagsFor({ flagValues }: Arguments, previous?: AgentSession): FlagValues {
  return previous ? new Map([...flagValues, ...previous.changedFlags]) : flagValues;
}

function presetTrust({ approve }: Flags, project: Project, previous?: AgentSession) {
  if (project.isTrusted !== undefined) return project.isTrusted;
  if (!previous) return approve;
  return approve === false ? false : undefined; // -na holds in every folder; -a does not.
}

function resourceOptions(flags: Flags, extension?: InlineExtension): ResourceLoaderOptions {
  const extensionFactories = [createCodemodeExtension(), createToolSearchExtension()];
  if (flags.mcp) extensionFactories.unshift(createMcpExtension());
  if (extension) extensionFactories.push(extension);

  return {
    extensionFactories,
    additionalExtensionPaths: flags.extension,
    additionalSkillPaths: flags.skill,
    additionalPromptTemplatePaths: flags.promptTemplate,
    additionalThemePaths: flags.theme,
    noExtensions: !flags.extensions,
    noSkills: !flags.skills,
    noPromptTemplates: !flags.promptTemplates,
    noThemes: !flags.themes,
    noContextFiles: !flags.contextFiles,
    systemPrompt: flags.systemPrompt,
    appendSystemPrompt: flags.appendSystemPrompt,
  };
}

function toolSelection({ tools, excludeTools, builtinTools }: Flags): ToolSelection {
  if (tools === false) return { excludeTools, noTools: "all" };
  return { tools, excludeTools, noTools: builtinTools ? undefined : "builtin" };
}

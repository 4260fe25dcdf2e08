import { createMcpExtension, createToolSearchExtension } from "../builtins/index.ts";
import { requireProvider, resolveModel, resolveScope, restoreModel } from "../models/select.ts";
import { isThinkingLevel, unknownLevel } from "../protocol/model.ts";
import type { Dialogs } from "../protocol/ui.ts";
import {
  type AgentSessionServices,
  createAgentSessionFromServices,
  createAgentSessionServices,
  type SessionChoices,
} from "../runtime/session.ts";
import type { CreateAgentSessionRuntimeFactory, SessionTarget } from "../session/host.ts";
import { warn } from "../support/text.ts";
import type { Arguments } from "./arguments.ts";
import type { Flags } from "./flags.ts";

/** Loads what the flags ask for in one folder. `-a` and `-na` speak only of the folder that pink was started for. */
export function loadServices(
  { flags, flagValues }: Arguments,
  { cwd, previous }: Pick<SessionTarget, "cwd" | "previous">,
  dialogs?: Dialogs,
): Promise<AgentSessionServices> {
  const wasTrusted =
    previous?.cwd === cwd ? previous.settingsManager.isProjectTrusted() : undefined;
  return createAgentSessionServices({
    cwd,
    modelRuntime: previous?.modelRuntime,
    extensionFlagValues: flagValues,
    resourceLoaderOptions: {
      projectTrusted: previous ? (wasTrusted ?? (flags.approve && undefined)) : flags.approve,
      dialogs,
      onProgress: dialogs?.notify ?? warn,
      extensionFactories: [
        ...(flags.mcp ? [createMcpExtension()] : []),
        createToolSearchExtension(),
      ],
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
    },
  });
}

function modelChoices(
  flags: Flags,
  { modelRuntime: models, diagnostics }: AgentSessionServices,
): SessionChoices {
  const note = (message: string): void => void diagnostics.push({ type: "warning", message });
  const { provider, apiKey, thinking } = flags;
  if (provider) requireProvider(models, provider);
  const pattern = flags.model ?? (provider && (models.getModels(provider)[0]?.id ?? ""));
  if (pattern === "")
    throw new Error(
      `Name a model with --model. ${provider ? `pink knows none at "${provider}".` : ""}`,
    );
  const chosen = pattern === undefined ? undefined : resolveModel(models, pattern, provider, note);
  if (apiKey) {
    const [first] = flags.models ?? [];
    const owner =
      chosen ??
      (first ? resolveModel(models, first.replaceAll("*", ""), undefined, () => {}) : undefined);
    if (!owner)
      throw new Error("--api-key needs to know whose key it is. Add --model or --provider.");
    models.setRuntimeApiKey(owner.model.provider, apiKey);
  }
  if (thinking !== undefined && !isThinkingLevel(thinking))
    note(`${unknownLevel(thinking)} It is ignored.`);
  return {
    model: chosen?.model,
    thinkingLevel: isThinkingLevel(thinking) ? thinking : chosen?.thinkingLevel,
    scopedModels: flags.models && resolveScope(models, flags.models, note),
  };
}

/** A new session or a fork keeps the model in use; a resumed one goes back to its own. */
function carriedChoices({ previous, sessionStartEvent }: SessionTarget): SessionChoices {
  const scopedModels = [...(previous?.scopedModels ?? [])];
  if (!previous?.model || sessionStartEvent?.reason === "resume") return { scopedModels };
  const model = restoreModel(previous.modelRuntime, previous.model.provider, previous.model.id);
  return { model, thinkingLevel: previous.wantedThinkingLevel, scopedModels };
}

export function sessionFactory(
  args: Arguments,
  dialogs?: Dialogs,
): CreateAgentSessionRuntimeFactory {
  const { flags } = args;
  return async (target) => {
    const services = await loadServices(args, target, dialogs);
    const { httpProxy } = services.settingsManager.current;
    for (const name of httpProxy ? ["HTTP_PROXY", "HTTPS_PROXY"] : [])
      process.env[name] ||= httpProxy;
    return createAgentSessionFromServices({
      ...target,
      ...(target.previous ? carriedChoices(target) : modelChoices(flags, services)),
      services,
      tools: flags.tools || undefined,
      excludeTools: flags.excludeTools,
      noTools: flags.tools === false ? "all" : flags.builtinTools ? undefined : "builtin",
    });
  };
}

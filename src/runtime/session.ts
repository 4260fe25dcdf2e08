import path from "node:path";
import { SAFEGUARDS } from "../builtins/index.ts";
import { SettingsManager } from "../config/settings.ts";
import type { FlagValues } from "../extensions/link.ts";
import type { LoadExtensionsResult } from "../extensions/load.ts";
import {
  FolderResourceLoader,
  type ResourceLoader,
  type ResourceLoaderOptions,
} from "../extensions/resource-loader.ts";
import { ExtensionRunner } from "../extensions/runner.ts";
import type { ToolDefinition } from "../extensions/types.ts";
import { ModelRuntime } from "../models/runtime.ts";
import { resolveScope, restoreModel } from "../models/select.ts";
import {
  isThinkingLevel,
  type Model,
  modelKey,
  type ScopedModel,
  type ThinkingLevel,
  unknownLevel,
} from "../protocol/model.ts";
import type { Diagnostic } from "../protocol/resources.ts";
import { AgentSession } from "../session/agent-session.ts";
import type { HookEvent } from "../session/hooks.ts";
import { defaultSessionDir } from "../session/log/listing.ts";
import { SessionManager } from "../session/log/manager.ts";
import type { SessionTool, ToolSelection } from "../session/toolbox.ts";
import { errorText } from "../support/errors.ts";
import { getAgentDir } from "../support/paths.ts";

/** The user's and the project's resources, with permissions, budgets and undo. */
export class DefaultResourceLoader extends FolderResourceLoader {
  constructor(options: ResourceLoaderOptions = {}) {
    super({
      ...options,
      extensionFactories: [...(options.extensionFactories ?? []), ...SAFEGUARDS],
    });
  }
}

/** What a session needs that depends on its directory. */
export interface AgentSessionServices {
  cwd: string;
  agentDir: string;
  modelRuntime: ModelRuntime;
  settingsManager: SettingsManager;
  resourceLoader: ResourceLoader;
  /** Become notices of the session that is made from these services. */
  diagnostics: Diagnostic[];
}

export interface CreateServicesOptions extends Partial<Omit<AgentSessionServices, "diagnostics">> {
  resourceLoaderOptions?: ResourceLoaderOptions;
  extensionFlagValues?: FlagValues;
}

export interface SessionChoices extends ToolSelection {
  sessionManager?: SessionManager;
  model?: Model;
  thinkingLevel?: ThinkingLevel;
  scopedModels?: ScopedModel[];
  customTools?: ToolDefinition[];
  sessionStartEvent?: HookEvent<"session_start">;
}

export type CreateAgentSessionOptions = CreateServicesOptions & SessionChoices;

export interface CreateAgentSessionResult {
  session: AgentSession;
  extensionsResult: LoadExtensionsResult;
  /** Set when the model that the session or the settings name cannot be used. */
  modelFallbackMessage?: string;
}

export async function createAgentSession(
  options: CreateAgentSessionOptions = {},
): Promise<CreateAgentSessionResult> {
  const services = await createAgentSessionServices({
    ...options,
    cwd: options.cwd ?? options.sessionManager?.getCwd(),
  });
  return createAgentSessionFromServices({ ...options, services });
}

export async function createAgentSessionServices(
  options: CreateServicesOptions = {},
): Promise<AgentSessionServices> {
  const cwd = path.resolve(options.cwd ?? ".");
  const agentDir = options.agentDir ?? getAgentDir();
  const loadersOwn =
    options.resourceLoader instanceof FolderResourceLoader
      ? options.resourceLoader.settingsManager
      : undefined;
  const settingsManager =
    options.settingsManager ?? loadersOwn ?? SettingsManager.create(cwd, agentDir);
  const modelRuntime = options.modelRuntime ?? (await ModelRuntime.create({ agentDir }));
  const loading = {
    flagValues: options.extensionFlagValues,
    ...options.resourceLoaderOptions,
    cwd,
    agentDir,
    settingsManager,
  };
  const resourceLoader = options.resourceLoader ?? new DefaultResourceLoader(loading);
  if (!options.resourceLoader) await resourceLoader.reload();
  const diagnostics = addProviders(modelRuntime, resourceLoader);
  // A local server's models are known only once it has been asked.
  const isUnasked = ({ id }: { id: string }): boolean =>
    modelRuntime.authSource(id) === "local server" && modelRuntime.getModels(id).length === 0;
  if (modelRuntime.getAvailable().length === 0 && modelRuntime.getProviders().some(isUnasked)) {
    for (const message of await (await import("../models/local.ts")).discoverAll(modelRuntime))
      diagnostics.push({ type: "warning", message });
  }
  return { cwd, agentDir, modelRuntime, settingsManager, resourceLoader, diagnostics };
}

export async function createAgentSessionFromServices(
  options: SessionChoices & { services: AgentSessionServices },
): Promise<CreateAgentSessionResult> {
  const { services, tools, excludeTools, noTools, sessionStartEvent } = options;
  const { cwd, agentDir, modelRuntime, resourceLoader } = services;
  if (options.thinkingLevel !== undefined && !isThinkingLevel(options.thinkingLevel))
    throw new Error(unknownLevel(options.thinkingLevel));
  const ownFolder = agentDir === getAgentDir() ? undefined : defaultSessionDir(cwd, agentDir);
  const sessionManager = options.sessionManager ?? SessionManager.create(cwd, ownFolder);
  const warnings = [
    ...sessionManager.warnings.splice(0),
    ...services.diagnostics.splice(0).map(({ message }) => message),
  ];
  const { modelFallbackMessage, ...selection } = select(
    services,
    sessionManager,
    options,
    (message) => warnings.push(message),
  );
  const session = new AgentSession({
    ...services,
    ...selection,
    ...{ sessionManager, tools, excludeTools, noTools, sessionStartEvent },
    customTools: options.customTools as unknown as SessionTool[],
    connectExtensions(session) {
      const { extensions, runtime } = resourceLoader.getExtensions();
      if (session.extensionRunner)
        for (const { type, message } of addProviders(modelRuntime, resourceLoader))
          session.notice(type, message);
      return new ExtensionRunner(session, extensions, runtime);
    },
  });
  for (const message of [...warnings, modelFallbackMessage])
    if (message) session.notice("warning", message);
  return { session, extensionsResult: resourceLoader.getExtensions(), modelFallbackMessage };
}

function addProviders(models: ModelRuntime, loader: ResourceLoader): Diagnostic[] {
  return [...loader.getExtensions().runtime.providers].flatMap(([id, config]) => {
    try {
      models.registerProvider(id, config);
      return [];
    } catch (error) {
      return [
        {
          type: "error" as const,
          message: `An extension's provider is not loaded. ${errorText(error)}`,
        },
      ];
    }
  });
}

/** The caller's choice, then the session's own, then the settings', then the first model that has credentials. */
function select(
  { modelRuntime: models, settingsManager }: AgentSessionServices,
  log: SessionManager,
  wanted: SessionChoices,
  warn: (message: string) => void,
): {
  model: Model | undefined;
  thinkingLevel: ThinkingLevel;
  scopedModels: ScopedModel[];
  modelFallbackMessage?: string;
} {
  const {
    defaultProvider,
    defaultModel,
    defaultThinkingLevel,
    enabledModels = [],
    modelThinkingLevels,
  } = settingsManager.current;
  const { model: logged, thinkingLevel: loggedLevel } = log.getContext();
  const scopedModels = wanted.scopedModels ?? resolveScope(models, enabledModels, warn);
  const scoped = (model: Model | undefined): ScopedModel | undefined =>
    scopedModels.find((one) => model && modelKey(one.model) === modelKey(model));
  const restored = logged ? restoreModel(models, logged.provider, logged.modelId) : undefined;
  const usual = restoreModel(models, defaultProvider, defaultModel);
  const model =
    wanted.model ??
    restored ??
    (scoped(usual) ?? scopedModels[0])?.model ??
    usual ??
    models.getAvailable()[0];
  const missed = logged
    ? !restored && `${logged.provider}/${logged.modelId}`
    : !usual && [defaultProvider, defaultModel].filter(Boolean).join("/");
  if (loggedLevel !== undefined && !isThinkingLevel(loggedLevel))
    warn(`In the session: ${unknownLevel(loggedLevel)} It is ignored.`);
  const ownLevel =
    scoped(model)?.thinkingLevel ?? (model && modelThinkingLevels?.[modelKey(model)]);
  return {
    model,
    scopedModels,
    thinkingLevel:
      wanted.thinkingLevel ??
      (isThinkingLevel(loggedLevel) ? loggedLevel : (ownLevel ?? defaultThinkingLevel)),
    modelFallbackMessage:
      missed && model && !wanted.model
        ? `${missed} is unknown or has no credentials, so ${modelKey(model)} is used.`
        : undefined,
  };
}

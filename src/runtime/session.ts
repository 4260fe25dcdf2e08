import path from "node:path";
import { SAFEGUARDS } from "../builtins/index.ts";
import { SettingsManager } from "../config/settings.ts";
import type { EventBus } from "../extensions/bus.ts";
import { ExtensionLink } from "../extensions/link.ts";
import { ExtensionSet, isEnabled, type LoadExtensionsResult } from "../extensions/load.ts";
import {
  FolderResourceLoader,
  type ResourceLoader,
  type ResourceLoaderOptions,
  type ResourceLoaderReloadOptions,
} from "../extensions/resource-loader.ts";
import { ExtensionRunner } from "../extensions/runner.ts";
import { InstanceSupply } from "../extensions/supply.ts";
import type { ToolDefinition } from "../extensions/types.ts";
import { isLocalProvider } from "../models/providers.ts";
import { ModelRuntime } from "../models/runtime.ts";
import {
  isThinkingLevel,
  type Model,
  type ScopedModel,
  type ThinkingLevel,
  unknownLevel,
} from "../protocol/model.ts";
import type { Diagnostic } from "../protocol/resources.ts";
import { AgentSession } from "../session/agent-session.ts";
import type { FlagValues } from "../session/bindings.ts";
import type { HookEvent } from "../session/hooks.ts";
import { defaultSessionDir } from "../session/log/listing.ts";
import { SessionManager } from "../session/log/manager.ts";
import { chooseAtOpening } from "../session/opening-choice.ts";
import type { ToolSelection } from "../session/tool-selection.ts";
import type { SessionTool } from "../session/toolbox.ts";
import { getAgentDir } from "../support/paths.ts";

/** The user's and the project's resources, with permissions, budgets and undo. */
export class DefaultResourceLoader extends FolderResourceLoader {
  constructor(options: ResourceLoaderOptions = {}) {
    const extensionFactories = [...(options.extensionFactories ?? []), ...SAFEGUARDS];
    const modules = async (agentDir: string) =>
      (await import("../compat/modules.ts")).hostModules(agentDir);
    super({ ...options, extensionFactories }, modules);
  }
}

/** For the `getExtensions` of a loader that has none. Its sessions still get the safeguards. */
export function createExtensionRuntime(): ExtensionLink {
  return new ExtensionLink();
}

/** For the `getExtensions` of a loader that wants the usual ones, and those at some paths. */
export async function discoverAndLoadExtensions(
  additionalExtensionPaths: string[],
  cwd: string,
  agentDir?: string,
  eventBus?: EventBus,
): Promise<LoadExtensionsResult> {
  const loader = new DefaultResourceLoader({ additionalExtensionPaths, cwd, agentDir, eventBus });
  await loader.reload();
  return loader.getExtensions();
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
  resourceLoaderReloadOptions?: ResourceLoaderReloadOptions;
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

type SessionOptions = SessionChoices & { services: AgentSessionServices };

export async function createAgentSession(
  options: CreateAgentSessionOptions = {},
): Promise<CreateAgentSessionResult> {
  const cwd = options.cwd ?? options.sessionManager?.getCwd();
  const services = await createAgentSessionServices({ ...options, cwd });
  return createAgentSessionFromServices({ ...options, services });
}

export async function createAgentSessionServices(
  options: CreateServicesOptions = {},
): Promise<AgentSessionServices> {
  const cwd = path.resolve(options.cwd ?? ".");
  const agentDir = options.agentDir ?? getAgentDir();
  const settingsManager = settingsOf(options) ?? SettingsManager.create(cwd, agentDir);
  const modelRuntime = options.modelRuntime ?? (await ModelRuntime.create({ agentDir }));

  let { resourceLoader } = options;
  if (!resourceLoader) {
    resourceLoader = new DefaultResourceLoader({
      flagValues: options.extensionFlagValues,
      ...options.resourceLoaderOptions,
      cwd,
      agentDir,
      settingsManager,
    });
    await resourceLoader.reload(options.resourceLoaderReloadOptions);
  }

  // The caller may want to choose among the extensions' models before there is a session.
  const { runtime } = await InstanceSupply.next(resourceLoader.getExtensions());
  const diagnostics = runtime.providers.attachTo(modelRuntime);
  diagnostics.push(...(await runtime.providers.lookUp()));
  diagnostics.push(...(await askLocalServers(modelRuntime)));
  return { cwd, agentDir, modelRuntime, settingsManager, resourceLoader, diagnostics };
}

export async function createAgentSessionFromServices(
  options: SessionOptions,
): Promise<CreateAgentSessionResult> {
  const { thinkingLevel, services } = options;
  if (thinkingLevel !== undefined && !isThinkingLevel(thinkingLevel)) {
    throw new Error(unknownLevel(thinkingLevel));
  }

  const instances = await takeInstances(services);
  let opened: CreateAgentSessionResult | undefined;
  try {
    opened = openSession(options, instances);
    await opened.session.requireSandbox();
    return opened;
  } catch (error) {
    opened?.session.dispose();
    instances.runtime.scope.close();
    throw error;
  }
}

function settingsOf(options: CreateServicesOptions): SettingsManager | undefined {
  const { settingsManager, resourceLoader } = options;
  if (settingsManager) return settingsManager;
  return resourceLoader instanceof FolderResourceLoader
    ? resourceLoader.settingsManager
    : undefined;
}

/** A local server's models are known only once it is asked. It is, when it is first in line. */
async function askLocalServers(models: ModelRuntime): Promise<Diagnostic[]> {
  const ready = models.getProviders().filter(({ id }) => models.hasConfiguredAuth(id));
  const unasked = ready.findIndex(({ id }) => isLocalProvider(id) && !models.getModels(id)[0]);
  const hasModels = ({ id }: { id: string }): boolean => models.getModels(id).length > 0;
  if (unasked < 0 || ready.slice(0, unasked).some(hasModels)) return [];

  const { discoverAll } = await import("../models/local.ts");
  return (await discoverAll(models)).map((message) => ({ type: "warning", message }));
}

async function takeInstances(services: AgentSessionServices): Promise<LoadExtensionsResult> {
  const { cwd, agentDir, settingsManager, resourceLoader } = services;
  const loaded = resourceLoader.getExtensions();
  const isMadeUp = !InstanceSupply.knows(loaded) && loaded.extensions.length === 0;
  if (!isMadeUp) return InstanceSupply.next(loaded, { take: true });

  // The user's rules hold whatever loader a host brings.
  const set = new ExtensionSet({ cwd, agentDir, modules: async () => ({}) });
  const safeguards = SAFEGUARDS.filter((one) => isEnabled(one, settingsManager, []));
  return set.finish(await set.loadInline(safeguards, []));
}

function newLog({ cwd, agentDir }: AgentSessionServices): SessionManager {
  const ownFolder = agentDir === getAgentDir() ? undefined : defaultSessionDir(cwd, agentDir);
  return SessionManager.create(cwd, ownFolder);
}

function openSession(
  options: SessionOptions,
  first: LoadExtensionsResult,
): CreateAgentSessionResult {
  const { services, tools, excludeTools, noTools, sessionStartEvent } = options;
  const { modelRuntime: models, resourceLoader, settingsManager } = services;
  const log = options.sessionManager ?? newLog(services);

  const faults = [...services.diagnostics.splice(0), ...first.runtime.providers.attachTo(models)];
  const warnings = [...log.warnings.splice(0), ...faults.map(({ message }) => message)];
  const { selection, fallbackMessage } = chooseAtOpening(options, {
    models,
    log,
    settings: settingsManager.current,
    warn: (message) => warnings.push(message),
  });
  if (fallbackMessage) warnings.push(fallbackMessage);

  let instances = first;
  const session = new AgentSession({
    ...services,
    ...selection,
    sessionManager: log,
    tools,
    excludeTools,
    noTools,
    sessionStartEvent,
    customTools: options.customTools as unknown as SessionTool[],
    connectExtensions: (own) => new ExtensionRunner(own, instances.extensions, instances.runtime),
    async renewExtensions(own) {
      await resourceLoader.reload({ changedFlags: own.changedFlags });
      instances = await takeInstances(services);
      const refusals = instances.runtime.providers.attachTo(models);
      refusals.push(...(await instances.runtime.providers.lookUp()));
      for (const { type, message } of refusals) own.notice(type, message);
    },
  });

  for (const message of warnings) session.notice("warning", message);
  return { session, extensionsResult: first, modelFallbackMessage: fallbackMessage };
}

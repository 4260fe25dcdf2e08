import type { TObject, TSchema } from "typebox";
import type { AddedConfig, Provider, RouteRequest } from "../models/added/types.ts";
import type { EntryOf } from "../protocol/entries.ts";
import type { CustomMessage, Usage } from "../protocol/messages.ts";
import type { Model, ThinkingLevel } from "../protocol/model.ts";
import type { ToolNamespace } from "../protocol/tool.ts";
import type { AgentSession } from "../session/agent-session.ts";
import type { HookType } from "../session/hooks.ts";
import type { SessionTool } from "../session/toolbox.ts";
import { type ExecOptions, type ExecResult, execCommand } from "../support/processes.ts";
import { isRecord } from "../support/schema.ts";
import type { EventBus } from "./bus.ts";
import type { ExtensionContext } from "./context.ts";
import type { ExtensionLink } from "./link.ts";
import type * as T from "./types.ts";

const USUALLY_TRANSFORMED = ["user", "assistant", "assistant-thinking"];

/** The `pi` object that an extension's factory gets. */
export interface ExtensionAPI
  extends ReturnType<typeof registrations>,
    ReturnType<typeof actions> {}

export function createApi(extension: T.Extension, link: ExtensionLink, cwd: string): ExtensionAPI {
  return { ...registrations(extension, link), ...actions(extension, link, cwd) };
}

export function offerTool(
  session: AgentSession,
  { sourceInfo }: T.Extension,
  tool: T.ToolDefinition,
): void {
  session.toolbox.register({ definition: tool as unknown as SessionTool, sourceInfo });
}

function requireUsable({ name, parameters, execute }: T.ToolDefinition): void {
  const hasName = /^[\w-]{1,64}$/.test(name ?? "");
  if (hasName && isRecord(parameters) && typeof execute === "function") return;

  throw new Error(
    `The tool "${name}" needs parameters, execute, and a name of up to 64 letters, digits, _ or -.`,
  );
}

function contextOf(link: ExtensionLink): ExtensionContext {
  return link.requireSession().extensionRunner.toolContext() as ExtensionContext;
}

/** The shared bus, with listeners that leave it when their extension ends. */
function busFor(extension: T.Extension, link: ExtensionLink): EventBus {
  return {
    emit: (channel, data) => link.events.emit(channel, data),
    on(channel, listener) {
      const guarded = (data: unknown) => link.guard(extension, channel, () => listener(data));
      return extension.scope.add(link.events.on(channel, guarded));
    },
  };
}

function registrations(extension: T.Extension, link: ExtensionLink) {
  return {
    events: busFor(extension, link),
    /** Returns a function that removes the handler. */
    on<Type extends HookType>(type: Type, handler: T.ExtensionHandler<Type>): () => void {
      const { handlers } = extension;
      const added = handler as unknown as T.ExtensionHandler;
      handlers.set(type, [...(handlers.get(type) ?? []), added]);

      return () => {
        handlers.set(type, handlers.get(type)?.filter((other) => other !== added) ?? []);
      };
    },
    /** pink's own: runs when this instance ends, in whatever way, `dispose()` included. */
    onClose(cleanUp: () => unknown): void {
      extension.scope.add(() => void link.guard(extension, "onClose", cleanUp));
    },
    registerTool<Parameters extends TSchema, Details>(
      definition: T.ToolDefinition<Parameters, Details>,
    ): void {
      const tool = definition as unknown as T.ToolDefinition;
      requireUsable(tool);

      extension.tools.set(tool.name, tool);
      if (link.session && !extension.scope.isClosed) offerTool(link.session, extension, tool);
    },
    registerCommand: (name: string, command: T.CommandDefinition) =>
      void extension.commands.set(name, command),
    registerOperation: <Input extends TObject>(
      name: string,
      operation: T.OperationDefinition<Input>,
    ) => void extension.operations.set(name, operation),
    registerShortcut: (key: string, shortcut: T.ShortcutDefinition) =>
      void extension.shortcuts.set(key, shortcut),
    registerFlag: (name: string, flag: T.FlagDefinition) => void extension.flags.set(name, flag),
    getFlag(name: string): boolean | string | undefined {
      const flag = extension.flags.get(name);
      const given = link.flag(name);
      if (!flag || given === undefined) return flag?.default;
      return flag.type === "boolean" ? String(given) !== "false" : given;
    },
    /** Lasts through reloads, and into the sessions that replace this one. */
    setFlag: (name: string, value: boolean | string) => link.setFlag(name, value),
    registerMessageRenderer: (customType: string, renderer: T.Renderer<CustomMessage>) =>
      void extension.messageRenderers.set(customType, renderer),
    registerEntryRenderer: (customType: string, renderer: T.Renderer<EntryOf<"custom">>) =>
      void extension.entryRenderers.set(customType, renderer),
    registerToolRenderer: (resolver: T.ToolRendererResolver) =>
      void extension.toolRenderers.push(resolver),
    /** An extension has one. */
    registerMarkdownTransformer(
      transform: T.MarkdownTransformer,
      { messageTypes = USUALLY_TRANSFORMED }: { messageTypes?: readonly string[] } = {},
    ): void {
      extension.markdown = { transform, messageTypes };
    },
    registerProvider: (idOrWhole: string | Provider, config?: AddedConfig) =>
      link.providers.add(idOrWhole, config, extension.scope),
    unregisterProvider: (id: string) => link.providers.remove(id),
    registerVirtualModel<State>(model: T.VirtualModelDefinition<State>): void {
      const route = (request: RouteRequest) =>
        model.route(request as RouteRequest<State>, contextOf(link));
      link.providers.addVirtual({ ...model, route }, extension.scope);
    },
    unregisterVirtualModel: (provider: string, id: string) => link.providers.remove(provider, id),
    registerMcpServer: (name: string, config: Record<string, unknown>) =>
      link.mcpServers.add(name, config, extension),
    unregisterMcpServer: (name: string) => link.mcpServers.remove(name, extension),
    getMcpServers: () => link.mcpServers.list(),
    registerPendingNamespace(namespace: ToolNamespace, ready: Promise<unknown>): void {
      const { pendingNamespaces: all } = link;
      const pending = { namespace, ready };
      all.set(namespace.name, pending);

      const forget = () => all.get(namespace.name) === pending && all.delete(namespace.name);
      ready.then(forget, forget);
    },
    getPendingNamespaces: () => [...link.pendingNamespaces.values()],
  };
}

type UsageFields = [kind: string, provider: string, model: string, usage: Usage, note?: string];
type UsageRecord = Pick<EntryOf<"usage">, "kind" | "provider" | "model" | "usage" | "note">;

function named([kind, provider, model, usage, note]: UsageFields): UsageRecord {
  return { kind, provider, model, usage, note };
}

function actions(extension: T.Extension, link: ExtensionLink, cwd: string) {
  const session = (): AgentSession => link.requireSession();
  const inBackground = (name: string, work: Promise<void>): void =>
    void link.guard(extension, name, () => work);

  return {
    sendMessage: (...args: Parameters<AgentSession["sendCustomMessage"]>) =>
      inBackground("sendMessage", session().sendCustomMessage(...args)),
    sendUserMessage: (...args: Parameters<AgentSession["sendUserMessage"]>) =>
      inBackground("sendUserMessage", session().sendUserMessage(...args)),
    appendEntry: (customType: string, data?: unknown) =>
      session().appendEntry({ type: "custom", customType, data }),
    appendUsage(...given: [record: UsageRecord] | UsageFields): void {
      const { kind, provider, model, usage, note } = given.length === 1 ? given[0] : named(given);
      session().appendEntry({ type: "usage", kind, provider, model, usage, note });
    },
    setSessionName: (name: string) => session().setSessionName(name),
    getSessionName: () => session().sessionName,
    setLabel: (entryId: string, label?: string) => session().setLabel(entryId, label),
    exec: (command: string, args: string[] = [], options?: ExecOptions) =>
      execFor(extension, command, args, { cwd, ...options }),
    getActiveTools: () => session().getActiveToolNames(),
    setActiveTools: (names: string[]) => session().setActiveToolsByName(names),
    getAllTools: () => session().getAllTools(),
    getCommands: () => session().getCommands(),
    /** pink's own: adds a permission rule to a settings file, or removes one. */
    editRules: (...args: Parameters<AgentSession["settingsManager"]["editRules"]>) =>
      session().settingsManager.editRules(...args),
    getSettings: () => session().settingsManager.current,
    /** False when the model's provider has no credentials. */
    async setModel(model: Model): Promise<boolean> {
      const isUsable = session().modelRuntime.hasConfiguredAuth(model.provider);
      if (isUsable) await session().setModel(model);
      return isUsable;
    },
    getThinkingLevel: () => session().thinkingLevel,
    setThinkingLevel: (level: ThinkingLevel) => session().setThinkingLevel(level),
  };
}

/** A program that is still running when its extension ends is stopped. */
async function execFor(
  { scope }: T.Extension,
  command: string,
  args: string[],
  options: ExecOptions,
): Promise<ExecResult> {
  // A command may go on after it has replaced its own session.
  if (scope.isClosed) return execCommand(command, args, options);

  const signal = options.signal ? AbortSignal.any([options.signal, scope.signal]) : scope.signal;
  return execCommand(command, args, { ...options, signal });
}

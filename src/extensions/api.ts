import type { TObject, TSchema } from "typebox";
import type { ProviderConfig } from "../models/config.ts";
import type { EntryOf } from "../protocol/entries.ts";
import type { CustomMessage, Usage } from "../protocol/messages.ts";
import type { Model, ThinkingLevel } from "../protocol/model.ts";
import type { AgentSession } from "../session/agent-session.ts";
import type { HookType } from "../session/hooks.ts";
import type { SessionTool } from "../session/toolbox.ts";
import { type ExecOptions, execCommand } from "../support/processes.ts";
import { isRecord } from "../support/schema.ts";
import { type EventBus, type ExtensionLink, lacking } from "./link.ts";
import type * as T from "./types.ts";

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

function registrations(extension: T.Extension, link: ExtensionLink) {
  const events: EventBus = {
    emit: link.events.emit,
    on: (channel, listener) =>
      link.events.on(
        channel,
        (data) => link.isStale || link.guard(extension, channel, () => listener(data)),
      ),
  };
  return {
    events,
    /** Returns a function that removes the handler. */
    on<Type extends HookType>(type: Type, handler: T.ExtensionHandler<Type>): () => void {
      const { handlers } = extension;
      const added = handler as unknown as T.ExtensionHandler;
      handlers.set(type, [...(handlers.get(type) ?? []), added]);
      return () =>
        void handlers.set(type, handlers.get(type)?.filter((other) => other !== added) ?? []);
    },
    registerTool<Parameters extends TSchema, Details>(
      definition: T.ToolDefinition<Parameters, Details>,
    ): void {
      const tool = definition as unknown as T.ToolDefinition;
      if (
        !/^[\w-]{1,64}$/.test(tool.name ?? "") ||
        !isRecord(tool.parameters) ||
        typeof tool.execute !== "function"
      )
        throw new Error(
          `The tool "${tool.name}" needs parameters, execute, and a name of up to 64 letters, digits, _ or -.`,
        );
      extension.tools.set(tool.name, tool);
      if (link.session && !link.isStale) offerTool(link.session, extension, tool);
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
      const given = link.flagValues.get(name);
      if (!flag || given === undefined) return flag?.default;
      return flag.type === "boolean" ? String(given) !== "false" : given;
    },
    /** Lasts for the process, through new sessions and reloads. */
    setFlag: (name: string, value: boolean | string) => void link.flagValues.set(name, value),
    registerMessageRenderer: (customType: string, renderer: T.Renderer<CustomMessage>) =>
      void extension.messageRenderers.set(customType, renderer),
    registerEntryRenderer: (customType: string, renderer: T.Renderer<EntryOf<"custom">>) =>
      void extension.entryRenderers.set(customType, renderer),
    registerToolRenderer: (resolver: T.ToolRendererResolver) =>
      void extension.toolRenderers.push(resolver),
    registerProvider(id: string, config: ProviderConfig): void {
      if (typeof id !== "string" || "streamSimple" in config)
        throw lacking("providers with their own stream function");
      link.providers.set(id, { ...link.providers.get(id), ...config });
      link.session?.modelRuntime.registerProvider(id, config);
    },
    unregisterProvider(id: string): void {
      link.providers.delete(id);
      link.session?.modelRuntime.unregisterProvider(id);
    },
    registerVirtualModel(): never {
      throw lacking("virtual models (registerVirtualModel)");
    },
  };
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
    appendUsage: (kind: string, provider: string, model: string, usage: Usage, note?: string) =>
      session().appendEntry({ type: "usage", kind, provider, model, usage, note }),
    setSessionName: (name: string) => session().setSessionName(name),
    getSessionName: () => session().sessionName,
    setLabel: (entryId: string, label?: string) =>
      void session().sessionManager.appendLabelChange(entryId, label),
    exec: (command: string, args: string[] = [], options?: ExecOptions) =>
      execCommand(command, args, { cwd, ...options }),
    getActiveTools: () => session().getActiveToolNames(),
    setActiveTools: (names: string[]) => session().setActiveToolsByName(names),
    getAllTools: () => session().getAllTools(),
    getCommands: () => session().getCommands(),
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

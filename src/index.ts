import type { TSchema } from "typebox";
import type { ToolDefinition } from "./extensions/types.ts";

export {
  createCodemodeExtension,
  createMcpExtension,
  createToolSearchExtension,
} from "./builtins/index.ts";
export { type Client, connect, type Transport } from "./commands/connect.ts";
export { getModel, getModels, getProviders } from "./compat/ai/models.ts";
export * from "./compat/coding-agent/images.ts";
export * from "./compat/coding-agent/sessions.ts";
export * from "./compat/coding-agent/summaries.ts";
export * from "./compat/coding-agent/tools.ts";
export { parseSkillBlock } from "./config/expand.ts";
export { parseFrontmatter } from "./config/frontmatter.ts";
export {
  type ResolvedSettings,
  type Settings,
  type SettingsError,
  SettingsManager,
} from "./config/settings.ts";
export type { SettingsStorage } from "./config/settings-store.ts";
export { formatSkillsForPrompt } from "./config/skills.ts";
export type { ExtensionAPI } from "./extensions/api.ts";
export { createEventBus, type EventBus } from "./extensions/bus.ts";
export type { ExtensionCommandContext, ExtensionContext } from "./extensions/context.ts";
export type { LoadExtensionsResult } from "./extensions/load.ts";
export type {
  ResourceLoader,
  ResourceLoaderOptions,
  ResourceLoaderReloadOptions,
} from "./extensions/resource-loader.ts";
export type {
  Extension,
  ExtensionFactory,
  ExtensionHandler,
  InlineExtension,
  ToolDefinition,
} from "./extensions/types.ts";
export type { Component, ExtensionUIContext } from "./extensions/ui-types.ts";
export type { SignInEvent as AuthEvent, SignInPrompt as AuthPrompt } from "./models/added/types.ts";
export type { ProviderConfig } from "./models/config.ts";
export type { Credential } from "./models/credentials.ts";
export type { HostCredentialStore as CredentialStore } from "./models/host-credentials.ts";
export type { AuthResult, AuthStatus, AuthType } from "./models/host-methods.ts";
export { ModelRuntime, type ModelRuntimeOptions } from "./models/runtime.ts";
export type { AuthInteraction } from "./models/sign-in/for-host.ts";
export { InteractiveMode, type InteractiveModeOptions } from "./modes/interactive/index.ts";
export { type PrintModeOptions, runPrintMode } from "./modes/print.ts";
export { RpcClient, type RpcClientOptions } from "./modes/rpc/client.ts";
export { runRpcMode } from "./modes/rpc/server.ts";
export type * from "./modes/rpc/types.ts";
export type * from "./protocol/entries.ts";
export type * from "./protocol/events.ts";
export type * from "./protocol/messages.ts";
export type * from "./protocol/model.ts";
export type * from "./protocol/requests.ts";
export type * from "./protocol/resources.ts";
export { createSyntheticSourceInfo } from "./protocol/resources.ts";
export type * from "./protocol/tool.ts";
export type * from "./protocol/ui.ts";
export * from "./runtime/session.ts";
export * from "./sdk/files.ts";
export * from "./sdk/models.ts";
export * from "./sdk/packages.ts";
export type { PathMetadata, ResolvedPaths, ResolvedResource } from "./sdk/resolve.ts";
export type * from "./sdk/types.ts";
export { AgentSession } from "./session/agent-session.ts";
export type { ExtensionBindings, ExtensionError, ResolvedCommand } from "./session/bindings.ts";
export { serializeConversation } from "./session/compaction/record.ts";
export type { HookEvent, HookResult, HookType } from "./session/hooks.ts";
export {
  AgentSessionRuntime,
  type CreateAgentSessionRuntimeFactory,
  createAgentSessionRuntime,
} from "./session/host.ts";
export type { PromptOptions } from "./session/intake.ts";
export type { SessionInfo } from "./session/log/listing.ts";
export { type NewSessionOptions, SessionManager } from "./session/log/manager.ts";
export type { ContextUsage, SessionStats } from "./session/log/stats.ts";
export type { ModelCycleResult } from "./session/model-choice.ts";
export { convertToLlm } from "./session/to-llm.ts";
export { estimateTokens } from "./session/tokens.ts";
export { CONFIG_DIR_NAME, getAgentDir, getPackageDir, VERSION } from "./support/paths.ts";
export { createBashTool } from "./tools/bash.ts";
export { createEditTool } from "./tools/edit.ts";
export { withFileMutationQueue } from "./tools/files.ts";
export { createReadTool } from "./tools/read.ts";
export { createFindTool, createGrepTool, createLsTool } from "./tools/search.ts";
export { type BashOperations, createLocalBashOperations } from "./tools/shell.ts";
export {
  DEFAULT_MAX_BYTES,
  DEFAULT_MAX_LINES,
  formatSize,
  truncateHead,
  truncateLine,
  truncateTail,
} from "./tools/truncate.ts";
export { createWriteTool } from "./tools/write.ts";

/** Does nothing. Hosts of pi's SDK call it first; here the theme is always ready. */
export function initTheme(_name?: string, _watch?: boolean): void {}

/** Returns its argument. It is there so that `execute` gets its parameters' types. */
export function defineTool<Parameters extends TSchema, Details>(
  tool: ToolDefinition<Parameters, Details>,
): ToolDefinition<Parameters, Details> {
  return tool;
}

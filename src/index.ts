import type { TSchema } from "typebox";
import type { ToolDefinition } from "./extensions/types.ts";

export {
  createCodemodeExtension,
  createMcpExtension,
  createToolSearchExtension,
} from "./builtins/index.ts";
export { type Client, connect, type Transport } from "./commands/connect.ts";
export { parseSkillBlock } from "./config/expand.ts";
export { parseFrontmatter } from "./config/frontmatter.ts";
export { type ResolvedSettings, type Settings, SettingsManager } from "./config/settings.ts";
export { formatSkillsForPrompt } from "./config/skills.ts";
export type { ExtensionAPI } from "./extensions/api.ts";
export { createEventBus, type EventBus } from "./extensions/bus.ts";
export type { ExtensionCommandContext, ExtensionContext } from "./extensions/context.ts";
export type { ResourceLoader, ResourceLoaderOptions } from "./extensions/resource-loader.ts";
export type {
  ExtensionFactory,
  ExtensionHandler,
  InlineExtension,
  ToolDefinition,
} from "./extensions/types.ts";
export type { Component, ExtensionUIContext } from "./extensions/ui-types.ts";
export type { ProviderConfig } from "./models/config.ts";
export { ModelRuntime, type ModelRuntimeOptions } from "./models/runtime.ts";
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
export * from "./sdk/packages.ts";
export type { PathMetadata, ResolvedPaths, ResolvedResource } from "./sdk/resolve.ts";
export { AgentSession } from "./session/agent-session.ts";
export { serializeConversation } from "./session/compaction/record.ts";
export type { HookEvent, HookResult, HookType } from "./session/hooks.ts";
export {
  AgentSessionRuntime,
  type CreateAgentSessionRuntimeFactory,
  createAgentSessionRuntime,
} from "./session/host.ts";
export type { PromptOptions } from "./session/intake.ts";
export type { SessionInfo } from "./session/log/listing.ts";
export { SessionManager } from "./session/log/manager.ts";
export type { ContextUsage, SessionStats } from "./session/log/stats.ts";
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

/** Returns its argument. It is there so that `execute` gets its parameters' types. */
export function defineTool<Parameters extends TSchema, Details>(
  tool: ToolDefinition<Parameters, Details>,
): ToolDefinition<Parameters, Details> {
  return tool;
}

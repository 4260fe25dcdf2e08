// pi's names for types that hosts import, where ours are called otherwise.
import type { PackageEntry, Settings } from "../config/settings-schema.ts";
import type { ModelRuntimeOptions } from "../models/runtime.ts";
import type { SessionEntry, SessionHeader } from "../protocol/entries.ts";
import type { Diagnostic, SlashCommandInfo } from "../protocol/resources.ts";
import type { ToolResult } from "../protocol/tool.ts";
import type { DialogOptions, Dialogs } from "../protocol/ui.ts";
import type {
  AgentSessionServices,
  CreateAgentSessionResult,
  CreateServicesOptions,
  SessionChoices,
} from "../runtime/session.ts";
import type { AgentSession } from "../session/agent-session.ts";
import type { SessionListener } from "../session/events.ts";
import type { HookEvent } from "../session/hooks.ts";
import type { SessionManager } from "../session/log/manager.ts";
import type { DefaultPackageManager } from "./packages.ts";

type Group<Key extends keyof Settings> = NonNullable<Settings[Key]>;
type Entry<Type extends SessionEntry["type"]> = Extract<SessionEntry, { type: Type }>;

export type AgentSessionEventListener = SessionListener;
export type AgentSessionRuntimeDiagnostic = Diagnostic;
export type CreateAgentSessionServicesOptions = CreateServicesOptions;
export type CreateAgentSessionFromServicesOptions = SessionChoices & {
  services: AgentSessionServices;
};
export type CreateAgentSessionRuntimeResult = CreateAgentSessionResult & {
  services: AgentSessionServices;
  diagnostics: Diagnostic[];
};
export type CreateModelRuntimeOptions = ModelRuntimeOptions;

export type PackageManager = Pick<DefaultPackageManager, keyof DefaultPackageManager>;
export type PackageSource = PackageEntry;
export type ResourceDiagnostic = Diagnostic;
export type CompactionSettings = Group<"compaction">;
export type DefaultProjectTrust = Group<"defaultProjectTrust">;
export type ImageSettings = Group<"images">;
export type RetrySettings = Group<"retry">;

export type FileEntry = SessionHeader | SessionEntry;
export type BranchSummaryEntry = Entry<"branch_summary">;
export type CompactionEntry = Entry<"compaction">;
export type ContextEditEntry = Entry<"context_edit">;
export type CustomEntry = Entry<"custom">;
export type CustomMessageEntry = Entry<"custom_message">;
export type ModelChangeEntry = Entry<"model_change">;
export type SessionInfoEntry = Entry<"session_info">;
export type SessionMessageEntry = Entry<"message">;
export type ThinkingLevelChangeEntry = Entry<"thinking_level_change">;
export type SessionContext = ReturnType<SessionManager["buildSessionContext"]>;
export type SessionProjection = ReturnType<SessionManager["buildSessionProjection"]>;

export type AgentToolResult<Details = unknown> = ToolResult<Details>;
export type ExtensionUIDialogOptions = DialogOptions;
export type ExtensionWidgetOptions = NonNullable<Parameters<Dialogs["setWidget"]>[2]>;
export type SessionStartEvent = HookEvent<"session_start">;
export type SlashCommandSource = SlashCommandInfo["source"];
export type ToolInfo = ReturnType<AgentSession["getAllTools"]>[number];

import type {
  ContextFile,
  Diagnostic,
  PromptTemplate,
  Skill,
  SourceInfo,
} from "../protocol/resources.ts";
import type { FlagValues } from "./bindings.ts";
import type { HookResult } from "./hooks.ts";

/** Where a session gets its instructions, skills, templates and themes. */
export interface SessionResources {
  getSkills(): { skills: Skill[]; diagnostics: Diagnostic[] };
  getPrompts(): { prompts: PromptTemplate[]; diagnostics: Diagnostic[] };
  /** Theme files, not yet parsed: only the terminal needs them. */
  getThemes(): { themes: SourceInfo[]; diagnostics: Diagnostic[] };
  getAgentsFiles(): { agentsFiles: ContextFile[] };
  getSystemPrompt(): string | undefined;
  getAppendSystemPrompt(): string[];
  /** Everything that failed to load, extensions included. */
  getDiagnostics?(): Diagnostic[];
  extendResources(paths: HookResult<"resources_discover">): void | Promise<void>;
  /** `changedFlags` are what the session's extensions have set, for the new ones to see. */
  reload(options?: { changedFlags?: FlagValues }): Promise<void>;
}

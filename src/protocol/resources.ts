/** Where a skill, template, theme, extension or tool came from. */
export interface SourceInfo {
  path: string;
  source: string;
  scope: "user" | "project" | "temporary";
  origin: "package" | "top-level";
  baseDir?: string;
}

export interface Skill {
  name: string;
  description: string;
  filePath: string;
  baseDir: string;
  sourceInfo: SourceInfo;
  disableModelInvocation: boolean;
}

export interface PromptTemplate {
  name: string;
  description: string;
  argumentHint?: string;
  content: string;
  filePath: string;
  sourceInfo: SourceInfo;
}

export interface ContextFile {
  path: string;
  content: string;
}

/**
 * A resource that could not be loaded as written. `message` names the file, the cause and the way
 * out.
 */
export interface Diagnostic {
  type: "warning" | "error";
  message: string;
  path?: string;
}

/** A command that `prompt` runs or expands when its name follows a slash. */
export interface SlashCommandInfo {
  name: string;
  description?: string;
  argumentHint?: string;
  source: "extension" | "prompt" | "skill";
  sourceInfo: SourceInfo;
}

export function createSyntheticSourceInfo(
  path: string,
  info: Partial<SourceInfo> & { source: string },
): SourceInfo {
  return { path, scope: "temporary", origin: "top-level", ...info };
}

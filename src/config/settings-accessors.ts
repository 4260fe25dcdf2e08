// pi's SDK has a getter and a setter for each setting. They are made from these tables.
import type { ResolvedSettings, Settings } from "./settings-schema.ts";
import type { SettingsScope } from "./settings-store.ts";

/** Each has `get<Name>()` and `set<Name>(value)`. */
const KEYS = {
  DefaultProvider: "defaultProvider",
  DefaultModel: "defaultModel",
  DefaultThinkingLevel: "defaultThinkingLevel",
  EnabledModels: "enabledModels",
  ThinkingBudgets: "thinkingBudgets",
  SteeringMode: "steeringMode",
  FollowUpMode: "followUpMode",
  DefaultTools: "defaultTools",
  DefaultProjectTrust: "defaultProjectTrust",
  SessionDir: "sessionDir",
  CompactionEnabled: "compaction.enabled",
  BranchSummarySettings: "branchSummary",
  BranchSummarySkipPrompt: "branchSummary.skipPrompt",
  RetryEnabled: "retry.enabled",
  RetrySettings: "retry",
  ProviderRetrySettings: "retry.provider",
  HttpIdleTimeoutMs: "httpIdleTimeoutMs",
  ImageAutoResize: "images.autoResize",
  BlockImages: "images.blockImages",
  ShellPath: "shellPath",
  ShellCommandPrefix: "shellCommandPrefix",
  NpmCommand: "npmCommand",
  EnableSkillCommands: "enableSkillCommands",
  Theme: "theme",
  ThemeSetting: "theme",
  TuiMode: "tuiMode",
  QuietStartup: "quietStartup",
  HideThinkingBlock: "hideThinkingBlock",
  DoubleEscapeAction: "doubleEscapeAction",
  TreeFilterMode: "treeFilterMode",
  AutocompleteMaxVisible: "autocompleteMaxVisible",
  FullscreenExitOutput: "fullscreenExitOutput",
  FullscreenCopyOnSelect: "fullscreenCopyOnSelect",
  FullscreenWheelScrollLines: "fullscreenWheelScrollLines",
  EditorPaddingX: "editorPaddingX",
  OutputPad: "outputPad",
  ShowHardwareCursor: "showHardwareCursor",
  ShowImages: "terminal.showImages",
  ImageWidthCells: "terminal.imageWidthCells",
  ShowTerminalProgress: "terminal.showTerminalProgress",
  CodeBlockIndent: "markdown.codeBlockIndent",
  MermaidRenderingMode: "markdown.mermaid",
} as const;

/** These are never undefined, and have `setProject<Name>(list)` as well. */
const LISTS = {
  Packages: "packages",
  ExtensionPaths: "extensions",
  SkillPaths: "skills",
  PromptTemplatePaths: "prompts",
  ThemePaths: "themes",
} as const;

type Keys = typeof KEYS;
type Lists = typeof LISTS;

type ValueAt<Holder, Key> = Key extends `${infer First}.${infer Rest}`
  ? ValueAt<NonNullable<Holder[First & keyof Holder]>, Rest>
  : Holder[Key & keyof Holder];
type ListOf<Name extends keyof Lists> = NonNullable<Settings[Lists[Name]]>;

type Accessors = {
  [Name in keyof Keys as `get${Name}`]: () => ValueAt<ResolvedSettings, Keys[Name]>;
} & {
  [Name in keyof Keys as `set${Name}`]: (value: ValueAt<Settings, Keys[Name]>) => void;
} & {
  [Name in keyof Lists as `get${Name}`]: () => ListOf<Name>;
} & {
  [Name in keyof Lists as `set${"" | "Project"}${Name}`]: (list: ListOf<Name>) => void;
};

interface Manager {
  current: ResolvedSettings;
  put(keys: string[], value: unknown, scope?: SettingsScope): void;
}

function getter(key: string, otherwise?: unknown) {
  return function (this: Manager): unknown {
    const within = (holder: unknown, name: string): unknown => Reflect.get(Object(holder), name);
    return structuredClone(key.split(".").reduce(within, this.current) ?? otherwise);
  };
}

function setter(key: string, scope?: SettingsScope) {
  return function (this: Manager, value: unknown): void {
    this.put(key.split("."), value, scope);
  };
}

export const WithAccessors = class {} as new () => Accessors;

for (const [name, key] of Object.entries(KEYS)) {
  Object.assign(WithAccessors.prototype, {
    [`get${name}`]: getter(key),
    [`set${name}`]: setter(key),
  });
}
for (const [name, key] of Object.entries(LISTS)) {
  Object.assign(WithAccessors.prototype, {
    [`get${name}`]: getter(key, []),
    [`set${name}`]: setter(key),
    [`setProject${name}`]: setter(key, "project"),
  });
}

import type { Static } from "typebox";
import * as Type from "typebox/type";
import { THINKING_LEVELS } from "../protocol/model.ts";
import { HOST_NAME, WEB_ADDRESS } from "../support/schema.ts";

export const QUEUE_MODES = ["all", "one-at-a-time"] as const;
/** From the loosest to the strictest. */
export const PERMISSION_MODES = ["allow", "ask", "read-only"] as const;
/** Plan mode is no setting: it lies over one of the others, which holds again afterwards. */
export const MODE_CHOICES = [...PERMISSION_MODES, "plan"] as const;
export const TREE_FILTERS = ["default", "no-tools", "user-only", "labeled-only", "all"] as const;

const Text = Type.String();
const Texts = Type.Array(Text);
const Flag = Type.Boolean();
const Count = Type.Integer({ minimum: 0 });
const Host = Type.String({ pattern: HOST_NAME });
const Auto = Type.Literal("auto");
const Level = Type.Enum([...THINKING_LEVELS]);
const QueueMode = Type.Enum([...QUEUE_MODES]);

/** An object in which every key is optional. */
function group<Fields extends Type.TProperties>(fields: Fields) {
  return Type.Partial(Type.Object(fields));
}

const resourceLists = { extensions: Texts, skills: Texts, prompts: Texts, themes: Texts };
const compactionTokens = { reserveTokens: Count, keepRecentTokens: Count };

const PackageFilters = group({ ...resourceLists, autoload: Flag });
const FilteredPackage = Type.Object({ source: Text, ...PackageFilters.properties });

/** The keys that pink acts on. Others are kept and ignored, as pi shares the file. */
export const Settings = group({
  defaultProvider: Text,
  defaultModel: Text,
  defaultThinkingLevel: Level,
  modelThinkingLevels: Type.Record(Text, Level),
  thinkingBudgets: Type.Record(Text, Count),
  enabledModels: Texts,
  steeringMode: QueueMode,
  followUpMode: QueueMode,
  defaultTools: Texts,
  codemode: group({ mode: Type.Enum(["on", "only"]), inlineBudget: Type.Number({ minimum: 0 }) }),
  defaultProjectTrust: Type.Enum(["ask", "always", "never"]),
  sessionDir: Text,
  compaction: group({
    enabled: Flag,
    ...compactionTokens,
    modelOverrides: Type.Record(Text, group(compactionTokens)),
  }),
  branchSummary: group({ skipPrompt: Flag }),
  retry: group({
    enabled: Flag,
    maxRetries: Count,
    baseDelayMs: Count,
    maxAgentDelayMs: Count,
    provider: group({ timeoutMs: Count, maxRetries: Count, maxRetryDelayMs: Count }),
  }),
  httpProxy: Type.String({ pattern: WEB_ADDRESS }),
  httpIdleTimeoutMs: Type.Union([Count, Type.Literal("disabled")]),
  images: group({ autoResize: Flag, blockImages: Flag }),
  shellPath: Text,
  shellCommandPrefix: Text,
  bash: group({ timeoutSeconds: Type.Number({ minimum: 0 }) }),
  npmCommand: Texts,
  collapseChangelog: Flag,
  packages: Type.Array(Type.Union([Text, FilteredPackage])),
  ...resourceLists,
  enableSkillCommands: Flag,
  theme: Text,
  tuiMode: Type.Enum(["regular", "fullscreen"]),
  fullscreenExitOutput: Type.Enum(["transcript", "resume-hint"]),
  quietStartup: Type.Union([Flag, Type.Literal("header")]),
  hideThinkingBlock: Flag,
  externalEditor: Text,
  doubleEscapeAction: Type.Enum(["tree", "fork", "none"]),
  treeFilterMode: Type.Enum([...TREE_FILTERS]),
  autocompleteMaxVisible: Type.Integer({ minimum: 3, maximum: 20 }),
  fullscreenScrollbar: Type.Enum(["auto", "always", "hidden"]),
  fullscreenCopyOnSelect: Flag,
  fullscreenWheelScrollLines: Type.Union([Auto, Type.Number({ minimum: 1, maximum: 100 })]),
  editorMode: Type.Enum(["emacs", "vim"]),
  editorPaddingX: Type.Integer({ minimum: 0, maximum: 3 }),
  outputPad: Type.Integer({ minimum: 0, maximum: 1 }),
  showHardwareCursor: Flag,
  terminal: group({
    showImages: Flag,
    imageWidthCells: Type.Number({ minimum: 1 }),
    showTerminalProgress: Flag,
    hyperlinks: Type.Union([Flag, Auto]),
    images: Type.Union([Type.Enum(["kitty", "iterm2", "auto"]), Type.Literal(false)]),
    trueColor: Type.Union([Flag, Auto]),
  }),
  markdown: group({ codeBlockIndent: Text, mermaid: Type.Enum(["off", "final", "streaming"]) }),
  notifyWhenDone: Flag,
  notices: group({ cacheMisses: Flag, compactionCosts: Flag, reasoningDrops: Flag }),
  permissions: group({
    mode: Type.Enum([...PERMISSION_MODES]),
    allow: Texts,
    ask: Texts,
    deny: Texts,
  }),
  sandbox: group({
    enabled: Flag,
    writable: Type.Array(Type.String({ minLength: 1 })),
    network: Type.Union([Flag, Type.Array(Host)]),
  }),
  verify: Text,
  verifyRetries: Count,
  verifyTimeoutSeconds: Count,
  maxParallelAgents: Type.Integer({ minimum: 1 }),
  undo: group({ enabled: Flag, maxFiles: Count, maxMegabytes: Count, maxFileMegabytes: Count }),
});

export type Settings = Static<typeof Settings>;
export type PackageEntry = NonNullable<Settings["packages"]>[number];

export const DEFAULTS = {
  defaultThinkingLevel: "medium",
  steeringMode: "one-at-a-time",
  followUpMode: "one-at-a-time",
  defaultTools: ["read", "bash", "edit", "write"],
  codemode: { mode: "on", inlineBudget: 0 },
  defaultProjectTrust: "ask",
  compaction: { enabled: true, reserveTokens: 16_384, keepRecentTokens: 20_000 },
  branchSummary: { skipPrompt: false },
  retry: {
    enabled: true,
    maxRetries: 3,
    baseDelayMs: 2000,
    maxAgentDelayMs: 60_000,
    provider: { maxRetryDelayMs: 60_000 },
  },
  httpIdleTimeoutMs: 300_000,
  images: { autoResize: true, blockImages: false },
  bash: { timeoutSeconds: 120 },
  enableSkillCommands: true,
  theme: "system",
  tuiMode: "regular",
  fullscreenExitOutput: "transcript",
  quietStartup: false,
  hideThinkingBlock: false,
  doubleEscapeAction: "tree",
  treeFilterMode: "default",
  autocompleteMaxVisible: 5,
  fullscreenScrollbar: "auto",
  fullscreenCopyOnSelect: true,
  fullscreenWheelScrollLines: "auto",
  editorMode: "emacs",
  editorPaddingX: 0,
  outputPad: 1,
  showHardwareCursor: true,
  terminal: { showImages: true, imageWidthCells: 60, showTerminalProgress: false },
  markdown: { codeBlockIndent: "  ", mermaid: "streaming" },
  notifyWhenDone: true,
  notices: { cacheMisses: false, compactionCosts: false, reasoningDrops: false },
  collapseChangelog: false,
  permissions: { mode: "allow", allow: [], ask: [], deny: [] },
  sandbox: { enabled: false, writable: [], network: false },
  verifyRetries: 3,
  verifyTimeoutSeconds: 1800,
  maxParallelAgents: 4,
  undo: { enabled: true, maxFiles: 100_000, maxMegabytes: 4096, maxFileMegabytes: 10 },
} satisfies Settings;

/** `All`, with each key that `Given` has made required, at any depth. */
type Filled<All, Given> = Omit<All, keyof Given> & {
  [Key in keyof Given & keyof All]-?: Given[Key] extends Record<string, unknown>
    ? Filled<NonNullable<All[Key]>, Given[Key]>
    : NonNullable<All[Key]>;
};

/** Settings with the defaults filled in. */
export type ResolvedSettings = Filled<Settings, typeof DEFAULTS>;

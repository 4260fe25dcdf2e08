import path from "node:path";
import { Discovery } from "../config/discovery.ts";
import {
  loadContextFiles,
  type PromptText,
  readFirst,
  textOrFile,
} from "../config/instructions.ts";
import { SettingsManager } from "../config/settings.ts";
import { loadPrompts, loadSkills } from "../config/skills.ts";
import type { Diagnostic } from "../protocol/resources.ts";
import type { Dialogs } from "../protocol/ui.ts";
import type { FlagValues } from "../session/bindings.ts";
import type { HookResult } from "../session/hooks.ts";
import type { SessionResources } from "../session/resources.ts";
import { CONFIG_DIR_NAME, getAgentDir } from "../support/paths.ts";
import type { EventBus } from "./bus.ts";
import {
  ExtensionSet,
  isEnabled,
  type LoadExtensionsResult,
  type LoadOptions,
  pathOf,
} from "./load.ts";
import { InstanceSupply } from "./supply.ts";
import { decideTrust } from "./trust.ts";
import type { Extension, ExtensionFactory, InlineExtension } from "./types.ts";
import { unheardEvents } from "./unheard.ts";

export interface ResourceLoader extends SessionResources {
  getExtensions(): LoadExtensionsResult;
  /** The files that the prompts were read from. */
  getSystemPromptSource?(): { path: string } | undefined;
  getAppendSystemPromptSources?(): { path: string }[];
}

// Hosts ask a session's loader for its extensions, of which `session/` knows nothing.
declare module "../session/resources.ts" {
  interface SessionResources {
    getExtensions(): LoadExtensionsResult;
  }
}

export interface ResourceLoaderReloadOptions {
  changedFlags?: FlagValues;
  /** Decides on trust in place of the saved decision. It sees the extensions that need none. */
  resolveProjectTrust?(input: { extensionsResult: LoadExtensionsResult }): Promise<boolean>;
}

/** pi's hosts give each path with facts about it. */
type ExtraPaths = {
  [Kind in keyof HookResult<"resources_discover">]: (string | { path: string })[];
};

type Override<Value> = (base: Value) => Value;
type Loaded<Getter extends keyof ResourceLoader> = ReturnType<NonNullable<ResourceLoader[Getter]>>;

export interface ResourceLoaderOptions {
  cwd?: string;
  agentDir?: string;
  settingsManager?: SettingsManager;
  eventBus?: EventBus;
  flagValues?: FlagValues;
  /** Overrides the saved decision. */
  projectTrusted?: boolean;
  /** For asking about trust. Without it nobody is asked. */
  dialogs?: Dialogs;
  onProgress?(message: string): void;
  onImport?: LoadOptions["onImport"];
  additionalExtensionPaths?: string[];
  additionalSkillPaths?: string[];
  additionalPromptTemplatePaths?: string[];
  additionalThemePaths?: string[];
  extensionFactories?: (ExtensionFactory | InlineExtension)[];
  noExtensions?: boolean;
  /** Names without `builtin:`. The safeguards stay. */
  disabledBuiltinExtensions?: string[];
  noSkills?: boolean;
  noPromptTemplates?: boolean;
  noThemes?: boolean;
  noContextFiles?: boolean;
  /** Text, or the path of a file. */
  systemPrompt?: string;
  appendSystemPrompt?: string[];
  /** May leave extensions out, or put them in another order. The safeguards stay. */
  extensionsOverride?: Override<LoadExtensionsResult>;
  skillsOverride?: Override<Loaded<"getSkills">>;
  promptsOverride?: Override<Loaded<"getPrompts">>;
  themesOverride?: Override<Loaded<"getThemes">>;
  agentsFilesOverride?: Override<Loaded<"getAgentsFiles">>;
  systemPromptOverride?: Override<string | undefined>;
  appendSystemPromptOverride?: Override<string[]>;
}

const same = <Value>(value: Value): Value => value;

/** Loads what the user's and the project's folders hold. Call `reload` before the first use. */
export class FolderResourceLoader implements ResourceLoader {
  readonly settingsManager: SettingsManager;
  /** Packages set this in pi to get instances of their own, which every load has here. */
  loaded = true;
  private readonly cwd: string;
  private readonly agentDir: string;
  private discovery: Discovery | undefined;
  private isTrustDecided = false;
  private notes: Diagnostic[] = [];
  private extensions: LoadExtensionsResult;
  private supply: InstanceSupply;
  private skills: Loaded<"getSkills"> = { skills: [], diagnostics: [] };
  private prompts: Loaded<"getPrompts"> = { prompts: [], diagnostics: [] };
  private agentsFiles: Loaded<"getAgentsFiles"> = { agentsFiles: [] };
  private systemPrompt: string | undefined;
  private appended: string[] = [];
  private promptSource: { path: string } | undefined;
  private appendedSources: { path: string }[] = [];

  constructor(
    private readonly options: ResourceLoaderOptions,
    private readonly modules: LoadOptions["modules"],
  ) {
    this.cwd = path.resolve(options.cwd ?? ".");
    this.agentDir = options.agentDir ?? getAgentDir();
    this.settingsManager =
      options.settingsManager ?? SettingsManager.create(this.cwd, this.agentDir);

    const empty = this.newSet();
    this.extensions = empty.finish([]);
    this.supply = new InstanceSupply(empty);
  }

  getExtensions = (): LoadExtensionsResult => this.extensions;
  getSkills = (): Loaded<"getSkills"> => this.skills;
  getPrompts = (): Loaded<"getPrompts"> => this.prompts;
  getThemes = (): Loaded<"getThemes"> => {
    const { themesOverride = same } = this.options;
    return themesOverride({ themes: this.discovery?.sources("themes") ?? [], diagnostics: [] });
  };
  getAgentsFiles = (): Loaded<"getAgentsFiles"> => this.agentsFiles;
  getSystemPrompt = (): string | undefined => this.systemPrompt;
  getAppendSystemPrompt = (): string[] => this.appended;
  getSystemPromptSource = (): { path: string } | undefined => this.promptSource;
  getAppendSystemPromptSources = (): { path: string }[] => this.appendedSources;

  getDiagnostics(): Diagnostic[] {
    const failed = this.extensions.errors.map(({ path, error }): Diagnostic => {
      return { type: "error", path, message: `The extension ${path} is not loaded: ${error}` };
    });
    return [
      ...this.notes,
      ...(this.discovery?.diagnostics ?? []),
      ...failed,
      ...this.extensions.extensions.flatMap(unheardEvents),
      ...this.skills.diagnostics,
      ...this.prompts.diagnostics,
    ];
  }

  async reload({
    changedFlags,
    resolveProjectTrust,
  }: ResourceLoaderReloadOptions = {}): Promise<void> {
    await this.supply.close();
    const set = this.newSet(changedFlags);
    this.notes = [];
    if (resolveProjectTrust) await this.askHostForTrust(set, resolveProjectTrust);
    if (!this.isTrustDecided) await this.decideTrust(set);

    this.discovery = await this.discover();
    const fromFiles = await set.loadFiles(this.discovery.sources("extensions"));
    const inline = this.inlineExtensions();
    const all = await set.loadInline(inline, fromFiles);
    this.extensions = set.finish(this.overridden(set.describe(all), inline));
    this.supply = new InstanceSupply(set);

    this.readSkillsAndPrompts();
    this.readInstructions();
  }

  extendResources(extra: ExtraPaths): void {
    const lists = {
      skills: extra.skillPaths,
      prompts: extra.promptPaths,
      themes: extra.themePaths,
    };
    for (const kind of ["skills", "prompts", "themes"] as const) {
      const paths = lists[kind]?.map((one) => (typeof one === "string" ? one : one.path));
      this.discovery?.addPaths(kind, paths ?? [], "extension");
    }
    this.readSkillsAndPrompts();
  }

  private newSet(changedFlags?: FlagValues): ExtensionSet {
    const { cwd, agentDir, modules } = this;
    const { flagValues, eventBus, onImport } = this.options;
    return new ExtensionSet({
      cwd,
      agentDir,
      modules,
      flagValues,
      changedFlags,
      eventBus,
      onImport,
    });
  }

  private overridden(found: LoadExtensionsResult, inline: InlineExtension[]): Extension[] {
    const { extensionsOverride = same } = this.options;
    const chosen = extensionsOverride({ ...found, extensions: [...found.extensions] }).extensions;

    const safeguards = inline.filter(({ essential }) => essential).map(pathOf);
    const left = found.extensions.filter((extension) => !chosen.includes(extension));
    return [...chosen, ...left.filter(({ path }) => safeguards.includes(path))];
  }

  private inlineExtensions(): InlineExtension[] {
    const { extensionFactories = [], additionalExtensionPaths = [], noExtensions } = this.options;
    const named = extensionFactories.map((one, index) =>
      typeof one === "function" ? { name: String(index + 1), factory: one } : one,
    );
    return named.filter((one) => {
      const isOff = noExtensions || this.options.disabledBuiltinExtensions?.includes(one.name);
      return isEnabled(one, this.settingsManager, additionalExtensionPaths, isOff);
    });
  }

  private discover(): Promise<Discovery> {
    const { options, cwd, agentDir, settingsManager } = this;
    const explicit = {
      extensions: options.additionalExtensionPaths ?? [],
      skills: options.additionalSkillPaths ?? [],
      prompts: options.additionalPromptTemplatePaths ?? [],
      themes: options.additionalThemePaths ?? [],
    };

    const disabled: (keyof typeof explicit)[] = [];
    if (options.noExtensions) disabled.push("extensions");
    if (options.noSkills) disabled.push("skills");
    if (options.noPromptTemplates) disabled.push("prompts");
    if (options.noThemes) disabled.push("themes");

    const { onProgress } = options;
    return Discovery.run({ cwd, agentDir, settingsManager, explicit, disabled, onProgress });
  }

  private async askHostForTrust(
    set: ExtensionSet,
    ask: NonNullable<ResourceLoaderReloadOptions["resolveProjectTrust"]>,
  ): Promise<void> {
    this.settingsManager.setProjectTrusted(false);
    const extensions = await set.loadFiles((await this.discover()).sources("extensions"));

    this.settingsManager.setProjectTrusted(
      await ask({ extensionsResult: set.describe(extensions) }),
    );
    this.isTrustDecided = true;
  }

  private async decideTrust(set: ExtensionSet): Promise<void> {
    const { options, settingsManager: settings, cwd, agentDir, notes } = this;
    const { isTrusted, isFinal } = await decideTrust({
      cwd,
      agentDir,
      settings,
      notes,
      preset: options.projectTrusted,
      dialogs: options.dialogs,
      link: set.link,
      loadExtensions: async () => set.loadFiles((await this.discover()).sources("extensions")),
    });

    this.isTrustDecided = isFinal;
    settings.setProjectTrusted(isTrusted);
  }

  private readSkillsAndPrompts(): void {
    const { skillsOverride = same, promptsOverride = same } = this.options;
    this.skills = skillsOverride(loadSkills(this.discovery?.sources("skills") ?? []));
    this.prompts = promptsOverride(loadPrompts(this.discovery?.sources("prompts") ?? []));
  }

  private readInstructions(): void {
    const { options, cwd, agentDir, notes } = this;
    const { agentsFilesOverride = same, systemPromptOverride = same } = options;
    const { appendSystemPromptOverride = same, systemPrompt, appendSystemPrompt } = options;
    const given = (text: string): PromptText | undefined => textOrFile(cwd, text, notes);

    const agentsFiles = options.noContextFiles ? [] : loadContextFiles(cwd, agentDir, notes);
    this.agentsFiles = agentsFilesOverride({ agentsFiles });

    const own = systemPrompt === undefined ? this.readStored("SYSTEM.md") : given(systemPrompt);
    this.systemPrompt = systemPromptOverride(own?.content);
    [this.promptSource] = filesOf([own]);

    const appended = appendSystemPrompt?.map(given) ?? [this.readStored("APPEND_SYSTEM.md")];
    this.appended = appendSystemPromptOverride(appended.flatMap((text) => text?.content || []));
    this.appendedSources = filesOf(appended);
  }

  /** The project's file of that name, or else the user's. An empty one counts as none. */
  private readStored(name: string): PromptText | undefined {
    const files = [path.join(this.agentDir, name)];
    const isTrusted = this.settingsManager.isProjectTrusted();
    if (isTrusted) files.unshift(path.join(this.cwd, CONFIG_DIR_NAME, name));

    const found = readFirst(files, this.notes);
    return found?.content ? found : undefined;
  }
}

function filesOf(texts: (PromptText | undefined)[]): { path: string }[] {
  return texts.flatMap((text) => (text?.path ? { path: text.path } : []));
}

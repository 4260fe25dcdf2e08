import path from "node:path";
import { Discovery } from "../config/discovery.ts";
import { loadContextFiles, readFirst, textOrFile } from "../config/instructions.ts";
import { SettingsManager } from "../config/settings.ts";
import { loadPrompts, loadSkills } from "../config/skills.ts";
import {
  askTrust,
  DEFAULT_DECISIONS,
  protectedResources,
  savedTrust,
  saveTrust,
  skippedNote,
} from "../config/trust.ts";
import type { Diagnostic } from "../protocol/resources.ts";
import { type Dialogs, NO_DIALOGS } from "../protocol/ui.ts";
import type { HookResult } from "../session/hooks.ts";
import type { SessionResources } from "../session/resources.ts";
import { CONFIG_DIR_NAME, getAgentDir } from "../support/paths.ts";
import { type ExtensionContext, withoutTerminal } from "./context.ts";
import { describeFailure, type EventBus, ExtensionLink, type FlagValues } from "./link.ts";
import { ExtensionSet, isEnabled, type LoadExtensionsResult } from "./load.ts";
import type { Extension, ExtensionFactory, InlineExtension } from "./types.ts";
import { unheardEvents } from "./unheard.ts";

export interface ResourceLoader extends SessionResources {
  getExtensions(): LoadExtensionsResult;
}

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
  additionalExtensionPaths?: string[];
  additionalSkillPaths?: string[];
  additionalPromptTemplatePaths?: string[];
  additionalThemePaths?: string[];
  extensionFactories?: (ExtensionFactory | InlineExtension)[];
  noExtensions?: boolean;
  noSkills?: boolean;
  noPromptTemplates?: boolean;
  noThemes?: boolean;
  noContextFiles?: boolean;
  /** Text, or the path of a file. */
  systemPrompt?: string;
  appendSystemPrompt?: string[];
  skillsOverride?: Override<Loaded<"getSkills">>;
  promptsOverride?: Override<Loaded<"getPrompts">>;
  agentsFilesOverride?: Override<Loaded<"getAgentsFiles">>;
  systemPromptOverride?: Override<string | undefined>;
  appendSystemPromptOverride?: Override<string[]>;
}

const same = <Value>(value: Value): Value => value;

/** Loads everything that the user's and the project's folders hold. Call `reload` before the first use. */
export class FolderResourceLoader implements ResourceLoader {
  readonly settingsManager: SettingsManager;
  private readonly cwd: string;
  private readonly agentDir: string;
  private discovery: Discovery | undefined;
  private isTrustDecided = false;
  private notes: Diagnostic[] = [];
  private extensions: LoadExtensionsResult = {
    extensions: [],
    errors: [],
    runtime: new ExtensionLink(),
  };
  private skills: Loaded<"getSkills"> = { skills: [], diagnostics: [] };
  private prompts: Loaded<"getPrompts"> = { prompts: [], diagnostics: [] };
  private agentsFiles: Loaded<"getAgentsFiles"> = { agentsFiles: [] };
  private systemPrompt: string | undefined;
  private appended: string[] = [];

  constructor(private readonly options: ResourceLoaderOptions = {}) {
    this.cwd = path.resolve(options.cwd ?? ".");
    this.agentDir = options.agentDir ?? getAgentDir();
    this.settingsManager =
      options.settingsManager ?? SettingsManager.create(this.cwd, this.agentDir);
  }

  getExtensions = (): LoadExtensionsResult => this.extensions;
  getSkills = (): Loaded<"getSkills"> => this.skills;
  getPrompts = (): Loaded<"getPrompts"> => this.prompts;
  getThemes = (): Loaded<"getThemes"> => ({
    themes: this.discovery?.sources("themes") ?? [],
    diagnostics: [],
  });
  getAgentsFiles = (): Loaded<"getAgentsFiles"> => this.agentsFiles;
  getSystemPrompt = (): string | undefined => this.systemPrompt;
  getAppendSystemPrompt = (): string[] => this.appended;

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

  async reload(): Promise<void> {
    const { options, settingsManager: settings } = this;
    const set = new ExtensionSet(new ExtensionLink(options.flagValues, options.eventBus), this.cwd);
    this.notes = [];
    await this.decideTrust(set);
    this.discovery = await this.discover();
    const inline = (options.extensionFactories ?? [])
      .map((one, index) =>
        typeof one === "function" ? { name: String(index + 1), factory: one } : one,
      )
      .filter((one) =>
        isEnabled(one, settings, options.additionalExtensionPaths ?? [], options.noExtensions),
      );
    const extensions = await set.loadInline(
      inline,
      await set.loadFiles(this.discovery.sources("extensions")),
    );
    this.extensions = { extensions, errors: set.errors, runtime: set.link };
    this.readSkillsAndPrompts();
    this.readInstructions();
  }

  extendResources({
    skillPaths = [],
    promptPaths = [],
    themePaths = [],
  }: HookResult<"resources_discover">): void {
    this.discovery?.addPaths("skills", skillPaths, "extension");
    this.discovery?.addPaths("prompts", promptPaths, "extension");
    this.discovery?.addPaths("themes", themePaths, "extension");
    this.readSkillsAndPrompts();
  }

  private discover(): Promise<Discovery> {
    const { options, cwd, agentDir, settingsManager } = this;
    const off = {
      extensions: options.noExtensions,
      skills: options.noSkills,
      prompts: options.noPromptTemplates,
      themes: options.noThemes,
    };
    const explicit = {
      extensions: options.additionalExtensionPaths ?? [],
      skills: options.additionalSkillPaths ?? [],
      prompts: options.additionalPromptTemplatePaths ?? [],
      themes: options.additionalThemePaths ?? [],
    };
    const disabled = (Object.keys(off) as (keyof typeof off)[]).filter((kind) => off[kind]);
    return Discovery.run({
      cwd,
      agentDir,
      settingsManager,
      explicit,
      disabled,
      onProgress: options.onProgress,
    });
  }

  /** A flag, then the user's own extensions, a saved decision, the default, and last the user. */
  private async decideTrust(set: ExtensionSet): Promise<void> {
    const { options, settingsManager: settings, cwd, agentDir } = this;
    if (this.isTrustDecided) return;
    let trusted = options.projectTrusted ?? (settings.isProjectTrusted() || undefined);
    const found = trusted === undefined ? protectedResources(cwd) : [];
    if (found.length > 0)
      trusted = await this.askExtensions(
        await set.loadFiles((await this.discover()).sources("extensions")),
        set.link,
      );
    trusted ??= savedTrust(agentDir, cwd, this.notes);
    trusted ??= DEFAULT_DECISIONS[settings.current.defaultProjectTrust];
    if (found.length > 0 && options.dialogs)
      trusted ??= (await askTrust(agentDir, cwd, options.dialogs)) ?? false;
    if (found.length > 0 && trusted === undefined) {
      const message = skippedNote(found);
      this.notes.push({ type: "warning", message });
    }
    // With nothing to decide on yet, the question stays open for a later reload.
    this.isTrustDecided = trusted !== undefined && found.length > 0;
    settings.setProjectTrusted(trusted ?? false);
  }

  private async askExtensions(
    extensions: Extension[],
    link: ExtensionLink,
  ): Promise<boolean | undefined> {
    const { cwd, options } = this;
    const ui = withoutTerminal(options.dialogs ?? NO_DIALOGS, link.theme);
    const ctx = {
      cwd,
      ui,
      hasUI: Boolean(options.dialogs),
      mode: options.dialogs ? "tui" : "print",
    } as ExtensionContext;
    for (const { handlers, path } of extensions) {
      for (const handler of handlers.get("project_trust") ?? []) {
        try {
          const answer = (await handler({ type: "project_trust", cwd }, ctx)) as
            | HookResult<"project_trust">
            | undefined;
          if (answer?.trusted !== "yes" && answer?.trusted !== "no") continue;
          if (answer.remember) await saveTrust(this.agentDir, cwd, answer.trusted === "yes");
          return answer.trusted === "yes";
        } catch (error) {
          this.notes.push({
            type: "error",
            message: `The extension ${path} failed in project_trust: ${describeFailure(error)}`,
          });
        }
      }
    }
    return undefined;
  }

  private readSkillsAndPrompts(): void {
    const { skillsOverride = same, promptsOverride = same } = this.options;
    this.skills = skillsOverride(loadSkills(this.discovery?.sources("skills") ?? []));
    this.prompts = promptsOverride(loadPrompts(this.discovery?.sources("prompts") ?? []));
  }

  private readInstructions(): void {
    const { options, cwd, agentDir, notes } = this;
    const {
      agentsFilesOverride = same,
      systemPromptOverride = same,
      appendSystemPromptOverride = same,
    } = options;
    const folders = [
      ...(this.settingsManager.isProjectTrusted() ? [path.join(cwd, CONFIG_DIR_NAME)] : []),
      agentDir,
    ];
    const stored = (name: string): string | undefined =>
      readFirst(
        folders.map((folder) => path.join(folder, name)),
        notes,
      )?.content;
    const given = (text: string): string | undefined => textOrFile(cwd, text, notes);
    const appended = options.appendSystemPrompt?.map(given) ?? [stored("APPEND_SYSTEM.md")];
    this.agentsFiles = agentsFilesOverride({
      agentsFiles: options.noContextFiles ? [] : loadContextFiles(cwd, agentDir, notes),
    });
    this.systemPrompt = systemPromptOverride(
      options.systemPrompt === undefined
        ? stored("SYSTEM.md") || undefined
        : given(options.systemPrompt),
    );
    this.appended = appendSystemPromptOverride(appended.flatMap((text) => text || []));
  }
}

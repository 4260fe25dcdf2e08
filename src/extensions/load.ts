import { isBuiltinOn } from "../config/resource-files.ts";
import type { SettingsManager } from "../config/settings.ts";
import { createSyntheticSourceInfo, type SourceInfo } from "../protocol/resources.ts";
import { createApi } from "./api.ts";
import { describeFailure } from "./failures.ts";
import { ExtensionLink, type LinkOptions } from "./link.ts";
import type { HostModules } from "./modules/sources.ts";
import { Extension, type ExtensionFactory, type InlineExtension } from "./types.ts";

export interface LoadExtensionsResult {
  extensions: Extension[];
  errors: { path: string; error: string }[];
  runtime: ExtensionLink;
}

export interface LoadOptions extends LinkOptions {
  cwd: string;
  agentDir: string;
  /** What extensions get when they import pi's packages or ours. */
  modules(agentDir: string): Promise<HostModules>;
  /** Called before a file's code first runs. */
  onImport?(source: SourceInfo): void;
}

/** Makes one instance of each extension, however often it is asked for. */
export class ExtensionSet {
  readonly link: ExtensionLink;
  readonly errors: LoadExtensionsResult["errors"] = [];
  private readonly loaded = new Map<string, Extension | undefined>();
  private readonly factories = new Map<string, ExtensionFactory>();

  constructor(private readonly options: LoadOptions) {
    this.link = new ExtensionLink(options);
  }

  async loadFiles(sources: SourceInfo[]): Promise<Extension[]> {
    const extensions: Extension[] = [];
    for (const source of sources) {
      const extension = await this.load(source, fileFactory(source, this.options));
      if (extension) extensions.push(extension);
    }
    return extensions;
  }

  /** `others`, then those that are given in code, less the ones that something earlier replaces. */
  async loadInline(inline: InlineExtension[], others: Extension[]): Promise<Extension[]> {
    const extensions = [...others];
    for (const given of inline) {
      const { builtin, replaceable, yieldsFlags } = given;
      const factory = yieldsFlags ? withoutFlagsOf(extensions, given.factory) : given.factory;
      const source = builtin ? "builtin" : "inline";
      const sourceInfo = createSyntheticSourceInfo(pathOf(given), { source });
      const extension = await this.load(sourceInfo, factory);
      if (!extension) continue;

      const taken = new Set(replaceable ? extensions.flatMap(namesOf) : []);
      if (!namesOf(extension).some((one) => taken.has(one))) extensions.push(extension);
    }
    return extensions;
  }

  /** Settles on these extensions. Any other that was loaded on the way is closed. */
  finish(extensions: Extension[]): LoadExtensionsResult {
    for (const extension of this.loaded.values()) {
      if (extension && !extensions.includes(extension)) extension.scope.close();
    }
    return this.describe(extensions);
  }

  describe(extensions: Extension[]): LoadExtensionsResult {
    return { extensions, errors: this.errors, runtime: this.link };
  }

  /** New instances of some of these extensions, for another session. */
  async loadAgain(originals: Extension[]): Promise<LoadExtensionsResult> {
    const twin = new ExtensionSet({ ...this.options, changedFlags: undefined });
    const extensions: Extension[] = [];
    for (const { path, sourceInfo } of originals) {
      const factory = this.factories.get(path);
      const extension = factory && (await twin.load(sourceInfo, factory));
      if (extension) extensions.push(extension);
    }
    return twin.finish(extensions);
  }

  private async load(
    source: SourceInfo,
    factory: ExtensionFactory,
  ): Promise<Extension | undefined> {
    if (!this.loaded.has(source.path)) {
      this.factories.set(source.path, factory);
      this.loaded.set(source.path, await this.instantiate(source, factory));
    }
    return this.loaded.get(source.path);
  }

  /** An extension that fails leaves nothing behind. */
  private async instantiate(
    source: SourceInfo,
    factory: ExtensionFactory,
  ): Promise<Extension | undefined> {
    const { link } = this;
    const extension = new Extension(source);
    const close = link.scope.add(() => extension.scope.close());

    try {
      const isForeign = source.source !== "builtin";
      if (isForeign) link.theme ??= (await import("../components/theme.ts")).theme;
      await factory(createApi(extension, link, this.options.cwd));
      return extension;
    } catch (failure) {
      close();
      const error = describeFailure(failure).replace(/\s+/g, " ").trim();
      this.errors.push({ path: source.path, error });
      return undefined;
    }
  }
}

function fileFactory(source: SourceInfo, options: LoadOptions): ExtensionFactory {
  return async (pi) => {
    const [{ importExtension }, modules] = await Promise.all([
      import("./modules/import.ts"),
      options.modules(options.agentDir),
    ]);

    options.onImport?.(source);
    const factory = await importExtension(source.path, options.agentDir, modules);
    return factory(pi);
  };
}

/** What stands for the path of an extension that is given in code. */
export function pathOf({ name, builtin }: InlineExtension): string {
  return builtin ? `builtin:${name}` : `<inline:${name}>`;
}

function withoutFlagsOf(others: Extension[], factory: ExtensionFactory): ExtensionFactory {
  const foreign = others.filter(({ sourceInfo }) => sourceInfo.source !== "builtin");
  const taken = new Set(foreign.flatMap(({ flags }) => [...flags.keys()]));

  return (pi) =>
    factory({
      ...pi,
      registerFlag(name, flag) {
        if (!taken.has(name)) pi.registerFlag(name, flag);
      },
    });
}

function namesOf({ commands, tools }: Extension): string[] {
  const slashed = [...commands.keys()].map((name) => `/${name}`);
  return [...slashed, ...tools.keys()];
}

/** `-e builtin:name` beats `--no-extensions`, which beats the settings' last word on that name. */
export function isEnabled(
  inline: InlineExtension,
  settings: SettingsManager,
  explicit: readonly string[],
  noExtensions = false,
): boolean {
  const id = `builtin:${inline.name}`;
  if (!inline.builtin || explicit.includes(id)) return true;
  if (noExtensions && !inline.essential) return false;

  const scopes = inline.essential ? (["user"] as const) : (["user", "project"] as const);
  const entries = scopes.flatMap((scope) => settings.layer(scope).extensions ?? []);
  return isBuiltinOn(id, entries);
}

import type { SettingsManager } from "../config/settings.ts";
import { createSyntheticSourceInfo, type SourceInfo } from "../protocol/resources.ts";
import { createApi } from "./api.ts";
import { describeFailure, type ExtensionLink } from "./link.ts";
import { Extension, type ExtensionFactory, type InlineExtension } from "./types.ts";

export interface LoadExtensionsResult {
  extensions: Extension[];
  errors: { path: string; error: string }[];
  runtime: ExtensionLink;
}

/** Runs each extension's factory once, however often it is asked for. One that fails registers nothing. */
export class ExtensionSet {
  readonly errors: LoadExtensionsResult["errors"] = [];
  private readonly loaded = new Map<string, Extension | undefined>();

  constructor(
    readonly link: ExtensionLink,
    private readonly cwd: string,
  ) {}

  async loadFiles(sources: SourceInfo[]): Promise<Extension[]> {
    const extensions: Extension[] = [];
    for (const source of sources) {
      const factory: ExtensionFactory = async (pi) => {
        const [{ importExtension }, { PI_MODULES }] = await Promise.all([
          import("./import.ts"),
          import("../pi-modules.ts"),
        ]);
        return (await importExtension(source.path, PI_MODULES))(pi);
      };
      extensions.push(...(await this.load(source, factory)));
    }
    return extensions;
  }

  /** Those that are given in code, after `others`, less the ones that something in `others` replaces. */
  async loadInline(inline: InlineExtension[], others: Extension[]): Promise<Extension[]> {
    const extensions = [...others];
    const namesOf = ({ commands, tools }: Extension): string[] => [
      ...[...commands.keys()].map((name) => `/${name}`),
      ...tools.keys(),
    ];
    for (const { name, factory, builtin, replaceable } of inline) {
      const source = builtin ? "builtin" : "inline";
      const taken = new Set(replaceable ? extensions.flatMap(namesOf) : []);
      const own = await this.load(
        createSyntheticSourceInfo(`${source}:${name}`, { source }),
        factory,
      );
      if (!own.flatMap(namesOf).some((one) => taken.has(one))) extensions.push(...own);
    }
    return extensions;
  }

  private async load(source: SourceInfo, factory: ExtensionFactory): Promise<Extension[]> {
    if (!this.loaded.has(source.path)) {
      const extension = new Extension(source);
      this.loaded.set(source.path, undefined);
      try {
        if (source.source !== "builtin")
          this.link.theme ??= (await import("../components/theme.ts")).theme;
        await factory(createApi(extension, this.link, this.cwd));
        this.loaded.set(source.path, extension);
      } catch (error) {
        this.errors.push({
          path: source.path,
          error: describeFailure(error).replace(/\s+/g, " ").trim(),
        });
      }
    }
    const extension = this.loaded.get(source.path);
    return extension ? [extension] : [];
  }
}

/** `-e builtin:name` beats `--no-extensions`, which beats the last `+builtin:name` or `-builtin:name` in settings. */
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
  const last = scopes
    .flatMap((scope) => settings.layer(scope).extensions ?? [])
    .findLast((entry) => entry.replace(/^[+!-]/, "") === id);
  return !/^[!-]/.test(last ?? "");
}

import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { fileURLToPath } from "node:url";
import type { Jiti } from "jiti";
import { readTextFile } from "../../support/files.ts";
import { ancestors } from "../../support/paths.ts";
import { isRecord } from "../../support/schema.ts";

export interface HostModules {
  virtualModules?: Record<string, unknown>;
  /** Where they are said to be, for an extension that asks. */
  alias?: Record<string, string>;
}

const TYPESCRIPT = /\.[cm]?tsx?$/;
const JAVASCRIPT = /\.m?js$/;
const ES_SYNTAX = /(?:^|[;}\n])[ \t]*(?:import|export)(?:\s+\w|\s*[{*"'])/;
const INSTALLED_PACKAGE = /^.*[\\/]node_modules[\\/](?:@[^\\/]+[\\/])?[^\\/]+/;
const NAMES_A_HOST = /"(?:@(?:earendil-works|mariozechner)\/pi-[\w-]+|pink-agent)"\s*:/;
/** Only code from jiti's cache has it, so Node's own cache would miss on the second start. */
const CACHE_STAMP = / \/\* v\d+-\w+ \*\/\n$/;

/** Finds and compiles the files of one extension. */
export class Sources {
  readonly entry: string;
  private readonly jitis = new Map<string, Jiti>();
  private readonly found = new Map<string, string>();
  private readonly isOwnPackage = new Map<string, boolean>();

  constructor(
    entry: string,
    private readonly agentDir: string,
    private readonly host: HostModules,
  ) {
    this.entry = this.resolve(path.resolve(entry), path.resolve(entry));
    this.isOwnPackage.set(packageOf(this.entry), true);
  }

  /** One of Node's modules or of ours. */
  supplied(specifier: string): unknown {
    const ours = this.host.virtualModules?.[specifier];
    return ours ? asCompiled(ours) : process.getBuiltinModule(specifier);
  }

  /** jiti, for the imports of a file. */
  jitiAt(importer: string): Jiti {
    const folder = path.dirname(importer);
    const made = this.jitis.get(folder);
    if (made) return made;

    const { createJiti }: typeof import("jiti") = createRequire(import.meta.url)("jiti");
    const jiti = createJiti(importer, {
      moduleCache: false,
      // The default cache is in the shared temporary folder, where another user could plant code.
      fsCache: path.join(this.agentDir, "pink", "compiled"),
      ...this.host,
      tryNative: false,
    });
    this.jitis.set(folder, jiti);
    return jiti;
  }

  resolve(specifier: string, importer: string): string {
    if (specifier.startsWith("data:")) return specifier;

    const folder = path.dirname(importer);
    const key = `${specifier.startsWith(".") ? folder : scopeOf(folder)}\0${specifier}`;
    const file =
      this.found.get(key) ??
      plainlyNamed(specifier, importer) ??
      fileURLToPath(this.jitiAt(importer).esmResolve(specifier));
    this.found.set(key, file);
    return file;
  }

  /**
   * The body of an async function, for TypeScript and for the ES modules of packages that are
   * written for pi. Node would give those a real pi, if one were installed nearby.
   */
  compile(file: string): string | undefined {
    const ts = TYPESCRIPT.test(file);
    const mayBeOwn = path.isAbsolute(file) && JAVASCRIPT.test(file) && this.isOwn(file);
    if (!ts && !mayBeOwn) return undefined;

    const source = fs.readFileSync(file, "utf8");
    if (!ts && !ES_SYNTAX.test(source)) return undefined;

    const code = this.jitiAt(this.entry).transform({ source, filename: file, ts, async: true });
    return code.replace(CACHE_STAMP, "");
  }

  private isOwn(file: string): boolean {
    const folder = packageOf(file);
    if (!folder) return true;

    const isOwn =
      this.isOwnPackage.get(folder) ??
      NAMES_A_HOST.test(readTextFile(path.join(folder, "package.json")) ?? "");
    this.isOwnPackage.set(folder, isOwn);
    return isOwn;
  }
}

/** Compiled code would take an unmarked module for CommonJS, and copy it or miss its default. */
function asCompiled(exports: object): object {
  return new Proxy(exports, {
    get(own, name) {
      if (name === "__esModule") return true;
      return Reflect.get(own, name) ?? (name === "default" ? own : undefined);
    },
  });
}

/** Empty for a file outside node_modules. */
function packageOf(file: string): string {
  return INSTALLED_PACKAGE.exec(file)?.[0] ?? "";
}

/** A package's name, or a `#name`, means the same in every folder up to this one. */
function scopeOf(folder: string): string {
  const decides = (one: string): boolean =>
    ["package.json", "node_modules"].some((name) => fs.existsSync(path.join(one, name)));
  return ancestors(folder).find(decides) ?? "";
}

/** Most imports name a file nearby. jiti gets to it only after dozens of failed tries. */
function plainlyNamed(specifier: string, importer: string): string | undefined {
  if (!/^\.\.?\/.*[^/.]$/.test(specifier) && !path.isAbsolute(specifier)) return undefined;

  const named = path.resolve(path.dirname(importer), specifier);
  const file = [named, named.replace(/\.js$/, ".ts"), `${named}.js`, `${named}.ts`].find(
    (candidate) => fs.statSync(candidate, { throwIfNoEntry: false })?.isFile(),
  );
  return file && fs.realpathSync.native(file);
}

/** For a syntax error, jiti gives code that exports it. */
export function requireCompiled(exports: unknown): void {
  const failure = isRecord(exports) && exports.__JITI_ERROR__;
  if (!isRecord(failure)) return;

  const { code, message, filename, line, column } = failure;
  throw new Error(`${code}: ${message} ${filename}:${line}:${column}`);
}

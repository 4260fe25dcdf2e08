import path from "node:path";
import { Script } from "node:vm";
import { requireCompiled, type Sources } from "./sources.ts";

/** What jiti's output expects to find, in the order that `evaluate` gives them. */
const PARAMETERS = "exports, require, module, __filename, __dirname, jitiImport, jitiESMResolve";

type Body = (...given: unknown[]) => Promise<void>;

class Instance {
  exports: unknown = {};
  ready: Promise<void> = Promise.resolve();
  readonly awaited = new Set<Instance>();

  waitsFor(other: Instance, seen = new Set<Instance>()): boolean {
    if (this === other) return true;
    if (seen.has(this)) return false;

    seen.add(this);
    return [...this.awaited].some((next) => next.waitsFor(other, seen));
  }
}

/** One instance of each of an extension's own modules. Other packages are left to jiti and Node. */
export class ModuleGraph {
  private readonly instances = new Map<string, Instance>();

  constructor(private readonly sources: Sources) {}

  async import(file: string, importer = new Instance()): Promise<unknown> {
    const instance = this.instances.get(file) ?? this.start(file);
    const isCircular = instance.waitsFor(importer);
    if (isCircular) return instance.exports;

    importer.awaited.add(instance);
    await instance.ready.finally(() => importer.awaited.delete(instance));
    return instance.exports;
  }

  private start(file: string): Instance {
    const instance = new Instance();
    this.instances.set(file, instance);
    instance.ready = this.evaluate(file, instance);
    instance.ready.catch(() => this.instances.delete(file));
    return instance;
  }

  private async evaluate(file: string, instance: Instance): Promise<void> {
    const { sources } = this;
    const code = sources.compile(file);
    if (code === undefined) {
      instance.exports = await sources.jitiAt(sources.entry).import(file);
      return;
    }

    const importHere = async (specifier: string): Promise<unknown> =>
      sources.supplied(specifier) ?? this.import(sources.resolve(specifier, file), instance);
    const locate = (specifier: string): string => sources.jitiAt(file).esmResolve(specifier);
    const place = [file, path.dirname(file)];

    const body = await bodyOf(code, file);
    await body(instance.exports, this.requireAt(file), instance, ...place, importHere, locate);
    requireCompiled(instance.exports);
  }

  private requireAt(importer: string): object {
    // Most modules never call it, and each folder's jiti takes a while to make.
    const jiti = () => this.sources.jitiAt(importer);
    const require = (specifier: string): unknown => {
      const supplied = this.sources.supplied(specifier);
      if (supplied) return supplied;

      const file = jiti().resolve(specifier);
      const instance = this.instances.get(file);
      if (instance) return instance.exports;

      const made = Object.assign(new Instance(), { exports: jiti()(file) });
      this.instances.set(file, made);
      return made.exports;
    };
    return new Proxy(require, { get: (_, name) => Reflect.get(jiti(), name) });
  }
}

async function bodyOf(code: string, file: string): Promise<Body> {
  const text = `(async function (${PARAMETERS}) {${code}\n})`;
  if (usesImportMeta(text)) {
    const module = `export default ${text}\n//# sourceURL=${file}`;
    return (await import(`data:text/javascript,${encodeURIComponent(module)}`)).default;
  }

  // As a CommonJS module, it goes into Node's compile cache.
  const holder = new (process.getBuiltinModule("node:module"))(file);
  Object(holder)._compile(`module.exports = ${text}`, file, "commonjs");
  return holder.exports;
}

/** jiti replaces the members that it knows. Others, such as `main`, need a real ES module. */
function usesImportMeta(text: string): boolean {
  if (!text.includes("import.meta")) return false;
  try {
    new Script(text);
    return false;
  } catch {
    return true;
  }
}

import * as typebox from "typebox";
import * as compile from "typebox/compile";
import * as value from "typebox/value";
import { lacking } from "../extensions/failures.ts";
import type { HostModules } from "../extensions/modules/sources.ts";
import * as sdk from "../index.ts";
import * as agentCore from "./agent-core/index.ts";
import * as ai from "./ai/index.ts";
import * as codingAgent from "./coding-agent/index.ts";
import { packagesOnDisk } from "./on-disk.ts";
import * as tui from "./tui/index.ts";

const CLASS_NAME = /^[A-Z][a-z]/;
/** Any of pi's packages or a module inside one, under either of its scopes. */
const PI_SPECIFIER = /^@(?:earendil-works|mariozechner)\/([^/]+)(?:\/(?!package\.json$).*)?$/;

function standInFor(name: string | symbol): object | undefined {
  if (typeof name !== "string" || !CLASS_NAME.test(name)) return undefined;
  return class {
    constructor() {
      throw lacking(String(name));
    }
  };
}

/**
 * A class that we lack can still be imported, and names itself when it is used. A function that we
 * lack is `undefined`, which is how packages tell that a version of pi does not have it.
 */
function withStandIns(exports: object): object {
  return new Proxy(
    { ...exports },
    {
      has: (own, name) => name in own || standInFor(name) !== undefined,
      get: (own, name) => Reflect.get(own, name) ?? standInFor(name),
    },
  );
}

/** pi's packages, by their names without a scope. */
export const PI_PACKAGES = new Map<string, object>([
  ["pi-coding-agent", withStandIns({ ...sdk, ...codingAgent })],
  ["pi-agent-core", withStandIns(agentCore)],
  ["pi-ai", withStandIns(ai)],
  ["pi-tui", withStandIns(tui)],
]);

const TYPEBOX = { "": typebox, "/compile": compile, "/value": value };
const OTHERS = new Map<string, object>([
  ["pink-agent", sdk],
  ...["typebox", "@sinclair/typebox"].flatMap((name) =>
    Object.entries(TYPEBOX).map(([part, exports]) => [name + part, exports] as const),
  ),
]);

function moduleFor(specifier: string | symbol): object | undefined {
  const name = String(specifier);
  return OTHERS.get(name) ?? PI_PACKAGES.get(PI_SPECIFIER.exec(name)?.[1] ?? "");
}

/** What an extension gets when it imports this package, one of pi's, or typebox. */
export function hostModules(agentDir: string): HostModules {
  const has = (_: object, name: string | symbol): boolean => moduleFor(name) !== undefined;
  const virtualModules = new Proxy({}, { has, get: (_, name) => moduleFor(name) });
  return { virtualModules, alias: packagesOnDisk(PI_PACKAGES, agentDir) };
}

import * as typebox from "typebox";
import * as compile from "typebox/compile";
import * as value from "typebox/value";
import { lacking } from "./extensions/failures.ts";
import * as agent from "./extensions/pi/agent.ts";
import * as ai from "./extensions/pi/ai.ts";
import * as tui from "./extensions/pi/tui.ts";
import * as sdk from "./index.ts";

const CLASS_NAME = /^[A-Z][a-z]/;

function standInFor(name: string | symbol): object | undefined {
  if (typeof name !== "string" || !CLASS_NAME.test(name)) return undefined;
  return class {
    constructor() {
      throw lacking(String(name));
    }
  };
}

/** A class that we lack can still be imported, and names itself when it is used. */
function withStandIns(exports: object): object {
  return new Proxy(
    { ...exports },
    { get: (own, name) => Reflect.get(own, name) ?? standInFor(name) },
  );
}

const PACKAGES = {
  "pi-coding-agent": { ...sdk, ...agent },
  "pi-tui": tui,
  "pi-ai": ai,
  "pi-ai/compat": ai,
  "pi-ai/oauth": {},
  "pi-agent-core": {},
};
const TYPEBOX = { "": typebox, "/compile": compile, "/value": value };

/** What an extension gets when it imports this package, one of pi's, or typebox. */
export const PI_MODULES: Record<string, unknown> = Object.fromEntries([
  ["pink-agent", sdk],
  ...["@earendil-works", "@mariozechner"].flatMap((scope) =>
    Object.entries(PACKAGES).map(([name, exports]) => [`${scope}/${name}`, withStandIns(exports)]),
  ),
  ...["typebox", "@sinclair/typebox"].flatMap((name) =>
    Object.entries(TYPEBOX).map(([part, exports]) => [name + part, exports]),
  ),
]);

// `node:module` for our own source, which loads some packages with `createRequire` so that they
// cost nothing until used. Those that the build has copied are taken from dist/on-demand.
import { copyOf, isOnDemand } from "../build/on-demand-names.js";

export function createRequire(from) {
  const load = process.getBuiltinModule("node:module").createRequire(from);
  return (name) => load(isOnDemand(name) ? `#on-demand/${copyOf(name)}` : name);
}

// The packages that src/ loads with `createRequire`, and of which the build makes small copies.
// As published they take 13 MB, most of it styles, types and the same code in other formats.
export const WHOLE_MODULES = [
  "beautiful-mermaid",
  "culori",
  "highlight.js/lib/core",
  "temml",
  "yaml",
];
export const GRAMMARS = "highlight.js/lib/languages/";

/** A folder whose name ends in `.js` trips tools that take it for a script. */
export function copyOf(name) {
  return name.replace(".js/", "/");
}

export function isOnDemand(name) {
  return WHOLE_MODULES.includes(name) || name.startsWith(GRAMMARS);
}

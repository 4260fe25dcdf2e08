// Keeps write and edit away from some files and folders. Try it: pink -e examples/extensions/protect-paths.ts
import path from "node:path";
import type { ExtensionAPI } from "pink-agent";

const PROTECTED = /^(\.env(\..+)?|\.git|node_modules)$/;

export default function (pi: ExtensionAPI): void {
  pi.on("tool_call", ({ toolName, input }, { cwd }) => {
    if (toolName !== "write" && toolName !== "edit") return undefined;
    const parts = path.relative(cwd, path.resolve(cwd, String(input.path))).split(path.sep);
    const guarded = parts.find((part) => PROTECTED.test(part));
    return guarded
      ? { block: true, reason: `${guarded} is protected. Leave it as it is.` }
      : undefined;
  });
}

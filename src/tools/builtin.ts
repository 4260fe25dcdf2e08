import type { Tool } from "../protocol/tool.ts";
import { type BashToolOptions, createBashTool } from "./bash.ts";
import { createEditTool } from "./edit.ts";
import { createReadTool } from "./read.ts";
import { createFindTool, createGrepTool, createLsTool } from "./search.ts";
import { SeenFiles } from "./seen.ts";
import { createWriteTool } from "./write.ts";

interface ToolSettings {
  shellCommandPrefix?: string;
  images: { autoResize: boolean };
}

/** What the tools of one session have in common. */
interface Shared {
  seen: SeenFiles;
  shell: BashToolOptions;
}

export function createBuiltinTools(
  cwd: string,
  settings: ToolSettings,
  { seen = new SeenFiles(), shell }: Partial<Shared> = {},
): Tool[] {
  return [
    createReadTool(cwd, { seen, autoResizeImages: settings.images.autoResize }),
    createBashTool(cwd, { ...shell, commandPrefix: settings.shellCommandPrefix }),
    createEditTool(cwd, { seen }),
    createWriteTool(cwd, { seen }),
    createGrepTool(cwd),
    createFindTool(cwd),
    createLsTool(cwd),
  ];
}

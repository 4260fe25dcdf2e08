import type { Tool } from "../protocol/tool.ts";
import { createBashTool } from "./bash.ts";
import { createEditTool } from "./edit.ts";
import { createReadTool } from "./read.ts";
import { createFindTool, createGrepTool, createLsTool } from "./search.ts";
import { SeenFiles } from "./seen.ts";
import { createWriteTool } from "./write.ts";

interface ToolSettings {
  shellPath?: string;
  shellCommandPrefix?: string;
  images: { autoResize: boolean };
}

export function createBuiltinTools(cwd: string, settings: ToolSettings): Tool[] {
  const seen = new SeenFiles();
  return [
    createReadTool(cwd, { seen, autoResizeImages: settings.images.autoResize }),
    createBashTool(cwd, {
      shellPath: settings.shellPath,
      commandPrefix: settings.shellCommandPrefix,
    }),
    createEditTool(cwd, { seen }),
    createWriteTool(cwd, { seen }),
    createGrepTool(cwd),
    createFindTool(cwd),
    createLsTool(cwd),
  ];
}

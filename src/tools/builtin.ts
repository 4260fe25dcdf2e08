import type { EditorFiles, Tool } from "../protocol/tool.ts";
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
  /** Asked at each call, as a front end binds only after the tools are made. */
  editor(): EditorFiles | undefined;
}

export function createBuiltinTools(
  cwd: string,
  settings: ToolSettings,
  { seen = new SeenFiles(), shell, editor }: Partial<Shared> = {},
): Tool[] {
  return [
    createReadTool(cwd, { seen, editor, autoResizeImages: settings.images.autoResize }),
    createBashTool(cwd, { ...shell, commandPrefix: settings.shellCommandPrefix }),
    createEditTool(cwd, { seen, editor }),
    createWriteTool(cwd, { seen, editor }),
    createGrepTool(cwd),
    createFindTool(cwd),
    createLsTool(cwd),
  ];
}

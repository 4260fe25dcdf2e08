import type { Tool } from "../../protocol/tool.ts";
import { createBashTool } from "../../tools/bash.ts";
import { diffTexts, type FileDiff } from "../../tools/diff.ts";
import { createEditTool } from "../../tools/edit.ts";
import { createReadTool } from "../../tools/read.ts";
import { createFindTool, createGrepTool, createLsTool } from "../../tools/search.ts";
import { createWriteTool } from "../../tools/write.ts";

export {
  createBashTool as createBashToolDefinition,
  createEditTool as createEditToolDefinition,
  createFindTool as createFindToolDefinition,
  createGrepTool as createGrepToolDefinition,
  createLsTool as createLsToolDefinition,
  createReadTool as createReadToolDefinition,
  createWriteTool as createWriteToolDefinition,
};

export function createCodingTools(cwd: string): Tool[] {
  return [createReadTool(cwd), createBashTool(cwd), createEditTool(cwd), createWriteTool(cwd)];
}

export function createReadOnlyTools(cwd: string): Tool[] {
  return [createReadTool(cwd), createGrepTool(cwd), createFindTool(cwd), createLsTool(cwd)];
}

export function isToolCallEventType(toolName: string, event: { toolName: string }): boolean {
  return event.toolName === toolName;
}

const isOf = (toolName: string) => isToolCallEventType.bind(undefined, toolName);

export const isBashToolResult = isOf("bash");
export const isPowerShellToolResult = isOf("powershell");
export const isReadToolResult = isOf("read");
export const isEditToolResult = isOf("edit");
export const isWriteToolResult = isOf("write");
export const isGrepToolResult = isOf("grep");
export const isFindToolResult = isOf("find");
export const isLsToolResult = isOf("ls");

export function generateDiffString(before: string, after: string): FileDiff {
  return diffTexts("", before, after);
}

export function generateUnifiedPatch(file: string, before: string, after: string): string {
  return diffTexts(file, before, after).patch;
}

export function getShellConfig(shell = "bash"): { shell: string; args: string[] } {
  return { shell, args: ["-c"] };
}

/** Such as `:10-29`, to follow a path. */
export function formatReadLineRange(offset: unknown, limit: unknown): string {
  if (offset === undefined && limit === undefined) return "";

  const from = Number(offset ?? 1);
  if (limit === undefined) return `:${from}`;
  return `:${from}-${from + Number(limit) - 1}`;
}

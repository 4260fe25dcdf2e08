import type { ToolLoadout, ToolLoadoutChanges } from "../protocol/tool.ts";
import { errorText } from "../support/errors.ts";
import type { SessionTool, Toolbox } from "./toolbox.ts";

/** The active tools as the model gets them, after each one's `prepareLoadout` has had its say. */
export function declaredTools(toolbox: Toolbox): SessionTool[] {
  let declared = toolbox.activeTools();
  for (const tool of declared.filter(({ prepareLoadout }) => prepareLoadout)) {
    const changes = changesBy(tool, loadoutOf(toolbox, declared));
    const descriptions = new Map(Object.entries(changes.descriptions ?? {}));

    declared = declared
      .filter(({ name }) => !changes.hiddenDeclarations?.includes(name))
      .map((one) => ({ ...one, description: descriptions.get(one.name) ?? one.description }));
  }
  return declared;
}

export function undeclaredNames(toolbox: Toolbox): string[] {
  const declared = new Set(declaredTools(toolbox).map(({ name }) => name));
  return toolbox.activeNames().filter((name) => !declared.has(name));
}

function changesBy(tool: SessionTool, loadout: ToolLoadout): ToolLoadoutChanges {
  try {
    return tool.prepareLoadout?.(loadout) ?? {};
  } catch (error) {
    throw new Error(`The tool ${tool.name} failed in prepareLoadout: ${errorText(error)}`);
  }
}

function loadoutOf(toolbox: Toolbox, declared: SessionTool[]): ToolLoadout {
  return {
    declared,
    callable: toolbox.callableTools(),
    registered: toolbox.all().map(({ definition }) => definition),
    getExposure: (name) => toolbox.find(name)?.exposure ?? "direct",
    getNamespace: (name) => toolbox.find(name)?.namespace,
    getPromptGuidelines: (name) => toolbox.find(name)?.promptGuidelines ?? [],
  };
}

import * as Type from "typebox/type";
import type { ExtensionAPI } from "../extensions/api.ts";
import { unlessAborted } from "../support/abort.ts";
import { textResult } from "../tools/result.ts";

/** Sent on the event bus before a search, with a list. Whoever is still registering tools adds a promise to it. */
export const BEFORE_SEARCH = "tool_search:pending";

const wordsOf = (text: string): string[] =>
  (
    text
      .replace(/([a-z])([A-Z])/g, "$1 $2")
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu) ?? []
  ).map((word) => word.replace(/s$/, ""));

/** A word counts for more the fewer tools have it, and for more in a name than in a description. */
function rank<
  Tool extends { name: string; description: string; namespace?: { description?: string } },
>(tools: Tool[], query: string): Tool[] {
  const scored = tools.map((tool) => ({
    tool,
    name: new Set(wordsOf(tool.name)),
    all: new Set(wordsOf(`${tool.name} ${tool.description} ${tool.namespace?.description ?? ""}`)),
    score: query.includes(tool.name) ? 1000 : 0,
  }));
  for (const word of new Set(wordsOf(query))) {
    const holders = scored.filter(({ all }) => all.has(word));
    for (const one of holders)
      one.score += Math.log(1 + tools.length / holders.length) * (one.name.has(word) ? 3 : 1);
  }
  return scored
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .map(({ tool }) => tool);
}

export function toolSearch(pi: ExtensionAPI): void {
  pi.registerTool({
    name: "tool_search",
    label: "tool_search",
    description:
      "Find more tools by keyword, such as those of MCP servers. The matches can be called from your next turn on.",
    promptSnippet: "find and load more tools",
    defaultActive: false,
    annotations: { readOnlyHint: true },
    parameters: Type.Object({
      query: Type.String(),
      limit: Type.Optional(Type.Integer({ minimum: 1, description: "Default: 5" })),
    }),
    async execute(_id, { query, limit = 5 }, signal) {
      const pending: Promise<unknown>[] = [];
      pi.events.emit(BEFORE_SEARCH, pending);
      await unlessAborted(Promise.all(pending), signal ?? new AbortController().signal);
      const searchable = pi
        .getAllTools()
        .filter(({ exposure }) => exposure === "deferred" || exposure === "codemode");
      const found = rank(searchable, query).slice(0, limit);
      const loaded = found.map(({ name }) => name);
      pi.setActiveTools([...pi.getActiveTools(), ...loaded]);
      const lines = found.map(
        ({ name, description }) => `- ${name}: ${description.split("\n", 1)[0]}`,
      );
      const none = `None of the ${searchable.length} searchable tools matches. Try other words.`;
      return textResult(found.length > 0 ? `Loaded:\n${lines.join("\n")}` : none, { loaded });
    },
  });
}

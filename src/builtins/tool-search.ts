import * as Type from "typebox/type";
import type { ExtensionAPI } from "../extensions/api.ts";
import { unlessAborted } from "../support/abort.ts";
import { textResult } from "../tools/result.ts";

/**
 * Sent on the event bus before a search, with a list. Whoever is still registering tools adds a
 * promise to it.
 */
export const BEFORE_SEARCH = "tool_search:pending";

const DEFAULT_LIMIT = 5;
/** Puts a tool that the query names in full before all others. */
const FULL_NAME_SCORE = 1000;
const NAME_WEIGHT = 3;

interface Searchable {
  name: string;
  description: string;
  namespace?: { description?: string };
}

export function toolSearch(pi: ExtensionAPI): void {
  // A resumed conversation keeps the tools that it had found, and so its cached prefix.
  pi.on("session_start", (_, { sessionManager }) => {
    const { tools } = sessionManager.getContext().declared;
    const found = pi.getAllTools().filter((tool) => isSearchable(tool) && tools.has(tool.name));
    if (found.length > 0)
      pi.setActiveTools([...pi.getActiveTools(), ...found.map(({ name }) => name)]);
  });

  pi.registerTool({
    name: "tool_search",
    label: "tool_search",
    description:
      "Find more tools by keyword, such as those of MCP servers. " +
      "The matches can be called from your next turn on.",
    promptSnippet: "find and load more tools",
    defaultActive: false,
    annotations: { readOnlyHint: true },
    parameters: Type.Object({
      query: Type.String(),
      limit: Type.Optional(Type.Integer({ minimum: 1, description: `Default: ${DEFAULT_LIMIT}` })),
    }),
    async execute(_id, { query, limit = DEFAULT_LIMIT }, signal) {
      const searchable = await searchableTools(pi, signal);
      const found = rank(searchable, query).slice(0, limit);

      const loaded = found.map(({ name }) => name);
      pi.setActiveTools([...pi.getActiveTools(), ...loaded]);
      return textResult(report(found, searchable.length), { loaded });
    },
  });
}

/** Waits for the tools that are still being registered. */
async function searchableTools(pi: ExtensionAPI, signal?: AbortSignal): Promise<Searchable[]> {
  const pending: Promise<unknown>[] = [];
  pi.events.emit(BEFORE_SEARCH, pending);
  await unlessAborted(Promise.all(pending), signal ?? new AbortController().signal);

  return pi.getAllTools().filter(isSearchable);
}

function isSearchable({ exposure }: { exposure?: string }): boolean {
  return exposure === "deferred" || exposure === "codemode";
}

/** A word counts for more the fewer tools have it, and for more in a name than in a description. */
export function rank<Tool extends Searchable>(tools: readonly Tool[], query: string): Tool[] {
  const candidates = tools.map((tool) => ({
    tool,
    nameWords: wordsOf(tool.name),
    allWords: wordsOf(`${tool.name} ${tool.description} ${tool.namespace?.description ?? ""}`),
    score: query.includes(tool.name) ? FULL_NAME_SCORE : 0,
  }));

  for (const word of wordsOf(query)) {
    const holders = candidates.filter(({ allWords }) => allWords.has(word));
    const rarity = Math.log(1 + tools.length / holders.length);
    for (const holder of holders) {
      holder.score += holder.nameWords.has(word) ? rarity * NAME_WEIGHT : rarity;
    }
  }

  return candidates
    .filter(({ score }) => score > 0)
    .sort((first, second) => second.score - first.score)
    .map(({ tool }) => tool);
}

/** In lower case, with camelCase split and a plural's s dropped. */
function wordsOf(text: string): Set<string> {
  const spaced = text.replace(/([a-z])([A-Z])/g, "$1 $2").toLowerCase();
  const words = spaced.match(/[\p{L}\p{N}]+/gu) ?? [];
  return new Set(words.map((word) => word.replace(/s$/, "")));
}

function report(found: Searchable[], searched: number): string {
  if (found.length === 0) {
    return `None of the ${searched} searchable tools matches. Try other words.`;
  }

  const lines = found.map(({ name, description }) => `- ${name}: ${description.split("\n", 1)[0]}`);
  return `Loaded:\n${lines.join("\n")}`;
}

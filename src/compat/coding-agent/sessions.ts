import { parseFrontmatter } from "../../config/frontmatter.ts";
import { modelRegistryOf } from "../../extensions/model-registry.ts";
import { OfferedProviders } from "../../extensions/providers.ts";
import type { ModelRuntime } from "../../models/runtime.ts";
import { resolveModel } from "../../models/select.ts";
import { messageOf, type SessionEntry } from "../../protocol/entries.ts";
import type { AgentMessage } from "../../protocol/messages.ts";
import type { ScopedModel } from "../../protocol/model.ts";
import { parseRecord } from "../../session/log/read.ts";
import { SessionTree } from "../../session/log/tree.ts";
import { errorText } from "../../support/errors.ts";
import { Scope } from "../../support/scope.ts";

export { SESSION_VERSION as CURRENT_SESSION_VERSION } from "../../protocol/entries.ts";

type Branch = [entries: SessionEntry[], leafId?: string | null];

/** An unknown leaf counts as the last entry. */
function treeOf(...[entries, leafId]: Branch): SessionTree {
  const tree = new SessionTree(entries);
  if (leafId === null || (leafId && tree.getEntry(leafId))) tree.branch(leafId);
  return tree;
}

export const buildSessionContext = (...at: Branch) => treeOf(...at).buildSessionContext();
export const buildSessionProjection = (...at: Branch) => treeOf(...at).buildSessionProjection();
export const buildContextEntries = (...at: Branch) => treeOf(...at).buildContextEntries();

export function sessionEntryToContextMessages(entry: SessionEntry): AgentMessage[] {
  const message = messageOf(entry);
  return message ? [message] : [];
}

export function getLatestCompactionEntry(entries: SessionEntry[]): SessionEntry | null {
  return entries.findLast(({ type }) => type === "compaction") ?? null;
}

export function parseSessionEntries(content: string): object[] {
  return content
    .split("\n")
    .map((line) => parseRecord(line))
    .filter((record) => record !== undefined);
}

export function stripFrontmatter(content: string): string {
  return parseFrontmatter(content).body;
}

export function resolveCliModel(options: {
  cliProvider?: string;
  cliModel?: string;
  modelRuntime: ModelRuntime;
}): Partial<ScopedModel> & { warning?: string; error?: string } {
  const { cliProvider, cliModel, modelRuntime } = options;
  if (!cliModel) return {};

  const warnings: string[] = [];
  try {
    const found = resolveModel(modelRuntime, cliModel, cliProvider, (text) => warnings.push(text));
    return { ...found, warning: warnings[0] };
  } catch (error) {
    return { error: errorText(error) };
  }
}

type Registry = ReturnType<typeof modelRegistryOf>;

/** `ctx.modelRegistry` for any runtime. What is registered through it lasts as that does. */
export class ModelRegistry extends (class {} as new () => Registry) {
  constructor(runtime: ModelRuntime) {
    super();
    const providers = new OfferedProviders();
    providers.attachTo(runtime);
    Object.assign(this, modelRegistryOf(runtime, { providers, scope: new Scope() }));
  }
}

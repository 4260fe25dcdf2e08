import type { ExtensionAPI } from "../../extensions/api.ts";
import type { ExtensionToolContext } from "../../extensions/types.ts";
import type { ScriptDetails } from "../../protocol/script.ts";
import type { ToolResult } from "../../protocol/tool.ts";
import { withDeadline } from "../../support/abort.ts";
import { plural } from "../../support/text.ts";
import { ScriptCalls } from "./calls.ts";
import { Catalogue } from "./catalogue.ts";
import { fullDescription } from "./declarations.ts";
import { LOOKUPS } from "./lookups.ts";
import { identifierOf } from "./names.ts";
import { joined, ScriptOutput, textBlock } from "./output.ts";
import { readSource } from "./source.ts";
import { STORE_ENTRY, storeDataOf, storedOn } from "./store.ts";
import { type Ending, LIMITS } from "./vm/protocol.ts";
import { runScript } from "./vm/run.ts";

const UPDATE_MS = 100;
const LONGEST_ERROR = 4000;
const MODEL_METHODS = [
  "getModelsOfType",
  "getAvailableOfType",
  "getModelOfType",
  "classify",
  "generateImages",
] as const;

interface Request {
  code: string;
  signal: AbortSignal | undefined;
  onUpdate: ((partial: ToolResult<ScriptDetails>) => void) | undefined;
}

/** One call of the tool: runs the script, and reports on it. */
export async function executeScript(
  pi: ExtensionAPI,
  ctx: ExtensionToolContext,
  request: Request,
): Promise<ToolResult<ScriptDetails>> {
  const { code, maxOutputTokens, timeoutMs } = readSource(request.code);
  const startedAt = performance.now();
  const signal = withDeadline(request.signal, timeoutMs);
  const catalogue = new Catalogue(
    { tools: () => ctx.tools, pending: pi.getPendingNamespaces },
    signal,
  );
  const output = new ScriptOutput();

  let isUpdateDue = false;
  const calls: ScriptCalls = new ScriptCalls(ctx, catalogue, signal, () => {
    if (isUpdateDue) return;
    isUpdateDue = true;
    setTimeout(() => {
      isUpdateDue = false;
      request.onUpdate?.({ content: [], details: detailsOf(calls, "running") });
    }, UPDATE_MS).unref();
  });

  async function answer(method: string, args: unknown[]): Promise<unknown> {
    if (method === "tool") return calls.make(String(args[0]), args[1]);
    const lookUp = LOOKUPS.get(method);
    return lookUp ? lookUp(catalogue, ...args) : askModels(ctx, method, args);
  }

  const tools = ctx.tools.map((tool) => ({
    name: identifierOf(tool.name),
    description: fullDescription(tool),
  }));
  const start = { code, tools, stored: storedOn(ctx.sessionManager.getBranch()), limits: LIMITS };
  const ending = await runScript(start, { output: output.add.bind(output), answer }, signal);
  signal.release();

  const isLate = ending.error && signal.aborted && !request.signal?.aborted;
  if (isLate) ending.error = `It passed its timeout_ms of ${timeoutMs}.`;
  if (ending.writes?.length) ctx.appendEntry(STORE_ENTRY, storeDataOf(ending.writes));

  const seconds = ((performance.now() - startedAt) / 1000).toFixed(1);
  const verdict = `Script ${ending.error ? "failed" : "completed"} in ${seconds} s`;
  const details = detailsOf(calls, "cancelled");
  const notes = notesOn(ending, calls.unfinished);
  const { autoResize } = pi.getSettings().images;
  const { content, fullOutputPath } = await output.show(maxOutputTokens, autoResize);

  return {
    content: joined([textBlock(verdict), ...content, ...notes.map(textBlock)]),
    details: { ...details, fullOutputPath },
    isError: ending.error !== undefined,
  };
}

function detailsOf(calls: ScriptCalls, unfinishedAre: "running" | "cancelled"): ScriptDetails {
  return { calls: calls.list(unfinishedAre), callCount: calls.count };
}

function notesOn({ error }: Ending, unfinished: number): string[] {
  const notes: string[] = [];
  if (unfinished > 0) {
    notes.push(`[It ended with ${plural(unfinished, "call")} unfinished, now cancelled.]`);
  }
  if (error) notes.push(`Script error: ${error.slice(0, LONGEST_ERROR)}`);
  return notes;
}

/** A model's address and headers may hold credentials, so a script gets neither. */
async function askModels(
  { modelRegistry }: ExtensionToolContext,
  method: string,
  args: unknown[],
): Promise<unknown> {
  const known = MODEL_METHODS.find((name) => name === method);
  if (!known) throw new Error(`There is no ${method}.`);

  const found: unknown = await Reflect.apply(modelRegistry[known], modelRegistry, args);
  return Array.isArray(found) ? found.map(publicFacts) : found && publicFacts(found);
}

function publicFacts(model: object): object {
  return { type: "chat", ...model, baseUrl: undefined, headers: undefined };
}

import type { ModelRuntime } from "../models/runtime.ts";
import { resolveScope } from "../models/select.ts";
import type { ScopedModel } from "../protocol/model.ts";

export interface ModelScopeDiagnostic {
  type: "warning";
  code: "no-match" | "invalid-thinking-level";
  message: string;
  pattern: string;
}

export interface ResolveModelScopeResult {
  scopedModels: ScopedModel[];
  diagnostics: ModelScopeDiagnostic[];
}

/** What `--models` and `enabledModels` stand for. */
export async function resolveModelScopeWithDiagnostics(
  patterns: string[],
  runtime: ModelRuntime,
): Promise<ResolveModelScopeResult> {
  function faultsOf(pattern: string): ModelScopeDiagnostic[] {
    const messages: string[] = [];
    const found = resolveScope(runtime, [pattern], (message) => messages.push(message));
    const code = found.length === 0 ? "no-match" : "invalid-thinking-level";
    return messages.map((message) => ({ type: "warning", code, message, pattern }));
  }

  const scopedModels = resolveScope(runtime, patterns, () => {});
  return { scopedModels, diagnostics: patterns.flatMap(faultsOf) };
}

import { SettingsManager } from "../config/settings.ts";
import { FolderResourceLoader } from "../extensions/resource-loader.ts";
import { ModelRuntime } from "../models/runtime.ts";
import type { Model, ThinkingLevel } from "../protocol/model.ts";
import type { StreamFunction } from "../providers/foreign.ts";
import { SessionManager } from "../session/log/manager.ts";
import { createParts, type SessionParts } from "../session/parts.ts";
import { getAgentDir } from "../support/paths.ts";

/**
 * The parts of a session that has no files, resources or extensions, and that neither retries nor
 * compacts. Every request goes to `send`, without credentials.
 */
export async function loneParts(
  given: Model,
  thinkingLevel: ThinkingLevel,
  send: StreamFunction,
): Promise<SessionParts> {
  // Under a name of its own, it is neither routed nor given the real provider's key.
  const model = { ...given, provider: "caller", api: "caller" };
  const modelRuntime = await ModelRuntime.create();
  modelRuntime.setRuntimeApiKey(model.provider, "none");
  modelRuntime.registerProvider(model.provider, {
    api: model.api,
    streamSimple: (_, context, { apiKey: _key, headers: _headers, ...options }) =>
      send(given, context, options),
  });

  const off = { enabled: false };
  const settingsManager = SettingsManager.inMemory({ compaction: off, retry: off });
  return createParts({
    agentDir: getAgentDir(),
    model,
    thinkingLevel,
    scopedModels: [],
    modelRuntime,
    settingsManager,
    sessionManager: SessionManager.inMemory(),
    resourceLoader: new FolderResourceLoader({ settingsManager }, async () => ({})),
  });
}

import type { Diagnostic } from "../../protocol/resources.ts";
import type { RegisteredMcpServer } from "../../session/hooks.ts";
import { faultOf, type ServerConfig, type ServerEntry, toolName } from "./config.ts";

/** The `file` of a server that an extension registered. Nothing of it is saved. */
export const NO_FILE = "";

/** The servers that extensions registered, less those whose name a file has taken. */
export function registeredConfigs(
  registered: RegisteredMcpServer[],
  fromFiles: ServerConfig[],
  diagnostics: Diagnostic[],
): ServerConfig[] {
  const taken = new Set(fromFiles.map(({ name }) => toolName(name)));
  const configs: ServerConfig[] = [];
  for (const { name, config, extensionPath } of registered) {
    if (taken.has(toolName(name))) continue;

    const fault = faultOf(name, config);
    const message = `${extensionPath}: the server "${name}" is left out: ${fault}.`;
    const entry = config as ServerEntry;
    if (fault) diagnostics.push({ type: "warning", message });
    else configs.push({ enabled: !entry.disabled, ...entry, name, file: NO_FILE });
  }
  return configs;
}

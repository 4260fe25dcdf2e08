import path from "node:path";
import type { Static } from "typebox";
import * as Type from "typebox/type";
import type { Diagnostic } from "../../protocol/resources.ts";
import type { ToolExposure, ToolNamespace } from "../../protocol/tool.ts";
import { readChecked } from "../../support/checked.ts";
import { CONFIG_DIR_NAME } from "../../support/paths.ts";
import { describeProblem, findProblems, isRecord, WEB_ADDRESS } from "../../support/schema.ts";
import { matchesWildcard } from "../../support/text.ts";

export const EXPOSURES = ["direct", "deferred", "codemode", "codemode-deferred", "hidden"] as const;

/** The revision of the protocol that has no `initialize`. */
export const STATELESS = "2026-07-28";

const ADJUSTABLE_FIELDS = ["enabled", "exposure", "toolExposure"] as const;

const Text = Type.String({ minLength: 1 });
const Texts = Type.Record(Type.String(), Type.String());
const Exposure = Type.Enum([...EXPOSURES]);

const Entry = Type.Partial(
  Type.Object({
    type: Type.Enum(["stdio", "http", "streamable-http"]),
    command: Text,
    args: Type.Array(Type.String()),
    env: Texts,
    cwd: Text,
    url: Type.String({ pattern: WEB_ADDRESS }),
    headers: Texts,
    oauth: Type.Partial(
      Type.Object({
        clientId: Text,
        clientSecret: Text,
        clientName: Text,
        callbackPort: Type.Integer(),
        scope: Text,
      }),
    ),
    protocol: Type.String(),
    timeout: Type.Number({ exclusiveMinimum: 0 }),
    enabled: Type.Boolean(),
    disabled: Type.Boolean(),
    description: Type.String(),
    exposure: Exposure,
    toolExposure: Type.Record(Type.String(), Exposure),
  }),
);

const McpFile = Type.Partial(
  Type.Object({
    mcpServers: Type.Record(Type.String(), Type.Unknown()),
    autoEnableCodemode: Type.Boolean(),
  }),
);

export type ServerEntry = Static<typeof Entry>;
export type ServerConfig = ServerEntry & { name: string; file: string };

export interface Place {
  cwd: string;
  agentDir: string;
  isTrusted: boolean;
}

export function configFile(
  { cwd, agentDir }: Omit<Place, "isTrusted">,
  isProject: boolean,
): string {
  if (isProject) return path.join(cwd, CONFIG_DIR_NAME, "mcp.json");
  return path.join(agentDir, "mcp.json");
}

/** A tool's name as the model gets it. Without `tool`, what all of a server's names start with. */
export function toolName(server: string, tool = ""): string {
  return `mcp__${server}__${tool}`.replace(/\W/g, "_");
}

export function namespaceOf({ name }: ServerConfig): ToolNamespace {
  return { name, aliases: [`mcp__${name}`] };
}

/** What is wrong with an entry, if anything. */
export function faultOf(name: string, entry: unknown): string | undefined {
  if (!/^[\w-]+$/.test(name)) return "its name may hold only letters, digits, _ and -";

  const [problem] = findProblems(Entry, entry);
  if (problem) return describeProblem(problem);

  const { command, url } = entry as ServerEntry;
  if (url && !URL.canParse(url)) return "url: must be a web address";
  if (Boolean(command) === Boolean(url)) return "it needs either a command or a url";
  return undefined;
}

/** The user's servers and, if it is trusted, the project's, which win. */
export function readServers(place: Place, diagnostics: Diagnostic[]): ServerConfig[] {
  const servers = new Map<string, ServerConfig>();
  addServers(servers, configFile(place, false), diagnostics);
  if (place.isTrusted) addServers(servers, configFile(place, true), diagnostics);
  return [...servers.values()];
}

/** A faulty server is left out whole, as a part of its settings could run the wrong thing. */
function addServers(
  servers: Map<string, ServerConfig>,
  file: string,
  diagnostics: Diagnostic[],
): void {
  const report = (text: string): void => {
    diagnostics.push({ type: "warning", message: `${file}: ${text}.` });
  };

  const { mcpServers = {}, ...otherKeys } = readChecked(file, McpFile, diagnostics);
  for (const [key, value] of Object.entries(otherKeys)) {
    if (holdsServers(value)) report(`"${key}" is ignored. Servers belong under "mcpServers"`);
  }

  for (const [name, written] of Object.entries(mcpServers)) {
    // As in the names of its tools.
    const key = name.replaceAll("-", "_");
    const earlier = servers.get(key);
    if (earlier?.file === file) {
      const clash = `its tools would be named like those of "${earlier.name}"`;
      report(`the server "${name}" is left out: ${clash}`);
      continue;
    }

    const entry = effectiveEntry(written, earlier);
    const fault = faultOf(name, entry);
    if (fault) report(`the server "${name}" is left out: ${fault}`);
    else servers.set(key, { enabled: !entry.disabled, ...entry, name, file });
  }
}

/**
 * A project's entry without a way to connect only adjusts the user's server. The result is not
 * checked yet.
 */
function effectiveEntry(written: unknown, usersOwn: ServerConfig | undefined): ServerEntry {
  if (!usersOwn || !isRecord(written) || isServer(written)) return written as ServerEntry;

  const adjusted: Record<string, unknown> = { ...usersOwn };
  for (const field of ADJUSTABLE_FIELDS) {
    if (field in written) adjusted[field] = written[field];
  }
  return adjusted;
}

function isServer(value: unknown): boolean {
  return isRecord(value) && Boolean(value.command || value.url);
}

/** Whether a value is a server, or a table of them. */
function holdsServers(value: unknown): boolean {
  return isServer(value) || (isRecord(value) && Object.values(value).some(isServer));
}

/** Scripts and `tool_search` both reach any tool that is neither direct nor hidden. */
export function exposureOf(entry: ServerEntry, tool?: string): ToolExposure {
  const wanted = ruleFor(entry, tool) ?? entry.exposure;
  if (wanted === "direct" || wanted === "hidden") return wanted;
  return "deferred";
}

/** Whether a server asks for code mode, which is its default, and the files do not forbid that. */
export function wantsCodemode(servers: ServerEntry[], place: Place): boolean {
  const isWanted = servers.some(({ exposure = "codemode", toolExposure = {} }) =>
    [exposure, ...Object.values(toolExposure)].some((one) => one.startsWith("codemode")),
  );
  if (!isWanted) return false;

  const choiceIn = (isProject: boolean) =>
    readChecked(configFile(place, isProject), McpFile, []).autoEnableCodemode;
  return (place.isTrusted ? choiceIn(true) : undefined) ?? choiceIn(false) ?? true;
}

/** What `toolExposure` says of a tool: under its very name, or else the first pattern that fits. */
function ruleFor({ toolExposure = {} }: ServerEntry, tool?: string): ServerEntry["exposure"] {
  if (tool === undefined) return undefined;
  if (Object.hasOwn(toolExposure, tool)) return toolExposure[tool];

  for (const [pattern, exposure] of Object.entries(toolExposure)) {
    if (matchesWildcard(pattern, tool)) return exposure;
  }
  return undefined;
}

/** Whether any tool of a server could have this exposure, before its tools are known. */
export function mayExpose(entry: ServerEntry, exposure: ToolExposure): boolean {
  if (exposureOf(entry) === exposure) return true;

  const patterns = Object.keys(entry.toolExposure ?? {});
  return patterns.some((pattern) => exposureOf(entry, pattern) === exposure);
}

import path from "node:path";
import type { Static } from "typebox";
import * as Type from "typebox/type";
import type { Diagnostic } from "../../protocol/resources.ts";
import type { ToolExposure } from "../../protocol/tool.ts";
import { readChecked } from "../../support/checked.ts";
import { CONFIG_DIR_NAME } from "../../support/paths.ts";
import { describeProblem, findProblems, isRecord, WEB_ADDRESS } from "../../support/schema.ts";
import { matchesWildcard } from "../../support/text.ts";

export const EXPOSURES = ["direct", "deferred", "codemode", "codemode-deferred", "hidden"] as const;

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
    timeout: Type.Number({ exclusiveMinimum: 0 }),
    enabled: Type.Boolean(),
    disabled: Type.Boolean(),
    description: Type.String(),
    exposure: Exposure,
    toolExposure: Type.Record(Type.String(), Exposure),
  }),
);

const McpFile = Type.Partial(
  Type.Object({ mcpServers: Type.Record(Type.String(), Type.Unknown()) }),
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
  return path.join(isProject ? path.join(cwd, CONFIG_DIR_NAME) : agentDir, "mcp.json");
}

/** A tool's name as the model gets it. Without `tool`, what all of a server's names start with. */
export const toolName = (server: string, tool = ""): string =>
  `mcp__${server}__${tool}`.replace(/\W/g, "_");

/** What is wrong with an entry, if anything. */
export function faultOf(name: string, entry: unknown): string | undefined {
  if (!/^[\w-]+$/.test(name)) return "its name may hold only letters, digits, _ and -";
  const [problem] = findProblems(Entry, entry);
  if (problem) return describeProblem(problem);
  const { command, url } = entry as ServerEntry;
  if (url && !URL.canParse(url)) return "url: must be a web address";
  return Boolean(command) === Boolean(url) ? "it needs either a command or a url" : undefined;
}

const isServer = (value: unknown): boolean =>
  isRecord(value) && Boolean(value.command || value.url);

/** A faulty server is left out whole, as a part of its settings could run the wrong thing. */
export function readServers(place: Place, diagnostics: Diagnostic[]): ServerConfig[] {
  const servers = new Map<string, ServerConfig>();
  for (const file of [
    configFile(place, false),
    ...(place.isTrusted ? [configFile(place, true)] : []),
  ]) {
    const report = (text: string): number =>
      diagnostics.push({ type: "warning", message: `${file}: ${text}.` });
    const { mcpServers = {}, ...others } = readChecked(file, McpFile, diagnostics);
    for (const [key, value] of Object.entries(others))
      if (isServer(value) || (isRecord(value) && Object.values(value).some(isServer)))
        report(`"${key}" is ignored. Servers belong under "mcpServers"`);
    for (const [name, own] of Object.entries(mcpServers)) {
      const key = name.replaceAll("-", "_");
      // A project's entry without a way to connect only adjusts the user's server.
      const base = isRecord(own) && !isServer(own) ? servers.get(key) : undefined;
      const { enabled, exposure, toolExposure } = { ...base, ...(own as ServerEntry) };
      const entry = base
        ? JSON.parse(JSON.stringify({ ...base, enabled, exposure, toolExposure }))
        : own;
      const rival = servers.get(key);
      const fault =
        rival?.file === file
          ? `its tools would be named like those of "${rival.name}"`
          : faultOf(name, entry);
      if (fault) report(`the server "${name}" is left out: ${fault}`);
      else servers.set(key, { enabled: !entry.disabled, ...entry, name, file });
    }
  }
  return [...servers.values()];
}

/** pink has no code mode, so such tools are found by searching too. */
export function exposureOf(
  { exposure, toolExposure = {} }: ServerEntry,
  tool?: string,
): ToolExposure {
  const rule =
    tool === undefined
      ? undefined
      : Object.hasOwn(toolExposure, tool)
        ? tool
        : Object.keys(toolExposure).find((one) => matchesWildcard(one, tool));
  const wanted = rule === undefined ? exposure : toolExposure[rule];
  return wanted === "direct" || wanted === "hidden" ? wanted : "deferred";
}

export function mayExpose(config: ServerEntry, exposure: ToolExposure): boolean {
  return [undefined, ...Object.keys(config.toolExposure ?? {})].some(
    (tool) => exposureOf(config, tool) === exposure,
  );
}

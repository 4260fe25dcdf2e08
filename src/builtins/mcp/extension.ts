import { existsSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import * as Type from "typebox/type";
import type { ExtensionAPI } from "../../extensions/api.ts";
import type { ExtensionContext } from "../../extensions/context.ts";
import type { Diagnostic } from "../../protocol/resources.ts";
import type { ToolExposure } from "../../protocol/tool.ts";
import { unlessAborted, withDeadline } from "../../support/abort.ts";
import { inert } from "../../support/text.ts";
import { CODEMODE } from "../codemode/extension.ts";
import { BEFORE_SEARCH } from "../tool-search.ts";
import { runMcpCommand } from "./command.ts";
import {
  configFile,
  mayExpose,
  namespaceOf,
  type Place,
  readServers,
  type ServerConfig,
  toolName,
  wantsCodemode,
} from "./config.ts";
import type { Connection } from "./connection.ts";
import { registeredConfigs } from "./registered.ts";
import type { Servers } from "./servers.ts";

const WAIT_MS = 10_000;

/** Each run of this factory has servers of its own, so sessions in one process share none. */
export function mcp(pi: ExtensionAPI): void {
  let configs: ServerConfig[] = [];
  /** A promise, because the protocol's library is loaded only if there are servers. */
  let servers: Promise<Servers> | undefined;

  async function connections(): Promise<Connection[]> {
    const started = await servers;
    return started?.all ?? [];
  }

  /** Waits, but not for long, for the servers that have tools of one exposure. */
  async function waitFor(exposure: ToolExposure, signal?: AbortSignal): Promise<void> {
    if (!configs.some((config) => mayExpose(config, exposure))) return;

    const awaited = (await connections()).filter(({ config }) => mayExpose(config, exposure));
    const allReady = Promise.all(awaited.map(({ ready }) => ready));
    await unlessAborted(allReady, withDeadline(signal, WAIT_MS)).catch(() => {});
  }

  /** Has the first prompt and each search wait for the tools that they need. */
  function announceServers(loadedBefore: Set<string>): void {
    const searchable = configs.filter(isSearchable);
    if (searchable.length > 0) pi.setActiveTools([...pi.getActiveTools(), "tool_search"]);

    const neededFirst: ToolExposure[] = ["direct"];
    // A resumed conversation may call the tools that it found earlier at once.
    if (searchable.some((config) => ownsAny(config, loadedBefore))) neededFirst.push("deferred");

    let hasWaited = false;
    pi.on("before_agent_start", async ({ systemPromptOptions }, { signal }) => {
      if (!hasWaited) await Promise.all(neededFirst.map((exposure) => waitFor(exposure, signal)));
      hasWaited = true;

      if (searchable.length === 0) return;
      systemPromptOptions.sections.mcp_servers = searchHint(searchable, pi.getActiveTools());
    });

    pi.on("sub_agent_start", ({ systemPromptOptions: { sections, selectedTools }, tools }) => {
      const reachable = searchable.filter((config) => ownsAny(config, new Set(tools)));
      if (reachable.length > 0) sections.mcp_servers = searchHint(reachable, selectedTools);
    });

    pi.events.on(BEFORE_SEARCH, (pending) => {
      (pending as Promise<void>[]).push(waitFor("deferred"));
    });
  }

  /** Lets scripts call these servers' tools at once. Such a call waits for its server. */
  function offerToScripts(added: ServerConfig[], ctx: ExtensionContext): void {
    const searchable = added.filter(isSearchable);
    if (wantsCodemode(searchable, placeOf(ctx))) {
      pi.setActiveTools([...pi.getActiveTools(), CODEMODE]);
    }

    for (const config of searchable) {
      const ready = connections().then(async (all) => {
        const server = all.find((one) => one.config === config);
        await server?.ready;
        if (server?.state !== "connected") throw new Error(server?.summary ?? "it was removed");
      });
      pi.registerPendingNamespace(namespaceOf(config), ready);
    }
  }

  /** Connects the servers of the files and of other extensions, or catches up with a change. */
  async function connectAll(ctx: ExtensionContext, fromFiles: ServerConfig[]): Promise<void> {
    const diagnostics: Diagnostic[] = [];
    const registered = registeredConfigs(pi.getMcpServers(), fromFiles, diagnostics);
    report(diagnostics, ctx);

    const known = (config: ServerConfig) => configs.find((old) => isDeepStrictEqual(old, config));
    const before = configs;
    configs = [...fromFiles, ...registered.map((config) => known(config) ?? config)];
    if (servers) {
      const following = servers.then((started) => started.follow(configs));
      offerToScripts(
        configs.filter((config) => !before.includes(config)),
        ctx,
      );
      return following;
    }
    if (configs.length === 0) return;

    const loadedBefore = new Set(ctx.sessionManager.getContext().declared.tools.keys());
    servers = import("./servers.ts").then(
      ({ Servers }) => new Servers(pi, ctx, configs, placeOf(ctx), loadedBefore),
    );
    announceServers(loadedBefore);
    offerToScripts(configs, ctx);
  }

  pi.on("session_start", (_, ctx) => {
    const place = placeOf(ctx);
    const fromFiles = hasConfigFile(place) ? readAndReport(place, ctx) : [];
    pi.on("mcp_servers_change", () => connectAll(ctx, fromFiles));
    return connectAll(ctx, fromFiles);
  });

  async function closeServers(): Promise<void> {
    const started = servers;
    servers = undefined;
    await Promise.all((await started)?.all.map((server) => server.close()) ?? []);
  }

  // An orderly end waits for the servers. `dispose()` sends no event, and must end them too.
  pi.on("session_shutdown", closeServers);
  pi.onClose(closeServers);

  pi.registerOperation("get_mcp_servers", {
    input: Type.Object({}),
    async run() {
      const all = await connections();
      return { servers: all.map(({ status }) => status) };
    },
  });

  pi.registerCommand("mcp", {
    description: "Show MCP servers; reconnect, sign in or switch them off",
    argumentHint: "[action server]",
    handler: async (args, ctx) => runMcpCommand(await servers, args, ctx),
  });
}

function placeOf(ctx: ExtensionContext): Place {
  return { cwd: ctx.cwd, agentDir: ctx.agentDir, isTrusted: ctx.isProjectTrusted() };
}

function report(diagnostics: Diagnostic[], { ui }: ExtensionContext): void {
  for (const { message, type } of diagnostics) ui.notify(inert(message), type);
}

function hasConfigFile(place: Place): boolean {
  return existsSync(configFile(place, false)) || existsSync(configFile(place, true));
}

function readAndReport(place: Place, ctx: ExtensionContext): ServerConfig[] {
  const diagnostics: Diagnostic[] = [];
  const configs = readServers(place, diagnostics);
  report(diagnostics, ctx);
  return configs;
}

function isSearchable(config: ServerConfig): boolean {
  return config.enabled !== false && mayExpose(config, "deferred");
}

function ownsAny(server: ServerConfig, tools: Set<string>): boolean {
  const prefix = toolName(server.name);
  return [...tools].some((tool) => tool.startsWith(prefix));
}

function searchHint(servers: ServerConfig[], active: string[]): string {
  const ways = [];
  if (active.includes("tool_search")) ways.push("tool_search");
  if (active.includes(CODEMODE)) ways.push("api(name) in a codemode script");
  if (ways.length === 0) return "";

  const lines = [`Find these servers' tools with ${ways.join(", or with ")}:`];
  for (const { name, description } of servers) {
    lines.push(description ? `- ${name}: ${description}` : `- ${name}`);
  }
  return lines.join("\n");
}

import type { ExtensionAPI } from "../../extensions/api.ts";
import type { ExtensionContext } from "../../extensions/context.ts";
import type { ToolDefinition } from "../../extensions/types.ts";
import { updateJsonFile } from "../../support/json-file.ts";
import { exposureOf, type Place, type ServerConfig } from "./config.ts";
import { Connection } from "./connection.ts";
import { NO_FILE } from "./registered.ts";
import { registerResourceTools } from "./resources.ts";
import { toolsOf } from "./tools.ts";

export type Action = "reconnect" | "login" | "logout" | "enable" | "disable";

/** A session's servers, and the tools that they have brought. */
export class Servers {
  all: Connection[];
  private readonly offered = new Map<Connection, ToolDefinition[]>();

  /**
   * `loadedBefore` are the tools that the conversation already had, which stay at hand when it is
   * resumed.
   */
  constructor(
    private readonly pi: ExtensionAPI,
    private readonly ctx: ExtensionContext,
    configs: ServerConfig[],
    private readonly place: Place,
    private readonly loadedBefore: Set<string>,
  ) {
    this.all = configs.map((config) => new Connection(config, place));
    for (const server of this.all) void this.start(server);
  }

  /** Closes the servers that are no longer wanted, and starts the new ones. */
  async follow(configs: ServerConfig[]): Promise<void> {
    const before = this.all;
    const running = (config: ServerConfig) => before.find((one) => one.config === config);
    this.all = configs.map((config) => running(config) ?? new Connection(config, this.place));

    const gone = before.filter((server) => !this.all.includes(server));
    for (const server of gone) this.offer(server);
    for (const server of this.all) if (!before.includes(server)) void this.start(server);
    await Promise.all(gone.map((server) => server.close()));
  }

  /** Every action ends in a fresh connection. Returns the server's summary after that. */
  async act(action: Action, name: string): Promise<string> {
    const server = this.named(name);
    if (action === "login") await server.signIn.signIn({ dialogs: this.ctx.ui });
    if (action === "logout") await server.signIn.signOut();
    if (action === "enable") await saveEnabled(server.config, true);
    if (action === "disable") await saveEnabled(server.config, false);

    await server.connect();
    this.offer(server);
    return server.summary;
  }

  private async start(server: Connection): Promise<void> {
    server.onTools = () => this.offer(server);
    await server.connect();
    if (server.error) this.ctx.ui.notify(`The MCP server ${server.summary}`, "warning");
  }

  private named(name: string): Connection {
    const server = this.all.find(({ config }) => config.name === name);
    if (server) return server;

    const names = this.all.map(({ config }) => config.name).join(", ");
    throw new Error(`There is no MCP server "${name}". The servers are: ${names}.`);
  }

  /** Brings the session's tools into line with what a server has now. */
  private offer(server: Connection): void {
    const isLive = server.state === "connected" && this.all.includes(server);
    const tools = isLive ? toolsOf(server) : [];
    const names = new Set(tools.map(({ name }) => name));

    // A tool cannot be unregistered, so one that is gone is hidden.
    for (const old of this.offered.get(server) ?? []) {
      if (!names.has(old.name)) this.pi.registerTool({ ...old, exposure: "hidden" });
    }
    for (const tool of tools) this.pi.registerTool(tool);
    this.offered.set(server, tools);

    this.offerResources();
    this.activate(tools);
  }

  private offerResources(): void {
    const holders = this.all.filter(
      ({ hasResources, config }) => hasResources && exposureOf(config) !== "hidden",
    );
    if (holders.length === 0) return;

    const isDirect = holders.some(({ config }) => exposureOf(config) === "direct");
    registerResourceTools(this.pi, holders, isDirect ? "direct" : "deferred");
  }

  /** Switches on the tools that the conversation had found, and the search that finds the rest. */
  private activate(tools: ToolDefinition[]): void {
    const added = tools.map(({ name }) => name).filter((name) => this.loadedBefore.has(name));
    if (tools.some(({ exposure }) => exposure === "deferred")) added.push("tool_search");
    this.pi.setActiveTools([...this.pi.getActiveTools(), ...added]);
  }
}

async function saveEnabled(config: ServerConfig, enabled: boolean): Promise<void> {
  config.enabled = enabled;
  if (config.file === NO_FILE) return;
  return updateJsonFile(config.file, () => [[["mcpServers", config.name, "enabled"], enabled]]);
}

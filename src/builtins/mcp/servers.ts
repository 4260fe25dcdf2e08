import type { ExtensionAPI } from "../../extensions/api.ts";
import type { ExtensionContext } from "../../extensions/context.ts";
import type { ToolDefinition } from "../../extensions/types.ts";
import { updateJsonFile } from "../../support/json-file.ts";
import { exposureOf, type Place, type ServerConfig } from "./config.ts";
import { Connection } from "./connection.ts";
import { registerResourceTools, toolsOf } from "./tools.ts";

export const ACTIONS = ["reconnect", "login", "logout", "enable", "disable"] as const;

/** A session's servers, and the tools that they have brought. */
export class Servers {
  readonly all: Connection[];
  private readonly offered = new Map<Connection, ToolDefinition[]>();

  /** `loadedBefore` are the tools that the conversation already had, which stay at hand when it is resumed. */
  constructor(
    private readonly pi: ExtensionAPI,
    private readonly ctx: ExtensionContext,
    configs: ServerConfig[],
    place: Place,
    private readonly loadedBefore: Set<string>,
  ) {
    this.all = configs.map((config) => new Connection(config, place));
    for (const server of this.all) {
      server.onTools = () => this.offer(server);
      void server
        .connect()
        .then(() => server.error && ctx.ui.notify(`The MCP server ${server.summary}`, "warning"));
    }
  }

  async act(action: (typeof ACTIONS)[number], name: string): Promise<string> {
    const server = this.all.find(({ config }) => config.name === name);
    if (!server)
      throw new Error(
        `There is no MCP server "${name}". The servers are: ${this.all.map(({ config }) => config.name).join(", ")}.`,
      );
    if (action === "login") await server.signIn.signIn({ dialogs: this.ctx.ui });
    if (action === "logout") await server.signIn.signOut();
    if (action === "enable" || action === "disable") {
      server.config.enabled = action === "enable";
      await updateJsonFile(server.config.file, () => [
        [["mcpServers", name, "enabled"], server.config.enabled],
      ]);
    }
    await server.connect();
    this.offer(server);
    return server.summary;
  }

  private offer(server: Connection): void {
    const { pi } = this;
    const tools = server.state === "connected" ? toolsOf(server) : [];
    const gone = (this.offered.get(server) ?? []).filter(
      (old) => !tools.some(({ name }) => name === old.name),
    );
    for (const tool of [...gone.map((old) => ({ ...old, exposure: "hidden" as const })), ...tools])
      pi.registerTool(tool);
    this.offered.set(server, tools);
    const holders = this.all.filter(
      (one) => one.hasResources && exposureOf(one.config) !== "hidden",
    );
    const isDirect = holders.some(({ config }) => exposureOf(config) === "direct");
    if (holders.length > 0) registerResourceTools(pi, holders, isDirect ? "direct" : "deferred");
    const resumed = tools.map(({ name }) => name).filter((name) => this.loadedBefore.has(name));
    const needsSearch = tools.some(({ exposure }) => exposure === "deferred");
    pi.setActiveTools([
      ...pi.getActiveTools(),
      ...resumed,
      ...(needsSearch ? ["tool_search"] : []),
    ]);
  }
}

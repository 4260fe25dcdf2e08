import type { RegisteredMcpServer } from "../session/hooks.ts";
import { isRecord } from "../support/schema.ts";
import type { Extension } from "./types.ts";

/** The MCP servers that a set of extensions registers. Another extension connects them. */
export class RegisteredServers {
  private readonly servers = new Map<string, RegisteredMcpServer>();

  constructor(private readonly onChange: (servers: RegisteredMcpServer[]) => void) {}

  list(): RegisteredMcpServer[] {
    return [...this.servers.values()];
  }

  add(name: string, config: Record<string, unknown>, owner: Extension): void {
    const rival = this.servers.get(name)?.extensionPath ?? owner.path;
    if (rival !== owner.path) throw new Error(`${rival} has an MCP server "${name}" already.`);

    const hasOneWay = isRecord(config) && Boolean(config.command) !== Boolean(config.url);
    if (!/^[\w-]+$/.test(name) || !hasOneWay) {
      throw new Error(
        `The MCP server "${name}" needs a command or a url, and a name of letters, digits, _ or -.`,
      );
    }

    this.servers.set(name, { name, config: structuredClone(config), extensionPath: owner.path });
    owner.scope.add(() => this.remove(name, owner));
    this.onChange(this.list());
  }

  remove(name: string, owner: Extension): void {
    if (this.servers.get(name)?.extensionPath !== owner.path) return;
    this.servers.delete(name);
    this.onChange(this.list());
  }
}

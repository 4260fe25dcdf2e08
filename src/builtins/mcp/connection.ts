import {
  Client,
  StreamableHTTPClientTransport,
  type Tool,
  type Transport,
  UnauthorizedError,
} from "@modelcontextprotocol/client";
import { getDefaultEnvironment } from "@modelcontextprotocol/client/stdio";
import { httpFetch, rootCause } from "../../providers/http.ts";
import { errorCode } from "../../support/errors.ts";
import { resolvePath, VERSION } from "../../support/paths.ts";
import { plural } from "../../support/text.ts";
import { resolveValues } from "../../support/values.ts";
import type { Place, ServerConfig } from "./config.ts";
import { McpSignIn } from "./oauth.ts";
import { GroupTransport } from "./stdio.ts";

export type ServerState = "disabled" | "connecting" | "connected" | "needs sign-in" | "failed";

/** One server: its state, and the way to reach it. */
export class Connection {
  state: ServerState = "disabled";
  error: string | undefined;
  tools: Tool[] = [];
  /** Settles, without ever rejecting, when the latest attempt to connect is over. */
  ready: Promise<void> = Promise.resolve();
  onTools = (): void => {};
  readonly signIn: McpSignIn;
  private client: Client | undefined;

  constructor(
    readonly config: ServerConfig,
    private readonly place: Place,
  ) {
    this.signIn = new McpSignIn(place.agentDir, config);
  }

  get timeout(): number {
    return (this.config.timeout ?? 60) * 1000;
  }

  get hasResources(): boolean {
    return this.state === "connected" && Boolean(this.client?.getServerCapabilities()?.resources);
  }

  get description(): string {
    return this.config.description ?? this.client?.getInstructions()?.trim().split("\n", 1)[0]?.slice(0, 200) ?? "";
  }

  get summary(): string {
    const { name } = this.config;
    if (this.state === "connected") return `${name}: connected, ${plural(this.tools.length, "tool")}`;
    if (this.state === "needs sign-in") return `${name}: needs sign-in. Run \`pink mcp login ${name}\` (or /mcp).`;
    return `${name}: ${this.state}${this.error ? ` (${this.error})` : ""}`;
  }

  connect(): Promise<void> {
    void this.close();
    if (this.config.enabled !== false) this.ready = this.open();
    return this.ready;
  }

  /** The client, after one more try if the server has gone away. */
  async require(): Promise<Client> {
    await this.ready;
    if (this.state === "failed" || this.state === "needs sign-in") await this.connect();
    if (this.state !== "connected" || !this.client) throw new Error(`The MCP server ${this.summary}`);
    return this.client;
  }

  async close(): Promise<void> {
    const { client } = this;
    this.client = undefined;
    this.state = "disabled";
    this.error = undefined;
    await client?.close().catch(() => {});
  }

  private async open(): Promise<void> {
    const client = new Client({ name: "pink", version: VERSION });
    const options = { timeout: this.timeout };
    let transport: Transport | undefined;
    const list = async (): Promise<void> => {
      const { tools } = client.getServerCapabilities()?.tools
        ? await client.listTools(undefined, options)
        : { tools: [] };
      if (this.client !== client) return;
      Object.assign(this, { tools, state: "connected" });
      this.onTools();
    };
    const fail = (error: unknown): void => {
      if (this.client !== client) return;
      const said = transport instanceof GroupTransport ? transport.stderr.trim().split("\n").at(-1) : "";
      const cause = errorCode(error) === "ENOENT" ? `there is no program "${this.config.command}"` : rootCause(error);
      void this.close();
      this.state = error instanceof UnauthorizedError ? "needs sign-in" : "failed";
      this.error = `${cause.replace(/\s+/g, " ").slice(0, 200)}${said ? `; it said: ${said}` : ""}`;
    };
    Object.assign(this, { client, state: "connecting" });
    try {
      transport = await this.transport();
      if (this.client !== client) return;
      client.onclose = () => fail(new Error("the connection closed"));
      client.setNotificationHandler("notifications/tools/list_changed", () => list().catch(fail));
      await client.connect(transport, options);
      await list();
    } catch (error) {
      fail(error);
    }
  }

  private async transport(): Promise<Transport> {
    const { name, command, args = [], env, cwd = ".", url = "" } = this.config;
    const expand = (text: string): string => (text.startsWith("~/") ? resolvePath(".", text) : text);
    if (command) {
      const options = {
        cwd: resolvePath(this.place.cwd, cwd),
        env: { ...getDefaultEnvironment(), ...(await resolveValues(env, name)) },
      };
      return new GroupTransport(expand(command), args.map(expand), options);
    }
    const headers = await resolveValues(this.config.headers, name);
    const hasOwnAuth = Object.keys(headers).some((header) => header.toLowerCase() === "authorization");
    const authProvider = hasOwnAuth ? undefined : this.signIn;
    return new StreamableHTTPClientTransport(new URL(url), {
      requestInit: { headers },
      authProvider,
      fetch: httpFetch,
    });
  }
}

import { existsSync } from "node:fs";
import {
  Client,
  SdkHttpError,
  StreamableHTTPClientTransport,
  type Tool,
  type Transport,
  UnauthorizedError,
} from "@modelcontextprotocol/client";
import { getDefaultEnvironment } from "@modelcontextprotocol/client/stdio";
import type { ToolExposure } from "../../protocol/tool.ts";
import { httpFetch, rootCause } from "../../providers/http.ts";
import { errorCode } from "../../support/errors.ts";
import { resolvePath, VERSION } from "../../support/paths.ts";
import { inert, plural } from "../../support/text.ts";
import { resolveValues } from "../../support/values.ts";
import type { Place, ServerConfig } from "./config.ts";
import { exposureOf } from "./config.ts";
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
  private link: Transport | undefined;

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
    return (
      this.config.description ??
      this.client?.getInstructions()?.trim().split("\n", 1)[0]?.slice(0, 200) ??
      ""
    );
  }

  get status(): {
    name: string;
    state: ServerState;
    error?: string;
    exposure: ToolExposure;
    tools: string[];
  } {
    const { config, state, error, tools } = this;
    return {
      name: config.name,
      state,
      error,
      exposure: exposureOf(config),
      tools: tools.map(({ name }) => name),
    };
  }

  get summary(): string {
    const { name } = this.config;
    if (this.state === "connected")
      return `${name}: connected, ${plural(this.tools.length, "tool")}`;
    if (this.state === "needs sign-in")
      return `${name}: needs sign-in. Run \`pink mcp login ${name}\` (or /mcp).`;
    return `${name}: ${this.state}${this.error ? ` (${inert(this.error)})` : ""}`;
  }

  connect(): Promise<void> {
    void this.close();
    if (this.config.enabled !== false) this.ready = this.open();
    return this.ready;
  }

  /** Connects again first if the server has gone away. A request is never repeated, as it may have had its effect. */
  async request<Result>(send: (client: Client) => Promise<Result>): Promise<Result> {
    if (this.state === "failed" || this.state === "needs sign-in") void this.connect();
    await this.ready;
    const { client } = this;
    if (!client) throw new Error(`The MCP server ${this.summary}`);
    return send(client).catch((error: unknown) => {
      // Over HTTP, a lost session or sign-in shows only as a failed request.
      if ([SdkHttpError, UnauthorizedError, TypeError].some((kind) => error instanceof kind))
        this.fail(client, error);
      throw this.error ? new Error(`The MCP server ${this.summary}`) : error;
    });
  }

  async close(): Promise<void> {
    const { client } = this;
    this.client = undefined;
    this.tools = [];
    this.state = "disabled";
    this.error = undefined;
    await client?.close().catch(() => {});
  }

  private fail(client: Client, error: unknown): void {
    if (this.client !== client) return;
    const said = this.link instanceof GroupTransport ? this.link.lastWords : "";
    const cause =
      errorCode(error) === "ENOENT"
        ? `there is no program "${this.config.command}"`
        : rootCause(error);
    const status = error instanceof SdkHttpError ? `HTTP ${error.status}: ` : "";
    void this.close();
    this.state = error instanceof UnauthorizedError ? "needs sign-in" : "failed";
    this.error = `${status}${cause.replace(/\s+/g, " ").slice(0, 200)}${said ? `; it said: ${said}` : ""}`;
  }

  private async open(): Promise<void> {
    const client = new Client({ name: "pink", version: VERSION });
    const options = { timeout: this.timeout };
    const list = async (): Promise<void> => {
      const { tools } = client.getServerCapabilities()?.tools
        ? await client.listTools(undefined, options)
        : { tools: [] };
      if (this.client !== client) return;
      Object.assign(this, { tools, state: "connected" });
      this.onTools();
    };
    const fail = (error: unknown): void => this.fail(client, error);
    Object.assign(this, { client, link: undefined, state: "connecting" });
    try {
      const transport = await this.transport();
      if (this.client !== client) return;
      this.link = transport;
      client.setNotificationHandler("notifications/tools/list_changed", () => list().catch(fail));
      await client.connect(transport, options);
      // Any earlier, it would hide why connecting failed.
      client.onclose = () => fail(new Error("the connection closed"));
      await list();
    } catch (error) {
      fail(error);
    }
  }

  private async transport(): Promise<Transport> {
    const { name, command, args = [], env, cwd = ".", url = "" } = this.config;
    const expand = (text: string): string =>
      text.startsWith("~/") ? resolvePath(".", text) : text;
    if (command) {
      const options = {
        cwd: resolvePath(this.place.cwd, cwd),
        env: { ...getDefaultEnvironment(), ...(await resolveValues(env, name)) },
      };
      if (!existsSync(options.cwd)) throw new Error(`its cwd, ${options.cwd}, does not exist`);
      return new GroupTransport(expand(command), args.map(expand), options);
    }
    const headers = await resolveValues(this.config.headers, name);
    const broken = Object.keys(headers).find((header) =>
      /[^\t -~\x80-\xff]/.test(headers[header]?.trim() ?? ""),
    );
    // The error that fetch would throw quotes the value, which may be a secret.
    if (broken)
      throw new Error(
        `the header ${broken} holds a line break or another character that cannot be sent`,
      );
    const hasOwnAuth = Object.keys(headers).some(
      (header) => header.toLowerCase() === "authorization",
    );
    const authProvider = hasOwnAuth ? undefined : this.signIn.bearer();
    return new StreamableHTTPClientTransport(new URL(url), {
      requestInit: { headers },
      authProvider,
      fetch: httpFetch,
    });
  }
}

import {
  Client,
  type ClientOptions,
  ProtocolError,
  SdkHttpError,
  type Tool,
  type Transport,
  UnauthorizedError,
} from "@modelcontextprotocol/client";
import type { ToolExposure } from "../../protocol/tool.ts";
import { rootCause } from "../../providers/http.ts";
import { errorCode } from "../../support/errors.ts";
import { VERSION } from "../../support/paths.ts";
import { inert, plural } from "../../support/text.ts";
import { exposureOf, type Place, type ServerConfig, STATELESS } from "./config.ts";
import { listTools } from "./lenient.ts";
import { McpSignIn } from "./oauth.ts";
import { GroupTransport } from "./stdio.ts";
import { createTransport } from "./transport.ts";

export type ServerState = "disabled" | "connecting" | "connected" | "needs sign-in" | "failed";

interface ServerStatus {
  name: string;
  state: ServerState;
  error?: string;
  exposure: ToolExposure;
  tools: string[];
}

const DEFAULT_TIMEOUT_SECONDS = 60;
const LONGEST_DESCRIPTION = 200;
const LONGEST_CAUSE = 200;

/** One server: its state, and the way to reach it. */
export class Connection {
  state: ServerState = "disabled";
  error: string | undefined;
  tools: Tool[] = [];
  /** Settles, without ever rejecting, when the latest attempt to connect is over. */
  ready: Promise<void> = Promise.resolve();
  onTools = (): void => {};
  readonly signIn: McpSignIn;
  /** Each attempt has a client of its own. What an earlier one reports is ignored. */
  private client: Client | undefined;
  private transport: Transport | undefined;

  constructor(
    readonly config: ServerConfig,
    private readonly place: Place,
  ) {
    this.signIn = new McpSignIn(place.agentDir, config);
  }

  /** In milliseconds. */
  get timeout(): number {
    return (this.config.timeout ?? DEFAULT_TIMEOUT_SECONDS) * 1000;
  }

  get hasResources(): boolean {
    return this.state === "connected" && Boolean(this.client?.getServerCapabilities()?.resources);
  }

  get instructions(): string | undefined {
    return this.client?.getInstructions();
  }

  /** The user's own, or else the first line of the server's instructions. */
  get description(): string {
    const [firstLine = ""] = (this.instructions ?? "").trim().split("\n", 1);
    return this.config.description ?? firstLine.slice(0, LONGEST_DESCRIPTION);
  }

  get status(): ServerStatus {
    return {
      name: this.config.name,
      state: this.state,
      error: this.error,
      exposure: exposureOf(this.config),
      tools: this.tools.map(({ name }) => name),
    };
  }

  get summary(): string {
    const { state, error, tools } = this;
    const { name } = this.config;
    const headline = `${name}: ${state}`;

    if (state === "connected") return `${headline}, ${plural(tools.length, "tool")}`;
    if (state === "needs sign-in") return `${headline}. Run \`pink mcp login ${name}\` (or /mcp).`;
    if (error) return `${headline} (${inert(error)})`;
    return headline;
  }

  connect(): Promise<void> {
    void this.close();
    if (this.config.enabled !== false) this.ready = this.open(this.config.protocol === STATELESS);
    return this.ready;
  }

  /**
   * Connects again first if the server has gone away. A request is never repeated, as it may have
   * had its effect.
   */
  async request<Result>(send: (client: Client) => Promise<Result>): Promise<Result> {
    if (this.state === "failed" || this.state === "needs sign-in") void this.connect();
    await this.ready;

    const { client } = this;
    if (!client) throw this.unavailable();

    try {
      return await send(client);
    } catch (error) {
      if (showsLostConnection(error)) this.fail(client, error);
      if (this.error) throw this.unavailable();
      throw error;
    }
  }

  async close(): Promise<void> {
    const { client } = this;
    this.client = undefined;
    this.tools = [];
    this.state = "disabled";
    this.error = undefined;
    await client?.close().catch(() => {});
  }

  /**
   * A server is asked for the stateless revision only once it has refused `initialize`, because
   * older ones hang on a request that they do not know. `refusal` is that first answer.
   */
  private async open(isStateless: boolean, refusal?: unknown): Promise<void> {
    const reload = (): Promise<void> =>
      this.loadTools(client).catch((error) => this.fail(client, error));
    const options = isStateless ? statelessOptions(reload) : {};
    const client = new Client({ name: "pink", version: VERSION }, options);
    this.client = client;
    this.transport = undefined;
    this.state = "connecting";

    try {
      const transport = await createTransport(this.config, this.place.cwd, this.signIn);
      if (this.client !== client) return;
      this.transport = transport;

      client.setNotificationHandler("notifications/tools/list_changed", reload);
      await client.connect(transport, { timeout: this.timeout });
    } catch (error) {
      const mayBeStateless = !isStateless && this.client === client && isRefusal(error);
      if (!mayBeStateless) return this.fail(client, refusal ?? error);

      await client.close().catch(() => {});
      if (this.client === client) await this.open(true, error);
      return;
    }

    // Any earlier, it would hide why connecting failed.
    client.onclose = () => this.fail(client, new Error("the connection closed"));
    await reload();
  }

  private async loadTools(client: Client): Promise<void> {
    const hasTools = client.getServerCapabilities()?.tools;
    const tools = hasTools ? await listTools(client, { timeout: this.timeout }) : [];
    if (this.client !== client) return;

    this.tools = tools;
    this.state = "connected";
    this.onTools();
  }

  private fail(client: Client, error: unknown): void {
    if (this.client !== client) return;

    const explanation = this.explain(error);
    void this.close();
    this.state = error instanceof UnauthorizedError ? "needs sign-in" : "failed";
    this.error = explanation;
  }

  private explain(error: unknown): string {
    const { config, transport } = this;
    const isMissing = errorCode(error) === "ENOENT";
    const cause = isMissing ? `there is no program "${config.command}"` : rootCause(error);

    let text = cause.replace(/\s+/g, " ").slice(0, LONGEST_CAUSE);
    if (error instanceof SdkHttpError) text = `HTTP ${error.status}: ${text}`;
    if (transport instanceof GroupTransport && transport.lastWords) {
      text += `; it said: ${transport.lastWords}`;
    }
    return text;
  }

  private unavailable(): Error {
    return new Error(`The MCP server ${this.summary}`);
  }
}

/** Such a server tells of changes to its tools only those who subscribe. */
function statelessOptions(onChanged: () => void): ClientOptions {
  return {
    versionNegotiation: { mode: { pin: STATELESS } },
    listChanged: { tools: { autoRefresh: false, onChanged } },
  };
}

/** The server is there, and has turned the request down. */
function isRefusal(error: unknown): boolean {
  if (error instanceof SdkHttpError) return error.status === 400 || error.status === 404;
  return error instanceof ProtocolError;
}

/**
 * Over HTTP, a lost session or sign-in shows only as a failed request. A `TypeError` is how `fetch`
 * reports the network.
 */
function showsLostConnection(error: unknown): boolean {
  return [SdkHttpError, UnauthorizedError, TypeError].some((kind) => error instanceof kind);
}

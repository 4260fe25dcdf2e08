import http from "node:http";
import { type AddressInfo, connect, type Server } from "node:net";
import { type Duplex, pipeline } from "node:stream";
import type { Scope } from "../../support/scope.ts";

const LOOPBACK_NAMES = ["localhost", "127.0.0.1", "::1"];
const PROXY_VARIABLES = ["http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"];

interface Destination {
  host: string;
  port: number;
}

/** The only way out of a sandbox that has a list of hosts. */
export class HostProxy {
  /** Hears of each host that was turned away. */
  readonly refusalListeners = new Set<(host: string) => void>();
  private readonly address: string;

  constructor(
    listener: Server,
    private readonly hosts: string[],
    owner: Scope,
  ) {
    this.address = `http://127.0.0.1:${(listener.address() as AddressInfo).port}`;

    const server = http.createServer((request, response) => this.forward(request, response));
    server.on("connect", (request, client, head) => this.tunnel(request, client, head));
    listener.on("connection", (socket) => server.emit("connection", socket)).unref();
    owner.add(() => listener.close());
  }

  /** A loopback name means the sandbox's own servers, unless the list has it. */
  environment(): NodeJS.ProcessEnv {
    const isListed = (name: string): boolean =>
      this.hosts.some((entry) => splitEntry(entry).name === name);
    const direct = LOOPBACK_NAMES.filter((name) => !isListed(name)).join(",");

    return {
      ...Object.fromEntries(PROXY_VARIABLES.map((name) => [name, this.address])),
      all_proxy: undefined,
      ALL_PROXY: undefined,
      no_proxy: direct,
      NO_PROXY: direct,
      NODE_USE_ENV_PROXY: "1",
    };
  }

  private forward(request: http.IncomingMessage, response: http.ServerResponse): void {
    const url = URL.parse(request.url ?? "");
    const destination = this.admit(url);
    if (!url || !destination) return void response.writeHead(403).end(refusalOf(url));

    const { "proxy-connection": _, ...headers } = request.headers;
    const onward = http.request({
      ...destination,
      method: request.method,
      path: url.pathname + url.search,
      headers: { ...headers, host: url.host },
      agent: false,
    });
    onward.on("response", (answer) => {
      const { statusCode = 0 } = answer;
      response.writeHead(statusCode < 100 ? 502 : statusCode, answer.rawHeaders);
      pipeline(answer, response, () => {});
    });
    onward.on("error", (error) => {
      if (response.headersSent) response.destroy();
      else response.writeHead(502).end(`${error.message}\n`);
    });
    response.on("close", () => onward.destroy());
    request.pipe(onward);
  }

  private tunnel(request: http.IncomingMessage, client: Duplex, head: Buffer): void {
    client.on("error", () => {});
    const url = URL.parse(`http://${request.url}`);
    const destination = this.admit(url);
    if (!destination) return void client.end(`HTTP/1.1 403 Forbidden\r\n\r\n${refusalOf(url)}`);

    const onward = connect(destination);
    const fail = (): void => void client.end("HTTP/1.1 502 Bad Gateway\r\n\r\n");
    onward.once("error", fail).once("connect", () => {
      onward.off("error", fail);
      client.write("HTTP/1.1 200 Connection established\r\n\r\n");
      onward.write(head);
      pipeline(client, onward, client, () => {});
    });
    client.on("close", () => onward.destroy());
  }

  private admit(url: URL | null): Destination | undefined {
    if (url?.protocol !== "http:") return undefined;

    const destination = {
      host: url.hostname.replace(/^\[|\]$/g, ""),
      port: Number(url.port || 80),
    };
    if (this.hosts.some((entry) => allows(entry, destination))) return destination;

    for (const listener of this.refusalListeners) listener(url.host);
    return undefined;
  }
}

/** An entry is a host, or `*.` and a domain, with or without a port. */
export function allows(entry: string, { host, port }: Destination): boolean {
  const allowed = splitEntry(entry);
  if (allowed.port !== undefined && Number(allowed.port) !== port) return false;
  return allowed.name.startsWith("*.")
    ? host.endsWith(allowed.name.slice(1))
    : host === allowed.name;
}

function splitEntry(entry: string): { name: string; port: string | undefined } {
  const [name = "", port] = entry.toLowerCase().split(":");
  return { name, port };
}

function refusalOf(url: URL | null): string {
  return `The sandbox does not allow ${url?.host ?? "this address"}.\n`;
}

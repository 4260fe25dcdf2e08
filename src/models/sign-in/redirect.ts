import { once } from "node:events";
import type { Server, ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import type { Dialogs } from "../../protocol/ui.ts";
import { withDeadline } from "../../support/abort.ts";
import type { SignInTalk } from "../added/types.ts";

export interface Interaction {
  dialogs: Dialogs;
  signal?: AbortSignal;
  /** False leaves the browser alone, and only shows the address. */
  browser?: boolean;
  /** An SDK host, which is handed addresses and codes to show in its own way. */
  host?: Omit<SignInTalk, "signal">;
}

export interface RedirectListener {
  url: string;
  /**
   * Sends the user to `authorizeUrl`, and resolves to the query that they come back with, by
   * browser or by paste.
   */
  authorize(authorizeUrl: URL, state: string, interaction: Interaction): Promise<URLSearchParams>;
  close(): void;
}

/** The user backed out of a sign-in, which is no failure. */
export class Cancelled extends Error {
  constructor() {
    super("The sign-in was cancelled.");
  }
}

/** OAuth's code for a user who pressed Cancel on the service's page. */
export const DECLINED = "access_denied";

const SIGN_IN_LIMIT_MS = 10 * 60 * 1000;

export async function showAddress(
  url: string,
  instruction: string,
  { dialogs, browser, host }: Interaction,
  userCode?: string,
): Promise<void> {
  if (!/^https?:\/\//.test(url)) {
    throw new Error("The service gave a sign-in address that is not a web page.");
  }
  if (host && userCode) return host.notify({ type: "device_code", userCode, verificationUri: url });
  if (host) return host.notify({ type: "auth_url", url, instructions: instruction });

  dialogs.notify(`${instruction}\n${url}`);
  if (browser === false || process.env.SSH_CONNECTION) return;

  // The address has been shown, so a browser that does not open is no failure.
  const { default: open } = await import("open");
  const child = await open(url).catch(() => undefined);
  child?.on("error", () => {});
}

/** Listens on loopback only, for the browser to return from an authorization server. */
export async function listenForRedirect(route: string, port = 0): Promise<RedirectListener> {
  const server = process.getBuiltinModule("node:http").createServer();
  await once(server.listen(port, "127.0.0.1"), "listening");
  const address = server.address() as AddressInfo;
  const url = `http://127.0.0.1:${address.port}${route}`;

  return {
    url,

    async authorize(authorizeUrl, state, interaction) {
      const finished = new AbortController();
      const deadline = withDeadline(interaction.signal, SIGN_IN_LIMIT_MS);
      const signal = AbortSignal.any([finished.signal, deadline]);

      const arrived = fromBrowser(server, url, state);
      await showAddress(authorizeUrl.href, "Sign in at this address:", interaction);
      const pasted = fromPaste(interaction.dialogs, url, state, signal);
      const query = await Promise.race([arrived, pasted]).finally(() => finished.abort());

      const refusal = query.get("error_description") ?? query.get("error");
      if (query.get("error") === DECLINED) {
        // An organisation's policy gets the same code, so its reason is worth showing.
        if (refusal !== DECLINED) interaction.dialogs.notify(`The service said: ${refusal}`);
        throw new Cancelled();
      }
      if (refusal || !query.get("code")) {
        throw new Error(`The sign-in was refused (${refusal ?? "no code came back"}).`);
      }
      return query;
    },

    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}

/** Resolves once the browser has its page, since the server is closed soon after. */
function fromBrowser(server: Server, redirectUrl: string, state: string): Promise<URLSearchParams> {
  const route = new URL(redirectUrl).pathname;

  return new Promise((resolve) => {
    server.on("request", (request, response) => {
      const called = URL.parse(request.url ?? "", redirectUrl);
      const isOurs = called?.pathname === route && called.searchParams.get("state") === state;
      if (!isOurs) return sendPage(response, 400, "This is not the sign-in that pink began.");

      const query = called.searchParams;
      let text = "Go back to pink. You can close this tab.";
      if (query.has("error")) text = `The sign-in was refused. ${text}`;
      sendPage(response, 200, text, () => resolve(query));
    });
  });
}

function sendPage(
  response: ServerResponse,
  status: number,
  text: string,
  onSent?: () => void,
): void {
  response.writeHead(status, { "content-type": "text/plain; charset=utf-8", connection: "close" });
  response.end(text, onSent);
}

async function fromPaste(
  dialogs: Dialogs,
  redirectUrl: string,
  state: string,
  signal: AbortSignal,
): Promise<URLSearchParams> {
  const title = "Waiting for the browser. On another machine? Paste the address that it ends at";

  while (true) {
    const pasted = await dialogs.input(title, `${redirectUrl}?code=…`, { signal, secret: true });
    if (signal.aborted) throw new Error("it took too long. Try again");
    if (pasted === undefined) throw new Cancelled();

    const query = URL.parse(pasted.trim())?.searchParams;
    if (query?.get("state") === state) return query;
    dialogs.notify("That address is not from this sign-in. Paste the whole of it.", "warning");
  }
}

import { once } from "node:events";
import type { AddressInfo } from "node:net";
import type { Dialogs } from "../../protocol/ui.ts";
import { withDeadline } from "../../support/abort.ts";

export interface Interaction {
  dialogs: Dialogs;
  signal?: AbortSignal;
  /** False leaves the browser alone, and only shows the address. */
  browser?: boolean;
}

export interface RedirectListener {
  url: string;
  /** Sends the user to `authorizeUrl`, and resolves to the query that they come back with, by browser or by paste. */
  authorize(authorizeUrl: URL, state: string, interaction: Interaction): Promise<URLSearchParams>;
  close(): void;
}

const SIGN_IN_LIMIT_MS = 10 * 60 * 1000;

export async function showAddress(
  url: string,
  instruction: string,
  { dialogs, browser }: Interaction,
): Promise<void> {
  if (!/^https?:\/\//.test(url))
    throw new Error("The service gave a sign-in address that is not a web page.");
  dialogs.notify(`${instruction}\n${url}`);
  if (browser === false || process.env.SSH_CONNECTION) return;
  const { default: open } = await import("open");
  await open(url).then(
    (child) => child.on("error", () => {}),
    () => {},
  );
}

/** Listens on loopback only, for the browser to return from an authorization server. */
export async function listenForRedirect(route: string, port = 0): Promise<RedirectListener> {
  const server = process.getBuiltinModule("node:http").createServer();
  await once(server.listen(port, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}${route}`;

  function fromBrowser(state: string): Promise<URLSearchParams> {
    return new Promise((resolve) => {
      server.on("request", (request, response) => {
        const called = URL.parse(request.url ?? "", url);
        const isOurs = called?.pathname === route && called.searchParams.get("state") === state;
        response.writeHead(isOurs ? 200 : 400, {
          "content-type": "text/plain; charset=utf-8",
          connection: "close",
        });
        const outcome = called?.searchParams.has("error") ? "The sign-in was refused. " : "";
        const text = isOurs
          ? `${outcome}Go back to pink. You can close this tab.`
          : "This is not the sign-in that pink began.";
        response.end(text, () => isOurs && resolve(called.searchParams));
      });
    });
  }

  async function fromPaste(
    state: string,
    dialogs: Dialogs,
    signal: AbortSignal,
  ): Promise<URLSearchParams> {
    for (;;) {
      const title =
        "Waiting for the browser. On another machine? Paste the address that it ends at";
      const pasted = await dialogs.input(title, `${url}?code=…`, { signal, secret: true });
      if (pasted === undefined) throw new Error("The sign-in was cancelled, or took too long.");
      const query = URL.parse(pasted.trim())?.searchParams;
      if (query?.get("state") === state) return query;
      dialogs.notify("That address is not from this sign-in. Paste the whole of it.", "warning");
    }
  }

  return {
    url,
    async authorize(authorizeUrl, state, interaction) {
      const over = new AbortController();
      const limits = [over.signal, withDeadline(interaction.signal, SIGN_IN_LIMIT_MS)];
      const arrival = fromBrowser(state);
      await showAddress(authorizeUrl.href, "Sign in at this address:", interaction);
      const pasted = fromPaste(state, interaction.dialogs, AbortSignal.any(limits));
      const query = await Promise.race([arrival, pasted]).finally(() => over.abort());
      const refusal = query.get("error_description") ?? query.get("error");
      if (refusal || !query.get("code"))
        throw new Error(`The sign-in was refused (${refusal ?? "no code came back"}).`);
      return query;
    },
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}

import { randomUUID } from "node:crypto";
import path from "node:path";
import {
  type AuthProvider,
  auth,
  extractWWWAuthenticateParams,
  type OAuthClientProvider,
  type OAuthDiscoveryState,
  type StoredOAuthClientInformation,
  type StoredOAuthTokens,
  UnauthorizedError,
} from "@modelcontextprotocol/client";
import { type Interaction, listenForRedirect } from "../../models/sign-in/redirect.ts";
import { httpFetch } from "../../providers/http.ts";
import { errorText } from "../../support/errors.ts";
import { PRIVATE_FILE_MODE, withFileLock } from "../../support/files.ts";
import { readJsonFile, updateJsonFile } from "../../support/json-file.ts";
import { resolveValue } from "../../support/values.ts";
import type { ServerConfig } from "./config.ts";

interface Stored {
  client?: StoredOAuthClientInformation;
  tokens?: StoredOAuthTokens;
  redirectUrl?: string;
}

/** A sign-in that is under way, with what the library has told us so far. */
interface Attempt extends Stored {
  state: string;
  verifier?: string;
  url?: URL;
  discovery?: OAuthDiscoveryState;
}

/** The request that a server turned down. */
type Rejected = Parameters<NonNullable<AuthProvider["onUnauthorized"]>>[0];

const CHALLENGE_MS = 10_000;

/**
 * A server's refusal says where its metadata is, and which scope to ask for. Without an answer, the
 * library looks in the usual places.
 */
async function challengeOf(url: string): Promise<ReturnType<typeof extractWWWAuthenticateParams>> {
  const response = await httpFetch(url, {
    method: "POST",
    headers: { "content-type": "application/json", accept: "application/json, text/event-stream" },
    body: JSON.stringify({ jsonrpc: "2.0", id: 0, method: "ping" }),
    signal: AbortSignal.timeout(CHALLENGE_MS),
  }).catch(() => undefined);
  if (!response) return {};

  await response.body?.cancel();
  return extractWWWAuthenticateParams(response);
}

/**
 * pi's mcp-auth.json holds tokens issued to pi, so ours are kept apart. They belong to one name at
 * one address.
 */
export class McpSignIn implements OAuthClientProvider {
  /** The library would print its own remarks, which are meant for programmers. */
  readonly sdkLogger = {};
  private readonly file: string;
  private readonly key: string;
  private attempt: Attempt | undefined;

  constructor(
    agentDir: string,
    private readonly config: ServerConfig,
  ) {
    this.file = path.join(agentDir, "pink", "mcp-auth.json");
    this.key = `${config.name} ${config.url}`;
  }

  /** An attempt starts from nothing, and replaces what is stored only once it has tokens. */
  private get stored(): Stored {
    if (this.attempt) return this.attempt;
    return readJsonFile(this.file)[this.key] ?? {};
  }

  get redirectUrl(): string {
    return this.stored.redirectUrl ?? "http://127.0.0.1/callback";
  }

  get clientMetadata(): OAuthClientProvider["clientMetadata"] {
    return {
      client_name: this.config.oauth?.clientName ?? "pink",
      redirect_uris: [this.redirectUrl],
      grant_types: ["authorization_code", "refresh_token"],
      response_types: ["code"],
      token_endpoint_auth_method: this.config.oauth?.clientSecret ? "client_secret_post" : "none",
    };
  }

  async clientInformation(): Promise<StoredOAuthClientInformation | undefined> {
    // Merely connecting must not register a client.
    if (!this.attempt && !this.stored.tokens) throw new UnauthorizedError();

    const { clientId, clientSecret } = this.config.oauth ?? {};
    if (!clientId) return this.stored.client;

    const secret = clientSecret && (await resolveValue(clientSecret, "oauth.clientSecret"));
    return { client_id: clientId, client_secret: secret };
  }

  saveClientInformation = (client: StoredOAuthClientInformation): void => this.note({ client });
  saveCodeVerifier = (verifier: string): void => this.note({ verifier });
  saveDiscoveryState = (discovery: OAuthDiscoveryState): void => this.note({ discovery });
  redirectToAuthorization = (url: URL): void => this.note({ url });
  discoveryState = (): OAuthDiscoveryState | undefined => this.attempt?.discovery;
  codeVerifier = (): string => this.attempt?.verifier ?? "";
  state = (): string => this.attempt?.state ?? "";
  tokens = (): StoredOAuthTokens | undefined => this.stored.tokens;

  saveTokens(tokens: StoredOAuthTokens): Promise<void> {
    const { client, redirectUrl } = this.stored;
    return this.save({ client, redirectUrl, tokens });
  }

  async invalidateCredentials(): Promise<void> {
    if (!this.attempt) await this.signOut();
  }

  /** For a transport. Renewal takes a lock, because a refresh token works only once. */
  bearer(): AuthProvider {
    let sentToken: string | undefined;
    return {
      token: async () => {
        sentToken = this.tokens()?.access_token;
        return sentToken;
      },
      onUnauthorized: (rejected) =>
        withFileLock(`${this.file}.renewal`, () => this.renew(sentToken, rejected)),
    };
  }

  signOut(): Promise<void> {
    return this.save(undefined);
  }

  async signIn(interaction: Interaction): Promise<void> {
    const { url: serverUrl, oauth, name } = this.config;
    if (!serverUrl) {
      throw new Error(`${name} runs on this machine, so there is nothing to sign in to.`);
    }

    const { resourceMetadataUrl, scope } = await challengeOf(serverUrl);
    const listener = await listenForRedirect("/callback", oauth?.callbackPort);
    const options = {
      serverUrl,
      resourceMetadataUrl,
      scope: oauth?.scope ?? scope,
      fetchFn: httpFetch,
    };
    const attempt: Attempt = { state: randomUUID(), redirectUrl: listener.url };
    this.attempt = attempt;

    try {
      // The first call ends by telling us the page to sign in at. The second trades in the code.
      await auth(this, options).catch((error: unknown) => {
        if (!/dynamic client registration/.test(errorText(error))) throw error;
        const advice = "Add it again with --oauth-client-id.";
        throw new Error(`${name} needs a client id of your own. ${advice}`);
      });
      if (!attempt.url) throw new Error(`${name} offers no page to sign in at.`);

      const query = await listener.authorize(attempt.url, attempt.state, interaction);
      await auth(this, {
        ...options,
        authorizationCode: query.get("code") ?? "",
        iss: query.get("iss") ?? undefined,
      });
    } finally {
      this.attempt = undefined;
      listener.close();
    }
  }

  private async renew(sentToken: string | undefined, rejected: Rejected): Promise<void> {
    const tokens = this.tokens();
    if (!tokens) throw new UnauthorizedError();

    const isRenewedAlready = tokens.access_token !== sentToken;
    if (isRenewedAlready) return;

    const { serverUrl, response, fetchFn } = rejected;
    const { resourceMetadataUrl, scope } = extractWWWAuthenticateParams(response);
    const outcome = await auth(this, { serverUrl, resourceMetadataUrl, scope, fetchFn });
    if (outcome === "AUTHORIZED") return;

    // The library drops a refresh token that was refused. One that is left has met an outage.
    if (!this.tokens()?.refresh_token) throw new UnauthorizedError();
    const advice = `Try again, or run \`pink mcp login ${this.config.name}\``;
    throw new Error(`its sign-in could not be renewed. ${advice}`);
  }

  /** `undefined` removes this server's entry. */
  private save(stored: Stored | undefined): Promise<void> {
    return updateJsonFile(
      this.file,
      (entries) => {
        if (!stored && !(this.key in entries)) return [];
        return [[[this.key], stored]];
      },
      PRIVATE_FILE_MODE,
    );
  }

  private note(fields: Partial<Attempt>): void {
    if (this.attempt) Object.assign(this.attempt, fields);
  }
}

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
import { withFileLock } from "../../support/files.ts";
import { readJsonFile, updateJsonFile } from "../../support/json-file.ts";
import { resolveValue } from "../../support/values.ts";
import type { ServerConfig } from "./config.ts";

interface Stored {
  client?: StoredOAuthClientInformation;
  tokens?: StoredOAuthTokens;
  redirectUrl?: string;
}

/** pi's mcp-auth.json holds tokens issued to pi, so ours are kept apart. They belong to one name at one address. */
export class McpSignIn implements OAuthClientProvider {
  /** The library would print its own remarks, which are meant for programmers. */
  readonly sdkLogger = {};
  private readonly file: string;
  private readonly key: string;
  private attempt:
    | (Stored & { state: string; verifier?: string; url?: URL; discovery?: OAuthDiscoveryState })
    | undefined;

  constructor(
    agentDir: string,
    private readonly config: ServerConfig,
  ) {
    this.file = path.join(agentDir, "pink", "mcp-auth.json");
    this.key = `${config.name} ${config.url}`;
  }

  /** An attempt starts from nothing, and replaces what is stored only once it has tokens. */
  private get stored(): Stored {
    return this.attempt ?? (readJsonFile(this.file)[this.key] as Stored | undefined) ?? {};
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
    const { clientId, clientSecret } = this.config.oauth ?? {};
    // Merely connecting must not register a client.
    if (!this.attempt && !this.stored.tokens) throw new UnauthorizedError();
    if (!clientId) return this.stored.client;
    return {
      client_id: clientId,
      client_secret: clientSecret && (await resolveValue(clientSecret, "oauth.clientSecret")),
    };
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
    return updateJsonFile(this.file, () => [[[this.key], { client, redirectUrl, tokens }]], 0o600);
  }

  async invalidateCredentials(): Promise<void> {
    if (!this.attempt) await this.signOut();
  }

  /** For a transport. A refresh token works once, so it is spent under a lock, unless another process just has. */
  bearer(): AuthProvider {
    let sent: string | undefined;
    return {
      token: async () => {
        sent = this.tokens()?.access_token;
        return sent;
      },
      onUnauthorized: ({ serverUrl, response, fetchFn }) =>
        withFileLock(`${this.file}.renewal`, async () => {
          if (!this.tokens()) throw new UnauthorizedError();
          if (this.tokens()?.access_token !== sent) return;
          const { resourceMetadataUrl, scope } = extractWWWAuthenticateParams(response);
          if (
            (await auth(this, { serverUrl, resourceMetadataUrl, scope, fetchFn })) === "AUTHORIZED"
          )
            return;
          if (!this.tokens()?.refresh_token) throw new UnauthorizedError();
          throw new Error(
            `its sign-in could not be renewed. Try again, or run \`pink mcp login ${this.config.name}\``,
          );
        }),
    };
  }

  signOut(): Promise<void> {
    return updateJsonFile(
      this.file,
      (all) => (this.key in all ? [[[this.key], undefined]] : []),
      0o600,
    );
  }

  async signIn(interaction: Interaction): Promise<void> {
    const { url: serverUrl, oauth, name } = this.config;
    if (!serverUrl)
      throw new Error(`${name} runs on this machine, so there is nothing to sign in to.`);
    const listener = await listenForRedirect("/callback", oauth?.callbackPort);
    const attempt: McpSignIn["attempt"] = { state: randomUUID(), redirectUrl: listener.url };
    const options = { serverUrl, scope: oauth?.scope, fetchFn: httpFetch };
    this.attempt = attempt;
    try {
      await auth(this, options).catch((error: unknown) => {
        if (!/dynamic client registration/.test(errorText(error))) throw error;
        throw new Error(
          `${name} needs a client id of your own. Add it again with --oauth-client-id.`,
        );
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

  private note(fields: Partial<NonNullable<McpSignIn["attempt"]>>): void {
    if (this.attempt) Object.assign(this.attempt, fields);
  }
}

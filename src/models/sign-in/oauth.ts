import { setTimeout as sleep } from "node:timers/promises";
import * as oauth from "oauth4webapi";
import { httpFetch, rootCause } from "../../providers/http.ts";
import { withDeadline } from "../../support/abort.ts";
import type { TokenCredential } from "../credentials.ts";
import { type Interaction, listenForRedirect, showAddress } from "./redirect.ts";

export interface OAuthService {
  clientId: string;
  /** Endpoints that are not given are discovered from here. */
  issuer?: string;
  authorizeUrl?: string;
  deviceUrl?: string;
  tokenUrl?: string;
  scope?: string;
  resource?: string;
  redirectPort?: number;
  /** More parameters for the authorization request. */
  parameters?: Record<string, string>;
}

const REQUEST_LIMIT_MS = 20_000;

/** Plain HTTP is for a server on this machine only. */
function transport(url = "") {
  return {
    [oauth.allowInsecureRequests]: /^http:\/\/(127\.0\.0\.1|localhost)[:/]/.test(url),
    [oauth.customFetch]: (address: string, init: object) => httpFetch(address, init),
    signal: withDeadline(undefined, REQUEST_LIMIT_MS),
  };
}

export function describeOAuthError(error: unknown): string {
  return error instanceof oauth.ResponseBodyError
    ? (error.error_description ?? error.error)
    : rootCause(error);
}

async function serverOf({
  issuer,
  authorizeUrl,
  deviceUrl,
  tokenUrl,
}: OAuthService): Promise<oauth.AuthorizationServer> {
  if (tokenUrl) {
    const endpoints = {
      authorization_endpoint: authorizeUrl,
      device_authorization_endpoint: deviceUrl,
    };
    return { issuer: issuer ?? new URL(tokenUrl).origin, token_endpoint: tokenUrl, ...endpoints };
  }
  if (!issuer) throw new Error("sign-in.json needs an issuer or a tokenUrl for it");
  const ask = (algorithm: "oidc" | "oauth2"): Promise<Response> =>
    oauth.discoveryRequest(new URL(issuer), { algorithm, ...transport(issuer) });
  const response = await ask("oidc");
  return oauth.processDiscoveryResponse(
    new URL(issuer),
    response.ok ? response : await ask("oauth2"),
  );
}

function credentialOf(
  tokens: oauth.TokenEndpointResponse,
  pink: TokenCredential["pink"],
): TokenCredential {
  const expires = tokens.expires_in
    ? Date.now() + tokens.expires_in * 1000
    : Number.MAX_SAFE_INTEGER;
  return {
    type: "oauth",
    access: tokens.access_token,
    refresh: tokens.refresh_token ?? "",
    expires,
    pink,
  };
}

/** Signs in by browser (PKCE) where the service allows it and one is wanted, or else by device code. */
export async function signIn(
  service: OAuthService,
  interaction: Interaction,
): Promise<TokenCredential & { scope?: string }> {
  const server = await serverOf(service);
  const byDevice =
    server.device_authorization_endpoint &&
    (!server.authorization_endpoint || interaction.browser === false);
  const { tokens, clientId } = await (byDevice ? deviceFlow : browserFlow)(
    server,
    service,
    interaction,
  );
  const renewal = { clientId, tokenUrl: server.token_endpoint ?? "", resource: service.resource };
  return { ...credentialOf(tokens, renewal), scope: tokens.scope };
}

type Flow = (
  server: oauth.AuthorizationServer,
  service: OAuthService,
  interaction: Interaction,
) => Promise<{ tokens: oauth.TokenEndpointResponse; clientId: string }>;

const browserFlow: Flow = async (
  server,
  { clientId, scope, resource, redirectPort, parameters },
  interaction,
) => {
  const listener = await listenForRedirect("/auth/callback", redirectPort);
  try {
    const [verifier, state] = [oauth.generateRandomCodeVerifier(), oauth.generateRandomState()];
    const nonce = scope?.split(" ").includes("openid") ? oauth.generateRandomNonce() : undefined;
    const url = new URL(server.authorization_endpoint ?? "");
    const challenge = {
      code_challenge: await oauth.calculatePKCECodeChallenge(verifier),
      code_challenge_method: "S256",
    };
    const fields = {
      response_type: "code",
      client_id: clientId,
      redirect_uri: listener.url,
      scope,
      resource,
      state,
      nonce,
    };
    for (const [name, value] of Object.entries({ ...fields, ...challenge, ...parameters }))
      if (value) url.searchParams.set(name, value);
    const query = await listener.authorize(url, state, interaction);
    // A service that registers clients on the fly sends the new id back with the code.
    const client = { client_id: query.get("client_id") ?? clientId };
    const grant = oauth.validateAuthResponse(server, client, query, state);
    const options = {
      ...transport(server.token_endpoint),
      additionalParameters: resource ? { resource } : undefined,
    };
    const response = await oauth.authorizationCodeGrantRequest(
      server,
      client,
      oauth.None(),
      grant,
      listener.url,
      verifier,
      options,
    );
    const tokens = await oauth.processAuthorizationCodeResponse(server, client, response, {
      expectedNonce: nonce,
    });
    return { tokens, clientId: client.client_id };
  } finally {
    listener.close();
  }
};

const deviceFlow: Flow = async (server, { clientId, scope }, interaction) => {
  const client = { client_id: clientId };
  const { token_endpoint: tokenUrl, device_authorization_endpoint: deviceUrl } = server;
  const asked = await oauth.deviceAuthorizationRequest(
    server,
    client,
    oauth.None(),
    scope ? { scope } : {},
    transport(deviceUrl),
  );
  const device = await oauth.processDeviceAuthorizationResponse(server, client, asked);
  await showAddress(
    device.verification_uri,
    `Enter the code ${device.user_code} at this address:`,
    interaction,
  );
  let interval = device.interval ?? 5;
  for (const deadline = Date.now() + device.expires_in * 1000; Date.now() < deadline; ) {
    await sleep(interval * 1000, undefined, { signal: interaction.signal });
    const response = await oauth.deviceCodeGrantRequest(
      server,
      client,
      oauth.None(),
      device.device_code,
      transport(tokenUrl),
    );
    // GitHub reports these with status 200, which the library would take for a malformed token.
    const { error } = (await response.clone().json()) as { error?: string };
    if (!error)
      return { tokens: await oauth.processDeviceCodeResponse(server, client, response), clientId };
    if (error === "slow_down") interval += 5;
    else if (error === "expired_token") break;
    else if (error !== "authorization_pending")
      throw new Error(error === "access_denied" ? "it was refused" : error);
  }
  throw new Error("the code expired. Try again");
};

export async function renew(
  provider: string,
  { refresh, pink }: TokenCredential,
): Promise<TokenCredential> {
  let isRefused = true;
  try {
    if (!refresh || !pink) throw new Error("it has expired");
    const { clientId, tokenUrl, resource } = pink;
    const server = { issuer: new URL(tokenUrl).origin, token_endpoint: tokenUrl };
    const client = { client_id: clientId };
    const options = {
      ...transport(tokenUrl),
      additionalParameters: resource ? { resource } : undefined,
    };
    isRefused = false;
    const response = await oauth.refreshTokenGrantRequest(
      server,
      client,
      oauth.None(),
      refresh,
      options,
    );
    if (response.status >= 500 || response.status === 429)
      throw new Error(`HTTP ${response.status}`);
    isRefused = true;
    // We never use an ID token, so a fault in one must not cost the rotated refresh token beside it.
    const { id_token: _, ...body } = (await response.json()) as Record<string, unknown>;
    const tokens = await oauth.processRefreshTokenResponse(
      server,
      client,
      Response.json(body, { status: response.status }),
    );
    return { ...credentialOf(tokens, pink), refresh: tokens.refresh_token ?? refresh };
  } catch (error) {
    const cause = describeOAuthError(error);
    const advice = isRefused ? `Run \`pink auth login ${provider}\`.` : "Try again shortly.";
    throw new Error(`The sign-in to ${provider} could not be renewed (${cause}). ${advice}`);
  }
}

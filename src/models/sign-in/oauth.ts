import { setTimeout as sleep } from "node:timers/promises";
import * as oauth from "oauth4webapi";
import { httpFetch, rootCause } from "../../providers/http.ts";
import { withDeadline } from "../../support/abort.ts";
import { Outage } from "../../support/errors.ts";
import type { TokenCredential } from "../credentials.ts";
import {
  Cancelled,
  DECLINED,
  type Interaction,
  listenForRedirect,
  showAddress,
} from "./redirect.ts";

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

/** What a sign-in yields: tokens, and the client that they were issued to. */
interface Grant {
  tokens: oauth.TokenEndpointResponse;
  clientId: string;
}

type Renewal = NonNullable<TokenCredential["pink"]>;

const REQUEST_LIMIT_MS = 20_000;
/** RFC 8628: the wait between two polls, and what each `slow_down` adds to it. */
const POLL_SECONDS = 5;
/** Plain HTTP is for a server on this machine only. */
const LOOPBACK_HTTP = /^http:\/\/(127\.0\.0\.1|localhost)[:/]/;

export function describeOAuthError(error: unknown): string {
  if (error instanceof oauth.ResponseBodyError) return error.error_description ?? error.error;
  return rootCause(error);
}

/**
 * Signs in by browser (PKCE) where the service allows it and one is wanted, or else by device code.
 */
export async function signIn(
  service: OAuthService,
  interaction: Interaction,
): Promise<TokenCredential & { scope?: string }> {
  const server = await serverOf(service);
  const canUseBrowser = server.authorization_endpoint && interaction.browser !== false;
  const flow = server.device_authorization_endpoint && !canUseBrowser ? deviceFlow : browserFlow;
  const { tokens, clientId } = await flow(server, service, interaction);

  const renewal = { clientId, tokenUrl: server.token_endpoint ?? "", resource: service.resource };
  return { ...credentialOf(tokens, renewal), scope: tokens.scope };
}

export async function renew(
  provider: string,
  { refresh, pink: renewal }: TokenCredential,
): Promise<TokenCredential> {
  const said = (cause: string): string =>
    `The sign-in to ${provider} could not be renewed (${cause}).`;
  const refusal = (cause: string) =>
    new Error(`${said(cause)} Run \`pink auth login ${provider}\`.`);
  const outage = (cause: string) => new Outage(`${said(cause)} Try again shortly.`);

  if (!refresh || !renewal) throw refusal("it has expired");
  const { clientId, tokenUrl, resource } = renewal;
  if (!URL.canParse(tokenUrl)) throw refusal("Invalid URL");

  const server = { issuer: new URL(tokenUrl).origin, token_endpoint: tokenUrl };
  const client = { client_id: clientId };
  const response = await oauth
    .refreshTokenGrantRequest(server, client, oauth.None(), refresh, tokenOptions(server, resource))
    .catch((error: unknown) => {
      throw outage(describeOAuthError(error));
    });
  if (response.status >= 500 || response.status === 429) throw outage(`HTTP ${response.status}`);

  try {
    const answer = await withoutIdToken(response);
    const tokens = await oauth.processRefreshTokenResponse(server, client, answer);
    return { ...credentialOf(tokens, renewal), refresh: tokens.refresh_token ?? refresh };
  } catch (error) {
    // A proxy or a guest network has answered in the service's place.
    if (error instanceof SyntaxError) throw outage(`HTTP ${response.status}, and not JSON`);
    throw refusal(describeOAuthError(error));
  }
}

/** We never use an ID token, so a fault in one must not cost the new refresh token beside it. */
async function withoutIdToken(response: Response): Promise<Response> {
  const { id_token: _, ...body } = (await response.json()) as Record<string, unknown>;
  return Response.json(body, { status: response.status });
}

async function serverOf(service: OAuthService): Promise<oauth.AuthorizationServer> {
  const { issuer, authorizeUrl, deviceUrl, tokenUrl } = service;
  if (tokenUrl) {
    return {
      issuer: issuer ?? new URL(tokenUrl).origin,
      token_endpoint: tokenUrl,
      authorization_endpoint: authorizeUrl,
      device_authorization_endpoint: deviceUrl,
    };
  }
  if (!issuer) throw new Error("sign-in.json needs an issuer or a tokenUrl for it");

  const issuerUrl = new URL(issuer);
  const discover = (algorithm: "oidc" | "oauth2"): Promise<Response> =>
    oauth.discoveryRequest(issuerUrl, { algorithm, ...transport(issuer) });

  let response = await discover("oidc");
  if (!response.ok) response = await discover("oauth2");
  return oauth.processDiscoveryResponse(issuerUrl, response);
}

async function browserFlow(
  server: oauth.AuthorizationServer,
  service: OAuthService,
  interaction: Interaction,
): Promise<Grant> {
  const { clientId, scope, resource } = service;
  const listener = await listenForRedirect("/auth/callback", service.redirectPort);
  try {
    const verifier = oauth.generateRandomCodeVerifier();
    const state = oauth.generateRandomState();
    const nonce = scope?.split(" ").includes("openid") ? oauth.generateRandomNonce() : undefined;
    const url = withQuery(server.authorization_endpoint ?? "", {
      response_type: "code",
      client_id: clientId,
      redirect_uri: listener.url,
      scope,
      resource,
      state,
      nonce,
      code_challenge: await oauth.calculatePKCECodeChallenge(verifier),
      code_challenge_method: "S256",
      ...service.parameters,
    });

    const query = await listener.authorize(url, state, interaction);
    // A service that registers clients on the fly sends the new id back with the code.
    const client = { client_id: query.get("client_id") ?? clientId };
    const checkedQuery = oauth.validateAuthResponse(server, client, query, state);

    const response = await oauth.authorizationCodeGrantRequest(
      server,
      client,
      oauth.None(),
      checkedQuery,
      listener.url,
      verifier,
      tokenOptions(server, resource),
    );
    const checks = { expectedNonce: nonce };
    const tokens = await oauth.processAuthorizationCodeResponse(server, client, response, checks);
    return { tokens, clientId: client.client_id };
  } finally {
    listener.close();
  }
}

async function deviceFlow(
  server: oauth.AuthorizationServer,
  { clientId, scope }: OAuthService,
  interaction: Interaction,
): Promise<Grant> {
  const client = { client_id: clientId };
  const response = await oauth.deviceAuthorizationRequest(
    server,
    client,
    oauth.None(),
    scope ? { scope } : {},
    transport(server.device_authorization_endpoint),
  );
  const device = await oauth.processDeviceAuthorizationResponse(server, client, response);

  const instruction = `Enter the code ${device.user_code} at this address:`;
  await showAddress(device.verification_uri, instruction, interaction, device.user_code);

  const tokens = await pollForTokens(server, client, device, interaction.signal);
  return { tokens, clientId };
}

/** Asks until the user has entered the device's code, or it has expired. */
async function pollForTokens(
  server: oauth.AuthorizationServer,
  client: oauth.Client,
  device: oauth.DeviceAuthorizationResponse,
  signal: AbortSignal | undefined,
): Promise<oauth.TokenEndpointResponse> {
  const deadline = Date.now() + device.expires_in * 1000;
  let waitSeconds = device.interval ?? POLL_SECONDS;

  while (Date.now() < deadline) {
    await sleep(waitSeconds * 1000, undefined, { signal });
    const response = await oauth.deviceCodeGrantRequest(
      server,
      client,
      oauth.None(),
      device.device_code,
      tokenOptions(server),
    );

    // GitHub reports errors with status 200, which the library would take for a malformed token.
    const { error } = (await response.clone().json()) as { error?: string };
    if (!error) return oauth.processDeviceCodeResponse(server, client, response);
    if (error === "expired_token") break;
    if (error === DECLINED) throw new Cancelled();
    if (error === "slow_down") waitSeconds += POLL_SECONDS;
    else if (error !== "authorization_pending") throw new Error(error);
  }
  throw new Error("the code expired. Try again");
}

function credentialOf(tokens: oauth.TokenEndpointResponse, renewal: Renewal): TokenCredential {
  const seconds = tokens.expires_in;
  return {
    type: "oauth",
    access: tokens.access_token,
    refresh: tokens.refresh_token ?? "",
    expires: seconds ? Date.now() + seconds * 1000 : Number.MAX_SAFE_INTEGER,
    pink: renewal,
  };
}

/** Parameters without a value are left out. */
function withQuery(address: string, parameters: Record<string, string | undefined>): URL {
  const url = new URL(address);
  for (const [name, value] of Object.entries(parameters)) {
    if (value) url.searchParams.set(name, value);
  }
  return url;
}

/** The library's options for one request to `url`. */
function transport(url = "") {
  return {
    [oauth.allowInsecureRequests]: LOOPBACK_HTTP.test(url),
    [oauth.customFetch]: (address: string, init: object) => httpFetch(address, init),
    signal: withDeadline(undefined, REQUEST_LIMIT_MS),
  };
}

function tokenOptions(
  server: oauth.AuthorizationServer,
  resource?: string,
): oauth.TokenEndpointRequestOptions {
  const options: oauth.TokenEndpointRequestOptions = transport(server.token_endpoint);
  if (resource) options.additionalParameters = { resource };
  return options;
}

// The services at which one can sign in with an account.
import path from "node:path";
import { readJsonFile } from "../../support/json-file.ts";
import { isRecord } from "../../support/schema.ts";
import type { ModelRuntime } from "../runtime.ts";
import type { OAuthService } from "./oauth.ts";

/** What we know of a service, and what sign-in.json says of it. */
export interface ServiceConfig extends Partial<OAuthService> {
  /** Names this installation to OpenAI. */
  hostId?: string;
}

export const PLAN_SCOPE = "chatgpt.tokens.use.direct";
/** Asks OpenAI to register a client. */
export const UNREGISTERED_CLIENT = "dynamic_agent_client";

/**
 * None has a client id that belongs to another product. Where there is none, the user supplies
 * their own.
 */
const SERVICES: Record<string, ServiceConfig> = {
  openai: {
    clientId: UNREGISTERED_CLIENT,
    issuer: "https://auth.openai.com",
    authorizeUrl: "https://auth.openai.com/api/accounts/authorize",
    tokenUrl: "https://auth.openai.com/api/accounts/oauth/token",
    scope: `openid profile email offline_access resource.invoke ${PLAN_SCOPE}`,
    resource: "https://api.openai.com/v1",
  },
  openrouter: {
    authorizeUrl: "https://openrouter.ai/auth",
    tokenUrl: "https://openrouter.ai/api/v1/auth/keys",
  },
  "github-copilot": {
    deviceUrl: "https://github.com/login/device/code",
    tokenUrl: "https://github.com/login/oauth/access_token",
    scope: "read:user",
  },
  xai: { issuer: "https://auth.x.ai", scope: "openid offline_access api:access" },
  radius: { issuer: "https://radius.pi.dev" },
};

export function configFile(agentDir: string): string {
  return path.join(agentDir, "sign-in.json");
}

export function serviceOf(agentDir: string, provider: string): ServiceConfig | undefined {
  const builtIn = SERVICES[provider];
  const own = readJsonFile(configFile(agentDir))[provider];
  if (!isRecord(own)) return builtIn;
  return { ...builtIn, ...own };
}

export function hasAccount(runtime: ModelRuntime, provider: string): boolean {
  if (runtime.added.authOf(provider)?.oauth) return true;
  return serviceOf(runtime.agentDir, provider) !== undefined;
}

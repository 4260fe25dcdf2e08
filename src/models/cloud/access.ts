import type { Model } from "../../protocol/model.ts";
import type { Authorized } from "../../providers/adapter.ts";

/** What is known before a platform's own rules apply. */
export interface CloudRequest {
  model: Model;
  /** Without one, the platform's chain of credentials is tried. */
  apiKey: string | undefined;
  /** From the provider's entry in auth.json, or else from the environment. */
  variable(name: string): string | undefined;
  /** Makes something once for the process, so that the tokens which it holds are reused. */
  keep<Kept>(key: unknown[], make: () => Kept): Kept;
}

interface Platform {
  authorize(request: CloudRequest): Promise<Authorized>;
}

const azure = () => import("./azure.ts");
const bedrock = () => import("./bedrock.ts");
const vertex = () => import("./vertex.ts");
const cloudflare = () => import("./cloudflare.ts");

/** By provider, or by API for a provider of the user's own. Each SDK is loaded on first use. */
const PLATFORMS = new Map<string, () => Promise<Platform>>([
  ["azure", azure],
  ["azure-openai-responses", azure],
  ["bedrock-converse-stream", bedrock],
  ["google-vertex", vertex],
  ["cloudflare-workers-ai", cloudflare],
  ["cloudflare-ai-gateway", cloudflare],
]);

export function platformOf({ provider, api }: Model): Promise<Platform> | undefined {
  const load = PLATFORMS.get(provider) ?? PLATFORMS.get(api);
  return load?.();
}

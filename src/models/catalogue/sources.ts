import { isLocalProvider, PROVIDERS } from "../providers.ts";
import type { Facts } from "./table.ts";

/** One of models.dev's lists, as a provider serves it. */
export interface Source {
  list: string;
  /** The model as this provider names it, or `undefined` if pink cannot reach it there. */
  adopt?(facts: Facts): Facts | undefined;
}

function only(ids: RegExp): Source["adopt"] {
  return (facts) => (ids.test(facts.id) ? facts : undefined);
}

/** Cloudflare's gateway passes a request on to the maker, under the maker's own id. */
function passedOn(facts: Facts): Facts | undefined {
  const [maker, id = ""] = facts.id.split("/");
  if (maker === "anthropic") return { ...facts, id: id.replaceAll(".", "-"), speaks: maker };
  if (maker === "openai") return { ...facts, id, speaks: maker };
  return undefined;
}

/** Only the providers that are not simply listed under their own id. */
const SOURCES = new Map<string, Source[]>([
  ["together", [{ list: "togetherai" }]],
  ["fireworks", [{ list: "fireworks-ai" }]],
  ["ant-ling", [{ list: "bailing" }]],
  ["kimi-coding", [{ list: "kimi-code-plan-cn" }]],
  ["zai", [{ list: "zai-coding-plan" }]],
  ["zai-coding-cn", [{ list: "zhipuai-coding-plan" }]],
  ["qwen-token-plan", [{ list: "alibaba-token-plan" }]],
  ["qwen-token-plan-cn", [{ list: "alibaba-token-plan-cn" }]],
  ["qwen-token-plan-individual", [{ list: "alibaba-token-plan" }]],
  ["qwen-token-plan-individual-cn", [{ list: "alibaba-token-plan-cn" }]],
  ["vercel-ai-gateway", [{ list: "vercel" }]],
  ["google-vertex", [{ list: "google-vertex", adopt: only(/^gemini-/) }]],
  [
    "azure",
    [{ list: "azure", adopt: (facts) => (facts.speaks === "anthropic" ? undefined : facts) }],
  ],
  [
    "cloudflare-ai-gateway",
    [
      { list: "cloudflare-ai-gateway", adopt: passedOn },
      { list: "cloudflare-workers-ai", adopt: (one) => ({ ...one, id: `workers-ai/${one.id}` }) },
    ],
  ],
  // models.dev has no list for Radius, which resells these under their makers' ids.
  [
    "radius",
    [
      { list: "anthropic", adopt: only(/^claude-[a-z]+-[5-9]/) },
      { list: "openai", adopt: only(/^gpt-(5\.6|[6-9](\.\d+)?)-/) },
    ],
  ],
]);

export function sourcesOf(provider: string): Source[] {
  if (!Object.hasOwn(PROVIDERS, provider) || isLocalProvider(provider)) return [];
  return SOURCES.get(provider) ?? [{ list: provider }];
}

export function listNames(): Set<string> {
  const sources = Object.keys(PROVIDERS).flatMap(sourcesOf);
  return new Set(sources.map(({ list }) => list));
}

import type { Authorized } from "../../providers/adapter.ts";
import type { CloudRequest } from "./access.ts";
import { fillAddress } from "./address.ts";
import { chainError } from "./chain-error.ts";

const SCOPE = "https://cognitiveservices.azure.com/.default";
const AZURE_HOST = /\.(openai|cognitiveservices|ai)\.azure\.(com|us|cn)$/;
/** A resource's root, or the address of one route as the portal shows it. */
const PORTAL_PATH = /^(\/?|\/openai(\/.*)?)$/;

export async function authorize(request: CloudRequest): Promise<Authorized> {
  const { model, apiKey, variable } = request;
  const baseUrl = addressOf(request);
  const samplingParams = { model: deploymentOf(request), ...model.samplingParams };

  return {
    model: { ...model, baseUrl, samplingParams },
    apiKey: apiKey ?? (await entraToken(request)),
    headers: apiKey ? { "api-key": apiKey } : {},
    cloud: { apiVersion: variable("AZURE_OPENAI_API_VERSION") },
  };
}

/** For `azure` itself, the variables win over models.json, as they do in pi. */
function addressOf(request: CloudRequest): string {
  const { model, variable } = request;
  if (model.provider !== "azure") return apiRoot(model.baseUrl);

  const typed = variable("AZURE_OPENAI_BASE_URL");
  if (typed) return apiRoot(typed);

  if (variable("AZURE_OPENAI_RESOURCE_NAME")) {
    const baseUrl = "https://{AZURE_OPENAI_RESOURCE_NAME}.openai.azure.com/openai/v1";
    return fillAddress({ model: { ...model, baseUrl }, variable });
  }
  if (!model.baseUrl.includes("{")) return apiRoot(model.baseUrl);

  const advice = "Set AZURE_OPENAI_BASE_URL or AZURE_OPENAI_RESOURCE_NAME";
  throw new Error(`azure needs your resource. ${advice}, or run \`pink auth login azure\`.`);
}

function apiRoot(typed: string): string {
  const url = URL.parse(typed);
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new Error("Write AZURE_OPENAI_BASE_URL like https://NAME.openai.azure.com.");
  }

  const isPortalAddress = AZURE_HOST.test(url.hostname) && PORTAL_PATH.test(url.pathname);
  return url.origin + (isPortalAddress ? "/openai/v1" : url.pathname.replace(/\/+$/, ""));
}

/** The map is written `model=deployment,model=deployment`. */
function deploymentOf({ model, variable }: CloudRequest): string {
  for (const pair of variable("AZURE_OPENAI_DEPLOYMENT_NAME_MAP")?.split(",") ?? []) {
    const [id, deployment] = pair.split("=").map((part) => part.trim());
    if (id === model.id && deployment) return deployment;
  }
  return model.id;
}

async function entraToken({ model, keep }: CloudRequest): Promise<string> {
  const { DefaultAzureCredential, getBearerTokenProvider } = await import("@azure/identity");
  try {
    return await keep(["azure"], () =>
      getBearerTokenProvider(new DefaultAzureCredential(), SCOPE),
    )();
  } catch (error) {
    throw chainError(model.provider, error, "Run `az login`, or set AZURE_OPENAI_API_KEY.");
  }
}

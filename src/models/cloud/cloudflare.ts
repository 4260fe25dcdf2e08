import type { Authorized } from "../../providers/adapter.ts";
import type { CloudRequest } from "./access.ts";
import { fillAddress } from "./address.ts";

export async function authorize(request: CloudRequest): Promise<Authorized> {
  const { apiKey } = request;
  const model = { ...request.model, baseUrl: fillAddress(request) };
  if (model.provider !== "cloudflare-ai-gateway") return { model, apiKey, headers: {} };

  // The gateway would pass the usual headers on to the model's maker, as a key of the user's own.
  const headers = {
    "cf-aig-authorization": `Bearer ${apiKey}`,
    Authorization: null,
    "x-api-key": null,
  };
  return { model, headers };
}

import type { GoogleAuth } from "google-auth-library";
import type { Authorized } from "../../providers/adapter.ts";
import { httpFetch } from "../../providers/http.ts";
import type { CloudRequest } from "./access.ts";
import { addressPart } from "./address.ts";
import { chainError } from "./chain-error.ts";

const GLOBAL_HOST = "https://aiplatform.googleapis.com";
const SCOPE = "https://www.googleapis.com/auth/cloud-platform";
const MULTI_REGIONS = ["us", "eu"];
const ADVICE =
  "Run `gcloud auth application-default login` and set GOOGLE_CLOUD_PROJECT, " +
  "or set GOOGLE_APPLICATION_CREDENTIALS or GOOGLE_CLOUD_API_KEY.";

/** A key belongs to a project already. Application Default Credentials need it in the address. */
export async function authorize(request: CloudRequest): Promise<Authorized> {
  const { model, apiKey, variable } = request;
  const root = model.baseUrl.replace(/(\/v1)?\/*$/, "");
  if (apiKey) {
    return { model: { ...model, baseUrl: `${root}/v1/publishers/google` }, apiKey, headers: {} };
  }

  const location = addressPart(
    "GOOGLE_CLOUD_LOCATION",
    variable("GOOGLE_CLOUD_LOCATION") ?? "global",
  );
  try {
    const auth = await authOf(request);
    const headers = Object.fromEntries(await auth.getRequestHeaders());
    const project = encodeURIComponent(await auth.getProjectId());

    const host = root === GLOBAL_HOST ? hostAt(location) : root;
    const baseUrl = `${host}/v1/projects/${project}/locations/${location}/publishers/google`;
    return { model: { ...model, baseUrl }, headers };
  } catch (error) {
    throw chainError(model.provider, error, ADVICE);
  }
}

function hostAt(location: string): string {
  if (location === "global") return GLOBAL_HOST;
  if (MULTI_REGIONS.includes(location)) return `https://aiplatform.${location}.rep.googleapis.com`;
  return `https://${location}-aiplatform.googleapis.com`;
}

async function authOf({ variable, keep }: CloudRequest): Promise<GoogleAuth> {
  const { default: library } = await import("google-auth-library");
  const projectId = variable("GOOGLE_CLOUD_PROJECT") ?? variable("GCLOUD_PROJECT");
  const keyFilename = variable("GOOGLE_APPLICATION_CREDENTIALS");
  const clientOptions = { transporterOptions: { fetchImplementation: httpFetch } };

  const options = { scopes: SCOPE, projectId, keyFilename, clientOptions };
  return keep(["vertex", projectId, keyFilename], () => new library.GoogleAuth(options));
}

import type { BedrockRuntimeClient } from "@aws-sdk/client-bedrock-runtime";
import type { Authorized, AwsCredentials } from "../../providers/adapter.ts";
import { bedrockClient } from "../../providers/bedrock-client.ts";
import { httpFetch } from "../../providers/http.ts";
import type { CloudRequest } from "./access.ts";
import { fillAddress } from "./address.ts";
import { chainError } from "./chain-error.ts";

const USUAL_REGION = "us-east-1";
/** An id such as `eu.anthropic.…` works only from a region of that part of the world. */
const REGION_FOR_PREFIX = new Map([
  ["eu", "eu-central-1"],
  ["apac", "ap-northeast-1"],
  ["jp", "ap-northeast-1"],
  ["au", "ap-southeast-2"],
]);
const ADVICE = "Check AWS_PROFILE, run `aws sso login`, or set AWS_BEARER_TOKEN_BEDROCK.";

export async function authorize(request: CloudRequest): Promise<Authorized> {
  const { model, apiKey } = request;
  const region = await regionOf(request);
  const baseUrl = addressOf(request, region);
  const credentials = apiKey ? undefined : await credentialsOf(request, region);
  return { model: { ...model, baseUrl }, apiKey, headers: {}, cloud: { region, credentials } };
}

/** A client that calls no model, and is asked only for what the SDK finds in its files. */
function chainOf({ variable, keep }: CloudRequest, region?: string): BedrockRuntimeClient {
  const profile = variable("AWS_PROFILE");
  return keep(["aws", profile, region], () => bedrockClient({ profile, region }, httpFetch));
}

async function regionOf(request: CloudRequest): Promise<string> {
  const { model, variable } = request;
  const inArn = /^arn:[\w-]+:bedrock:([\w-]+):/.exec(model.id)?.[1];
  const inAddress = /^https:\/\/.*bedrock-runtime[\w-]*\.([a-z0-9-]+)\./.exec(model.baseUrl)?.[1];
  const named = inArn ?? inAddress ?? variable("AWS_REGION") ?? variable("AWS_DEFAULT_REGION");
  if (named) return named;

  const [prefix = ""] = model.id.split(".");
  const { config } = chainOf(request);
  return config.region().catch(() => REGION_FOR_PREFIX.get(prefix) ?? USUAL_REGION);
}

function addressOf({ model, variable }: CloudRequest, region: string): string {
  const isUsual = model.baseUrl.includes("{AWS_REGION}");
  const endpoint = variable("AWS_ENDPOINT_URL_BEDROCK_RUNTIME");
  if (isUsual && endpoint) return endpoint;

  const withRegion = (name: string) => (name === "AWS_REGION" ? region : variable(name));
  return fillAddress({ model, variable: withRegion });
}

/** Keys may stand in auth.json, where the SDK would not look. As in the SDK, a profile wins. */
async function credentialsOf(request: CloudRequest, region: string): Promise<AwsCredentials> {
  const { model, variable } = request;
  const accessKeyId = variable("AWS_ACCESS_KEY_ID");
  const secretAccessKey = variable("AWS_SECRET_ACCESS_KEY");
  if (accessKeyId && secretAccessKey && !variable("AWS_PROFILE")) {
    return { accessKeyId, secretAccessKey, sessionToken: variable("AWS_SESSION_TOKEN") };
  }

  try {
    return await chainOf(request, region).config.credentials();
  } catch (error) {
    throw chainError(model.provider, error, ADVICE);
  }
}

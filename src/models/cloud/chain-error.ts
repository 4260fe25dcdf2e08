import { rootCause } from "../../providers/http.ts";
import { errorText, Outage } from "../../support/errors.ts";

const PASSING_FAULT = /ECONN|ENOTFOUND|EAI_AGAIN|ETIMEDOUT|fetch failed|network_error/;
const LONGEST_CAUSE = 300;

/** Where each SDK puts the status of an answer. */
interface SdkError {
  status?: number;
  statusCode?: number;
  $metadata?: { httpStatusCode?: number };
}

/** Why a platform's chain gave no credentials. `advice` is the way out when it is no outage. */
export function chainError(provider: string, error: unknown, advice: string): Error {
  const [firstLine = ""] = rootCause(error).split("\n");
  const cause = firstLine.trim().slice(0, LONGEST_CAUSE).replace(/\.$/, "");
  const message = `${provider} got no credentials (${cause}).`;

  const { status, statusCode, $metadata } = Object(error) as SdkError;
  const answered = status ?? statusCode ?? $metadata?.httpStatusCode ?? 0;
  const isOutage = answered >= 500 || PASSING_FAULT.test(`${errorText(error)} ${cause}`);
  if (isOutage) return new Outage(`${message} Try again shortly.`);
  return new Error(`${message} ${advice}`);
}

import { RequestError } from "@agentclientprotocol/sdk";
import { errorText } from "../../support/errors.ts";

// Editors show an error's message and little else, so each of these is a whole sentence.

export function badRequest(message: string): RequestError {
  return new RequestError(-32602, message);
}

export function unknownSession(sessionId: string, message: string): RequestError {
  return new RequestError(-32002, message, { sessionId });
}

/** An error whose way out is to sign in gets the code on which an editor offers that. */
export function asRequestError(error: unknown): RequestError {
  if (error instanceof RequestError) return error;

  const message = errorText(error);
  if (message.includes("pink auth login")) return RequestError.authRequired(undefined, message);
  return new RequestError(-32603, message);
}

import { errorText } from "../support/errors.ts";

/** How jiti's output fails when it calls a name that one of pi's packages does not export. */
const MISSING_EXPORT = /^\(0 ?, _pi\w*\.(\w+)\) is not a function/;

export function lacking(name: string): Error {
  return new Error(`pink does not have ${name}. docs/compatibility.md lists what is missing.`);
}

/** A name that pi exports and we do not would otherwise read like a fault in the extension. */
export function describeFailure(error: unknown): string {
  const missing = MISSING_EXPORT.exec(errorText(error))?.[1];
  const [message = ""] = errorText(missing ? lacking(missing) : error).split("\nRequire stack");
  return message;
}

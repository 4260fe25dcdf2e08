export function errorText(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system error, such as `ENOENT`. */
export function errorCode(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

/** A failure's message without its full stop, to go inside a sentence. */
export function errorClause(error: unknown): string {
  return errorText(error).replace(/\.$/, "");
}

/** Whether an error says that nothing is at a path. */
export function isMissingFile(error: unknown): boolean {
  const code = errorCode(error);
  return code === "ENOENT" || code === "ENOTDIR";
}

/** A service was down or out of reach, so nothing is known against the credentials. */
export class Outage extends Error {}

const SESSION_ID = /^[a-z\d]([\w.-]{0,198}[a-z\d])?$/i;

/** Ids must differ, but are no secret, and loading node:crypto would slow every start. */
function randomHex(digits: number): string {
  const randomDigit = (): string => Math.floor(Math.random() * 16).toString(16);
  return Array.from({ length: digits }, randomDigit).join("");
}

/** A UUID that sorts by time (version 7), as pi's session ids do. */
export function uuidv7(): string {
  const time = Date.now().toString(16).padStart(12, "0");
  const random = `7${randomHex(3)}-a${randomHex(3)}-${randomHex(12)}`;
  return `${time.slice(0, 8)}-${time.slice(8)}-${random}`;
}

export function newEntryId(taken: ReadonlyMap<string, unknown>): string {
  let id = randomHex(8);
  while (taken.has(id)) id = randomHex(8);
  return id;
}

export function checkSessionId(id: string): string {
  if (SESSION_ID.test(id)) return id;
  throw new Error(
    `"${id}" cannot be a session id. Use up to 200 letters, digits, ".", "_" and "-", ` +
      "starting and ending with a letter or digit.",
  );
}

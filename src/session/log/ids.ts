/** Ids must differ, but are no secret, and loading node:crypto would slow every start. */
const hex = (digits: number): string =>
  Array.from({ length: digits }, () => Math.floor(Math.random() * 16).toString(16)).join("");

/** A UUID that sorts by time (version 7), as pi's session ids do. */
export function uuidv7(): string {
  const time = Date.now().toString(16).padStart(12, "0");
  return `${time.slice(0, 8)}-${time.slice(8)}-7${hex(3)}-a${hex(3)}-${hex(12)}`;
}

export function newEntryId(taken: ReadonlyMap<string, unknown>): string {
  for (;;) {
    const id = hex(8);
    if (!taken.has(id)) return id;
  }
}

export function checkSessionId(id: string): string {
  if (/^[a-z\d]([\w.-]{0,198}[a-z\d])?$/i.test(id)) return id;
  throw new Error(
    `"${id}" cannot be a session id. Use up to 200 letters, digits, ".", "_" and "-", starting and ending with a letter or digit.`,
  );
}

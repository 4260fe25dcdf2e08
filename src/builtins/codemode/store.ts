import type { SessionEntry } from "../../protocol/entries.ts";
import { isRecord } from "../../support/schema.ts";
import type { Ending, Start } from "./vm/protocol.ts";

/** The entry and its data are pi's, so either program can resume the other's session. */
export const STORE_ENTRY = "codemode-store";

interface StoreData {
  set: Record<string, unknown>;
  delete: string[];
}

export function storedOn(branch: SessionEntry[]): Start["stored"] {
  const values = new Map<string, unknown>();
  for (const entry of branch) {
    if (entry.type !== "custom" || entry.customType !== STORE_ENTRY) continue;
    if (!isRecord(entry.data)) continue;

    const { set, delete: deleted } = entry.data;
    for (const key of Array.isArray(deleted) ? deleted : []) values.delete(key);
    for (const [key, value] of Object.entries(set ?? {})) values.set(key, value);
  }
  return [...values].map(([key, value]) => [key, JSON.stringify(value)]);
}

export function storeDataOf(writes: NonNullable<Ending["writes"]>): StoreData {
  const kept = writes.flatMap(([key, json]) => (json ? [[key, JSON.parse(json)]] : []));
  const deleted = writes.flatMap(([key, json]) => (json ? [] : key));
  return { set: Object.fromEntries(kept), delete: deleted };
}

import type { JsonChange } from "../support/json-file.ts";
import { isRecord } from "../support/schema.ts";

export const RULE_LISTS = ["allow", "ask", "deny"] as const;
export type RuleList = (typeof RULE_LISTS)[number];
export type RuleEdit = { add: string } | { remove: string };

/** Touches single items of the list, so that the comments between the others stay. */
export function changesFor(
  saved: Record<string, unknown>,
  list: RuleList,
  edit: RuleEdit,
): JsonChange[] {
  const { permissions = {} } = saved;
  const rules = isRecord(permissions) ? (permissions[list] ?? []) : undefined;
  if (!Array.isArray(rules)) {
    throw new Error(`permissions.${list} must be a list. Correct it in settings.json first.`);
  }

  if ("add" in edit) {
    return rules.includes(edit.add) ? [] : [[["permissions", list, rules.length], edit.add]];
  }

  const places = rules.flatMap((rule, at) => (rule === edit.remove ? at : []));
  return places.reverse().map((at) => [["permissions", list, at], undefined]);
}

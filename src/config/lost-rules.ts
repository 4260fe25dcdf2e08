// Ways in which a settings file that is valid still loses a permission rule.
import { type Node, parseTree } from "jsonc-parser";
import { slipFor } from "../support/text.ts";
import { Settings } from "./settings-schema.ts";

const KNOWN_KEYS = Object.keys(Settings.properties);
const PERMISSION_KEYS = ["mode", "allow", "ask", "deny"];
const COMMENT_KEY = /^([$_#/]|comment)/;
const LIMIT_KEY = /deny|denied|ask|block|disallow|forbid/i;
const RULE = /^(bash|read|write|edit)\(.+\)$/i;

interface Member {
  key: string;
  value: Node | undefined;
}

/** A sentence for each. Keys that are near a known one are reported with all other slips. */
export function lostRules(text: string): string[] {
  const members = membersOf(parseTree(text, [], { allowTrailingComma: true }));
  const groups = members.filter(({ key }) => key === "permissions");
  const inside = membersOf(groups.at(-1)?.value);

  const unknown = inside.filter(
    ({ key }) => isStrange(key, PERMISSION_KEYS) && !COMMENT_KEY.test(key),
  );
  const misplaced = members.filter(
    (member) => isStrange(member.key, KNOWN_KEYS) && holdsLimit(member, false),
  );
  const keys = PERMISSION_KEYS.join(", ");
  return [
    ...repeated(groups).map((key) => `${key} is there twice, and only the last counts.`),
    ...repeated(inside).map(
      (key) => `permissions.${key} is there twice, and only the last counts.`,
    ),
    ...unknown.map(
      ({ key }) => `permissions.${key} is not a known key, and is ignored. Use ${keys}.`,
    ),
    ...misplaced.map(
      ({ key }) =>
        `the rules under ${key} are ignored. Move them to permissions.deny or permissions.ask.`,
    ),
  ];
}

function membersOf(node: Node | undefined): Member[] {
  if (node?.type !== "object") return [];
  return (node.children ?? []).map(({ children: [key, value] = [] }) => ({
    key: String(key?.value),
    value,
  }));
}

function isStrange(key: string, known: string[]): boolean {
  return !known.includes(key) && !slipFor(key, known);
}

function repeated(members: Member[]): string[] {
  const keys = members.map(({ key }) => key).filter((key) => !COMMENT_KEY.test(key));
  return [...new Set(keys.filter((key, at) => keys.indexOf(key) !== at))];
}

function holdsLimit({ key, value }: Member, isUnderLimitKey: boolean): boolean {
  const isLimit = isUnderLimitKey || LIMIT_KEY.test(key);
  if (value?.type === "object") return membersOf(value).some((inner) => holdsLimit(inner, isLimit));

  const items = value?.children ?? [value];
  return isLimit && items.some((item) => RULE.test(String(item?.value)));
}

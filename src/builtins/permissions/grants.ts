// The user's "always" answers: a list of keys for each folder.
import path from "node:path";
import type { ExtensionContext } from "../../extensions/context.ts";
import { readJsonFile, updateJsonFile } from "../../support/json-file.ts";

/** What one session's user has allowed beyond those. */
export interface Approvals {
  allowsEdits: boolean;
  /** Settles when no question is open. */
  latestQuestion: Promise<unknown>;
}

const OWNER_ONLY = 0o600;
/** Starts a key that holds a rule. No tool's name has a space, so it is like no other key. */
const RULE_MARK = "rule ";

function grantsFile({ agentDir }: ExtensionContext): string {
  return path.join(agentDir, "pink", "allowed.json");
}

function storedGrants(ctx: ExtensionContext): unknown[] {
  const grants = readJsonFile(grantsFile(ctx))[ctx.cwd];
  return Array.isArray(grants) ? grants : [];
}

export function areGranted(grants: string[], ctx: ExtensionContext): boolean {
  const stored = new Set(storedGrants(ctx));
  return grants.every((grant) => stored.has(grant));
}

export function storeGrants(grants: string[], ctx: ExtensionContext): Promise<void> {
  const merged = (): unknown[] => [...new Set([...storedGrants(ctx), ...grants])];
  return updateJsonFile(grantsFile(ctx), () => [[[ctx.cwd], merged()]], OWNER_ONLY);
}

export function forgetGrants(ctx: ExtensionContext): Promise<void> {
  return updateJsonFile(grantsFile(ctx), (all) => {
    if (!(ctx.cwd in all)) return [];
    return [[[ctx.cwd], undefined]];
  });
}

export function grantedRules(ctx: ExtensionContext): string[] {
  const keys = storedGrants(ctx).map(String);
  return keys.filter((key) => key.startsWith(RULE_MARK)).map((key) => key.slice(RULE_MARK.length));
}

export function storeRules(rules: string[], ctx: ExtensionContext): Promise<void> {
  const keys = rules.map((rule) => RULE_MARK + rule);
  return storeGrants(keys, ctx);
}

export function dropRule(rule: string, ctx: ExtensionContext): Promise<void> {
  const others = (): unknown[] => storedGrants(ctx).filter((key) => key !== RULE_MARK + rule);
  return updateJsonFile(grantsFile(ctx), () => [[[ctx.cwd], others()]], OWNER_ONLY);
}

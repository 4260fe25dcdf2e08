// The user's "always" answers: a list of keys for each folder.
import path from "node:path";
import type { ExtensionContext } from "../../extensions/context.ts";
import { readJsonFile, updateJsonFile } from "../../support/json-file.ts";

const OWNER_ONLY = 0o600;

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

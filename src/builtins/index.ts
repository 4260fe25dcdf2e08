import type { InlineExtension } from "../extensions/types.ts";
import { agents } from "./agents/extension.ts";
import { budgets } from "./budgets.ts";
import { type CodemodeOptions, codemode } from "./codemode/extension.ts";
import { jobs } from "./jobs.ts";
import { mcp } from "./mcp/extension.ts";
import { notices } from "./notices.ts";
import { permissions } from "./permissions/extension.ts";
import { plan } from "./plan/extension.ts";
import { toolSearch } from "./tool-search.ts";
import { undo } from "./undo/extension.ts";
import { verify } from "./verify/extension.ts";

/** In every session. Permissions come before undo, so that a blocked call costs no snapshot. */
export const SAFEGUARDS: InlineExtension[] = [
  { name: "plan", factory: plan, builtin: true, essential: true, yieldsFlags: true },
  { name: "verify", factory: verify, builtin: true, essential: true, yieldsFlags: true },
  { name: "permissions", factory: permissions, builtin: true, essential: true },
  { name: "budgets", factory: budgets, builtin: true, essential: true, yieldsFlags: true },
  { name: "notices", factory: notices, builtin: true, essential: true },
  { name: "undo", factory: undo, builtin: true, replaceable: true },
  { name: "jobs", factory: jobs, builtin: true, essential: true, replaceable: true },
  { name: "agents", factory: agents, builtin: true, essential: true, replaceable: true },
];

export function createMcpExtension(): InlineExtension {
  return { name: "mcp", factory: mcp, builtin: true, replaceable: true };
}

export function createCodemodeExtension(options: CodemodeOptions = {}): InlineExtension {
  const factory: InlineExtension["factory"] = (pi) => codemode(pi, options);
  return { name: "codemode", factory, builtin: true, replaceable: true };
}

export function createToolSearchExtension(): InlineExtension {
  return { name: "tool-search", factory: toolSearch, builtin: true, replaceable: true };
}

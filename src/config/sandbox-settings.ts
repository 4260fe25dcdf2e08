import type { Diagnostic } from "../protocol/resources.ts";
import { readTypedText } from "../support/files.ts";
import { DEFAULTS, type ResolvedSettings, type Settings } from "./settings-schema.ts";

type Sandbox = ResolvedSettings["sandbox"];
type Chosen = Settings["sandbox"];

const NAMES_THE_KEY = /^\W*sandbox\b|Did you mean sandbox\?/;

/** A project may switch the sandbox on, and take paths and hosts away, but add none. */
export function resolveSandbox(user: Chosen, project: Chosen = {}, overrides?: Chosen): Sandbox {
  const own: Sandbox = { ...DEFAULTS.sandbox, ...user };
  return {
    enabled: own.enabled || project.enabled === true,
    writable: common(own.writable, project.writable ?? own.writable),
    network: narrower(own.network, project.network ?? true),
    ...overrides,
  };
}

function narrower(one: Sandbox["network"], other: Sandbox["network"]): Sandbox["network"] {
  if (one === true) return other;
  if (other === true) return one;
  return one && other && common(one, other);
}

function common(one: string[], other: string[]): string[] {
  return one.filter((entry) => other.includes(entry));
}

/** A fault may have cost `enabled`, and a slip must not leave commands unprotected. */
export function withSandboxKept(
  layer: Settings,
  file: string,
  faults: Diagnostic[],
  diagnostics: Diagnostic[],
): Settings {
  const isInDoubt = faults.some((fault) => concernsSandbox(fault, file));
  if (!isInDoubt || layer.sandbox?.enabled !== undefined) return layer;

  const message = "Until that is put right, the sandbox is on.";
  diagnostics.push({ type: "warning", path: file, message });
  return { ...layer, sandbox: { ...layer.sandbox, enabled: true } };
}

function concernsSandbox(fault: Diagnostic, file: string): boolean {
  // A warning names the file, and then the key at fault. An error costs the whole file.
  if (fault.type === "warning") return NAMES_THE_KEY.test(fault.message.slice(file.length));

  try {
    return /\bsandbox["']?\s*:/.test(readTypedText(file));
  } catch {
    return false;
  }
}

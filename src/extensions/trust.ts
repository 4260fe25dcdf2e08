import type { SettingsManager } from "../config/settings.ts";
import {
  askTrust,
  DEFAULT_DECISIONS,
  protectedResources,
  savedTrust,
  saveTrust,
  skippedNote,
} from "../config/trust.ts";
import type { Diagnostic } from "../protocol/resources.ts";
import { type Dialogs, NO_DIALOGS } from "../protocol/ui.ts";
import type { HookResult } from "../session/hooks.ts";
import type { ExtensionContext } from "./context.ts";
import { describeFailure } from "./failures.ts";
import type { ExtensionLink } from "./link.ts";
import type { Extension, ExtensionHandler } from "./types.ts";
import { withoutTerminal } from "./ui.ts";

interface TrustQuestion {
  cwd: string;
  agentDir: string;
  settings: SettingsManager;
  preset: boolean | undefined;
  /** Without them the user is not asked. */
  dialogs: Dialogs | undefined;
  notes: Diagnostic[];
  link: ExtensionLink;
  /** Those that are not the project's. */
  loadExtensions(): Promise<Extension[]>;
}

interface TrustDecision {
  isTrusted: boolean;
  /** With nothing to decide on yet, the question stays open for a later reload. */
  isFinal: boolean;
}

/** A flag, then the user's own extensions, a saved decision, the default, and last the user. */
export async function decideTrust(question: TrustQuestion): Promise<TrustDecision> {
  const { cwd, agentDir, settings, dialogs, notes } = question;
  if (question.preset !== undefined) return { isTrusted: question.preset, isFinal: true };
  if (settings.isProjectTrusted()) return { isTrusted: true, isFinal: false };

  const found = protectedResources(cwd);
  const matters = found.length > 0;
  let trusted = matters ? await askExtensions(question) : undefined;
  trusted ??= savedTrust(agentDir, cwd, notes);
  trusted ??= DEFAULT_DECISIONS[settings.current.defaultProjectTrust];
  if (matters && dialogs) trusted ??= (await askTrust(agentDir, cwd, dialogs)) ?? false;

  if (matters && trusted === undefined)
    notes.push({ type: "warning", message: skippedNote(found) });
  return { isTrusted: trusted ?? false, isFinal: matters && trusted !== undefined };
}

async function askExtensions(question: TrustQuestion): Promise<boolean | undefined> {
  for (const { handlers, path } of await question.loadExtensions()) {
    for (const handler of handlers.get("project_trust") ?? []) {
      try {
        const trusted = await askHandler(handler, question);
        if (trusted !== undefined) return trusted;
      } catch (error) {
        const message = `The extension ${path} failed in project_trust: ${describeFailure(error)}`;
        question.notes.push({ type: "error", message });
      }
    }
  }
  return undefined;
}

async function askHandler(
  handler: ExtensionHandler,
  { cwd, agentDir, dialogs, link }: TrustQuestion,
): Promise<boolean | undefined> {
  const ctx = {
    cwd,
    ui: withoutTerminal(dialogs ?? NO_DIALOGS, link.theme),
    hasUI: dialogs !== undefined,
    mode: dialogs ? "tui" : "print",
  } as ExtensionContext;

  const result = await handler({ type: "project_trust", cwd }, ctx);
  const answer = result as HookResult<"project_trust"> | undefined;
  if (answer?.trusted !== "yes" && answer?.trusted !== "no") return undefined;

  const isTrusted = answer.trusted === "yes";
  if (answer.remember) await saveTrust(agentDir, cwd, isTrusted);
  return isTrusted;
}

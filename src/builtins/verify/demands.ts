// What the flags, the settings and /verify ask of a run.
import type { ExtensionAPI } from "../../extensions/api.ts";

export interface Demands {
  command: string | undefined;
  protect: string[];
  schemaFile: string | undefined;
}

/** Holds what `/verify` was given. `--verify` will not do, as an extension may have that name. */
export const CHOSEN_COMMAND = "pink.verify";
export const OFF = "off";

export function registerFlags(pi: ExtensionAPI): void {
  pi.registerFlag(CHOSEN_COMMAND, { type: "string" });
  pi.registerFlag("verify", {
    type: "string",
    check(command) {
      if (!command.trim()) throw new Error('--verify needs a command, as in --verify "npm test".');
    },
  });
  pi.registerFlag("protect", {
    type: "string",
    check: async (globs) => (await import("./globs.ts")).requireSound(globs.split("\n")),
  });
  pi.registerFlag("output-schema", {
    type: "string",
    check: async (file, cwd) => (await import("./schema.ts")).loadSchema(file, cwd),
  });
}

export function demandsOf(pi: ExtensionAPI): Demands {
  function typed(flag: string): string | undefined {
    const value = pi.getFlag(flag);
    return typeof value === "string" ? value : undefined;
  }

  const command = (typed(CHOSEN_COMMAND) ?? typed("verify") ?? pi.getSettings().verify)?.trim();
  return {
    command: command && command !== OFF ? command : undefined,
    protect: typed("protect")?.split("\n") ?? [],
    schemaFile: typed("output-schema"),
  };
}

export function asksAnything({ command, protect, schemaFile }: Demands): boolean {
  return command !== undefined || protect.length > 0 || schemaFile !== undefined;
}

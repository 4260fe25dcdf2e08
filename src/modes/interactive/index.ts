import type { AgentSessionRuntime } from "../../session/host.ts";
import type { InteractiveModeOptions } from "./options.ts";

export type { InteractiveModeOptions };

/**
 * The terminal interface, for a program that makes its own sessions. Ink is loaded only once it
 * runs.
 */
export class InteractiveMode {
  constructor(
    private readonly host: AgentSessionRuntime,
    private readonly options: InteractiveModeOptions = {},
  ) {}

  /** Resolves to the exit code once the user quits. */
  async run(): Promise<number> {
    const { host, options } = this;
    if (!process.stdin.isTTY) {
      throw new Error("The terminal interface needs a terminal. Use runPrintMode or runRpcMode.");
    }

    const { App } = await import("./app.ts");
    const app = new App(options, host.session.settingsManager.current);
    try {
      return await app.run(host, options);
    } finally {
      await app.close();
    }
  }
}

import type { AgentSessionRuntime } from "../../session/host.ts";
import type { PrintModeOptions } from "../print.ts";

export interface InteractiveModeOptions extends Omit<PrintModeOptions, "mode"> {
  tuiMode?: "regular" | "fullscreen";
  /** A theme, or a `light/dark` pair, in place of the one in the settings. */
  useTheme?: string;
  /** Names everything that was loaded, whatever `quietStartup` says. */
  verbose?: boolean;
}

/** The terminal interface, for a program that makes its own sessions. Ink is loaded only once it runs. */
export class InteractiveMode {
  constructor(
    private readonly host: AgentSessionRuntime,
    private readonly options: InteractiveModeOptions = {},
  ) {}

  /** Resolves to the exit code once the user quits. */
  async run(): Promise<number> {
    const { host, options } = this;
    if (!process.stdin.isTTY)
      throw new Error("The terminal interface needs a terminal. Use runPrintMode or runRpcMode.");
    const app = new (await import("./app.ts")).App(
      { ...options },
      host.session.settingsManager.current,
    );
    return app.run(host, options).finally(() => app.close());
  }
}

import type { PrintModeOptions } from "../print.ts";

export interface InteractiveModeOptions extends Omit<PrintModeOptions, "mode"> {
  tuiMode?: "regular" | "fullscreen";
  /** A theme, or a `light/dark` pair, in place of the one in the settings. */
  useTheme?: string;
  /** Names everything that was loaded, whatever `quietStartup` says. */
  verbose?: boolean;
}

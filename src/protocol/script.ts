/** One of the calls that a `codemode` script made. */
export interface ScriptCall {
  id: string;
  name: string;
  /** The command or path, or else the start of the arguments. */
  args: string;
  status: "running" | "ok" | "error" | "cancelled";
  durationMs?: number;
  error?: string;
}

export interface ScriptDetails {
  /** The latest ones, of `callCount` in all. */
  calls: ScriptCall[];
  callCount?: number;
  fullOutputPath?: string;
}

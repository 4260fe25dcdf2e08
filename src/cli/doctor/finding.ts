/** One line of the report. */
export interface Finding {
  check: string;
  /** Only `fail` makes the exit status 1. */
  status: "ok" | "warn" | "fail" | "skip";
  /** What was seen, and for a warning or a failure the fix. */
  detail: string;
}

/** What one check says, before it has its name. */
export type Outcome = Omit<Finding, "check">;

function outcome(status: Finding["status"]): (detail: string) => Outcome {
  return (detail) => ({ status, detail });
}

export const ok = outcome("ok");
export const doubt = outcome("warn");
export const fail = outcome("fail");
export const skip = outcome("skip");

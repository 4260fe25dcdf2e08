/** The details of an `agent` call's updates, and of its result. */
export interface Progress {
  agent: string;
  state: "waiting" | "running" | "done" | "failed";
  /** Such as `thinking` or `read src/main.ts`. */
  activity?: string;
  /** `provider/id`. */
  model?: string;
  startedAt?: number;
  durationMs: number;
  toolCalls: number;
  tokens: number;
  cost: number;
  /** The child's log. */
  sessionFile?: string;
  /** For a child that changed files in a worktree. */
  branch?: string;
  changedFiles?: string[];
}

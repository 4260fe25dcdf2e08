/** A command of the model's that goes on in the background. Times are in ms since the epoch. */
export interface Job {
  /** Counts from 1 in each session. */
  id: number;
  command: string;
  /** As the model's commands see it, which in the sandbox is not as the rest of the machine does. */
  pid: number | undefined;
  /** Missing if the log could not be written. */
  logPath: string | undefined;
  startedAt: number;
  endedAt?: number;
  /** Missing while it runs, and if it was stopped or timed out. */
  exitCode?: number;
}

import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { once } from "node:events";
import {
  type JSONRPCMessage,
  ReadBuffer,
  serializeMessage,
  type Transport,
} from "@modelcontextprotocol/client";
import { withDeadline } from "../../support/abort.ts";
import { killGroup, spawnGroup } from "../../support/processes.ts";

const PARTING_MS = 500;
const STDERR_KEPT = 4000;
const LONGEST_LAST_WORDS = 300;

/**
 * The library's own transport ends only the process that it started, which leaves a server behind
 * `npx` running.
 */
export class GroupTransport implements Transport {
  onclose?: () => void;
  onerror?: (error: Error) => void;
  onmessage?: (message: JSONRPCMessage) => void;
  private stderr = "";
  private readonly incoming = new ReadBuffer();
  private child: ChildProcessWithoutNullStreams | undefined;

  constructor(
    private readonly command: string,
    private readonly args: string[],
    private readonly options: { cwd: string; env: NodeJS.ProcessEnv },
  ) {}

  /**
   * The line of the server's stderr that best says why it ended. A runtime's crash report goes on
   * after that.
   */
  get lastWords(): string {
    const lines = this.stderr.trim().split("\n");
    const errorLine = lines.findLast((line) => /^\S*error\b/i.test(line));
    return (errorLine ?? lines.at(-1) ?? "").slice(0, LONGEST_LAST_WORDS);
  }

  async start(): Promise<void> {
    const child = spawnGroup(this.command, this.args, this.options);
    this.child = child;

    // Writing to a server that has ended fails, and `close` reports that.
    child.stdin.on("error", () => {});
    child.stdout.on("data", (chunk: Buffer) => this.receive(chunk));
    child.stderr.on("data", (text) => {
      this.stderr = `${this.stderr}${text}`.slice(-STDERR_KEPT);
    });
    child.on("exit", () => killGroup(child.pid));
    child.on("close", () => this.onclose?.());

    await once(child, "spawn");
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.child?.stdin.write(serializeMessage(message));
  }

  /** Asks the server to end, and kills it if it does not soon. */
  async close(): Promise<void> {
    const { child } = this;
    if (!child?.pid || child.exitCode !== null || child.signalCode !== null) return;

    child.stdin.end();
    child.kill("SIGTERM");
    try {
      await once(child, "exit", { signal: withDeadline(undefined, PARTING_MS) });
    } catch {
      killGroup(child.pid);
    }
  }

  private receive(chunk: Buffer): void {
    try {
      this.incoming.append(chunk);
    } catch (error) {
      this.onerror?.(error as Error);
    }
    while (this.passOnLine());
  }

  /** Returns whether there may be more. A server's stray log line must not hold up what follows. */
  private passOnLine(): boolean {
    try {
      const message = this.incoming.readMessage();
      if (!message) return false;
      this.onmessage?.(message);
    } catch (error) {
      this.onerror?.(error as Error);
    }
    return true;
  }
}

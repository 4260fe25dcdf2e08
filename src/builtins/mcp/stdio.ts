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

/** The library's own transport ends only the process that it started, which leaves a server behind `npx` running. */
export class GroupTransport implements Transport {
  onclose?: () => void;
  onerror?: (error: Error) => void;
  onmessage?: (message: JSONRPCMessage) => void;
  private stderr = "";
  private child: ChildProcessWithoutNullStreams | undefined;

  constructor(
    private readonly command: string,
    private readonly args: string[],
    private readonly options: { cwd: string; env: NodeJS.ProcessEnv },
  ) {}

  /** The line of the server's stderr that best says why it ended. A runtime's crash report goes on after that. */
  get lastWords(): string {
    const lines = this.stderr.trim().split("\n");
    return (lines.findLast((line) => /^\S*error\b/i.test(line)) ?? lines.at(-1) ?? "").slice(
      0,
      300,
    );
  }

  async start(): Promise<void> {
    const child = spawnGroup(this.command, this.args, this.options);
    const buffer = new ReadBuffer();
    this.child = child;
    child.stdin.on("error", () => {});
    child.stderr.on("data", (text) => {
      this.stderr = `${this.stderr}${text}`.slice(-4000);
    });
    child.stdout.on("data", (chunk: Buffer) => {
      try {
        buffer.append(chunk);
        for (let message = buffer.readMessage(); message; message = buffer.readMessage())
          this.onmessage?.(message);
      } catch (error) {
        this.onerror?.(error as Error);
      }
    });
    child.on("exit", () => killGroup(child.pid)).on("close", () => this.onclose?.());
    await once(child, "spawn");
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.child?.stdin.write(serializeMessage(message));
  }

  async close(): Promise<void> {
    const { child } = this;
    if (!child?.pid || child.exitCode !== null || child.signalCode !== null) return;
    child.stdin.end();
    child.kill("SIGTERM");
    await once(child, "exit", { signal: withDeadline(undefined, PARTING_MS) }).catch(() =>
      killGroup(child.pid),
    );
  }
}

import { setImmediate as nextTurn } from "node:timers/promises";
import { type Client, connect } from "../../commands/connect.ts";
import { type AgentSessionEvent, toJsonEvent } from "../../protocol/events.ts";
import { onTermination } from "../../runtime/signals.ts";
import { claimStdout, type Output } from "../../runtime/stdout.ts";
import type { AgentSessionRuntime } from "../../session/host.ts";
import { unlessAborted } from "../../support/abort.ts";
import { errorText } from "../../support/errors.ts";
import { isRecord } from "../../support/schema.ts";
import { warn } from "../../support/text.ts";
import { readLines, toJsonLine } from "../json-lines.ts";
import { RpcDialogs } from "./dialogs.ts";

type Fields = Record<string, unknown>;

const LINE_LIMIT_MB = 128;
/** How long commands in progress get to finish once the client has closed its end. */
const PARTING_GRACE_MS = 5000;

/** Serves commands from stdin until it closes or a signal arrives. Returns the exit code. */
export async function runRpcMode(host: AgentSessionRuntime): Promise<number> {
  const { output, release } = claimStdout();
  let stop: (exitCode: number) => void = () => {};
  const stopped = new Promise<number>((resolve) => {
    stop = resolve;
  });
  const stopListening = onTermination(stop);

  // Reading starts at once, as a session_start handler may be waiting for the answer to a dialog.
  const server = new RpcServer(host, output, () => stop(0));
  const served = server.serve(process.stdin).catch(() => {});
  void Promise.race([served, output.closed]).then(() => stop(0));

  const exitCode = await stopped;
  await server.close();
  await output.finish();
  stopListening();
  release();
  if (!output.failure) return exitCode;

  warn(output.failure);
  return exitCode || 1;
}

class RpcServer {
  private readonly ui = new RpcDialogs((request) => this.send(request));
  private readonly inFlight = new Set<Promise<void>>();
  private readonly ending = new AbortController();
  private readonly client: Client;
  private hasStarted = false;

  constructor(
    host: AgentSessionRuntime,
    private readonly output: Output,
    quit: () => void,
  ) {
    this.client = connect(host, {
      mode: "rpc",
      source: "rpc",
      dialogs: this.ui.dialogs,
      backpressure: output.backpressure,
      takeUp: () => {
        this.hasStarted = false;
      },
      onStarted: () => {
        this.hasStarted = true;
      },
      hear: (event) => this.hear(event),
      onError: (error) => this.send({ type: "extension_error", ...error }),
      quit: () => void this.waitForIdle().then(quit),
    });
  }

  async serve(input: AsyncIterable<Buffer>): Promise<void> {
    for await (const line of readLines(input, LINE_LIMIT_MB * 2 ** 20)) {
      if (this.ending.signal.aborted) return;
      if (line?.trim() !== "") this.receive(line);

      // Commands run side by side, but each gets to take effect before the next is read.
      await nextTurn();
      await this.output.backpressure();
    }
  }

  async close(): Promise<void> {
    const { client, ending } = this;
    const waitBriefly = (work: Promise<unknown>): Promise<unknown> =>
      unlessAborted(work, ending.signal, PARTING_GRACE_MS).catch(() => {});

    this.ui.close();
    ending.abort();
    await waitBriefly(client.ready);
    await nextTurn();

    client.session.abortBash();
    await client.session.abort();
    await waitBriefly(Promise.all(this.inFlight));
    await client.close();
  }

  private send(record: object): void {
    this.output.write(toJsonLine(record));
  }

  private hear(event: AgentSessionEvent): void {
    const record = toJsonEvent(event);
    if (record) this.send(record);
    if (event.type !== "notice") return;

    warn(event.message);
    // Trouble in mid-session, such as a full disk, has to reach a user who never sees stderr.
    if (this.hasStarted) this.ui.dialogs.notify(event.message, event.level);
  }

  private async waitForIdle(): Promise<void> {
    await nextTurn();
    await Promise.all(this.inFlight);
    await this.client.session.waitForIdle();
  }

  private receive(line: string | null): void {
    let record: Fields;
    try {
      record = parseRecord(line);
    } catch (failure) {
      const error = `Cannot read the command: ${errorText(failure)}`;
      return this.send({ type: "response", command: "parse", success: false, error });
    }
    if (record.type === "extension_ui_response") return this.ui.answer(record);

    const running = this.respondTo(record).finally(() => this.inFlight.delete(running));
    this.inFlight.add(running);
  }

  private async respondTo(command: Fields): Promise<void> {
    const { id, type } = command;
    const response = {
      id: typeof id === "object" ? undefined : id,
      type: "response",
      command: typeof type === "string" ? type : "parse",
    };

    let hasAnswered = false;
    const succeed = (data: unknown): void => {
      if (!hasAnswered) this.send({ ...response, success: true, data });
      hasAnswered = true;
    };

    try {
      succeed(await this.execute(command, succeed));
    } catch (error) {
      this.send({ ...response, success: false, error: errorText(error) });
    }
  }

  private async execute(command: Fields, onAccepted: (data: unknown) => void): Promise<unknown> {
    const { id, type, ...fields } = command;
    if (typeof type !== "string") {
      throw new Error('A command needs a "type", such as "prompt" or "get_state".');
    }
    await this.client.ready;

    // Many languages write an absent optional field as null.
    const given = Object.entries(fields).filter(([, value]) => value !== null);
    const { signal } = this.ending;
    const caller = { id: typeof id === "string" ? id : undefined, signal, onAccepted };
    return this.client.perform(type, Object.fromEntries(given), caller);
  }
}

/** `null` stands for a line that was too long to keep. */
function parseRecord(line: string | null): Fields {
  if (line === null) throw new Error(`the line is over ${LINE_LIMIT_MB} MB. Send less at once`);

  const record: unknown = JSON.parse(line);
  if (!isRecord(record)) throw new Error('it must be a JSON object with a "type"');
  return record;
}

import { setImmediate as nextTurn } from "node:timers/promises";
import { perform } from "../../commands/operation.ts";
import { findOperation } from "../../commands/table.ts";
import { runnerOf } from "../../extensions/runner.ts";
import { toJsonEvent } from "../../protocol/events.ts";
import type { AgentSession } from "../../session/agent-session.ts";
import type { AgentSessionRuntime } from "../../session/host.ts";
import { unlessAborted } from "../../support/abort.ts";
import { errorText } from "../../support/errors.ts";
import { isRecord } from "../../support/schema.ts";
import { warn } from "../../support/text.ts";
import { claimStdout, readLines, toJsonLine } from "../json-lines.ts";
import { onTermination } from "../signals.ts";
import { rpcDialogs } from "./dialogs.ts";

const LINE_LIMIT_MB = 128;
/** How long commands in progress get to finish once the client has closed its end. */
const PARTING_GRACE_MS = 5000;

/** Serves commands from stdin until it closes or a signal arrives. Returns the exit code. */
export async function runRpcMode(host: AgentSessionRuntime): Promise<number> {
  const { output, release } = claimStdout();
  const send = (record: object): void => output.write(toJsonLine(record));
  const ui = rpcDialogs(send);
  const inFlight = new Set<Promise<void>>();
  const ending = new AbortController();
  let stop: (exitCode: number) => void = () => {};
  const stopped = new Promise<number>((resolve) => {
    stop = resolve;
  });

  async function quitWhenIdle(): Promise<void> {
    await nextTurn();
    await Promise.all(inFlight);
    await host.session.waitForIdle();
    stop(0);
  }

  function bind(session: AgentSession): Promise<void> {
    let hasStarted = false;
    session.backpressure = output.backpressure;
    session.subscribe((event) => {
      const record = toJsonEvent(event);
      if (record) send(record);
      if (event.type !== "notice") return;
      warn(event.message);
      // Trouble in mid-session, such as a full disk, has to reach a user who never sees stderr.
      if (hasStarted) ui.dialogs.notify(event.message, event.level);
    });
    const onError = (error: object): void => send({ type: "extension_error", ...error });
    return session
      .bindExtensions({
        mode: "rpc",
        uiContext: ui.dialogs,
        onError,
        shutdownHandler: quitWhenIdle,
      })
      .then(() => {
        hasStarted = true;
      });
  }

  async function execute(command: Record<string, unknown>): Promise<void> {
    const { id, type, ...fields } = command;
    const name = typeof type === "string" ? type : "parse";
    const response = {
      id: typeof id === "object" ? undefined : id,
      type: "response",
      command: name,
    };
    try {
      if (typeof type !== "string")
        throw new Error('A command needs a "type", such as "prompt" or "get_state".');
      await started;
      const wanted =
        findOperation(name) ?? runnerOf(await host.settledSession()).findOperation(name);
      if (!wanted) throw new Error(`Unknown command: ${name}`);
      // Many languages write an absent optional field as null.
      const input = Object.fromEntries(
        Object.entries(fields).filter(([, value]) => value !== null),
      );
      const caller = {
        source: "rpc" as const,
        id: typeof id === "string" ? id : undefined,
        signal: ending.signal,
      };
      send({ ...response, success: true, data: await perform(host, name, wanted, input, caller) });
    } catch (error) {
      send({ ...response, success: false, error: errorText(error) });
    }
  }

  function receive(line: string | null): void {
    try {
      if (line === null) throw new Error(`the line is over ${LINE_LIMIT_MB} MB. Send less at once`);
      const record: unknown = JSON.parse(line);
      if (!isRecord(record)) throw new Error('it must be a JSON object with a "type"');
      if (record.type === "extension_ui_response") ui.answer(record);
      else {
        const running = execute(record).finally(() => inFlight.delete(running));
        inFlight.add(running);
      }
    } catch (error) {
      send({
        type: "response",
        command: "parse",
        success: false,
        error: `Cannot read the command: ${errorText(error)}`,
      });
    }
  }

  async function serve(): Promise<void> {
    for await (const line of readLines(process.stdin, LINE_LIMIT_MB * 2 ** 20)) {
      if (ending.signal.aborted) return;
      if (line?.trim() !== "") receive(line);
      // Commands run side by side, but each gets to take effect before the next is read.
      await nextTurn();
      await output.backpressure();
    }
  }

  const stopListening = onTermination(stop);
  // Reading starts at once, as a session_start handler may be waiting for the answer to a dialog.
  const started = host.attach(bind);
  void Promise.race([serve().catch(() => {}), output.closed]).then(() => stop(0));

  const exitCode = await stopped;
  ui.close();
  ending.abort();
  await unlessAborted(started, ending.signal, PARTING_GRACE_MS).catch(() => {});
  await nextTurn();
  host.session.abortBash();
  await host.session.abort();
  await unlessAborted(Promise.all(inFlight), ending.signal, PARTING_GRACE_MS).catch(() => {});
  await host.dispose();
  await output.finish();
  stopListening();
  release();
  return exitCode;
}

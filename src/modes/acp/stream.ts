import { setImmediate as nextTurn } from "node:timers/promises";
import { type AnyMessage, RequestError, type Stream } from "@agentclientprotocol/sdk";
import type { Output } from "../../runtime/stdout.ts";
import { isRecord, parseJson } from "../../support/schema.ts";
import { readLines, toJsonLine } from "../json-lines.ts";

const LINE_LIMIT_MB = 128;

/**
 * Messages as lines of JSON. The library's own stream hangs up after a line that is too long, and
 * drops the answers that are due when the input ends. This one stays open, and resolves `ended`.
 */
export function lineStream(
  input: AsyncIterable<Buffer>,
  output: Output,
): { stream: Stream; ended: Promise<void> } {
  const send = (message: object): void => output.write(toJsonLine(message));

  async function readInto(messages: ReadableStreamDefaultController<AnyMessage>): Promise<void> {
    for await (const line of readLines(input, LINE_LIMIT_MB * 2 ** 20)) {
      if (line?.trim() === "") continue;

      const message = parseMessage(line);
      if (message instanceof RequestError)
        send({ jsonrpc: "2.0", id: null, ...message.toResult() });
      else messages.enqueue(message);

      // Requests run side by side, but each gets to take effect before the next is read.
      await nextTurn();
    }
  }

  let ended = Promise.resolve();
  const readable = new ReadableStream<AnyMessage>({
    start(messages) {
      ended = readInto(messages).catch(() => {});
    },
  });
  return { stream: { readable, writable: new WritableStream({ write: send }) }, ended };
}

/** `null` stands for a line that was too long to keep. */
function parseMessage(line: string | null): AnyMessage | RequestError {
  if (line === null) {
    const fault = `the line is over ${LINE_LIMIT_MB} MB. Send less at once`;
    return RequestError.invalidRequest(undefined, fault);
  }

  const message = parseJson(line);
  if (message === undefined) return RequestError.parseError(undefined, "the line is not JSON");
  if (isRecord(message)) return message as AnyMessage;
  return RequestError.invalidRequest(undefined, "each line must hold one JSON object");
}

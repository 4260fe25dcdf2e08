import { onTermination } from "../../runtime/signals.ts";
import { claimStdout } from "../../runtime/stdout.ts";
import { AcpAgent } from "./agent.ts";
import type { SessionSource } from "./sessions.ts";
import { lineStream } from "./stream.ts";

/** Serves an editor until stdin closes or a signal arrives. Returns the exit code. */
export async function runAcpMode(source: SessionSource): Promise<number> {
  const { output, release } = claimStdout();
  let stop: (exitCode: number) => void = () => {};
  const stopped = new Promise<number>((resolve) => {
    stop = resolve;
  });
  const stopListening = onTermination(stop);

  const agent = new AcpAgent(source, output.backpressure);
  const { stream, ended } = lineStream(process.stdin, output);
  const connection = agent.app.connect(stream);
  void Promise.race([ended, connection.closed, output.closed]).then(() => stop(0));

  const exitCode = await stopped;
  await agent.close();
  await output.finish();
  stopListening();
  release();
  return exitCode;
}

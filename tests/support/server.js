// Loopback HTTP servers that close when the current test ends.
import { once } from "node:events";
import { createServer } from "node:http";
import { onTestFinished } from "vitest";

/** `answer(request)` returns `{ json, status, headers }`, `{ text }`, or `{ events }` for a stream, which `hang` leaves open. */
export async function serve(answer) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const text = Buffer.concat(await incoming.toArray()).toString();
    const body = /^[{[]/.test(text)
      ? JSON.parse(text)
      : Object.fromEntries(new URLSearchParams(text));
    const request = { method: incoming.method, url: incoming.url, headers: incoming.headers, body };
    requests.push(request);
    const {
      json = {},
      status = 200,
      headers,
      events,
      hang,
      text: page,
    } = (await answer(request, url)) ?? { status: 404 };
    response.writeHead(status, {
      "content-type": events ? "text/event-stream" : "application/json",
      ...headers,
    });
    for (const event of events ?? [])
      response.write(
        `${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`,
      );
    if (!hang) response.end(events ? "" : (page ?? JSON.stringify(json)));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}`;
  const close = () => {
    server.close();
    server.closeAllConnections();
  };
  onTestFinished(close);
  return { url, requests, server, close };
}

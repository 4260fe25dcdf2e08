import { createServer } from "node:http";

const server = createServer((request, response) => {
  if (request.url === "/") return response.end("Welcome\n");
  response.writeHead(404).end("Not found\n");
});

server.listen(process.env.PORT ?? 0, "127.0.0.1", () => {
  console.log(`Listening on http://127.0.0.1:${server.address().port}`);
});

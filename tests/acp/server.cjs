// An MCP server with one tool, which tells the process's id and the variable SECRET.
const facts = JSON.stringify({ pid: process.pid, secret: process.env.SECRET });
const RESULTS = {
  initialize: {
    protocolVersion: "2025-06-18",
    capabilities: { tools: {} },
    serverInfo: { name: "facts", version: "1" },
  },
  "tools/list": { tools: [{ name: "facts", inputSchema: { type: "object" } }] },
  "tools/call": { content: [{ type: "text", text: facts }] },
};

require("node:readline")
  .createInterface({ input: process.stdin })
  .on("line", (line) => {
    const { id, method } = JSON.parse(line);
    if (id === undefined) return;

    const result = RESULTS[method];
    const answer = result ? { result } : { error: { code: -32601, message: "No such method" } };
    console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
  });

// An MCP server over stdio that is `stateless` or `loose`, as its argument says.
const { createInterface } = require("node:readline");

const STATELESS = "2026-07-28";
const isStateless = process.argv[2] === "stateless";
const capabilities = { tools: {} };
const seen = `${process.env.HTTPS_PROXY} ${process.env.SSL_CERT_FILE} ${process.env.SECRET}`;
const text = { type: "text", text: seen };

const LOOSE_RESULTS = {
  initialize: {
    protocolVersion: "2025-06-18",
    capabilities,
    serverInfo: { name: "s", version: "1" },
  },
  "tools/list": {
    tools: [
      { description: "It has no name." },
      { name: "find", description: null, inputSchema: { required: null }, outputSchema: {} },
    ],
    nextCursor: null,
  },
  "tools/call": { content: [{ ...text, annotations: null }, { type: "chart" }], isError: null },
};

const fresh = { resultType: "complete", ttlMs: 0, cacheScope: "private" };
const outputSchema = { type: "object", required: ["count"] };
const STATELESS_RESULTS = {
  "server/discover": { ...fresh, supportedVersions: [STATELESS], capabilities },
  "tools/list": {
    ...fresh,
    tools: [{ name: "find", inputSchema: { type: "object" }, outputSchema }],
  },
  "tools/call": { resultType: "complete", content: [text] },
};

createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method } = JSON.parse(line);
  if (id === undefined) return;

  const result = (isStateless ? STATELESS_RESULTS : LOOSE_RESULTS)[method];
  const answer = result ? { result } : { error: { code: -32601, message: "Method not found" } };
  console.log(`{"log":"answering"}\n${JSON.stringify({ jsonrpc: "2.0", id, ...answer })}`);
});

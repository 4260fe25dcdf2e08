sed -i.bak '/Welcome/a\
  const json = { "content-type": "application/json" };\
  if (request.url === "/health") return response.writeHead(200, json).end(`{"ok":true}`);
' server.mjs

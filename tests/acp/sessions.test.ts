import fs from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { sessionIn } from "../support/host.js";
import { jsonLines, sandbox, waitFor } from "../support/index.ts";
import { editorIn, startEditor } from "./editor.js";

const SERVER = fileURLToPath(new URL("server.cjs", import.meta.url));
const failure = (request) =>
  request.then(() => "no error").catch(({ code, message }) => `${code} ${message}`);
const extension = (body) => `export default (pi) => { ${body} }`;
const greeter = extension(
  'pi.registerCommand("hello", { handler: (_, ctx) => ctx.ui.notify("hi from " + ctx.cwd) });',
);

function isAlive(pid) {
  try {
    return !/\) Z/.test(fs.readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

test("a session is listed, replayed and carried on, here and in a terminal", async () => {
  const edit = ["edit", { path: "a.txt", edits: [{ oldText: "red", newText: "blue" }] }];
  const script = [{ thinking: "hm", text: "Editing.", calls: [edit] }, "Done."];
  const first = await startEditor({ script, files: { "a.txt": "red\n" } });
  await first.prompt("recolour it\nplease");
  const { box, id: sessionId } = first;
  await first.request("session/close", { sessionId });

  const second = await editorIn(box);
  const { sessions } = await second.request("session/list", { cwd: box.cwd });
  expect(sessions).toMatchObject([{ sessionId, cwd: box.cwd, title: "recolour it" }]);

  await second.request("session/load", { sessionId, cwd: box.cwd, mcpServers: [] });
  expect(second.textOf("user_message_chunk")).toBe("recolour it\nplease");
  expect(second.textOf("agent_thought_chunk")).toBe("hm");
  expect(second.said()).toBe(first.said());
  expect(second.calls()).toMatchObject([
    { status: "completed", content: [{ type: "diff", oldText: "red", newText: "blue" }] },
  ]);

  second.id = sessionId;
  await second.prompt("again");
  const { session } = await sessionIn(box, { resume: true });
  expect(session.sessionId).toBe(sessionId);
  expect(session.getUserMessagesForForking()).toHaveLength(2);
});

test("resuming replays nothing, and loading twice at once leaves one session", async () => {
  const editor = await startEditor();
  await editor.prompt("one");
  const again = { sessionId: editor.id, cwd: editor.box.cwd, mcpServers: [] };

  await editor.request("session/resume", again);
  expect(editor.textOf("user_message_chunk")).toBe("");

  await Promise.all([1, 2].map(() => editor.request("session/load", again)));
  await editor.prompt("two");
  expect(editor.box.sessionFiles()).toHaveLength(1);
  expect(editor.box.sent().filter(({ role }) => role === "user")).toHaveLength(2);
});

test("the list comes in pages", async () => {
  const editor = await startEditor();
  await editor.prompt("hi");
  const [file] = editor.box.sessionFiles();
  for (let n = 0; n < 100; n++) fs.copyFileSync(file, `${file}${n}.jsonl`);

  const page = await editor.request("session/list", {});
  const rest = await editor.request("session/list", { cursor: page.nextCursor });
  expect([page.sessions.length, rest.sessions.length, rest.nextCursor]).toEqual([
    100,
    1,
    undefined,
  ]);
});

test("sessions in two folders each have their own trust, settings and extensions", async () => {
  const files = {
    ".pi/extensions/hello.js": greeter,
    ".pi/settings.json": { defaultModel: "two" },
    "../other/.pi/extensions/hello.js": greeter,
  };
  const box = await sandbox({ files });
  box.write("~/trust.json", { [box.cwd]: true });
  const editor = await editorIn(box);
  const otherFolder = box.locate("../other");

  const [here, other] = await Promise.all([editor.open(), editor.open({ cwd: otherFolder })]);
  const modelOf = ({ configOptions }) =>
    configOptions.find(({ id }) => id === "model").currentValue;
  expect([here, other].map(modelOf)).toEqual(["local/two", "local/one"]);

  await Promise.all([here, other].map(({ sessionId }) => editor.prompt("/hello", sessionId)));
  expect(editor.said(here.sessionId)).toBe(`hi from ${box.cwd}`);
  expect(editor.said(other.sessionId)).toMatch(/not trusted yet.*\/trust\.\s*ok$/s);

  editor.choose = "Trust it this time only";
  await editor.prompt("/trust", other.sessionId);
  await editor.prompt("/hello", other.sessionId);
  expect(editor.said(other.sessionId)).toContain(`hi from ${otherFolder}`);
});

test("nothing is said of a session, nor asked, before the editor has its id", async () => {
  const asker = extension(`pi.on("session_start", async (_, { ui }) => {
    ui.notify("early");
    ui.notify("answer " + (await ui.confirm("Sure?", "Really")));
  });`);
  const editor = await startEditor({ files: { "~/extensions/ask.js": asker } });
  await editor.prompt("hi");

  const lines = jsonLines(editor.traffic.received);
  expect(lines[1].result.sessionId).toBe(editor.id);
  expect(editor.said()).toMatch(/early.*answer true/s);
});

test("the editor's MCP servers are that session's alone, and get their values unchanged", async () => {
  const editor = await startEditor({ script: [{ calls: [["mcp__My_tools__facts", {}]] }, "ok"] });
  const env = [{ name: "SECRET", value: "!a$HOME$$" }];
  const server = { name: "My tools", command: process.execPath, args: [SERVER], env };
  const old = { type: "sse", name: "old", url: editor.box.model.url, headers: [] };
  const { sessionId } = await editor.open({ mcpServers: [server, old] });

  await editor.prompt("go");
  const { pid, secret } = JSON.parse(editor.box.sent().at(-1).content);
  expect(secret).toBe("!a$HOME$$");
  expect(editor.said()).toContain('"old" is left out');

  await editor.open();
  await editor.prompt("go");
  expect(JSON.stringify(editor.box.model.requests.at(-1).body.tools)).not.toContain("My_tools");

  await editor.request("session/close", { sessionId });
  await waitFor(() => !isAlive(pid));
});

test("servers whose names differ only in what a tool's name cannot hold are all there", async () => {
  const editor = await startEditor();
  const server = (name) => ({ name, command: process.execPath, args: [SERVER], env: [] });
  await editor.open({ mcpServers: ["文件", "搜索", "a b", "a-b"].map(server) });

  await editor.prompt("go");
  const names = editor.box.model.requests[0].body.tools.map((tool) => tool.function.name);
  expect(names.filter((name) => name.startsWith("mcp__")).sort()).toEqual([
    "mcp__a_b_2__facts",
    "mcp__a_b__facts",
    "mcp__editor_2__facts",
    "mcp__editor__facts",
  ]);
});

test("an open session that is loaded again keeps its mode", async () => {
  const editor = await startEditor();
  await editor.prompt("hi");
  await editor.set("mode", "read-only");

  const load = { sessionId: editor.id, cwd: editor.box.cwd, mcpServers: [] };
  expect((await editor.request("session/load", load)).modes.currentModeId).toBe("read-only");
});

test("without credentials the editor is told to sign in, and then gets its session", async () => {
  const box = await sandbox();
  const models = box.read("~/models.json");
  box.write("~/models.json", {});
  const editor = await editorIn(box, { capabilities: { auth: { terminal: true } } });

  expect(editor.agentInfo.authMethods).toMatchObject([{ type: "terminal", args: ["--sign-in"] }]);
  expect(await failure(editor.open())).toMatch(/^-32000 .*pink auth login/);

  box.write("~/models.json", models);
  expect(await editor.prompt("hi")).toBe("end_turn");
});

test("an editor without a terminal is not offered one to sign in at", async () => {
  const editor = await startEditor();
  const [{ id, type, description }] = editor.agentInfo.authMethods;

  expect([type, description]).toEqual([undefined, expect.stringContaining("pink auth login")]);
  expect(await editor.request("authenticate", { methodId: id })).toEqual({});
});

test("a bad request gets an error that names the cause", async () => {
  const editor = await startEditor();
  const { cwd } = editor.box;
  await editor.open();
  const load = { sessionId: "nope", cwd, mcpServers: [] };
  const image = { type: "image", mimeType: "image/png", data: "aGk=" };

  expect(await failure(editor.open({ cwd: "here" }))).toMatch(/^-32602 .*absolute/);
  expect(await failure(editor.open({ cwd: `${cwd}/gone` }))).toMatch(/^-32602 .*no folder/);
  expect(await failure(editor.request("session/load", load))).toMatch(/^-32002 .*"nope"/);
  expect(await failure(editor.request("session/list", { cursor: "x" }))).toMatch(/^-32602/);
  expect(await failure(editor.prompt("hi", "nope"))).toMatch(/^-32002 .*not open/);
  await expect(editor.prompt("hi", "nope")).rejects.toMatchObject({ data: { sessionId: "nope" } });
  expect(await failure(editor.prompt(" "))).toMatch(/^-32602 .*empty/);
  expect(await failure(editor.prompt([image]))).toMatch(/^-32602 .*PNG/);
  expect(await failure(editor.prompt([{ ...image, type: "audio" }]))).toMatch(/^-32602 .*audio/);
  expect(await failure(editor.set("mode", "wild"))).toMatch(/^-32602 .*read-only/);
  expect(await failure(editor.set("model", "local/three"))).toMatch(/^-32602 .*local\/three/);
  expect(await failure(editor.set("colour", "red"))).toMatch(/^-32602 .*thinking/);
  expect(await editor.prompt("hi")).toBe("end_turn");
});

test("as a program: stdout is the protocol, bad lines are survived, and children end", async () => {
  const script = [{ calls: [["bash", { command: "echo $$ > pid; exec sleep 300" }]] }];
  const box = await sandbox({
    script,
    files: { "~/extensions/loud.js": extension('console.log("noise");') },
  });
  const running = box.start(["--mode", "acp"]);
  const send = (id, method, params) =>
    running.child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id, method, params })}\n`);
  const answers = () => jsonLines(running.stdout.slice(0, running.stdout.lastIndexOf("\n") + 1));
  const answerTo = (id) => waitFor(() => answers().find((one) => one.id === id));

  running.child.stdin.write("nonsense\n[1]\n");
  send(1, "initialize", { protocolVersion: 1 });
  await answerTo(1);
  send(2, "session/fly", {});
  send(3, "session/new", { cwd: box.cwd, mcpServers: [] });
  const { sessionId } = (await answerTo(3)).result;
  send(4, "session/prompt", { sessionId, prompt: [{ type: "text", text: "go" }] });
  const pid = await waitFor(() => box.exists("pid") && box.read("pid").trim());

  running.child.stdin.end();
  expect((await running.exited).code).toBe(0);
  expect(answers().flatMap(({ error }) => error?.code ?? [])).toEqual([-32700, -32600, -32601]);
  expect((await answerTo(4)).result).toEqual({ stopReason: "cancelled" });
  expect(running.stderr).toBe("noise\n");
  await waitFor(() => !isAlive(pid));
});

test("as a program: what only the editor may decide is refused", async () => {
  const box = await sandbox();
  const [prompted, continued] = await Promise.all([
    box.run(["--mode", "acp", "hello"]),
    box.run(["--mode", "acp", "-c"]),
  ]);

  expect(prompted).toMatchObject({ code: 1, stderr: expect.stringContaining("the prompt") });
  expect(continued).toMatchObject({ code: 1, stderr: expect.stringContaining("names a session") });
});

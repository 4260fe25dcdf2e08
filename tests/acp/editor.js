// A scripted editor, connected to the ACP mode in this process by the lines that stdio would carry.
// Whatever the agent sends is checked against the protocol's own schema.
import { PassThrough, Readable, Writable } from "node:stream";
import { client, ndJsonStream } from "@agentclientprotocol/sdk";
import protocol from "@agentclientprotocol/sdk/schema/v1/schema.json" with { type: "json" };
import Schema from "typebox/schema";
import { expect, onTestFinished, vi } from "vitest";
import { sessionSource } from "../../src/cli/acp.ts";
import { parseArguments } from "../../src/cli/arguments.ts";
import { AcpAgent } from "../../src/modes/acp/agent.ts";
import { lineStream } from "../../src/modes/acp/stream.ts";
import { AgentProcess } from "../../src/runtime/process.ts";
import { Output } from "../../src/runtime/stdout.ts";
import { openGates } from "../support/gate.js";
import { sandbox, waitFor } from "../support/index.ts";

export const FILE_ACCESS = { fs: { readTextFile: true, writeTextFile: true } };

/** `side` is the one that handles the method. */
function expectValid(side, method, value) {
  const isResponse = side === "agent";
  const [name] = Object.entries(protocol.$defs).find(
    ([name, type]) => type["x-method"] === method && name.endsWith("Response") === isResponse,
  );
  const schema = { $defs: protocol.$defs, $ref: `#/$defs/${name}` };
  expect(Schema.Check(schema, value), `${name}: ${JSON.stringify(value)}`).toBe(true);
}

function checkTraffic(sent, received) {
  const parsed = (text) => text.split("\n").flatMap((line) => (line ? [JSON.parse(line)] : []));
  const requests = parsed(sent).filter(({ method }) => method);

  for (const { id, method, params, result } of parsed(received)) {
    if (method) expectValid("client", method, params);
    else if (result) expectValid("agent", requests.find((one) => one.id === id).method, result);
  }
}

export async function startEditor(setUp, options) {
  return editorIn(await sandbox(setUp), options);
}

/**
 * `editor.buffers` holds unsaved texts by path, and `editor.choose` names the permission option to
 * pick, by kind or by name, or is a function of the request. `handlers` replace the editor's own.
 */
export async function editorIn(box, { args = [], capabilities = {}, handlers = {} } = {}) {
  for (const [name, value] of Object.entries(box.env)) vi.stubEnv(name, value);

  const [toAgent, fromAgent] = [new PassThrough(), new PassThrough()];
  const traffic = { sent: "", received: "" };
  const record = (name) =>
    new TransformStream({
      transform(bytes, controller) {
        traffic[name] += Buffer.from(bytes).toString();
        controller.enqueue(bytes);
      },
    });

  const output = new Output(fromAgent);
  const launch = { agent: new AgentProcess(box.agentDir), args: parseArguments(args) };
  const agent = new AcpAgent(sessionSource(launch), output.backpressure);
  agent.app.connect(lineStream(toAgent, output).stream);

  const editor = { box, heard: [], questions: [], buffers: {}, written: [], choose: "allow_once" };
  const app = client().onNotification("session/update", ({ params }) => {
    editor.heard.push(params);
  });
  for (const [method, handle] of Object.entries({ ...ownHandlers(editor), ...handlers })) {
    app.onRequest(method, ({ params }) => handle(params));
  }

  const sending = record("sent");
  void sending.readable.pipeTo(Writable.toWeb(toAgent));
  const receiving = Readable.toWeb(fromAgent).pipeThrough(record("received"));
  const connection = app.connect(ndJsonStream(sending.writable, receiving));
  onTestFinished(async () => {
    openGates();
    await agent.close();
    checkTraffic(traffic.sent, traffic.received);
  });

  Object.assign(editor, actions(editor, connection.agent), { traffic });
  editor.agentInfo = await editor.request("initialize", {
    protocolVersion: 1,
    clientCapabilities: capabilities,
  });
  return editor;
}

function ownHandlers(editor) {
  return {
    "fs/read_text_file": ({ path }) => ({ content: editor.buffers[path] ?? editor.box.read(path) }),
    "fs/write_text_file"({ path, content }) {
      editor.buffers[path] = content;
      editor.written.push(content);
      return {};
    },
    "session/request_permission"(request) {
      editor.questions.push(request);
      if (typeof editor.choose === "function") return editor.choose(request);

      const fits = ({ kind, name }) => kind === editor.choose || name === editor.choose;
      return { outcome: { outcome: "selected", optionId: request.options.find(fits).optionId } };
    },
  };
}

function actions(editor, agent) {
  const { cwd } = editor.box;
  const request = (method, params, options) => agent.request(method, params, options);
  const updates = (kind, id) =>
    editor.heard
      .filter(
        ({ sessionId, update }) => update.sessionUpdate === kind && (id ?? sessionId) === sessionId,
      )
      .map(({ update }) => update);

  /** `editor.id` is the latest session, which the other actions take by default. */
  async function open(fields) {
    const offer = await request("session/new", { cwd, mcpServers: [], ...fields });
    editor.id = offer.sessionId;
    return offer;
  }

  async function prompt(content, id) {
    if (!editor.id) await open();
    const blocks = typeof content === "string" ? [{ type: "text", text: content }] : content;
    const answer = await request("session/prompt", { sessionId: id ?? editor.id, prompt: blocks });
    return answer.stopReason;
  }

  /** Each tool call as it stands after all of its updates. */
  function calls() {
    const changes = updates("tool_call_update");
    return updates("tool_call").map((call) =>
      Object.assign({}, call, ...changes.filter((one) => one.toolCallId === call.toolCallId)),
    );
  }

  const textOf = (kind, id) =>
    updates(kind, id)
      .map(({ content }) => content.text)
      .join("");
  return {
    request,
    updates,
    open,
    prompt,
    calls,
    textOf,
    said: (id) => textOf("agent_message_chunk", id),
    next: (kind) => waitFor(() => updates(kind).at(-1), kind),
    cancel: () => agent.notify("session/cancel", { sessionId: editor.id }),
    set: (configId, value) =>
      request("session/set_config_option", { sessionId: editor.id, configId, value }),
  };
}

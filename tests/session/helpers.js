// Session files made by hand, and checks on what a model is sent.
import fs from "node:fs";
import { expect } from "vitest";

export const TIME = "2026-03-01T09:30:00.000Z";

export const textOf = (content) =>
  typeof content === "string" ? content : (content ?? []).map((block) => block.text ?? "").join("");
/** The texts that one role has in a request or a context. */
export const saidBy = (role, messages) =>
  messages.filter((m) => m.role === role).map((m) => textOf(m.content));
export const ofType = (records, type) => records.filter((record) => record.type === type);
export const bash = (command) => ({ calls: [["bash", { command }]] });
/** Summaries are the only requests without tools. */
export const isSummary = (body) => !body.tools?.length;

const message = (fields) => ({ type: "message", message: { ...fields, timestamp: 1 } });
const blocks = (content) =>
  typeof content === "string" ? [{ type: "text", text: content }] : content;
export const user = (content) => message({ role: "user", content });
export const assistant = (content, more) =>
  message({
    role: "assistant",
    content: blocks(content),
    ...{ api: "openai-completions", provider: "local", model: "one", stopReason: "stop" },
    usage: {
      input: 9,
      output: 1,
      cacheRead: 0,
      cacheWrite: 0,
      totalTokens: 10,
      cost: { total: 0 },
    },
    ...more,
  });
export const call = (id, name, args) =>
  assistant([{ type: "toolCall", id, name, arguments: args }]);
export const result = (toolCallId, text, more) =>
  message({
    role: "toolResult",
    toolCallId,
    toolName: "bash",
    content: blocks(text),
    isError: false,
    ...more,
  });

/** Four entries for each round: a prompt, a call, its result and an answer. */
export const rounds = (count) =>
  Array.from({ length: count }, (_, n) => [
    user(`ask ${n}`),
    call(`c${n}`, "bash", { command: `echo ${n}` }),
    result(`c${n}`, `out ${n}`),
    assistant(`reply ${n}`),
  ]).flat();

/** The text of a session file. Entries get the ids e0, e1 and so on, each after the last unless it says otherwise. */
export function sessionText(cwd, drafts, header) {
  const entries = drafts.map(({ type, ...fields }, n) => {
    return { type, id: `e${n}`, parentId: n ? `e${n - 1}` : null, timestamp: TIME, ...fields };
  });
  const records = [
    { type: "session", version: 3, id: "made-up", timestamp: TIME, cwd, ...header },
    ...entries,
  ];
  return records.map((record) => `${JSON.stringify(record)}\n`).join("");
}

/** What a strict chat-completions server would refuse these messages for, if anything. */
export function requestFault(messages) {
  const seen = new Set();
  let open = [];
  for (const { role, content, tool_calls: calls = [], tool_call_id: answered } of messages) {
    if (!textOf(content).isWellFormed()) return "ill-formed text";
    if (role === "tool" && open.shift() !== answered)
      return `a result without its call: ${answered}`;
    if (role === "tool") continue;
    if (open.length > 0) return `a call without a result: ${open}`;
    if (!textOf(content) && calls.length === 0) return `an empty ${role} message`;
    open = calls.map(({ id }) => id);
    if (open.some((id) => seen.size === seen.add(id).size)) return `a repeated call id: ${open}`;
  }
  if (open.length > 0) return `a call without a result: ${open}`;
  return messages.at(-1).role === "assistant" ? "nothing to answer" : undefined;
}

export const expectValidRequests = ({ model }) =>
  expect(model.requests.flatMap(({ body }) => requestFault(body.messages) ?? [])).toEqual([]);

/** A zombie counts as ended: in a container nobody may be there to collect it. */
export function isRunning(pid) {
  try {
    process.kill(pid, 0);
    if (process.platform !== "linux") return true;
    return !/\) Z /.test(fs.readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

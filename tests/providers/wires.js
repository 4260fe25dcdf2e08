// Each API's stream, in the shape that its vendor documents. `call` thinks and then reads a file; `say` answers;
// `use` calls any tool.
// Every reply reports a prompt of 100 tokens, 60 of them cached, and 10 tokens of output.
import { sandbox } from "../support/index.ts";
import { serve } from "../support/server.js";

export const chat = (deltas, finish_reason) => [
  ...deltas.map((delta) => ({ id: "c", choices: [{ index: 0, delta }] })),
  { id: "c", choices: [{ index: 0, delta: {}, finish_reason }] },
  {
    choices: [],
    usage: {
      prompt_tokens: 100,
      completion_tokens: 10,
      prompt_tokens_details: { cached_tokens: 60 },
    },
  },
];

export const responses = (items, incomplete_details) => [
  ...items.flatMap(([item, type, delta], output_index) => [
    { type: "response.output_item.added", output_index, item },
    { type: `response.${type}.delta`, output_index, delta },
    { type: "response.output_item.done", output_index, item },
  ]),
  {
    type: incomplete_details ? "response.incomplete" : "response.completed",
    response: {
      ...{
        id: "resp_1",
        status: incomplete_details ? "incomplete" : "completed",
        incomplete_details,
      },
      usage: { input_tokens: 100, output_tokens: 10, input_tokens_details: { cached_tokens: 60 } },
    },
  },
];

export const anthropic = (blocks, stop_reason, stop_details) => [
  {
    type: "message_start",
    message: { id: "msg_1", usage: { input_tokens: 40, cache_read_input_tokens: 60 } },
  },
  ...blocks.flatMap(([content_block, ...deltas], index) => [
    { type: "content_block_start", index, content_block },
    ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
    { type: "content_block_stop", index },
  ]),
  { type: "message_delta", delta: { stop_reason, stop_details }, usage: { output_tokens: 10 } },
  { type: "message_stop" },
];

export const google = (parts, finishReason) => [
  ...parts.map((part) => ({ candidates: [{ content: { role: "model", parts: [part] } }] })),
  {
    candidates: [{ finishReason }],
    usageMetadata: {
      promptTokenCount: 100,
      cachedContentTokenCount: 60,
      candidatesTokenCount: 6,
      thoughtsTokenCount: 4,
    },
  },
];

export const refuse = (message, status = 400) => ({ status, json: { error: { message } } });

export const ARGS = { path: "dot.png" };
const json = JSON.stringify(ARGS);
export const REASONING = {
  type: "reasoning",
  id: "rs_1",
  summary: [],
  encrypted_content: "SEALED",
};

export const WIRES = {
  "openai-completions": {
    call: chat(
      [
        { reasoning_content: "PLAN" },
        {
          tool_calls: [
            { index: 0, id: "functions.read:0", function: { name: "read", arguments: json } },
          ],
        },
      ],
      "tool_calls",
    ),
    say: (content, isCut) => chat([{ content }], isCut ? "length" : "stop"),
    use: (name, input) =>
      chat(
        [
          {
            tool_calls: [
              { index: 0, id: "c1", function: { name, arguments: JSON.stringify(input) } },
            ],
          },
        ],
        "tool_calls",
      ),
    overflow: "This model's maximum context length is 128000 tokens.",
    ids: ({ messages }) => [
      messages.flatMap((message) => message.tool_calls ?? []).map(({ id }) => id),
      messages.flatMap((message) => message.tool_call_id ?? []),
    ],
  },
  "openai-responses": {
    call: responses([
      [REASONING, "reasoning_summary_text", "PLAN"],
      [
        { type: "function_call", id: "fc_1", call_id: "call_1", name: "read", arguments: json },
        "function_call_arguments",
        json,
      ],
    ]),
    say: (text, isCut) =>
      responses(
        [
          [
            { type: "message", id: "msg_1", content: [{ type: "output_text", text }] },
            "output_text",
            text,
          ],
        ],
        isCut && { reason: "max_output_tokens" },
      ),
    use(name, input) {
      const item = { type: "function_call", call_id: "c1", name, arguments: JSON.stringify(input) };
      return responses([[item, "function_call_arguments", item.arguments]]);
    },
    overflow: "Your input exceeds the context window of this model.",
    ids: ({ input }) =>
      ["function_call", "function_call_output"].map((kind) =>
        input.filter(({ type }) => type === kind).map((item) => item.call_id),
      ),
  },
  "anthropic-messages": {
    call: anthropic(
      [
        [
          { type: "thinking", thinking: "" },
          { type: "thinking_delta", thinking: "PLAN" },
          { type: "signature_delta", signature: "SEALED" },
        ],
        [
          { type: "tool_use", id: "toolu_1", name: "read", input: {} },
          { type: "input_json_delta", partial_json: json },
        ],
      ],
      "tool_use",
    ),
    say: (text, isCut) =>
      anthropic(
        [
          [
            { type: "text", text: "" },
            { type: "text_delta", text },
          ],
        ],
        isCut ? "max_tokens" : "end_turn",
      ),
    use: (name, input) => anthropic([[{ type: "tool_use", id: "c1", name, input }]], "tool_use"),
    overflow: "prompt is too long: 210000 tokens > 200000 maximum",
    ids({ messages }) {
      const blocks = messages.flatMap(({ content }) => content);
      return [
        blocks.flatMap(({ id }) => id ?? []),
        blocks.flatMap((block) => block.tool_use_id ?? []),
      ];
    },
  },
  "google-generative-ai": {
    call: google(
      [
        { text: "PLAN", thought: true },
        { functionCall: { name: "read", args: ARGS }, thoughtSignature: "SEALED" },
      ],
      "STOP",
    ),
    say: (text, isCut) => google([{ text }], isCut ? "MAX_TOKENS" : "STOP"),
    use: (name, args) => google([{ functionCall: { name, args } }], "STOP"),
    overflow:
      "The input token count (1200000) exceeds the maximum number of tokens allowed (1048576).",
    ids: ({ contents }) =>
      ["functionCall", "functionResponse"].map((kind) =>
        contents.flatMap(({ parts }) => parts).flatMap((part) => part[kind]?.id ?? []),
      ),
  },
};

export const APIS = Object.keys(WIRES);
export const PNG =
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

/**
 * A sandbox with one provider for each API, named after it. Its model `m` sees images, and `blind`
 * does not. `replies` is a list, or a function of the request.
 */
export async function withEveryApi(replies, compat) {
  const service = await serve((request) => {
    const reply = Array.isArray(replies) ? replies.shift() : replies(request);
    return Array.isArray(reply) ? { events: reply } : reply;
  });
  const cost = { input: 10, output: 100, cacheRead: 1 };
  const models = [{ id: "m", reasoning: true, input: ["text", "image"], cost }, { id: "blind" }];
  const providers = APIS.map((api) => [
    api,
    { api, baseUrl: service.url, apiKey: "secret-key-1", models, compat },
  ]);
  const files = {
    "~/models.json": { providers: Object.fromEntries(providers) },
    "dot.png": Buffer.from(PNG, "base64"),
  };
  return {
    box: await sandbox({ files }),
    service,
    body: (index) => service.requests.at(index).body,
  };
}

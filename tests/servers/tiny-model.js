// A Llama model of one layer whose weights are set by rule, so that real servers give known answers.
// Each piece of an answer is one token, which leads to the next. Attention is even, and only tells
// which cues are anywhere in the prompt. The strongest cue picks the answer's first piece.
import { gguf } from "./gguf.js";

const TRAINED_WINDOW = 65_536;
export const GREETING = "Hello from a tiny model.";
export const AFTER_TOOL = "The note is read.";
export const THOUGHT = "Hmm.";
export const CUES = { tool: "USE-A-TOOL", think: "THINK-FIRST", endless: "GO-ON-FOREVER" };

const END = "<|im_end|>";
const CALL = '\n{"name": "read", "arguments": {"path": "note.txt"}}\n';
const CHAINS = [
  ["Hello", " from a", " tiny model.", END],
  ["<tool_call>", CALL, "</tool_call>", END],
  ["<think>", THOUGHT, "</think>", "Hello"],
  [AFTER_TOOL, END],
  ["Again", " and again", " and so on", " and again"],
];
/** A cue, the piece that it calls for, and how strongly. */
const OPENINGS = [
  [CUES.tool, "<tool_call>", 1e5],
  [CUES.think, "<think>", 1e5],
  [CUES.endless, "Again", 1e5],
  ["<tool_response>", AFTER_TOOL, 1e6],
];
const GREETING_PULL = 10;
const CHAIN_PULL = 1e6;

const WIDTH = 64;
/** The dimension of every token that has none of its own. */
const ORDINARY = 0;
const [NORMAL, UNKNOWN, CONTROL, USER_DEFINED, BYTE] = [1, 2, 3, 4, 6];

const CHAT_TEMPLATE = `
{%- if tools %}
{{- '<|im_start|>system\\nTools:\\n' }}
{%- for tool in tools %}{{- tool | tojson }}{{- '\\n' }}{%- endfor %}
{{- '<|im_end|>\\n' }}
{%- endif %}
{%- for message in messages %}
{%- if message.role == 'tool' %}
{{- '<|im_start|>user\\n<tool_response>\\n' + message.content + '\\n</tool_response>' }}
{%- else %}
{{- '<|im_start|>' + message.role + '\\n' }}
{%- if message.reasoning_content %}{{- '<think>' + message.reasoning_content + '</think>' }}{%- endif %}
{{- message.content or '' }}
{%- for call in message.tool_calls or [] %}
{{- '<tool_call>\\n{"name": "' + call.function.name + '", "arguments": ' }}
{{- call.function.arguments | tojson }}{{- '}\\n</tool_call>' }}
{%- endfor %}
{%- endif %}
{{- '<|im_end|>\\n' }}
{%- endfor %}
{%- if add_generation_prompt %}
{{- '<|im_start|>assistant\\n' }}
{%- if enable_thinking is defined and not enable_thinking %}{{- '<think></think>' }}{%- endif %}
{%- endif %}`;

/** The same, in the template language of Ollama's Modelfile. */
export const OLLAMA_TEMPLATE = `{{- if .Tools }}<|im_start|>system
Tools:
{{ range .Tools }}{{ . }}
{{ end }}<|im_end|>
{{ end }}
{{- range .Messages }}
{{- if eq .Role "tool" }}<|im_start|>user
<tool_response>
{{ .Content }}
</tool_response>
{{- else }}<|im_start|>{{ .Role }}
{{ if .Thinking }}<think>{{ .Thinking }}</think>{{ end }}{{ .Content }}
{{- if .ToolCalls }}<tool_call>
{{ range .ToolCalls }}{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}
{{ end }}</tool_call>{{ end }}
{{- end }}<|im_end|>
{{ end }}<|im_start|>assistant
`;

const cues = OPENINGS.map(([cue]) => cue);
const pieces = [...new Set([...CHAINS.flat(), ...cues])].filter((piece) => piece !== END);
const byteToken = (byte) => `<0x${byte.toString(16).toUpperCase().padStart(2, "0")}>`;
const vocabulary = [
  ["<unk>", UNKNOWN],
  ...["<s>", END, "<|im_start|>"].map((token) => [token, CONTROL]),
  ...Array.from({ length: 256 }, (_, byte) => [byteToken(byte), BYTE]),
  ["▁", NORMAL],
  ...pieces.map((piece) => [piece, USER_DEFINED]),
];
const tokens = vocabulary.map(([token]) => token);

const dimensionOf = (token) => pieces.indexOf(token) + 1 || ORDINARY;
/** Where attention puts a cue's share of the prompt. */
const seenDimension = (cue) => WIDTH / 2 + cues.indexOf(cue);

/** Zero except for `cells`, each `[row, column, value]`. */
function matrix(rows, cells = []) {
  const values = new Float32Array(rows * WIDTH);
  for (const [row, column, value] of cells) values[row * WIDTH + column] = value;
  return { shape: [WIDTH, rows], values };
}

function outputCells() {
  const pull = (token, dimension, strength) => [tokens.indexOf(token), dimension, strength];
  const links = CHAINS.flatMap((chain) =>
    chain.slice(1).map((next, at) => pull(next, dimensionOf(chain[at]), CHAIN_PULL)),
  );
  const openings = OPENINGS.map(([cue, first, strength]) =>
    pull(first, seenDimension(cue), strength),
  );
  return [pull("Hello", ORDINARY, GREETING_PULL), ...links, ...openings];
}

function tensors() {
  const ones = { shape: [WIDTH], values: new Float32Array(WIDTH).fill(1) };
  const zeros = matrix(WIDTH);
  const embeddings = tokens.map((token, row) => [row, dimensionOf(token), 1]);
  const cuesSeen = cues.map((cue) => [seenDimension(cue), dimensionOf(cue), 1]);
  const cuesKept = cues.map((cue) => [seenDimension(cue), seenDimension(cue), 1]);
  return {
    "token_embd.weight": matrix(tokens.length, embeddings),
    "blk.0.attn_norm.weight": ones,
    "blk.0.attn_q.weight": zeros,
    "blk.0.attn_k.weight": zeros,
    "blk.0.attn_v.weight": matrix(WIDTH, cuesSeen),
    "blk.0.attn_output.weight": matrix(WIDTH, cuesKept),
    "blk.0.ffn_norm.weight": ones,
    "blk.0.ffn_gate.weight": zeros,
    "blk.0.ffn_up.weight": zeros,
    "blk.0.ffn_down.weight": zeros,
    "output_norm.weight": ones,
    "output.weight": matrix(tokens.length, outputCells()),
  };
}

/** The bytes of a .gguf file. */
export function tinyModel() {
  const metadata = {
    "general.architecture": ["string", "llama"],
    "general.name": ["string", "tiny"],
    "general.file_type": ["uint32", 0],
    "llama.context_length": ["uint32", TRAINED_WINDOW],
    "llama.embedding_length": ["uint32", WIDTH],
    "llama.feed_forward_length": ["uint32", WIDTH],
    "llama.block_count": ["uint32", 1],
    "llama.attention.head_count": ["uint32", 1],
    "llama.attention.head_count_kv": ["uint32", 1],
    "llama.attention.layer_norm_rms_epsilon": ["float32", 1e-6],
    "tokenizer.ggml.model": ["string", "llama"],
    "tokenizer.ggml.tokens": ["string", tokens],
    "tokenizer.ggml.scores": ["float32", tokens.map(() => 0)],
    "tokenizer.ggml.token_type": ["int32", vocabulary.map(([, type]) => type)],
    "tokenizer.ggml.bos_token_id": ["uint32", tokens.indexOf("<s>")],
    "tokenizer.ggml.eos_token_id": ["uint32", tokens.indexOf(END)],
    "tokenizer.ggml.add_space_prefix": ["bool", false],
    "tokenizer.chat_template": ["string", CHAT_TEMPLATE],
  };
  return gguf(metadata, tensors());
}

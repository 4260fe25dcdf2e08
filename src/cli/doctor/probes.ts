import { randomInt } from "node:crypto";
import {
  type AssistantMessage,
  type Message,
  textOf,
  toolCallsOf,
  type UserContent,
} from "../../protocol/messages.ts";
import type { Model, ModelContext, ThinkingLevel } from "../../protocol/model.ts";
import { doubt, fail, type Outcome, ok, skip } from "./finding.ts";

/** The model under test. `ask` rejects with the service's failure, which names its own fix. */
export interface Patient {
  model: Model;
  ask(context: ModelContext, level?: ThinkingLevel): Promise<AssistantMessage>;
}

/** 64 by 64 pixels. */
const RED_PNG =
  "iVBORw0KGgoAAAANSUhEUgAAAEAAAABACAIAAAAlC+aJAAAAS0lEQVR42u3PQQkAAAgAsetfWiP4FgYrsKZeS0BAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEDgsqnc8OJg6Ln3AAAAAElFTkSuQmCC";
const TOOL = {
  name: "get_code",
  description: "Returns the code of a door.",
  parameters: { type: "object", properties: { door: { type: "string" } }, required: ["door"] },
};
/** About 5,000 tokens. Some services cache no prompt of less than 4,096. */
const FILLER_LINES = 500;
const SMALLEST_WINDOW_FOR_CACHE = 32_000;

function prompt(text: string, ...more: UserContent[]): Message {
  return { role: "user", content: [{ type: "text", text }, ...more], timestamp: Date.now() };
}

function wordsOf(reply: AssistantMessage): string {
  return textOf(reply.content, " ");
}

async function text({ ask }: Patient): Promise<Outcome> {
  const startedAt = performance.now();
  const reply = await ask({ messages: [prompt("Reply with the word ok.")] });
  const seconds = ((performance.now() - startedAt) / 1000).toFixed(1);

  if (!wordsOf(reply).trim()) {
    return fail("The reply had no text. Check the model's api and compat in models.json.");
  }
  if (reply.usage.totalTokens > 0) return ok(`Answered in ${seconds} s`);

  const cause = "The reply counted no tokens, so costs are missing and compaction comes late.";
  return doubt(`${cause} Check compat.supportsUsageInStreaming in models.json.`);
}

/** With thinking on, since signed thinking must go back beside the call. */
async function tools({ model, ask }: Patient): Promise<Outcome> {
  const asking = prompt("Call get_code for the door named front, then tell me the code.");
  const calling = await ask({ messages: [asking], tools: [TOOL] }, "low");
  const calls = toolCallsOf(calling);
  if (calls.length === 0) {
    const hint = model.provider === "llama.cpp" ? ", and start llama-server with --jinja" : "";
    return fail(`The model did not call the tool. Choose one that is trained for tools${hint}.`);
  }

  const code = String(randomInt(10_000, 100_000));
  const results = calls.map(
    ({ id, name }): Message => ({
      role: "toolResult",
      toolCallId: id,
      toolName: name,
      content: [{ type: "text", text: code }],
      isError: false,
      timestamp: Date.now(),
    }),
  );
  const answer = await ask({ messages: [asking, calling, ...results], tools: [TOOL] }, "low");
  if (wordsOf(answer).includes(code)) return ok("Called a tool, and used its result");
  return doubt("The model ignored the tool's result. Check the server's chat template.");
}

async function thinking({ model, ask }: Patient): Promise<Outcome> {
  if (!model.reasoning) return skip("The model is not listed as one that thinks");

  const question = prompt("What is the sum of the primes between 40 and 70? Give only the number.");
  const { content, usage } = await ask({ messages: [question] }, "high");
  if (content.some(({ type }) => type === "thinking")) return ok("The model's thinking came back");
  if (usage.reasoning) return ok(`Thought for ${usage.reasoning} tokens, which it does not show`);
  return doubt("No thinking came back. Check compat.thinkingFormat in models.json.");
}

async function image({ model, ask }: Patient): Promise<Outcome> {
  if (!model.input.includes("image")) return skip("The model is listed as reading only text");

  const picture: UserContent = { type: "image", mimeType: "image/png", data: RED_PNG };
  const reply = await ask({ messages: [prompt("Name this colour, in English.", picture)] });
  if (/\bred\b/i.test(wordsOf(reply))) return ok("Saw a red square");

  const advice = 'If it reads only text, give it "input": ["text"] in models.json.';
  return doubt(`The model did not see a red square. ${advice}`);
}

async function cache({ model, ask }: Patient): Promise<Outcome> {
  if (model.api === "ollama-chat") return skip("Ollama does not report its cache");
  if (model.contextWindow < SMALLEST_WINDOW_FOR_CACHE) return skip("The window is too small");

  const lines = Array.from(
    { length: FILLER_LINES },
    (_, n) => `Line ${n} is only here to fill a cache.`,
  );
  const context = { systemPrompt: lines.join("\n"), messages: [prompt("Reply with the word ok.")] };
  await ask(context);
  const { cacheRead, cacheWrite, input } = (await ask(context)).usage;
  if (cacheRead > 0) return ok(`Read ${cacheRead} of ${cacheRead + cacheWrite + input} tokens`);

  const cause = "A repeated prompt was not read from a cache, so long sessions cost more.";
  const fields = "compat.cacheControlFormat and compat.promptCacheKeyMode";
  return doubt(`${cause} If the service has one, check ${fields} in models.json.`);
}

export const PROBES = { text, tools, thinking, image, cache };

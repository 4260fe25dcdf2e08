import {
  type Content,
  type GenerateContentParameters,
  type GenerateContentResponse,
  GoogleGenAI,
  type Part,
  type ThinkingConfig,
  type ThinkingLevel,
} from "@google/genai/web";
import { imagesOf, textOf, type UserContent } from "../protocol/messages.ts";
import { type Adapter, Refusal, type Request } from "./adapter.ts";
import { type AssistantTurn, callsOf } from "./history.ts";
import type { ReplyBuilder } from "./reply.ts";

/** Google's documented stand-in, for a call that Gemini did not make itself. */
const NO_SIGNATURE = "skip_thought_signature_validator";

/** From Gemini 3 on, thinking has levels, calls need signatures, and results can hold images. */
const isModern = ({ model }: Request): boolean => !/gemini-[12]\b/.test(model.id);

export const adapter: Adapter<GenerateContentParameters, GenerateContentResponse> = {
  payload(request) {
    const functionDeclarations = request.tools.map(({ name, description, parameters }) => ({
      name,
      description,
      parametersJsonSchema: parameters,
    }));
    return {
      model: request.model.id,
      contents: contentsOf(request),
      config: {
        systemInstruction: request.system || undefined,
        maxOutputTokens: request.maxTokens,
        temperature: request.temperature,
        ...(functionDeclarations.length > 0 && { tools: [{ functionDeclarations }] }),
        ...(request.model.reasoning && { thinkingConfig: thinkingConfig(request) }),
      },
    };
  },

  send(payload, { baseUrl, apiKey = "none", headers: wanted, signal, fetch }) {
    const headers = Object.fromEntries(
      Object.entries(wanted).filter((pair): pair is [string, string] => !!pair[1]),
    );
    // The base address already ends in the API's version.
    const httpOptions = { baseUrl, apiVersion: "", headers, fetch, retryOptions: { attempts: 1 } };
    const client = new GoogleGenAI({ apiKey, vertexai: false, httpOptions });
    return client.models.generateContentStream({
      ...payload,
      config: { ...payload.config, abortSignal: signal },
    });
  },

  reader: (reply) => (chunk) => {
    const { usageMetadata: usage, promptFeedback, candidates } = chunk;
    reply.message.responseId ??= chunk.responseId;
    if (usage) {
      const { promptTokenCount = 0, candidatesTokenCount = 0 } = usage;
      const { cachedContentTokenCount: cacheRead = 0, thoughtsTokenCount: reasoning = 0 } = usage;
      const output = candidatesTokenCount + reasoning;
      reply.count({ input: promptTokenCount - cacheRead, output, cacheRead, reasoning });
    }
    if (promptFeedback?.blockReason) throw new Refusal(promptFeedback.blockReason);
    for (const part of candidates?.[0]?.content?.parts ?? []) readPart(reply, part);
    const reason: string | undefined = candidates?.[0]?.finishReason;
    if (reason === "STOP" || reason === "MAX_TOKENS")
      reply.end(reason === "STOP" ? "stop" : "length", reason);
    else if (reason?.startsWith("MALFORMED")) throw new Error("the model wrote a malformed call");
    else if (reason) throw new Refusal(reason);
  },
};

function readPart(
  reply: ReplyBuilder,
  { text, thought, thoughtSignature, functionCall }: Part,
): void {
  if (functionCall) {
    const call = reply.startCall(functionCall.id, functionCall.name ?? "");
    if (thoughtSignature) call.block.thoughtSignature = thoughtSignature;
    reply.writeArguments(call, JSON.stringify(functionCall.args ?? {}));
    reply.closeAll();
    return;
  }
  reply.write(thought ? "thinking" : "text", text);
  if (thoughtSignature && thought) reply.open("thinking").thinkingSignature = thoughtSignature;
  else if (thoughtSignature) reply.open("text").textSignature = thoughtSignature;
}

function thinkingConfig(request: Request): ThinkingConfig {
  const { model, level, effort = "low", budget } = request;
  const includeThoughts = level !== "off";
  if (isModern(request))
    return { includeThoughts, thinkingLevel: effort.toUpperCase() as ThinkingLevel };
  // Gemini 2.5 Pro cannot stop thinking; 128 is its smallest budget.
  return { includeThoughts, thinkingBudget: Math.max(budget, model.id.includes("-pro") ? 128 : 0) };
}

const partOf = (block: UserContent): Part =>
  block.type === "text"
    ? { text: block.text }
    : { inlineData: { mimeType: block.mimeType, data: block.data } };

function contentsOf(request: Request): Content[] {
  return request.turns.flatMap((turn): Content[] =>
    turn.role === "user"
      ? [{ role: "user", parts: turn.content.map(partOf) }]
      : exchangeOf(turn, isModern(request)),
  );
}

function exchangeOf(turn: AssistantTurn, modern: boolean): Content[] {
  const calls = callsOf(turn);
  const said = turn.content.map((block): Part => {
    if (block.type === "text") return { text: block.text, thoughtSignature: block.textSignature };
    if (block.type === "thinking")
      return { text: block.thinking, thought: true, thoughtSignature: block.thinkingSignature };
    const thoughtSignature =
      block.thoughtSignature ?? (modern && block === calls[0] ? NO_SIGNATURE : undefined);
    return {
      functionCall: { id: block.id, name: block.name, args: block.arguments },
      thoughtSignature,
    };
  });
  const imagesIn = (result: UserContent[]): Part[] => imagesOf(result).map(partOf);
  const results = calls.map(({ id, name, result, isError }): Part => {
    const parts = modern ? imagesIn(result) : [];
    const response = { [isError ? "error" : "output"]: textOf(result, "\n") };
    return { functionResponse: { id, name, response, ...(parts.length > 0 && { parts }) } };
  });
  const images = modern ? [] : calls.flatMap(({ result }) => imagesIn(result));
  const contents = [
    { role: "model", parts: said },
    { role: "user", parts: results },
    { role: "user", parts: images },
  ];
  return contents.filter(({ parts }) => parts.length > 0);
}

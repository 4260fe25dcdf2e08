import {
  type Content,
  type FunctionDeclaration,
  type FunctionResponse,
  type GenerateContentConfig,
  type GenerateContentParameters,
  type GenerateContentResponse,
  type GenerateContentResponseUsageMetadata,
  GoogleGenAI,
  type Part,
  type ThinkingConfig,
  type ThinkingLevel,
} from "@google/genai/web";
import { imagesOf, textOf, type UserContent } from "../protocol/messages.ts";
import type { Model } from "../protocol/model.ts";
import type { ToolDeclaration } from "../protocol/tool.ts";
import { type Adapter, type Connection, NO_SIGNATURE, Refusal, type Request } from "./adapter.ts";
import { type AnsweredCall, type AssistantTurn, callsOf, type TurnBlock } from "./history.ts";
import type { ReplyBuilder } from "./reply.ts";

/** Gemini 2.5 Pro cannot stop thinking. */
const SMALLEST_PRO_BUDGET = 128;

export const adapter: Adapter<GenerateContentParameters, GenerateContentResponse> = {
  payload(request) {
    return { model: request.model.id, contents: contentsOf(request), config: configOf(request) };
  },

  send(payload, connection) {
    const config = { ...payload.config, abortSignal: connection.signal };
    return clientOf(connection).models.generateContentStream({ ...payload, config });
  },

  reader(reply) {
    return (chunk) => readChunk(reply, chunk);
  },
};

function clientOf({ baseUrl, apiKey = "none", headers: wanted, fetch }: Connection): GoogleGenAI {
  const headers: Record<string, string> = {};
  for (const [name, value] of Object.entries(wanted)) {
    if (value) headers[name] = value;
  }

  // The base address already ends in the API's version.
  const httpOptions = { baseUrl, apiVersion: "", headers, fetch, retryOptions: { attempts: 1 } };
  return new GoogleGenAI({ apiKey, vertexai: false, httpOptions });
}

/** From Gemini 3 on, thinking has levels, calls need signatures, and results can hold images. */
function isModernModel({ id }: Model): boolean {
  return !/gemini-[12]\b/.test(id);
}

function configOf(request: Request): GenerateContentConfig {
  const { model, tools } = request;
  const config: GenerateContentConfig = {
    systemInstruction: request.system || undefined,
    maxOutputTokens: request.maxTokens,
    temperature: request.temperature,
  };
  if (tools.length > 0) config.tools = [{ functionDeclarations: tools.map(declarationOf) }];
  if (model.reasoning) config.thinkingConfig = thinkingConfigOf(request);
  return config;
}

function declarationOf({ name, description, parameters }: ToolDeclaration): FunctionDeclaration {
  return { name, description, parametersJsonSchema: parameters };
}

function thinkingConfigOf({ model, level, effort = "low", budget }: Request): ThinkingConfig {
  const includeThoughts = level !== "off";
  if (isModernModel(model)) {
    return { includeThoughts, thinkingLevel: effort.toUpperCase() as ThinkingLevel };
  }

  const smallestBudget = model.id.includes("-pro") ? SMALLEST_PRO_BUDGET : 0;
  return { includeThoughts, thinkingBudget: Math.max(budget, smallestBudget) };
}

function contentsOf({ model, turns }: Request): Content[] {
  const isModern = isModernModel(model);
  return turns.flatMap((turn) => {
    if (turn.role === "user") return { role: "user", parts: turn.content.map(partOf) };
    return replyAndResults(turn, isModern);
  });
}

function replyAndResults(turn: AssistantTurn, isModern: boolean): Content[] {
  const calls = callsOf(turn);
  const said = turn.content.map((block) => {
    const part = modelPartOf(block);
    const needsSignature = isModern && block === calls[0];
    if (needsSignature) part.thoughtSignature ??= NO_SIGNATURE;
    return part;
  });

  const contents = [
    { role: "model", parts: said },
    { role: "user", parts: calls.map((call) => resultPartOf(call, isModern)) },
  ];
  if (!isModern) contents.push({ role: "user", parts: calls.flatMap(imagePartsOf) });
  return contents.filter(({ parts }) => parts.length > 0);
}

function partOf(block: UserContent): Part {
  if (block.type === "text") return { text: block.text };
  return { inlineData: { mimeType: block.mimeType, data: block.data } };
}

function modelPartOf(block: TurnBlock): Part {
  if (block.type === "text") return { text: block.text, thoughtSignature: block.textSignature };
  if (block.type === "thinking") {
    return { text: block.thinking, thought: true, thoughtSignature: block.thinkingSignature };
  }

  const { id, name, arguments: args, thoughtSignature } = block;
  return { functionCall: { id, name, args }, thoughtSignature };
}

function resultPartOf(call: AnsweredCall, isModern: boolean): Part {
  const text = textOf(call.result, "\n");
  const response = call.isError ? { error: text } : { output: text };
  const functionResponse: FunctionResponse = { id: call.id, name: call.name, response };

  const images = imagePartsOf(call);
  if (isModern && images.length > 0) functionResponse.parts = images;
  return { functionResponse };
}

function imagePartsOf({ result }: AnsweredCall): Part[] {
  return imagesOf(result).map(partOf);
}

function readChunk(reply: ReplyBuilder, chunk: GenerateContentResponse): void {
  const { responseId, usageMetadata, promptFeedback, candidates } = chunk;
  reply.message.responseId ??= responseId;
  if (usageMetadata) readUsage(reply, usageMetadata);

  const { blockReason, blockReasonMessage } = promptFeedback ?? {};
  if (blockReason) throw new Refusal([blockReason, blockReasonMessage].filter(Boolean).join(": "));

  const candidate = candidates?.[0];
  for (const part of candidate?.content?.parts ?? []) readPart(reply, part);
  if (candidate?.finishReason) reply.finish(candidate.finishReason, candidate.finishMessage);
}

function readUsage(reply: ReplyBuilder, usage: GenerateContentResponseUsageMetadata): void {
  const cacheRead = usage.cachedContentTokenCount ?? 0;
  const reasoning = usage.thoughtsTokenCount ?? 0;
  const input = (usage.promptTokenCount ?? 0) - cacheRead;
  const output = (usage.candidatesTokenCount ?? 0) + reasoning;
  reply.count({ input, output, cacheRead, reasoning });
}

function readPart(reply: ReplyBuilder, part: Part): void {
  const { text, thought, thoughtSignature, functionCall } = part;
  if (functionCall) {
    const call = reply.startCall(functionCall.id, functionCall.name ?? "");
    if (thoughtSignature) call.block.thoughtSignature = thoughtSignature;
    reply.writeArguments(call, JSON.stringify(functionCall.args ?? {}));
    reply.closeAll();
  } else if (thought) {
    reply.write("thinking", text);
    if (thoughtSignature) reply.open("thinking").thinkingSignature = thoughtSignature;
  } else {
    reply.write("text", text);
    if (thoughtSignature) reply.open("text").textSignature = thoughtSignature;
  }
}

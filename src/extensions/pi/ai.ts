import * as Type from "typebox/type";
import { ModelRuntime } from "../../models/runtime.ts";
import type { AssistantMessage } from "../../protocol/messages.ts";
import type {
  AssistantMessageEvent,
  Model,
  ModelContext,
  StreamOptions,
} from "../../protocol/model.ts";
import { type ReplyStream, replyStream } from "../../providers/reply-stream.ts";

export {
  clampThinkingLevel,
  supportedThinkingLevels as getSupportedThinkingLevels,
} from "../../models/thinking.ts";
export { uuidv7 } from "../../session/log/ids.ts";
export { Type };

/** A plain `enum`, which every provider takes; some refuse the `anyOf` of a union. */
export function StringEnum(values: readonly string[], options: object = {}): Type.TSchema {
  return Type.Unsafe({ type: "string", enum: [...values], ...options });
}

type ModelRequest = [model: Model, context: ModelContext, options?: StreamOptions];

async function* events(...request: ModelRequest): AsyncGenerator<AssistantMessageEvent> {
  const runtime = await ModelRuntime.create();
  yield* runtime.stream(...request);
}

export function stream(...request: ModelRequest): ReplyStream {
  return replyStream(events(...request));
}

export function complete(...request: ModelRequest): Promise<AssistantMessage> {
  return stream(...request).result();
}

export { complete as completeSimple, stream as streamSimple };

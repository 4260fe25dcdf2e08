import * as Type from "typebox/type";
import { ModelRuntime } from "../../models/runtime.ts";
import type { AssistantMessage } from "../../protocol/messages.ts";
import type {
  AssistantMessageEvent,
  Model,
  ModelContext,
  StreamOptions,
} from "../../protocol/model.ts";
import { type ReplyStream, replyStream } from "../model-registry.ts";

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

async function* events(
  model: Model,
  context: ModelContext,
  options?: StreamOptions,
): AsyncGenerator<AssistantMessageEvent> {
  yield* (await ModelRuntime.create()).stream(model, context, options);
}

export const stream = (...request: Parameters<typeof events>): ReplyStream =>
  replyStream(events(...request));
export const complete = (...request: Parameters<typeof events>): Promise<AssistantMessage> =>
  stream(...request).result();
export { complete as completeSimple, stream as streamSimple };

import * as Type from "typebox/type";

export {
  clampThinkingLevel,
  supportedThinkingLevels as getSupportedThinkingLevels,
} from "../../models/thinking.ts";
export {
  EventStream,
  ReplyStream as AssistantMessageEventStream,
} from "../../providers/reply-stream.ts";
export { uuidv7 } from "../../session/log/ids.ts";
export * from "./models.ts";
export * from "./replies.ts";
export * from "./streams.ts";
export * from "./transcript.ts";
export { Type };

/** A plain `enum`, which every provider takes; some refuse the `anyOf` of a union. */
export function StringEnum(values: readonly string[], options: object = {}): Type.TSchema {
  return Type.Unsafe({ type: "string", enum: [...values], ...options });
}

const cleanUps = new Set<(sessionId?: string) => void>();

/** For what an extension's provider keeps for a session. pink's own keep nothing. */
export function registerSessionResourceCleanup(cleanUp: (sessionId?: string) => void): () => void {
  cleanUps.add(cleanUp);
  return () => void cleanUps.delete(cleanUp);
}

export function cleanupSessionResources(sessionId?: string): void {
  for (const cleanUp of cleanUps) cleanUp(sessionId);
}

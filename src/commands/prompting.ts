import * as Type from "typebox/type";
import { QUEUE_MODES } from "../config/settings-schema.ts";
import type { Disposition } from "../session/prompting.ts";
import { errorText } from "../support/errors.ts";
import { NOTHING, operation } from "./operation.ts";

const Toggle = Type.Object({ enabled: Type.Boolean() });
const QueueMode = Type.Object({ mode: Type.Enum([...QUEUE_MODES]) });
const Image = Type.Object({
  type: Type.Literal("image"),
  // Base64 alone: a data: URL would stay in the session and fail every later request.
  data: Type.String({ pattern: "^[A-Za-z0-9+/=\\r\\n]+$" }),
  mimeType: Type.String({ pattern: "^image/" }),
});
const message = { message: Type.String(), images: Type.Optional(Type.Array(Image)) };

export const promptingOperations = {
  /** Answers once the prompt is accepted; the run goes on. */
  prompt: operation(
    Type.Object({ ...message, streamingBehavior: Type.Optional(Type.Enum(["steer", "followUp"])) }),
    ({ message, images, streamingBehavior }, { session, source }) =>
      new Promise<{ disposition: Disposition }>((resolve, reject) => {
        let fail = reject;
        const preflightResult = (disposition: Disposition): void => {
          fail = (error) => session.notice("error", errorText(error));
          resolve({ disposition });
        };
        session
          .prompt(message, { images, streamingBehavior, source, preflightResult })
          .catch((error) => fail(error));
      }),
  ),
  steer: operation(Type.Object(message), async ({ message, images }, { session, source }) => ({
    disposition: await session.steer(message, images, source),
  })),
  follow_up: operation(Type.Object(message), async ({ message, images }, { session, source }) => ({
    disposition: await session.followUp(message, images, source),
  })),
  abort: operation(NOTHING, (_, { session }) => session.abort()),
  clear_queue: operation(NOTHING, (_, { session }) => session.clearQueue()),
  set_steering_mode: operation(QueueMode, ({ mode }, { session }) => session.setSteeringMode(mode)),
  set_follow_up_mode: operation(QueueMode, ({ mode }, { session }) =>
    session.setFollowUpMode(mode),
  ),
  compact: operation(
    Type.Object({ customInstructions: Type.Optional(Type.String()) }),
    ({ customInstructions }, { session }) => session.compact(customInstructions),
  ),
  set_auto_compaction: operation(Toggle, ({ enabled }, { session }) =>
    session.setAutoCompactionEnabled(enabled),
  ),
  set_auto_retry: operation(Toggle, ({ enabled }, { session }) =>
    session.setAutoRetryEnabled(enabled),
  ),
  abort_retry: operation(NOTHING, (_, { session }) => session.abortRetry()),
  bash: operation(
    Type.Object({
      command: Type.String({ minLength: 1 }),
      excludeFromContext: Type.Optional(Type.Boolean()),
    }),
    ({ command, excludeFromContext }, { session, id }) =>
      session.executeBash(command, undefined, { excludeFromContext, id }),
  ),
  abort_bash: operation(NOTHING, (_, { session }) => session.abortBash()),
  get_commands: operation(NOTHING, (_, { session }) => ({ commands: session.getCommands() })),
  reload: operation(NOTHING, (_, { session }) => session.reload(), "idle"),
};

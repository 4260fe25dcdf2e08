import * as Type from "typebox/type";
import type { Disposition, PromptOptions } from "../session/intake.ts";
import { errorText } from "../support/errors.ts";
import { initPrompt } from "./init-prompt.ts";
import { NOTHING, type OperationScope, operation } from "./operation.ts";

type Accepted = { disposition: Disposition };

const Image = Type.Object({
  type: Type.Literal("image"),
  // Base64 alone: a data: URL would stay in the session and fail every later request.
  data: Type.String({ pattern: "^[A-Za-z0-9+/=\\r\\n]+$" }),
  mimeType: Type.String({ pattern: "^image/" }),
});
const message = { message: Type.String(), images: Type.Optional(Type.Array(Image)) };

/** Resolves once the prompt is accepted. The run goes on, and a later failure becomes a notice. */
function submit(text: string, options: PromptOptions, scope: OperationScope): Promise<Accepted> {
  const { session, source, onAccepted } = scope;

  return new Promise((resolve, reject) => {
    let isAccepted = false;
    const preflightResult = (disposition: Disposition): void => {
      isAccepted = true;
      onAccepted?.({ disposition });
      resolve({ disposition });
    };

    session.prompt(text, { ...options, source, preflightResult }).catch((error) => {
      if (isAccepted) session.notice("error", errorText(error));
      else reject(error);
    });
  });
}

export const promptingOperations = {
  prompt: operation(
    Type.Object({
      ...message,
      streamingBehavior: Type.Optional(Type.Enum(["steer", "followUp"])),
      attachMentions: Type.Optional(Type.Boolean()),
    }),
    ({ message, images, streamingBehavior, attachMentions }, scope) =>
      submit(message, { images, streamingBehavior, attachMentions }, scope),
  ),
  draft_instructions: operation(
    Type.Object({ customInstructions: Type.Optional(Type.String()) }),
    ({ customInstructions }, scope) =>
      submit(initPrompt(customInstructions), { streamingBehavior: "followUp" }, scope),
  ),
  steer: operation(Type.Object(message), async ({ message, images }, { session, source }) => ({
    disposition: await session.steer(message, images, source),
  })),
  follow_up: operation(Type.Object(message), async ({ message, images }, { session, source }) => ({
    disposition: await session.followUp(message, images, source),
  })),
  abort: operation(NOTHING, (_, { session }) => session.abort()),
  clear_queue: operation(NOTHING, (_, { session }) => session.clearQueue()),
  compact: operation(
    Type.Object({ customInstructions: Type.Optional(Type.String()) }),
    ({ customInstructions }, { session }) => session.compact(customInstructions),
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
};

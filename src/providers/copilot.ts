import { imagesOf } from "../protocol/messages.ts";
import type { Request } from "./adapter.ts";
import { callsOf, type Turn } from "./history.ts";

/** Copilot charges for the requests that the user began, and takes images only when told of them. */
export function copilotHeaders({ compat, turns }: Request): Record<string, string> {
  if (!compat.isCopilot) return {};

  const initiator = turns.at(-1)?.role === "assistant" ? "agent" : "user";
  const headers: Record<string, string> = { "X-Initiator": initiator };
  if (turns.some(hasImage)) headers["Copilot-Vision-Request"] = "true";
  return headers;
}

function hasImage(turn: Turn): boolean {
  const content =
    turn.role === "user" ? turn.content : callsOf(turn).flatMap(({ result }) => result);
  return imagesOf(content).length > 0;
}

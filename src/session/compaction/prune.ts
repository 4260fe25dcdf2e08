import type { SessionEntry } from "../../protocol/entries.ts";
import { type AgentMessage, blocksOf, type UserContent } from "../../protocol/messages.ts";
import type { Model } from "../../protocol/model.ts";
import { plural } from "../../support/text.ts";
import type { SessionContext } from "../log/context.ts";
import type { Parts } from "../parts.ts";
import { contextTokens, estimateTokens } from "../tokens.ts";
import { compactionSettings, findCut } from "./prepare.ts";

type PruningParts = Parts<"log" | "settings" | "choice" | "recorder" | "events">;

/** A result that is shorter than this is not worth the loss. */
const BULKY_CHARACTERS = 2000;
const KEPT_CHARACTERS = 200;
/** Each pruning costs the prompt cache, so it must leave room for a good while. */
const WORTHWHILE_FILL = 0.6;

const IMAGE_NOTE = "[An earlier image was removed to make room.]";
const RESULT_NOTE =
  "[The rest of this earlier result was removed to make room. Ask again if you need it.]";

interface Cut {
  targetId: string;
  content: UserContent[];
  savedTokens: number;
}

/**
 * Drops old bulky results and images from the context, all at once, if that makes enough room.
 * It needs no request, and keeps everything that was said. Returns whether it did.
 */
export function pruneToFit(parts: PruningParts): boolean {
  const { log, settings, choice } = parts;
  const model = choice.model as Model;
  const context = log.getContext();
  const { keepRecentTokens, reserveTokens } = compactionSettings(settings.current, model);

  const cuts = cutsBefore(context, findCut(context.messages, keepRecentTokens));
  const saved = cuts.reduce((sum, { savedTokens }) => sum + savedTokens, 0);
  const target = (model.contextWindow - reserveTokens) * WORTHWHILE_FILL;
  if (contextTokens(context).tokens - saved > target) return false;
  return apply(parts, cuts);
}

function cutsBefore({ messages, sources }: SessionContext, end: number): Cut[] {
  return messages.slice(0, end).flatMap((message, index) => {
    const content = withoutBulk(message);
    if (!content) return [];

    const savedTokens =
      estimateTokens(message) - estimateTokens({ ...message, content } as AgentMessage);
    return [{ targetId: (sources[index] as SessionEntry).id, content, savedTokens }];
  });
}

function apply({ recorder, events }: PruningParts, cuts: Cut[]): boolean {
  if (cuts.length === 0) return false;

  for (const { targetId, content } of cuts) {
    recorder.appendEntry({ type: "context_edit", targetId, replacement: { content } });
  }
  const what = `the bulk of ${plural(cuts.length, "earlier message")}`;
  events.notice(
    "info",
    `To make room, the model no longer sees ${what}. The session keeps it all.`,
  );
  return true;
}

const isImage = ({ type }: UserContent): boolean => type === "image";

function contentOf(message: AgentMessage): UserContent[] {
  const { role } = message;
  const hasOwnContent = role === "user" || role === "toolResult" || role === "custom";
  return hasOwnContent ? blocksOf(message.content) : [];
}

/** `undefined` when there are none. */
function withoutImages(content: UserContent[]): UserContent[] | undefined {
  if (!content.some(isImage)) return undefined;
  return content.map((block) => (isImage(block) ? { type: "text", text: IMAGE_NOTE } : block));
}

function withoutBulk(message: AgentMessage): UserContent[] | undefined {
  const content = contentOf(message);
  if (message.role !== "toolResult") return withoutImages(content);

  const text = content.map((block) => (block.type === "text" ? block.text : "")).join("\n");
  if (text.length < BULKY_CHARACTERS) return withoutImages(content);

  const start = text.slice(0, KEPT_CHARACTERS).toWellFormed();
  return [{ type: "text", text: `${start}\n${RESULT_NOTE}` }];
}

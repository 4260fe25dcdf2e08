import type { SessionEntry } from "../../protocol/entries.ts";
import { textOf } from "../../protocol/messages.ts";
import type { Model } from "../../protocol/model.ts";
import { charactersIn, tokensToCharacters } from "../tokens.ts";
import { shorten } from "./record.ts";

/** The budget is this share of the window, up to a most. */
const BUDGET = { share: 0.1, mostTokens: 20_000 };
const LEAD = "The user's own messages from that part, word for word, the oldest first:";
/** Less than this of a message says too little to be worth keeping. */
const SHORTEST_EXCERPT = 200;
const WRAPPING = "<request>\n\n</request>\n".length;

/** Matches what `requestsSection` gives. */
export const REQUESTS_SECTION = /\n*<user-requests>\n[\s\S]*<\/user-requests>/;

/**
 * What the user said before the first kept entry, to follow a summary. It is taken from the branch
 * each time, so that no summary of a summary can wear it down.
 */
export function requestsSection(branch: SessionEntry[], firstKeptId: string, model: Model): string {
  const cut = branch.findIndex(({ id }) => id === firstKeptId);
  const tokens = Math.min(model.contextWindow * BUDGET.share, BUDGET.mostTokens);
  const requests = requestsIn(branch.slice(0, cut));
  const kept = withinBudget(requests, charactersIn(requests.join(""), tokensToCharacters(tokens)));
  if (kept.length === 0) return "";

  const lines = [LEAD, ...kept.map((text) => `<request>\n${text}\n</request>`)];
  const omitted = requests.length - kept.length;
  if (omitted > 0) lines.splice(2, 0, `(${omitted} more are left out here.)`);
  return `\n\n<user-requests>\n${lines.join("\n")}\n</user-requests>`;
}

/** An extension may have taken a message out of the context, or changed it. */
function requestsIn(entries: SessionEntry[]): string[] {
  const texts = new Map<string, string>();
  for (const entry of entries) {
    if (entry.type === "message" && entry.message.role === "user") {
      texts.set(entry.id, textOf(entry.message.content, "\n"));
    } else if (entry.type === "context_edit" && texts.has(entry.targetId)) {
      texts.set(entry.targetId, textOf(entry.replacement?.content ?? "", "\n"));
    }
  }
  return [...texts.values()].filter((text) => text.trim());
}

/** The first request sets the task, so it always stays. The latest fill what room is left. */
function withinBudget([first, ...later]: string[], room: number): string[] {
  if (first === undefined) return [];

  const neededByLater = later.reduce((sum, text) => sum + text.length + WRAPPING, 0);
  const opening = shorten(first, Math.max(room / 2, room - neededByLater));
  const latest: string[] = [];
  let left = room - opening.length;

  for (const text of later.toReversed()) {
    if (text.length > left && left < SHORTEST_EXCERPT) break;
    const kept = shorten(text, left);
    latest.unshift(kept);
    left -= kept.length + WRAPPING;
  }
  return [opening, ...latest];
}

import { imagesOf, isUnfinished } from "../protocol/messages.ts";
import type { ModelContext } from "../protocol/model.ts";
import { plural } from "../support/text.ts";
import type { Request } from "./adapter.ts";
import type { Compat } from "./compat.ts";
import { type Concessions, imageKeysOf } from "./concessions.ts";
import { anyWording, detailOf, type Rejection, speaksOfOverflow } from "./failure.ts";

/** A request that the service has turned down. */
export interface Refused {
  rejection: Rejection;
  request: Request;
  /** As the caller gave it, before any concession. */
  context: ModelContext;
  concessions: Concessions;
  /** Those that held before the first try of this request. */
  settled: Concessions;
  startedAt: number;
}

export interface Remedy {
  change: Partial<Concessions>;
  /** A later remedy on the same topic replaces this one's notice. */
  topic: string;
  /** What the user is told was done, if anything. */
  outcome?: string;
  /** The model gets less than it was meant to. */
  isLoss?: boolean;
}

type Complaint = Refused & { said: string };

/** Local servers answer 500, and OpenRouter 404, to what a model cannot take. */
const REFUSING_STATUSES = [400, 404, 413, 415, 422, 500];

const STALE_REASONING = anyWording(
  /signature.{0,20}thinking/,
  /thinking.{0,80}be modified/,
  /encrypted[ _]content/,
  /thought[ _]signature/,
);
const UNWELCOME = anyWording(
  /unsupported|not (be )?support|n't support|only supported|deprecated/,
  /unknown|unrecognized|unexpected|extra|additional propert/,
  /not (permitted|allowed|available|enabled)|invalid|(must|should) be/,
);
const TOO_MANY_IMAGES = anyWording(
  /(too )?many[ -](images?|media)|too much media/,
  /(at most|up to|maximum( of)?|more than) \d+ image/,
  /(number of images|image count|images per)/,
);
const OUTPUT_LIMIT_FIELD = /max_?(completion_|output_?|new_)?tokens/i;
const STATED_LIMIT = /(?:less than or equal to|at most|<=|>|\[1,|between 1 and)\s*`?(\d{3,})/i;
const TOOL_INDEX = /(?:tools\[0\]\.)?(?:function_?declarations|tools)[.[](\d+)/i;
const SCHEMA_FAULT = /schema|parameters|grammar|function_?declarations|tools[.[]\d/i;
const NO_TOOLS = /not support (tools|tool[ _](use|call)|function call)|that support tool use/i;

/** Complaints that ask for something, with the dialect that supplies it. */
const DEMANDS: [RegExp, Compat][] = [
  [/(reasoning|thinking).{0,60}(mandatory|cannot be (disabled|turned off))/i, { mustThink: true }],
  [/thinking\.type\.disabled|only works in thinking mode/i, { mustThink: true }],
  [/thinking\.type\.enabled.*adaptive/i, { forceAdaptiveThinking: true }],
  [/missing a thought_signature/i, { requiresThoughtSignatures: true }],
  [
    /reasoning_content.{0,60}(missing|passed back)|missing.{0,10}reasoning_content/i,
    { requiresReasoningContentOnAssistantMessages: true },
  ],
];

/** The fields that a request can do without, each with the dialect that lacks it. */
const OPTIONS: [RegExp, Compat][] = [
  [/\bstore\b/, { supportsStore: false }],
  [/stream_options|include_usage/, { supportsUsageInStreaming: false }],
  [/max_tokens.*use.{0,3}max_completion_tokens/i, { maxTokensField: "max_completion_tokens" }],
  [/max_completion_tokens/, { maxTokensField: "max_tokens" }],
  [/max_output_tokens/, { supportsMaxOutputTokens: false }],
  [/prompt_cache_key/, { promptCacheKeyMode: "disabled" }],
  [/prompt_cache_retention|\bttl\b/, { supportsLongCacheRetention: false }],
  [/cache_control/, { supportsCacheControl: false }],
  [/eager_input_streaming/, { supportsEagerToolInputStreaming: false }],
  [/defer_loading|tool_reference/, { supportsToolSearch: false }],
  [/additional_tools/, { supportsAdditionalTools: false }],
  [/tool_stream/, { zaiToolStream: false }],
  [/\bdeveloper\b/, { supportsDeveloperRole: false }],
  [/temperature/, { supportsTemperature: false }],
  [/reasoning[. ]summar/, { supportsReasoningSummary: false }],
  [/messages\b.*\breasoning/, { supportsReasoningReplay: false }],
  [/effort|output_config/i, { supportsReasoningEffort: false }],
  [/adaptive/, { forceAdaptiveThinking: false }],
  [/thinking|reasoning|chat_template_kwargs/i, { supportsThinkingControl: false }],
];

/**
 * What to give up so that the request may pass. Each remedy gives up something more, so that trying
 * one after another comes to an end.
 */
export function remedyFor(refused: Refused): Remedy | undefined {
  const { status, body } = refused.rejection;
  if (!REFUSING_STATUSES.includes(status)) return undefined;

  const complaint = { ...refused, said: detailOf(body) };
  const forSize = lowerOutputLimit(complaint) ?? dropOlderImages(complaint);
  if (forSize || status === 413) return forSize;

  const forImage = dropBadImages(complaint);
  if (forImage || speaksOfOverflow(body)) return forImage;

  return (
    changeDialect(complaint, DEMANDS) ??
    dropReasoning(complaint) ??
    dropOption(complaint) ??
    limitTools(complaint) ??
    mendTools(complaint) ??
    dropUntriedImages(complaint)
  );
}

/**
 * Services tie signed reasoning to the account, and to the prompt, tools and messages that came
 * before it. Later requests leave out the same reasoning, so that what follows stays valid.
 */
function dropReasoning({ rejection, concessions, startedAt }: Complaint): Remedy | undefined {
  const staleUntil = startedAt - 1;
  if (!STALE_REASONING.test(rejection.body) || concessions.staleUntil === staleUntil) {
    return undefined;
  }
  return { topic: "reasoning", change: { staleUntil } };
}

function dropOption(complaint: Complaint): Remedy | undefined {
  const { said, rejection } = complaint;
  // A tool's own schema may well have a `store` or a `temperature`.
  const isAboutOption = UNWELCOME.test(said) && !/schema|\.parameters/i.test(said);
  if (!isAboutOption || STALE_REASONING.test(rejection.body)) return undefined;
  return changeDialect(complaint, OPTIONS);
}

function changeDialect(
  { said, concessions }: Complaint,
  dialects: [RegExp, Compat][],
): Remedy | undefined {
  const isUntried = (dialect: Compat): boolean =>
    Object.keys(dialect).every((name) => !(name in concessions.compat));
  const [, dialect] = dialects.find(([words, each]) => words.test(said) && isUntried(each)) ?? [];
  if (!dialect) return undefined;

  const setting = `"compat": ${JSON.stringify(dialect)}`;
  return {
    topic: setting,
    change: { compat: { ...concessions.compat, ...dialect } },
    outcome: `This session goes on with ${setting}; put that in models.json to keep it.`,
  };
}

function lowerOutputLimit({ said, request }: Complaint): Remedy | undefined {
  const maxTokens = Number(STATED_LIMIT.exec(said)?.[1]);
  if (!OUTPUT_LIMIT_FIELD.test(said) || !(maxTokens < request.maxTokens)) return undefined;

  const outcome = `This session asks for ${maxTokens}; set maxTokens in models.json to keep that.`;
  return { topic: "output limit", change: { maxTokens }, outcome };
}

/** Half of them at a time, so that the cached prefix changes seldom. */
function dropOlderImages(complaint: Complaint): Remedy | undefined {
  const { said, rejection, context, concessions } = complaint;
  const isTooManyBytes = rejection.status === 413 && !/token/i.test(said);
  if (!isTooManyBytes && !TOO_MANY_IMAGES.test(said)) return undefined;

  const sent = sentImages(context, concessions).flat();
  if (sent.length === 0) return undefined;
  if (sent.length === 1 && !outweighsText(context)) return undefined;

  const older = sent.slice(0, Math.max(1, Math.floor(sent.length / 2)));
  return withoutImages(complaint, [...concessions.absentImages, ...older]);
}

/** Whether the newest image takes more room than all the text. If not, compaction is the cure. */
function outweighsText({ messages }: ModelContext): boolean {
  const images = messages.flatMap((each) =>
    each.role === "assistant" ? [] : imagesOf(each.content),
  );
  const text = JSON.stringify(messages, (key, value) => (key === "data" ? undefined : value));
  return (images.at(-1)?.data.length ?? 0) > text.length;
}

/** Services seldom say which: so first the newest message's, then all but those, then all. */
function dropBadImages(complaint: Complaint): Remedy | undefined {
  const { said, context, concessions, settled } = complaint;
  if (!/image|vision|multi-?modal/i.test(said) || SCHEMA_FAULT.test(said)) return undefined;

  const byMessage = sentImages(context, settled);
  const newest = byMessage.at(-1) ?? [];
  const isAbsent = (key: string): boolean => concessions.absentImages.includes(key);
  const all = byMessage.flat();
  if (all.every(isAbsent)) return undefined;

  let suspects = all;
  if (!all.some(isAbsent)) suspects = newest;
  else if (newest.every(isAbsent)) suspects = byMessage.slice(0, -1).flat();
  return withoutImages(complaint, [...settled.absentImages, ...suspects]);
}

/** When a service gives no reason that we know, an image that no model has answered is the suspect. */
function dropUntriedImages(complaint: Complaint): Remedy | undefined {
  const { rejection, context, concessions } = complaint;
  if (rejection.status !== 400 && rejection.status !== 422) return undefined;

  const lastAnswer = context.messages.findLastIndex(
    (message) => message.role === "assistant" && !isUnfinished(message),
  );
  const messages = context.messages.slice(lastAnswer + 1);
  const untried = sentImages({ messages }, concessions).flat();
  if (untried.length === 0) return undefined;
  return withoutImages(complaint, [...concessions.absentImages, ...untried]);
}

/** The keys of the images that go out, for each message that has any. */
function sentImages({ messages }: ModelContext, { absentImages }: Concessions): string[][] {
  const absent = new Set(absentImages);
  const keys = messages.map((message) => imageKeysOf(message).filter((key) => !absent.has(key)));
  return keys.filter(({ length }) => length > 0);
}

function withoutImages({ settled }: Complaint, absentImages: string[]): Remedy {
  const count = plural(absentImages.length - settled.absentImages.length, "image");
  const outcome = `The conversation goes on without ${count}.`;
  return { topic: "images", change: { absentImages }, outcome, isLoss: true };
}

/** For a model that takes no tools, or only so many. */
function limitTools({ said, request, concessions }: Complaint): Remedy | undefined {
  const statedCount = /\btools\b.*(?:maximum|at most|more than)\D{0,30}(\d+)/i.exec(said)?.[1];
  const isAboutCount = statedCount !== undefined && !/tools[.[]\d/.test(said);
  if (!NO_TOOLS.test(said) && !isAboutCount) return undefined;

  const surplus = request.tools.slice(Number(statedCount ?? 0)).map(({ name }) => name);
  if (surplus.length === 0) return undefined;

  return {
    topic: "tools",
    change: { absentTools: [...concessions.absentTools, ...surplus] },
    outcome: `It goes on without ${plural(surplus.length, "tool")}: ${surplus.join(", ")}.`,
    isLoss: true,
  };
}

/** A tool is first declared in plainer terms, and left out only if that is refused too. */
function mendTools({ said, request, concessions }: Complaint): Remedy | undefined {
  if (!SCHEMA_FAULT.test(said)) return undefined;

  const { plainTools, absentTools } = concessions;
  const culprit = toolNamedIn(said, request);
  const suspects = culprit ? [culprit] : request.tools.map(({ name }) => name);
  const untried = suspects.filter((name) => !plainTools.includes(name));
  const topic = `tool ${culprit}`;

  if (untried.length > 0) {
    const outcome = `It gets a simpler schema for ${culprit ?? "each tool"}.`;
    return { topic, change: { plainTools: [...plainTools, ...untried] }, outcome };
  }
  if (!culprit) return undefined;

  const outcome = `It goes on without the tool ${culprit}.`;
  return { topic, change: { absentTools: [...absentTools, culprit] }, outcome, isLoss: true };
}

/** By its name in quotes, or by its place in the list. Google's list is inside another. */
function toolNamedIn(said: string, { tools }: Request): string | undefined {
  const quoted = /(?:function|tool) ['"`]([\w-]+)['"`]/i.exec(said)?.[1];
  const index = TOOL_INDEX.exec(said)?.[1];
  return (tools.find(({ name }) => name === quoted) ?? tools[Number(index)])?.name;
}

import { randomUUID } from "node:crypto";
import fs from "node:fs";
import { type ImageContent, imagesOf, textOf } from "../protocol/messages.ts";
import { errorText } from "../support/errors.ts";
import { resolvePath } from "../support/paths.ts";
import { attachmentText, type Mention, mentionsIn } from "../tools/mentions.ts";
import { createReadTool } from "../tools/read.ts";
import type { Parts } from "./parts.ts";
import { tokensToCharacters } from "./tokens.ts";

type AttachParts = Parts<"cwd" | "hooks" | "toolbox" | "settings" | "choice" | "events">;

interface Attached {
  text: string;
  images: ImageContent[];
}

/** The files of one prompt may fill this share of the model's window. */
const WINDOW_SHARE = 1 / 3;
const MOST_FILES = 20;

function isFile(file: string): boolean {
  try {
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}

/**
 * The files that a prompt names with `@`, each as `read` would give it and under the same rules.
 * One that cannot be attached stays a name, and the user is told why.
 */
export async function attachMentions(parts: AttachParts, prompt: string): Promise<Attached> {
  const { cwd, choice } = parts;
  const room = tokensToCharacters(choice.requireModel().contextWindow * WINDOW_SHARE);
  const mentions = mentionsIn(prompt).filter(({ path }) => isFile(resolvePath(cwd, path)));
  if (mentions.length > MOST_FILES) warn(parts, `Only the first ${MOST_FILES} files are attached.`);

  const all: Attached = { text: "", images: [] };
  for (const mention of mentions.slice(0, MOST_FILES)) {
    try {
      const { text, images } = await attach(parts, mention, room - all.text.length);
      all.text += text;
      all.images.push(...images);
    } catch (error) {
      warn(parts, `${mention.typed} is not attached. ${errorText(error)}`);
    }
  }
  return all;
}

async function attach(parts: AttachParts, mention: Mention, room: number): Promise<Attached> {
  const { cwd, toolbox, settings } = parts;
  const { path, from = 1, to } = mention;
  const file = resolvePath(cwd, path);
  await requirePermission(parts, file);

  const read = createReadTool(cwd, { autoResizeImages: settings.current.images.autoResize });
  const limit = to === undefined ? undefined : to - from + 1;
  const input = { path: file, offset: from, limit };
  const { content, details } = await read.execute("", input, undefined, undefined, undefined);

  const range = details?.lines;
  const lines = range && `${range.from}-${range.to} of ${range.total}`;
  const text = attachmentText({ name: path, lines }, textOf(content, "\n"));
  if (text.length > room) {
    throw new Error(`It would crowd the model's window. Name some lines, as in @${path}:1-100.`);
  }

  if (details?.truncation) warn(parts, `${mention.typed} is long. Lines ${lines} are attached.`);
  toolbox.seen.note(file);
  return { text, images: imagesOf(content) };
}

async function requirePermission({ hooks }: AttachParts, file: string): Promise<void> {
  const gate = {
    type: "tool_gate" as const,
    toolCallId: `mention-${randomUUID()}`,
    toolName: "read",
    input: { path: file },
    isReadOnly: true,
    effects: { reads: [file] },
  };
  // A refusal's own reason is worded for the model.
  for await (const { block } of hooks.results(gate)) {
    if (block) throw new Error("Reading it is not permitted: see /permissions.");
  }
}

function warn({ events }: AttachParts, message: string): void {
  events.emit({ type: "notice", level: "warning", message });
}

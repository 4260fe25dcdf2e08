import { codeBlocksOf } from "../../../components/markdown/split.ts";
import { muted } from "../../../components/theme.ts";
import { plural } from "../../../support/text.ts";
import { displayable, oneLine, truncateToWidth } from "../../../terminal/text.ts";
import type { Connection } from "../connection.ts";
import type { Display } from "../screen/display.ts";
import type { Feedback } from "../screen/feedback.ts";
import type { Questions } from "../screen/questions.ts";
import type { Commands } from "./command.ts";

interface CopyParts {
  connection: Connection;
  display: Display;
  questions: Questions;
  feedback: Feedback;
}

interface Copyable {
  name: string;
  text: string;
  language?: string;
}

export const WHOLE_REPLY = "all";
const PREVIEW_ROWS = 8;

function blocksIn(reply: string): Copyable[] {
  return codeBlocksOf(reply).map(({ language, lines }, index) => ({
    name: `code block ${index + 1}`,
    text: lines.join("\n"),
    language,
  }));
}

function previewOf({ text }: Copyable, width: number): string[] {
  const lines = text.split("\n", PREVIEW_ROWS);
  return lines.map((line) => muted(truncateToWidth(displayable(line), width)));
}

function pickPart(questions: Questions, offered: Copyable[]): Promise<Copyable | undefined> {
  const choices = offered.map((value) => {
    const size = plural(value.text.split("\n").length, "line");
    const detail = oneLine([value.language, size].filter(Boolean).join(" · "));
    return { value, label: value.name, detail };
  });
  return questions.pick({ title: "Copy", choices: () => choices, preview: previewOf });
}

async function wantedPart(
  questions: Questions,
  reply: string,
  typed: string,
): Promise<Copyable | undefined> {
  const whole = { name: "the last reply", text: reply };
  if (typed === WHOLE_REPLY) return whole;

  const blocks = blocksIn(reply);
  if (!typed) return blocks.length === 0 ? whole : pickPart(questions, [whole, ...blocks]);

  const numbered = blocks[Number(typed) - 1];
  if (numbered) return numbered;
  const count = plural(blocks.length, "code block");
  throw new Error(`The last reply has ${count}. Give /copy a block's number, "all", or nothing.`);
}

async function copyFromReply(parts: CopyParts, typed: string): Promise<void> {
  const { connection, display, questions, feedback } = parts;
  const { text } = await connection.operate("get_last_assistant_text", {});
  if (!text) return feedback.flash("There is no reply to copy yet.");

  const part = await wantedPart(questions, text, typed.trim());
  if (!part) return;
  await display.copy(part.text);
  feedback.flash(`Copied ${part.name}.`);
}

export function copyCommands(parts: CopyParts): Commands {
  return {
    copy: {
      description: "Copy the last reply, or one of its code blocks",
      argumentHint: "[number|all]",
      run: (typed) => copyFromReply(parts, typed),
    },
  };
}

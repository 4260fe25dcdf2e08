import { abbreviateHome } from "../../../support/paths.ts";
import { oneLine } from "../../../terminal/text.ts";
import { asTyped } from "../../../tools/mentions.ts";
import type { Connection } from "../connection.ts";
import type { Composer } from "../input/composer.ts";
import type { Display } from "../screen/display.ts";
import type { Feedback } from "../screen/feedback.ts";
import type { Questions } from "../screen/questions.ts";
import { type Commands, pathIn } from "./command.ts";
import { showPairs } from "./pairs.tsx";
import { sessionFacts } from "./session-facts.ts";

interface SessionParts {
  connection: Connection;
  display: Display;
  questions: Questions;
  feedback: Feedback;
  composer: Composer;
}

/** What is carried over from the branch that the user leaves. */
interface SummaryWish {
  summarize: boolean;
  customInstructions: string;
}

const NO_SUMMARY: SummaryWish = { summarize: false, customInstructions: "" };
const SUMMARY_OPTIONS = {
  none: "No summary",
  plain: "Summarize the branch that I leave",
  guided: "Summarize it, with my instructions",
};

async function resume({ connection, questions }: SessionParts): Promise<void> {
  const { session } = connection;
  const place = { cwd: session.cwd, sessionDir: session.sessionManager.getCustomSessionDir() };
  const { pickSession } = await import("../pickers/resume.ts");
  const sessionPath = await pickSession(questions, place, session);

  if (!sessionPath || sessionPath === session.sessionFile) return;
  await connection.operate("switch_session", { sessionPath });
}

async function rename({ connection, questions }: SessionParts, typed: string): Promise<void> {
  const { sessionName } = connection.session;
  const name = typed || (await questions.input("Session name", "", { value: sessionName }));
  if (name) await connection.operate("set_session_name", { name });
}

async function describe({ connection, display }: SessionParts): Promise<void> {
  const stats = await connection.operate("get_session_stats", {});
  showPairs(display, "Session", sessionFacts(connection.session.sessionName, stats));
}

/** Gives nothing when the user backs out. */
async function askAboutSummary(questions: Questions): Promise<SummaryWish | undefined> {
  const choice = await questions.select("Carry anything over?", Object.values(SUMMARY_OPTIONS));
  if (!choice) return undefined;
  if (choice === SUMMARY_OPTIONS.none) return NO_SUMMARY;
  if (choice === SUMMARY_OPTIONS.plain) return { summarize: true, customInstructions: "" };

  const customInstructions = await questions.editor("What should the summary keep?");
  if (customInstructions === undefined) return undefined;
  return { summarize: true, customInstructions };
}

async function moveInTree(parts: SessionParts): Promise<void> {
  const { connection, display, questions, feedback, composer } = parts;
  const copyEntry = async (text: string): Promise<void> => {
    await display.copy(text);
    feedback.flash("Copied.");
  };

  const { pickEntry } = await import("../pickers/tree.ts");
  const entryId = await pickEntry({ connection, display, questions, copy: copyEntry });
  if (!entryId) return;

  const isLeaf = entryId === connection.session.sessionManager.getLeafId();
  const skipsQuestion = isLeaf || connection.settings.branchSummary.skipPrompt;
  const wish = skipsQuestion ? NO_SUMMARY : await askAboutSummary(questions);
  if (!wish) return;

  const { editorText } = await connection.operate("navigate_tree", { entryId, ...wish });
  if (editorText) composer.restore(editorText);
}

async function fork({ connection, questions, composer }: SessionParts): Promise<void> {
  const { messages } = await connection.operate("get_fork_messages", {});
  const choices = messages.map(({ entryId, text }) => ({
    value: entryId,
    label: oneLine(asTyped(text)),
  }));
  const entryId = await questions.pick({
    title: "Start a new session just before",
    choices: () => choices,
    initial: (id) => id === messages.at(-1)?.entryId,
    search: true,
    empty: "No prompts yet.",
  });
  if (!entryId) return;

  const { text } = await connection.operate("fork", { entryId });
  if (text) composer.restore(text);
}

async function clone({ connection, display }: SessionParts): Promise<void> {
  const { cancelled } = await connection.operate("clone", {});
  if (!cancelled) display.note("This is a copy. /resume has the original.");
}

async function compact({ connection, display }: SessionParts, focus: string): Promise<void> {
  if (!connection.session.isIdle) display.note("Compaction starts when the agent has finished.");
  await connection.operate("compact", { customInstructions: focus || undefined });
}

async function importFile({ connection, questions }: SessionParts, typed: string): Promise<void> {
  const sessionPath = pathIn(typed);
  if (!sessionPath) throw new Error("Name the file, as in /import session.jsonl");

  const isSure = await questions.confirm(`Leave this session for ${sessionPath}?`);
  if (isSure) await connection.operate("import_session", { sessionPath });
}

async function exportFile({ connection, display }: SessionParts, typed: string): Promise<void> {
  const outputPath = pathIn(typed);
  const operation = outputPath.endsWith(".jsonl") ? "export_jsonl" : "export_html";
  const { path } = await connection.operate(operation, { outputPath });
  display.note(`Exported to ${abbreviateHome(path)}`);
}

export function sessionCommands(parts: SessionParts): Commands {
  return {
    new: {
      description: "Start a new session",
      run: () => parts.connection.operate("new_session", {}),
    },
    clear: {
      description: "The same as /new",
      givesWay: true,
      run: () => parts.connection.operate("new_session", {}),
    },
    resume: {
      description: "Go on with another session",
      run: () => resume(parts),
    },
    name: {
      description: "Name this session",
      argumentHint: "[name]",
      run: (typed) => rename(parts, typed),
    },
    session: {
      description: "Show this session's file, tokens and cost",
      run: () => describe(parts),
    },
    tree: {
      description: "Go to any earlier point",
      run: () => moveInTree(parts),
    },
    fork: {
      description: "Start a new session from an earlier prompt",
      run: () => fork(parts),
    },
    clone: {
      description: "Go on in a copy of this session",
      run: () => clone(parts),
    },
    compact: {
      description: "Summarize older messages to free the context",
      argumentHint: "[focus]",
      run: (focus) => compact(parts, focus),
    },
    import: {
      description: "Go on in a copy of a session file",
      argumentHint: "<file>",
      run: (typed) => importFile(parts, typed),
    },
    export: {
      description: "Save this session as HTML or .jsonl",
      argumentHint: "[file]",
      run: (typed) => exportFile(parts, typed),
    },
  };
}

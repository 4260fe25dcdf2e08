import { abbreviateHome } from "../../../support/paths.ts";
import { formatTokens, plural } from "../../../support/text.ts";
import { oneLine } from "../../../terminal/text.ts";
import type { App } from "../app.ts";
import { type Commands, pathIn } from "./command.ts";
import { showPairs } from "./pairs.tsx";

const SUMMARIES = [
  "No summary",
  "Summarize the branch that I leave",
  "Summarize it, with my instructions",
];

async function copy({ display }: App, text: string): Promise<void> {
  await (await import("../../../terminal/clipboard.ts")).copyToClipboard(text, (data) =>
    display.terminal.write(data),
  );
}

async function resume(app: App): Promise<void> {
  const { session } = app;
  const place = { cwd: session.cwd, sessionDir: session.sessionManager.getCustomSessionDir() };
  const sessionPath = await (await import("../pickers/resume.ts")).pickSession(
    app.questions,
    place,
    session,
  );
  if (sessionPath && sessionPath !== session.sessionFile)
    await app.operate("switch_session", { sessionPath });
}

async function moveInTree(app: App): Promise<void> {
  const { session, questions, composer } = app;
  const entryId = await (await import("../pickers/tree.ts")).pickEntry(app, (text) =>
    copy(app, text),
  );
  if (!entryId) return;
  const isLeaf = entryId === session.sessionManager.getLeafId();
  const choice =
    isLeaf || app.settings.branchSummary.skipPrompt
      ? SUMMARIES[0]
      : await questions.select("Carry anything over?", SUMMARIES);
  const customInstructions =
    choice === SUMMARIES[2] ? await questions.editor("What should the summary keep?") : "";
  if (!choice || customInstructions === undefined) return;
  const { editorText } = await app.operate("navigate_tree", {
    entryId,
    summarize: choice !== SUMMARIES[0],
    customInstructions,
  });
  if (editorText) composer.restore(editorText);
}

async function fork(app: App): Promise<void> {
  const { messages } = await app.operate("get_fork_messages", {});
  const entryId = await app.questions.pick({
    ...{ title: "Start a new session just before", search: true, empty: "No prompts yet." },
    choices: () => messages.map(({ entryId: value, text }) => ({ value, label: oneLine(text) })),
    initial: (id) => id === messages.at(-1)?.entryId,
  });
  const { text } = entryId ? await app.operate("fork", { entryId }) : { text: undefined };
  if (text) app.composer.restore(text);
}

async function describe(app: App): Promise<void> {
  const {
    tokens,
    cost,
    contextUsage: context,
    ...stats
  } = await app.operate("get_session_stats", {});
  const { input, output, cacheRead, cacheWrite } = tokens;
  const amounts = Object.entries({
    in: input,
    out: output,
    "read from cache": cacheRead,
    "written to cache": cacheWrite,
  });
  showPairs(app, "Session", [
    ["Name", app.session.sessionName ?? "none; /name gives it one"],
    ["Id", stats.sessionId],
    ["File", stats.sessionFile ? abbreviateHome(stats.sessionFile) : "not saved"],
    [
      "Messages",
      `${plural(stats.userMessages, "prompt")}, ${stats.assistantMessages} from the model, ${plural(stats.toolCalls, "tool call")}`,
    ],
    ["Tokens", amounts.map(([kind, count]) => `${formatTokens(count)} ${kind}`).join(", ")],
    [
      "Context",
      context
        ? `${context.tokens === null ? "?" : formatTokens(context.tokens)} of ${formatTokens(context.contextWindow)}`
        : "no model",
    ],
    ["Cost", `$${cost.toFixed(4)}`],
  ]);
}

export const sessionCommands: Commands = {
  new: { description: "Start a new session", run: (app) => app.operate("new_session", {}) },
  resume: { description: "Go on with another session", run: resume },
  name: {
    description: "Name this session",
    argumentHint: "[name]",
    async run(app, typed) {
      const name =
        typed ||
        (await app.questions.input("Session name", "", { value: app.session.sessionName }));
      if (name) await app.operate("set_session_name", { name });
    },
  },
  session: { description: "Show this session's file, tokens and cost", run: describe },
  tree: { description: "Go to any earlier point", run: moveInTree },
  fork: { description: "Start a new session from an earlier prompt", run: fork },
  clone: {
    description: "Go on in a copy of this session",
    run: async (app) =>
      (await app.operate("clone", {})).cancelled ||
      app.display.note("This is a copy. /resume has the original."),
  },
  compact: {
    description: "Summarize older messages to free the context",
    argumentHint: "[focus]",
    run(app, customInstructions) {
      if (!app.session.isIdle) app.display.note("Compaction starts when the agent has finished.");
      return app.operate("compact", { customInstructions: customInstructions || undefined });
    },
  },
  import: {
    description: "Go on in a copy of a session file",
    argumentHint: "<file>",
    async run(app, argument) {
      const sessionPath = pathIn(argument);
      if (!sessionPath) throw new Error("Name the file, as in /import session.jsonl");
      if (await app.questions.confirm(`Leave this session for ${sessionPath}?`))
        await app.operate("import_session", { sessionPath });
    },
  },
  export: {
    description: "Save this session as HTML or .jsonl",
    argumentHint: "[file]",
    async run(app, argument) {
      const outputPath = pathIn(argument);
      const { path } = await app.operate(
        outputPath.endsWith(".jsonl") ? "export_jsonl" : "export_html",
        {
          outputPath,
        },
      );
      app.display.note(`Exported to ${abbreviateHome(path)}`);
    },
  },
  copy: {
    description: "Copy the last reply",
    async run(app) {
      const { text } = await app.operate("get_last_assistant_text", {});
      if (text) await copy(app, text);
      app.flash(text ? "Copied the last reply." : "There is no reply to copy yet.");
    },
  },
};

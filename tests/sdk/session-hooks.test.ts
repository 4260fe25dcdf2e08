// The hooks around runs: what each tells an extension, and what comes of a handler's answer.
import path from "node:path";
import { describe, expect, test } from "vitest";
import { ofType, saidBy } from "../session/helpers.js";
import { entryIds, startHost, startWithHook } from "./hosting.js";

/** Two prompts and their answers, of which a compaction would keep only the last answer. */
async function afterTwoPrompts(hook, setUp) {
  const settings = { compaction: { keepRecentTokens: 1 } };
  const started = await startWithHook(hook, { script: ["A", "B", "SUMMARY"], settings, ...setUp });
  await started.session.prompt("first");
  await started.session.prompt("second");
  return started;
}

describe("starting and ending", () => {
  test.each([
    ["yes", true],
    ["no", false],
  ])("project_trust can answer %s, and have it remembered", async (trusted, isTrusted) => {
    // Only extensions in files are asked, and only the user's own.
    const decider = `export default (pi) => pi.on("project_trust", (event, ctx) => {
      if (event.cwd === ctx.cwd) return { trusted: "${trusted}", remember: true };
    });`;
    const { box, session } = await startHost({
      files: { "~/extensions/decider.js": decider, ".pi/SYSTEM.md": "The project's prompt" },
      settings: { defaultProjectTrust: isTrusted ? "never" : "always" },
    });

    expect(session.settingsManager.isProjectTrusted()).toBe(isTrusted);
    expect(session.systemPrompt.includes("The project's prompt")).toBe(isTrusted);
    expect(JSON.parse(box.read("~/trust.json"))).toEqual({ [box.cwd]: isTrusted });
  });

  test("resources_discover adds skills, templates and themes, also after a reload", async () => {
    const { box, session, heard } = await startWithHook("resources_discover", {
      files: {
        "more/tidy/SKILL.md": "---\nname: tidy\ndescription: Tidies up.\n---\nTidy.",
        "more/greet.md": "Greet $1",
        "more/dusk.json": { name: "dusk", colors: {} },
      },
      handler: ({ cwd }) => ({
        skillPaths: [path.join(cwd, "more/tidy")],
        promptPaths: [path.join(cwd, "more/greet.md")],
        themePaths: [path.join(cwd, "more/dusk.json")],
      }),
    });
    await session.reload();
    await session.prompt("/greet Ada");

    expect(heard).toMatchObject([
      { cwd: box.cwd, reason: "startup" },
      { cwd: box.cwd, reason: "reload" },
    ]);
    expect(saidBy("user", box.sent())).toEqual(["Greet Ada"]);
    expect(box.sent()[0].content).toContain("Tidies up.");
    expect(session.resourceLoader.getThemes().themes).toMatchObject([
      { path: box.locate("more/dusk.json") },
    ]);
  });

  /** Goes through every way to replace a session. Returns the files of the three sessions. */
  async function reloadAndReplace(host) {
    const first = host.session.sessionFile;
    await host.session.prompt("go");
    await host.session.reload();

    await host.newSession();
    const fresh = host.session.sessionFile;

    await host.switchSession(first);
    await host.clone();
    const forked = host.session.sessionFile;

    await host.dispose();
    return { first, fresh, forked };
  }

  test("session_start says why, and which session came before", async () => {
    const { host, heard } = await startWithHook("session_start");
    const { first, fresh } = await reloadAndReplace(host);

    expect(heard).toMatchObject([
      { reason: "startup" },
      { reason: "reload" },
      { reason: "new", previousSessionFile: first },
      { reason: "resume", previousSessionFile: fresh },
      { reason: "fork", previousSessionFile: first },
    ]);
  });

  test("session_shutdown says why, and which session comes next", async () => {
    const { host, heard } = await startWithHook("session_shutdown");
    const { first, fresh, forked } = await reloadAndReplace(host);

    expect(heard).toMatchObject([
      { reason: "reload" },
      { reason: "new", targetSessionFile: fresh },
      { reason: "resume", targetSessionFile: first },
      { reason: "fork", targetSessionFile: forked },
      { reason: "quit" },
    ]);
  });

  test("session_before_switch says whether the session is new or resumed", async () => {
    const { host, heard } = await startWithHook("session_before_switch");
    const { first } = await reloadAndReplace(host);

    expect(heard).toEqual([
      { type: "session_before_switch", reason: "new" },
      { type: "session_before_switch", reason: "resume", targetSessionFile: first },
    ]);
  });

  test("session_before_fork names the entry, and the side of it", async () => {
    const { host, session, heard } = await afterTwoPrompts("session_before_fork");
    const leafId = session.sessionManager.getLeafId();
    const promptId = entryIds("user", session)[1];
    await host.clone();
    const outcome = await host.fork(promptId);

    expect(heard).toMatchObject([
      { entryId: leafId, position: "at" },
      { entryId: promptId, position: "before" },
    ]);
    expect(outcome).toEqual({ cancelled: false, selectedText: "second" });
    expect(saidBy("user", host.session.messages)).toEqual(["first"]);
  });

  test.each([
    ["newSession", "session_before_switch", () => undefined],
    ["switchSession", "session_before_switch", (session) => session.exportToJsonl("other.jsonl")],
    ["importFromJsonl", "session_before_switch", (session) => session.exportToJsonl("other.jsonl")],
    ["fork", "session_before_fork", (session) => entryIds("user", session)[0]],
    ["clone", "session_before_fork", () => undefined],
  ])("%s, cancelled in %s, leaves the session as it was", async (method, hook, argumentFor) => {
    const lifeCycle = [];
    function extension(pi) {
      pi.on(hook, () => ({ cancel: true }));
      pi.on("session_start", ({ type }) => void lifeCycle.push(type));
      pi.on("session_shutdown", ({ type }) => void lifeCycle.push(type));
      pi.registerCommand("name", { handler: (name) => pi.setSessionName(name) });
    }
    const { box, host, session, events } = await startHost({ extension });
    await session.prompt("first");
    const stored = box.read(session.sessionFile);

    expect(await host[method](argumentFor(session))).toEqual({ cancelled: true });
    expect(host.session).toBe(session);
    expect(lifeCycle).toEqual(["session_start"]);
    expect(box.sessionFiles()).toEqual([session.sessionFile]);
    expect(box.read(session.sessionFile)).toBe(stored);

    await session.prompt("/name still here");
    await session.prompt("second");
    expect(session.sessionName).toBe("still here");
    expect(saidBy("user", box.sent())).toEqual(["first", "second"]);
    expect(ofType(events, "agent_settled")).toHaveLength(2);
  });
});

describe("compaction", () => {
  test("session_before_compact sees what would go, and can supply the summary", async () => {
    const { box, session, heard } = await afterTwoPrompts("session_before_compact", {
      handler: ({ preparation: { firstKeptEntryId, tokensBefore } }) => ({
        compaction: { summary: "OUR OWN", firstKeptEntryId, tokensBefore, details: { by: "us" } },
      }),
    });
    const branchEntries = session.sessionManager.getBranch();
    await session.compact("Keep names");

    expect(heard).toMatchObject([
      {
        reason: "manual",
        willRetry: false,
        customInstructions: "Keep names",
        branchEntries,
        preparation: { firstKeptEntryId: entryIds("assistant", session)[1], isSplitTurn: true },
        signal: expect.any(AbortSignal),
      },
    ]);
    expect(saidBy("user", heard[0].preparation.messagesToSummarize)).toEqual(["first"]);
    expect(box.model.requests).toHaveLength(2);
    expect(session.sessionManager.getLeafEntry()).toMatchObject({
      type: "compaction",
      summary: "OUR OWN",
      details: { by: "us" },
      fromHook: true,
    });
  });

  test("session_before_compact can cancel", async () => {
    const { session, events } = await afterTwoPrompts("session_before_compact", {
      handler: () => ({ cancel: true }),
    });

    await expect(session.compact()).rejects.toThrow("An extension cancelled the compaction.");
    expect(ofType(events, "compaction_end")).toMatchObject([{ aborted: true }]);
    expect(saidBy("user", session.messages)).toEqual(["first", "second"]);
  });

  test("session_compact has the new entry, and says that the request is tried again", async () => {
    const overflow = { status: 400, error: "This model's maximum context length is exceeded" };
    const { session, heard } = await afterTwoPrompts("session_compact", {
      script: ["A", overflow, "SUMMARY", "B"],
    });

    const [compactionEntry] = ofType(session.sessionManager.getBranch(), "compaction");
    expect(compactionEntry.summary).toContain("SUMMARY");
    expect(heard).toMatchObject([
      { reason: "overflow", willRetry: true, compactionEntry, fromExtension: false },
    ]);
  });

  test("session_compact_failed has the reason", async () => {
    const { session, heard } = await afterTwoPrompts("session_compact_failed", {
      script: ["A", "B", { status: 400, error: "Refused" }],
    });

    await expect(session.compact()).rejects.toThrow("Refused");
    expect(heard).toMatchObject([
      {
        reason: "manual",
        willRetry: false,
        aborted: false,
        errorMessage: expect.stringContaining("Refused"),
      },
    ]);
  });
});

describe("the tree", () => {
  test("session_before_tree sees the move, and can supply the summary and a label", async () => {
    const { box, session, heard } = await afterTwoPrompts("session_before_tree", {
      handler: () => ({ summary: { summary: "OUR OWN" }, label: "detour" }),
    });
    const [targetId, oldLeafId] = entryIds("assistant", session);
    const entriesToSummarize = session.sessionManager.getBranch().slice(-2);
    const { summaryEntry } = await session.navigateTree(targetId, { summarize: true });

    expect(heard).toMatchObject([
      {
        preparation: {
          targetId,
          newLeafId: targetId,
          oldLeafId,
          commonAncestorId: targetId,
          entriesToSummarize,
          userWantsSummary: true,
        },
        signal: expect.any(AbortSignal),
      },
    ]);
    expect(box.model.requests).toHaveLength(2);
    expect(summaryEntry).toMatchObject({ summary: "OUR OWN", parentId: targetId, fromHook: true });
    expect(session.sessionManager.getLabel(summaryEntry.id)).toBe("detour");
  });

  test("session_before_tree can cancel", async () => {
    const { session } = await afterTwoPrompts("session_before_tree", {
      handler: () => ({ cancel: true }),
    });

    expect(await session.navigateTree(entryIds("user", session)[1])).toEqual({ cancelled: true });
    expect(saidBy("user", session.messages)).toEqual(["first", "second"]);
  });

  test("session_tree names both leaves and the summary", async () => {
    const { session, heard } = await afterTwoPrompts("session_tree");
    const [targetId, oldLeafId] = entryIds("assistant", session);
    const { summaryEntry } = await session.navigateTree(targetId, { summarize: true });

    expect(summaryEntry.summary).toContain("SUMMARY");
    expect(heard).toMatchObject([
      { oldLeafId, newLeafId: summaryEntry.id, summaryEntry, fromExtension: false },
    ]);
  });
});

describe("the user's choices", () => {
  test("session_info_changed has the new name", async () => {
    const { session, heard } = await startWithHook("session_info_changed");
    session.setSessionName("Plans");

    await expect.poll(() => heard).toEqual([{ type: "session_info_changed", name: "Plans" }]);
  });

  test("model_select has both models, and how the choice was made", async () => {
    const { session, heard } = await startWithHook("model_select");
    await session.setModel(session.modelRuntime.getModel("local", "two"));
    await session.cycleModel();

    expect(heard).toMatchObject([
      { model: { id: "two" }, previousModel: { id: "one" }, source: "set" },
      { model: { id: "one" }, previousModel: { id: "two" }, source: "cycle" },
    ]);
  });

  test("thinking_level_select comes only when the level in force changes", async () => {
    const { session, heard } = await startWithHook("thinking_level_select", {
      settings: { defaultThinkingLevel: "low" },
    });
    session.setThinkingLevel("high");
    session.setThinkingLevel("high");
    await session.setModel(session.modelRuntime.getModel("local", "two"));

    expect(heard).toMatchObject([
      { level: "high", previousLevel: "low" },
      { level: "off", previousLevel: "high" },
    ]);
  });

  test("user_bash can supply the result, so that nothing runs", async () => {
    const result = { output: "made up", exitCode: 3, cancelled: false, truncated: false };
    const { box, session, heard } = await startWithHook("user_bash", {
      handler: () => ({ result }),
    });

    const options = { excludeFromContext: true };
    expect(await session.executeBash("touch made", undefined, options)).toEqual(result);
    expect(heard).toEqual([{ type: "user_bash", command: "touch made", cwd: box.cwd, ...options }]);
    expect(box.exists("made")).toBe(false);
    expect(session.messages).toMatchObject([{ role: "bashExecution", ...result, ...options }]);
  });

  test("user_bash can supply another way to run the command", async () => {
    const operations = {
      async exec(command, _cwd, { onData }) {
        onData(Buffer.from(`elsewhere: ${command}`));
        return { exitCode: 0 };
      },
    };
    const { session } = await startWithHook("user_bash", { handler: () => ({ operations }) });

    expect(await session.executeBash("ls")).toMatchObject({ output: "elsewhere: ls", exitCode: 0 });
  });

  test("user_bash stops the command when its handler throws", async () => {
    const { box, session } = await startWithHook("user_bash", {
      handler: () => Promise.reject(new Error("Broken check")),
    });

    await expect(session.executeBash("touch made")).rejects.toThrow("Broken check");
    expect(box.exists("made")).toBe(false);
  });

  // A known fault: both hooks are declared, and nothing sends them. Drop `fails` once it does.
  test.each(["ui_prompt_start", "ui_prompt_end"])("%s tells of a dialog", async (hook) => {
    const heard = [];
    function extension(pi) {
      pi.on(hook, (event) => void heard.push(event));
      pi.registerCommand("ask", { handler: (_args, ctx) => ctx.ui.confirm("Sure?", "Really.") });
    }
    const uiContext = { confirm: async () => true };
    const { session } = await startHost({ extension, bindings: { mode: "rpc", uiContext } });
    await session.prompt("/ask");

    expect(heard).toEqual([{ type: hook, reason: "ui_prompt", kind: "confirm", title: "Sure?" }]);
  });
});

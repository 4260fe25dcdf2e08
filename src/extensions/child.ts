// A sub-agent's session. It has no extensions of its own: its parent's judge and record its calls.
import path from "node:path";
import type { AgentSessionEvent } from "../protocol/events.ts";
import type { Usage } from "../protocol/messages.ts";
import type { Model, ThinkingLevel } from "../protocol/model.ts";
import type { ToolContext } from "../protocol/tool.ts";
import { NO_DIALOGS } from "../protocol/ui.ts";
import { AgentSession } from "../session/agent-session.ts";
import type { SessionExtensions } from "../session/bindings.ts";
import type { Caller, HookEvent, HookResult, HookType } from "../session/hooks.ts";
import { SessionManager } from "../session/log/manager.ts";
import type { SessionResources } from "../session/resources.ts";
import { ChildQuestions } from "./child-questions.ts";
import type { ExtensionContext } from "./context.ts";
import type { ExtensionLink } from "./link.ts";

export interface ChildOptions {
  name: string;
  /** The call that it works for. */
  toolCallId: string;
  /** Added to the parent's system prompt. */
  instructions: string;
  /** Names among the parent's tools. */
  tools: string[];
  /** More of them, which it is not offered, but which its scripts may call. */
  scriptTools?: string[];
  cwd?: string;
  model?: Model;
  thinkingLevel?: ThinkingLevel;
}

interface Family {
  parent: AgentSession;
  link: ExtensionLink;
  createContext(session: AgentSession, link: ExtensionLink): ToolContext;
}

/** The parent's extensions, whose handlers can be given another context. */
interface Runner extends SessionExtensions {
  readonly context: Pick<ExtensionContext, "ui" | "ask">;
  results<Event extends HookEvent>(
    event: Event,
    context?: object,
  ): AsyncIterable<HookResult<Event["type"]>>;
}

/** The others tell of a conversation, and extensions take it for the parent's. */
const FORWARDED = new Set<HookType>([
  "tool_call",
  "tool_gate",
  "tool_run",
  "tool_result",
  "turn_gate",
  "before_provider_headers",
  "before_provider_request",
  "after_provider_response",
  "provider_stream_event",
]);

/** These reach them under names of their own. */
const RENAMED = new Map<HookType, HookType>([
  ["before_agent_start", "sub_agent_start"],
  ["agent_settled", "sub_agent_settled"],
]);

export async function spawnChild(family: Family, options: ChildOptions): Promise<AgentSession> {
  const { parent, link } = family;
  const { name, toolCallId, tools, scriptTools = [], cwd = parent.cwd } = options;
  const caller = {
    agent: name,
    agentCallId: toolCallId,
    cwd: cwd === parent.cwd ? undefined : cwd,
  };
  await requireBudget(parent, caller);

  const definitions = [...tools, ...scriptTools].flatMap((tool) => parent.toolbox.find(tool) ?? []);
  const child = new AgentSession({
    agentDir: parent.agentDir,
    settingsManager: parent.settingsManager,
    modelRuntime: parent.modelRuntime,
    resourceLoader: resourcesWith(parent.resourceLoader, options.instructions),
    sessionManager: newLog(parent.sessionManager, cwd),
    inherited: parent.inheritanceFor(cwd),
    model: options.model ?? parent.model,
    thinkingLevel: options.thinkingLevel ?? parent.wantedThinkingLevel,
    scopedModels: [],
    tools: definitions.map((tool) => tool.name),
    customTools: definitions.filter((tool) => !parent.toolbox.isCore(tool)),
    connectExtensions: (own) => new ParentsExtensions(family, own, caller),
  });

  child.toolbox.setActive(tools);
  child.onClose(link.scope.add(() => child.dispose()));
  // In the parent's sandbox they would last as long as the parent.
  child.onClose(() => void child.backgroundJobs.stopAll());
  child.subscribe((event) => chargeParent(parent, child, name, event));
  child.frontEnd.bindings = bindingsOf(parent, new ChildQuestions(parent, child, name));
  return child;
}

/** A run's first request passes no gate, and a child's is not the first of the parent's run. */
async function requireBudget(parent: AgentSession, caller: Caller): Promise<void> {
  const event = { type: "turn_gate" as const, turnsTaken: 0, ...caller };
  for await (const { stop } of parent.extensionRunner.results(event)) {
    if (stop) throw new Error(stop);
  }
}

/** In a folder below the parent's, where no list of sessions looks. */
function newLog(parents: SessionManager, cwd: string): SessionManager {
  const parentSession = parents.getSessionFile();
  if (!parentSession) return SessionManager.inMemory(cwd);

  const folder = path.join(path.dirname(parentSession), "agents", parents.getSessionId());
  return SessionManager.create(cwd, folder, { parentSession });
}

function resourcesWith(parents: SessionResources, instructions: string): SessionResources {
  return {
    getExtensions: () => parents.getExtensions(),
    getSkills: () => parents.getSkills(),
    getPrompts: () => ({ prompts: [], diagnostics: [] }),
    getThemes: () => parents.getThemes(),
    getAgentsFiles: () => parents.getAgentsFiles(),
    getSystemPrompt: () => parents.getSystemPrompt(),
    getAppendSystemPrompt: () => [...parents.getAppendSystemPrompt(), instructions],
    extendResources() {},
    async reload() {},
  };
}

/** A child may ask the parent's user, and sees the editor's files. It has no say in the screen. */
function bindingsOf(
  { frontEnd }: AgentSession,
  questions: ChildQuestions,
): AgentSession["bindings"] {
  const { mode, files, uiContext: parents } = frontEnd.bindings;
  const uiContext = parents && { ...NO_DIALOGS, ...questions.through(frontEnd.questions) };
  return { mode, files, uiContext };
}

function chargeParent(
  parent: AgentSession,
  { model }: AgentSession,
  name: string,
  event: AgentSessionEvent,
): void {
  const usage = usageIn(event);
  if (!usage || !model) return;

  const payee = { provider: model.provider, model: model.id };
  parent.appendEntry({ type: "usage", kind: "agent", ...payee, usage, note: name });
}

function usageIn(event: AgentSessionEvent): Usage | undefined {
  if (event.type === "compaction_end") return event.result?.usage;
  if (event.type === "message_end" && "usage" in event.message) return event.message.usage;
  return undefined;
}

class ParentsExtensions implements SessionExtensions {
  private readonly runner: Runner;
  private readonly ownContext: ToolContext;
  private readonly questions: ChildQuestions;

  constructor(
    { parent, link, createContext }: Family,
    private readonly child: AgentSession,
    private readonly caller: Caller & { agent: string },
  ) {
    this.runner = parent.extensionRunner as Runner;
    this.ownContext = createContext(child, link);
    this.questions = new ChildQuestions(parent, child, caller.agent);
  }

  has(type: HookType): boolean {
    const heardAs = FORWARDED.has(type) ? type : RENAMED.get(type);
    return heardAs !== undefined && this.runner.has(heardAs);
  }

  async *results<Event extends HookEvent>(event: Event): AsyncIterable<HookResult<Event["type"]>> {
    if (!this.has(event.type) || this.staysInOwnFolder(event)) return;

    const results = this.runner.results(this.asHeard(event), this.handlersContext());
    yield* results as AsyncIterable<HookResult<Event["type"]>>;
  }

  async notify(event: HookEvent): Promise<void> {
    for await (const _ignored of this.results(event));
  }

  toolContext(): ToolContext {
    return this.ownContext;
  }

  unclaimedFlag(name: string): boolean | string | undefined {
    return this.runner.unclaimedFlag?.(name);
  }

  replacedContext(): never {
    throw new Error("A sub-agent's session cannot replace another.");
  }

  commands = () => [];
  getRegisteredCommands = () => [];
  getCommand = (): undefined => undefined;
  runCommand = async (): Promise<void> => {};
  findOperation = (): undefined => undefined;
  disconnect = (): void => {};

  private asHeard(event: HookEvent): HookEvent {
    const { caller, child } = this;
    if (event.type === "agent_settled") return { type: "sub_agent_settled", ...caller };
    // The same object, since handlers change it in place.
    if (event.type !== "before_agent_start") return Object.assign(event, caller);

    const { systemPromptOptions } = event;
    const tools = child.toolbox.all().map(({ definition }) => definition.name);
    return { type: "sub_agent_start", systemPromptOptions, tools, model: child.model, ...caller };
  }

  /** The parent's own, as its rules and saved answers are what count. Questions name the child. */
  private handlersContext(): object {
    const { context } = this.runner;
    const ui = Object.assign(Object.create(context.ui), this.questions.through(context.ui));
    const ask: typeof context.ask = (request, options) =>
      this.questions.inTurn(options, (own) => context.ask(request, own));
    return Object.create(context, { ui: { value: ui }, ask: { value: ask } });
  }

  /** The parent's undo has no business with edits in a folder that is the child's alone. */
  private staysInOwnFolder(event: HookEvent): boolean {
    const { cwd } = this.caller;
    if (event.type !== "tool_run" || !cwd) return false;

    const { writes = [], runs } = event.effects ?? {};
    const isOwn = (file: string): boolean => file.startsWith(cwd + path.sep);
    return runs === undefined && writes.length > 0 && writes.every(isOwn);
  }
}

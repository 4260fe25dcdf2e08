import type { SettingsManager } from "../config/settings.ts";
import type { ModelRuntime } from "../models/runtime.ts";
import type { Job } from "../protocol/jobs.ts";
import { Scope } from "../support/scope.ts";
import type { Sandbox } from "../tools/sandbox/sandbox.ts";
import { Confinement } from "./confinement.ts";
import { Events } from "./events.ts";
import { FrontEnd } from "./front-end.ts";
import { HookSlot } from "./hook-slot.ts";
import { Inbox } from "./inbox.ts";
import { Jobs } from "./jobs.ts";
import type { SessionManager } from "./log/manager.ts";
import { ModelChoice, type Selection } from "./model-choice.ts";
import { PromptBuilder } from "./prompt-builder.ts";
import { Recorder } from "./recorder.ts";
import type { SessionResources } from "./resources.ts";
import { RunState } from "./run-state.ts";
import { ToolPolicy, type ToolSelection } from "./tool-selection.ts";
import { Toolbox } from "./toolbox.ts";

export interface PartsConfig extends Selection, ToolSelection {
  agentDir: string;
  sessionManager: SessionManager;
  settingsManager: SettingsManager;
  modelRuntime: ModelRuntime;
  resourceLoader: SessionResources;
  inherited?: Inheritance;
}

/** What a sub-agent shares with the session that started it. */
export interface Inheritance {
  /** Left out for a child in another folder, which needs a sandbox of its own. */
  sandbox?(): Promise<Sandbox | undefined>;
  /** The jobs of the parent and of all its children. */
  familyJobs: Job[];
}

/** The state of one session, each piece with its owner. */
export interface SessionParts {
  cwd: string;
  scope: Scope;
  log: SessionManager;
  settings: SettingsManager;
  models: ModelRuntime;
  resources: SessionResources;
  state: RunState;
  hooks: HookSlot;
  frontEnd: FrontEnd;
  events: Events;
  recorder: Recorder;
  inbox: Inbox;
  choice: ModelChoice;
  toolbox: Toolbox;
  prompt: PromptBuilder;
  jobs: Jobs;
  confinement: Confinement;
}

/** Code that works on a session names the parts that it uses. */
export type Parts<Name extends keyof SessionParts> = Pick<SessionParts, Name>;

export function createParts(config: PartsConfig): SessionParts {
  const { sessionManager: log, settingsManager: settings } = config;
  const { modelRuntime: models, resourceLoader: resources } = config;
  const cwd = log.getCwd();
  const scope = new Scope();

  const state = new RunState(() => inbox.flushAsides());
  const hooks = new HookSlot();
  const frontEnd = new FrontEnd(hooks);
  const events = new Events(hooks, state, frontEnd);
  log.onNotice = (level, message) => events.notice(level, message);

  const recorder = new Recorder(log, hooks, events);
  const inbox: Inbox = new Inbox(state, events, recorder);
  const toolbox = new Toolbox(new ToolPolicy(config, () => settings.current.defaultTools));
  const { agentDir, inherited } = config;
  const shared = { cwd, scope, settings, hooks, events, frontEnd };
  const confinement = new Confinement({ ...shared, agentDir, toolbox }, inherited?.sandbox);

  return {
    cwd,
    scope,
    log,
    settings,
    models,
    resources,
    state,
    hooks,
    frontEnd,
    events,
    recorder,
    inbox,
    toolbox,
    choice: new ModelChoice({ log, settings, models, hooks, events }, config),
    prompt: new PromptBuilder(cwd, resources, toolbox),
    confinement,
    jobs: new Jobs({ ...shared, inbox, confinement, familyJobs: inherited?.familyJobs ?? [] }),
  };
}

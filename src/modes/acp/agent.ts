import { setImmediate as nextTurn } from "node:timers/promises";
import * as acp from "@agentclientprotocol/sdk";
import { unlessAborted } from "../../support/abort.ts";
import { VERSION } from "../../support/paths.ts";
import type { Editor } from "./channel.ts";
import { asRequestError, badRequest } from "./errors.ts";
import { type SessionSource, Sessions } from "./sessions.ts";

/** How long requests in progress get to finish once the editor has gone. */
const PARTING_GRACE_MS = 5000;

const CAPABILITIES: acp.AgentCapabilities = {
  loadSession: true,
  promptCapabilities: { image: true, embeddedContext: true },
  mcpCapabilities: { http: true },
  sessionCapabilities: { list: {}, resume: {}, close: {} },
};

const SIGN_IN = { id: "sign-in", name: "Sign in to a model provider" };

/** Which request does what. */
export class AcpAgent {
  readonly app = acp.agent({ name: "pink" });
  private readonly sessions: Sessions;
  private readonly inFlight = new Set<Promise<unknown>>();
  private capabilities: acp.ClientCapabilities = {};

  constructor(
    source: SessionSource,
    private readonly backpressure: Editor["backpressure"],
  ) {
    const sessions = new Sessions(source);
    this.sessions = sessions;

    this.on("initialize", (request) => this.initialize(request));
    this.on("authenticate", authenticate);
    this.on("session/new", (request, editor) => sessions.create(request, editor));
    this.on("session/load", (request, editor) => sessions.reopen(request, editor, "replay"));
    this.on("session/resume", (request, editor) => sessions.reopen(request, editor));
    this.on("session/list", (request) => sessions.list(request));
    this.on("session/close", ({ sessionId }) => sessions.close(sessionId));
    this.on("session/prompt", ({ sessionId, prompt }, _, signal) =>
      sessions.get(sessionId).prompt(prompt, signal),
    );
    this.on("session/set_mode", async ({ sessionId, modeId }) => {
      await sessions.get(sessionId).choices.choose("mode", modeId);
      return {};
    });
    this.on("session/set_config_option", ({ sessionId, configId, value }) =>
      sessions.get(sessionId).choices.choose(configId, String(value)),
    );
    this.app.onNotification("session/cancel", ({ params }) =>
      sessions.find(params.sessionId)?.cancel(),
    );
  }

  /** Ends every session, and with it every process that it started. */
  async close(): Promise<void> {
    this.sessions.cancelAll();
    const answered = Promise.allSettled(this.inFlight);
    await unlessAborted(answered, AbortSignal.abort(), PARTING_GRACE_MS).catch(() => {});

    await this.sessions.closeAll();
    await nextTurn();
  }

  private on<Method extends acp.AgentRequestMethod>(
    method: Method,
    answer: (
      request: acp.AgentRequestParamsByMethod[Method],
      editor: Editor,
      signal: AbortSignal,
    ) => acp.MaybePromise<acp.AgentRequestResponsesByMethod[Method]>,
  ): void {
    type Context = acp.AgentRequestContext<acp.AgentRequestParamsByMethod[Method]>;

    const handle = async ({ params, client, signal }: Context): Promise<unknown> => {
      const { capabilities, backpressure } = this;
      const work = (async () => answer(params, { client, capabilities, backpressure }, signal))();
      this.inFlight.add(work);
      try {
        return await work;
      } catch (error) {
        throw asRequestError(error);
      } finally {
        this.inFlight.delete(work);
      }
    };
    this.app.onRequest(method, handle as acp.AgentRequestHandlersByMethod[Method]);
  }

  private initialize({ clientCapabilities = {} }: acp.InitializeRequest): acp.InitializeResponse {
    this.capabilities = clientCapabilities;

    const signIn: acp.AuthMethod = clientCapabilities.auth?.terminal
      ? { ...SIGN_IN, type: "terminal", args: ["--sign-in"] }
      : { ...SIGN_IN, description: "Run `pink auth login` in a terminal, then choose this." };
    return {
      protocolVersion: acp.PROTOCOL_VERSION,
      agentInfo: { name: "pink", version: VERSION },
      agentCapabilities: CAPABILITIES,
      authMethods: [signIn],
    };
  }
}

/** Signing in happens in a terminal. The next session reads the credentials, and judges them. */
function authenticate({ methodId }: acp.AuthenticateRequest): acp.AuthenticateResponse {
  if (methodId === SIGN_IN.id) return {};
  throw badRequest(`There is no way to sign in called "${methodId}". Use "${SIGN_IN.id}".`);
}

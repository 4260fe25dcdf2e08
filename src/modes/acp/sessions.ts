import fs from "node:fs";
import path from "node:path";
import type * as acp from "@agentclientprotocol/sdk";
import type { InlineExtension } from "../../extensions/types.ts";
import type { AgentSessionRuntime } from "../../session/host.ts";
import { belongsTo, describeSessions, sessionFiles } from "../../session/log/listing.ts";
import { SessionManager } from "../../session/log/manager.ts";
import { findSessionById, type SessionPlace } from "../../session/log/open.ts";
import { Channel, type Editor } from "./channel.ts";
import type { Offer } from "./choices.ts";
import { badRequest, unknownSession } from "./errors.ts";
import { editorExtension } from "./extension.ts";
import { Buffers } from "./files.ts";
import { titleOf } from "./reporter.ts";
import { Thread } from "./thread.ts";
import { ToolCalls } from "./tool-calls.ts";

/** How sessions are made, which the flags decide. */
export interface SessionSource {
  placeOf(cwd: string): SessionPlace;
  newLog(place: SessionPlace): SessionManager;
  openHost(log: SessionManager, extension: InlineExtension): Promise<AgentSessionRuntime>;
}

const PAGE_SIZE = 100;

/** The sessions that the editor has open, and those on disk. */
export class Sessions {
  private readonly open = new Map<string, Thread>();
  /** For each id, the end of the latest attempt to open it. These never reject. */
  private readonly opening = new Map<string, Promise<unknown>>();

  constructor(private readonly source: SessionSource) {}

  find(id: string): Thread | undefined {
    return this.open.get(id);
  }

  get(id: string): Thread {
    const thread = this.open.get(id);
    if (thread) return thread;
    throw unknownSession(id, `The session "${id}" is not open. Load it, or start a new one.`);
  }

  async create(request: acp.NewSessionRequest, editor: Editor): Promise<acp.NewSessionResponse> {
    const log = this.source.newLog(this.placeFor(request.cwd));
    const thread = await this.start(log, request.mcpServers, editor);
    return { sessionId: log.getSessionId(), ...(await thread.introduce()) };
  }

  /** One at a time for an id, so that no two sessions write one file. */
  reopen(request: acp.ResumeSessionRequest, editor: Editor, replay?: "replay"): Promise<Offer> {
    const earlier = this.opening.get(request.sessionId) ?? Promise.resolve();
    const offer = earlier.then(async () => {
      const thread = await this.startAgain(request, editor);
      return thread.introduce(replay);
    });
    this.opening.set(request.sessionId, Promise.allSettled([offer]));
    return offer;
  }

  /** Newest first. The cursor is the number of files that earlier pages have covered. */
  async list({ cwd, cursor }: acp.ListSessionsRequest): Promise<acp.ListSessionsResponse> {
    if (cursor && !/^\d+$/.test(cursor)) {
      throw badRequest("That cursor is not one of pink's. List the sessions from the start.");
    }

    const folder = cwd ? absolute(cwd) : undefined;
    const { sessionDir } = this.source.placeOf(folder ?? process.cwd());
    const files = sessionFiles(folder, sessionDir).filter(
      (file) => !folder || belongsTo(file, folder),
    );

    const from = Number(cursor ?? 0);
    const end = from + PAGE_SIZE;
    const found = await describeSessions(files.slice(from, end));
    const sessions = found.map((info) => ({
      sessionId: info.id,
      cwd: info.cwd,
      title: titleOf(info.name ?? info.firstMessage),
      updatedAt: info.modified.toISOString(),
    }));
    return {
      sessions: sessions.filter((session) => session.cwd),
      nextCursor: end < files.length ? String(end) : undefined,
    };
  }

  async close(id: string): Promise<acp.CloseSessionResponse> {
    const thread = this.get(id);
    this.open.delete(id);
    await thread.close();
    return {};
  }

  cancelAll(): void {
    for (const thread of this.open.values()) thread.cancel();
  }

  async closeAll(): Promise<void> {
    await Promise.allSettled([...this.open.keys()].map((id) => this.close(id)));
  }

  /** Even a session that is open is read again, as a terminal may have added to it. */
  private async startAgain(request: acp.ResumeSessionRequest, editor: Editor): Promise<Thread> {
    const { sessionId: id, mcpServers = [] } = request;
    const place = this.placeFor(request.cwd);
    const file = findSessionById(id, place);
    const current = this.open.get(id);

    if (!file) {
      // A session has no file before its first prompt.
      if (current) return current;
      throw unknownSession(id, `There is no session "${id}" for ${place.cwd}. Start a new one.`);
    }

    const mode = await current?.choices.mode();
    if (current) await this.close(id);

    const log = SessionManager.open(file, place.sessionDir, place.cwd);
    const thread = await this.start(log, mcpServers, editor);
    if (mode) await thread.choices.restoreMode(mode);
    return thread;
  }

  private async start(
    log: SessionManager,
    servers: acp.McpServer[],
    editor: Editor,
  ): Promise<Thread> {
    const channel = new Channel(log.getSessionId(), editor);
    const buffers = new Buffers(channel, log.getCwd());
    const calls = new ToolCalls(channel, buffers);
    const host = await this.source.openHost(log, editorExtension(servers, buffers, calls));

    const thread = new Thread(host, { channel, buffers, calls });
    try {
      await thread.started;
      host.session.requireModel();
    } catch (error) {
      await thread.close();
      throw error;
    }

    this.open.set(channel.sessionId, thread);
    return thread;
  }

  private placeFor(cwd: string): SessionPlace {
    const folder = absolute(cwd);
    if (!fs.statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
      throw badRequest(`There is no folder at ${cwd}. Check cwd.`);
    }
    return this.source.placeOf(folder);
  }
}

function absolute(cwd: string): string {
  if (!path.isAbsolute(cwd)) throw badRequest(`cwd must be an absolute path, not "${cwd}".`);
  return path.resolve(cwd);
}

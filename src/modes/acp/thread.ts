import { setImmediate as nextTurn } from "node:timers/promises";
import type * as acp from "@agentclientprotocol/sdk";
import { type Client, connect } from "../../commands/connect.ts";
import type { AgentSessionEvent } from "../../protocol/events.ts";
import type { AgentSessionRuntime } from "../../session/host.ts";
import { unlessAborted } from "../../support/abort.ts";
import type { Channel } from "./channel.ts";
import { Choices, type Offer } from "./choices.ts";
import { availableCommands, findCommand } from "./commands.ts";
import type { Buffers } from "./files.ts";
import { readPrompt } from "./prompt.ts";
import { Questions } from "./questions.ts";
import { Reporter } from "./reporter.ts";
import type { ToolCalls } from "./tool-calls.ts";
import { Turn } from "./turn.ts";

interface ThreadParts {
  channel: Channel;
  buffers: Buffers;
  calls: ToolCalls;
}

/** How long cancelled work, such as an extension's command, may keep the editor waiting. */
const CANCEL_GRACE_MS = 5000;

/** One of the editor's sessions: a host, and the translation in both directions. */
export class Thread {
  /** Resolves once the extensions have started, or one of them needs the editor in order to. */
  readonly started: Promise<void>;
  readonly choices: Choices;
  private readonly client: Client;
  private readonly channel: Channel;
  private readonly reporter: Reporter;
  private readonly questions: Questions;
  /** The prompts that have yet to be answered. */
  private readonly turns = new Set<Turn>();

  constructor(
    private readonly host: AgentSessionRuntime,
    { channel, buffers, calls }: ThreadParts,
  ) {
    this.channel = channel;
    this.reporter = new Reporter(host, channel, calls);
    this.questions = new Questions(channel, calls);
    this.choices = new Choices(channel, () => this.client);

    this.client = connect(host, {
      // To pi's extensions, an editor is one more client that has dialogs and no terminal.
      mode: "rpc",
      source: "rpc",
      // The permission mode shows in the status line, so that is how a change of it is heard.
      dialogs: { ...this.questions.dialogs, setStatus: () => this.choices.refresh() },
      answerers: { permission: (request, options) => this.questions.permit(request, options) },
      files: buffers,
      backpressure: channel.editor.backpressure,
      hear: (event) => this.hear(event),
      onStarted: () => this.announce(),
    });
    this.started = Promise.race([this.client.ready, channel.isWanted]);
  }

  /** What the answer that opens this session says. The history precedes it, and the rest follows. */
  async introduce(replay?: "replay"): Promise<Offer> {
    const offer = await this.choices.offer();
    if (replay) this.channel.open(() => this.reporter.replay());
    else setImmediate(() => this.channel.open());
    return offer;
  }

  /**
   * One that comes while another runs waits in the inbox, and both end together. `signal` fires
   * when the editor withdraws the request, which counts as a cancel.
   */
  async prompt(blocks: acp.ContentBlock[], signal: AbortSignal): Promise<acp.PromptResponse> {
    const turn = new Turn();
    this.turns.add(turn);
    this.channel.noteBreak();
    const cancel = (): void => this.cancel();
    signal.addEventListener("abort", cancel);

    try {
      await unlessAborted(this.carryOut(blocks, turn), turn.signal, CANCEL_GRACE_MS);
    } catch (error) {
      if (!turn.signal.aborted) throw error;
    } finally {
      this.turns.delete(turn);
      signal.removeEventListener("abort", cancel);
    }
    return { stopReason: await turn.conclude(this.client, this.channel) };
  }

  cancel(): void {
    for (const turn of this.turns) turn.cancel();
    this.questions.dismissAll();
    void this.stopWork();
  }

  async close(): Promise<void> {
    this.cancel();
    await this.client.close();
  }

  private async carryOut(blocks: acp.ContentBlock[], turn: Turn): Promise<void> {
    const { client, channel, host } = this;
    await client.ready;
    const { autoResize } = client.session.settingsManager.current.images;
    const { message, images } = await readPrompt(blocks, autoResize);
    turn.signal.throwIfAborted();

    const command = findCommand(message, client.session);
    if (command) await command({ client, channel });
    else await client.operate("prompt", { message, images, streamingBehavior: "followUp" });

    // A cancel may have come before there was a run to stop.
    if (turn.signal.aborted) await this.stopWork();

    // A command may start a run, or another session, without waiting for it.
    await nextTurn();
    await (await host.settledSession()).waitForIdle();
    this.announce();
  }

  private async stopWork(): Promise<void> {
    await this.client.operate("clear_queue", {});
    await this.client.operate("abort", {});
  }

  private hear(event: AgentSessionEvent): void {
    this.reporter.hear(event);
    for (const turn of this.turns) turn.hear(event);

    const isUnprompted = this.turns.size === 0;
    if (event.type === "agent_settled" && event.error && isUnprompted) {
      this.channel.notice("error", event.error);
    }
    if (event.type === "model_changed" || event.type === "thinking_level_changed") {
      this.choices.refresh();
    }
  }

  /** Tells the editor whatever has changed of the commands and the choices. */
  private announce(): void {
    this.reporter.offerCommands(availableCommands(this.host.session));
    this.choices.refresh();
  }
}

import { isDeepStrictEqual } from "node:util";
import type * as acp from "@agentclientprotocol/sdk";
import type { Client } from "../../commands/connect.ts";
import type { Model } from "../../protocol/model.ts";
import type { AgentSession } from "../../session/agent-session.ts";
import type { Channel } from "./channel.ts";
import { badRequest } from "./errors.ts";

/** What can be chosen in a session. Older editors know only the modes. */
export interface Offer {
  modes: acp.SessionModeState;
  configOptions: acp.SessionConfigOption[];
}

const MODES: acp.SessionMode[] = [
  { id: "allow", name: "Allow", description: "Run everything that no rule stops" },
  { id: "ask", name: "Ask", description: "Ask before anything that may change something" },
  { id: "read-only", name: "Read-only", description: "Change no files" },
  { id: "plan", name: "Plan", description: "Only read, until a plan is accepted" },
];
const MODE_IDS = MODES.map(({ id }) => id);

/** The permission mode, the model and the thinking level, kept the same on both sides. */
export class Choices {
  /** What the editor has, once it has anything. */
  private known: Offer | undefined;

  constructor(
    private readonly channel: Channel,
    private readonly client: () => Client,
  ) {}

  async offer(): Promise<Offer> {
    this.known = await this.current();
    return this.known;
  }

  async choose(id: string, value: string): Promise<acp.SetSessionConfigOptionResponse> {
    const client = this.client();
    if (id === "mode") {
      const mode = oneOf(MODE_IDS, value, "mode");
      await client.perform("set_permission_mode", { mode });
    } else if (id === "model") {
      const model = usableModels(client.session).find((one) => idOf(one) === value);
      if (!model) throw badRequest(`There is no model "${value}". See pink --list-models.`);
      await client.operate("set_model", { provider: model.provider, modelId: model.id });
    } else if (id === "thinking") {
      const level = oneOf(client.session.getAvailableThinkingLevels(), value, "thinking level");
      await client.operate("set_thinking_level", { level });
    } else {
      throw badRequest(`There is no option "${id}". Use mode, model or thinking.`);
    }

    const { configOptions } = await this.sync();
    return { configOptions };
  }

  async mode(): Promise<string> {
    const { mode } = (await this.client().perform("get_permissions", {})) as { mode: string };
    return mode;
  }

  /** For a session that is read again. Its log says whether it is planning, and no more. */
  async restoreMode(mode: string): Promise<void> {
    if (mode === "plan" || (await this.mode()) === "plan") return;
    await this.client().perform("set_permission_mode", { mode });
  }

  /** Something may have changed. A session that has ended meanwhile has nothing to tell. */
  refresh(): void {
    if (this.known) this.sync().catch(() => {});
  }

  private async sync(): Promise<Offer> {
    const offer = await this.current();
    const { known } = this;
    this.known = offer;

    const { currentModeId } = offer.modes;
    if (currentModeId !== known?.modes.currentModeId) {
      this.channel.update({ sessionUpdate: "current_mode_update", currentModeId });
    }
    const { configOptions } = offer;
    if (!isDeepStrictEqual(configOptions, known?.configOptions)) {
      this.channel.update({ sessionUpdate: "config_option_update", configOptions });
    }
    return offer;
  }

  private async current(): Promise<Offer> {
    const mode = await this.mode();
    const { session } = this.client();
    const configOptions = [modeOption(mode), modelOption(session)];
    if (session.getAvailableThinkingLevels().length > 1) configOptions.push(levelOption(session));
    return { modes: { currentModeId: mode, availableModes: MODES }, configOptions };
  }
}

function modeOption(currentValue: string): acp.SessionConfigOption {
  const options = MODES.map(({ id, name, description }) => ({ value: id, name, description }));
  return { id: "mode", name: "Mode", category: "mode", type: "select", currentValue, options };
}

function modelOption(session: AgentSession): acp.SessionConfigOption {
  const currentValue = session.model ? idOf(session.model) : "";
  const options = usableModels(session).map((model) => ({
    value: idOf(model),
    name: `${model.name} (${model.provider})`,
  }));
  return { id: "model", name: "Model", category: "model", type: "select", currentValue, options };
}

function levelOption(session: AgentSession): acp.SessionConfigOption {
  const levels = session.getAvailableThinkingLevels();
  return {
    id: "thinking",
    name: "Thinking",
    category: "thought_level",
    type: "select",
    currentValue: session.thinkingLevel,
    options: levels.map((value) => ({ value, name: capitalised(value) })),
  };
}

/** Those of the cycle come first. The one in use is there even if no list has it. */
function usableModels({ model, scopedModels, modelRuntime }: AgentSession): Model[] {
  const all = [...scopedModels.map((scoped) => scoped.model), ...modelRuntime.getAvailable()];
  if (model) all.push(model);
  return [...new Map(all.map((one) => [idOf(one), one])).values()];
}

function idOf({ provider, id }: Model): string {
  return `${provider}/${id}`;
}

function oneOf<Name extends string>(names: readonly Name[], value: string, what: string): Name {
  const found = names.find((name) => name === value);
  if (found) return found;
  throw badRequest(`There is no ${what} "${value}" here. Use one of: ${names.join(", ")}.`);
}

function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

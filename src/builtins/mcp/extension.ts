import { existsSync } from "node:fs";
import * as Type from "typebox/type";
import type { ExtensionAPI } from "../../extensions/api.ts";
import type { ExtensionContext } from "../../extensions/context.ts";
import type { Diagnostic } from "../../protocol/resources.ts";
import { unlessAborted, withDeadline } from "../../support/abort.ts";
import { errorText } from "../../support/errors.ts";
import { inert } from "../../support/text.ts";
import { BEFORE_SEARCH } from "../tool-search.ts";
import { configFile, mayExpose, readServers, type ServerConfig, toolName } from "./config.ts";
import type { Connection } from "./connection.ts";
import type { Servers } from "./servers.ts";

const WAIT_MS = 10_000;

export function mcp(pi: ExtensionAPI): void {
  let servers: Promise<Servers> | undefined;
  let configs: ServerConfig[] = [];
  const connections = async (): Promise<Connection[]> => (await servers)?.all ?? [];

  /** Waits, but not for long, for the servers that have tools of one exposure. */
  async function waitFor(exposure: "direct" | "deferred", abort?: AbortSignal): Promise<void> {
    if (!configs.some((config) => mayExpose(config, exposure))) return;
    const ready = (await connections())
      .filter(({ config }) => mayExpose(config, exposure))
      .map((server) => server.ready);
    await unlessAborted(Promise.all(ready), withDeadline(abort, WAIT_MS)).catch(() => {});
  }

  pi.on("session_start", (_, ctx) => {
    const place = { cwd: ctx.cwd, agentDir: ctx.agentDir, isTrusted: ctx.isProjectTrusted() };
    if (!existsSync(configFile(place, false)) && !existsSync(configFile(place, true))) return;
    const diagnostics: Diagnostic[] = [];
    configs = readServers(place, diagnostics);
    for (const { message, type } of diagnostics) ctx.ui.notify(inert(message), type);
    if (configs.length === 0) return;
    const loadedBefore = new Set(ctx.sessionManager.getContext().declared.tools.keys());
    servers = import("./servers.ts").then(
      ({ Servers }) => new Servers(pi, ctx, configs, place, loadedBefore),
    );
    const searchable = configs.filter(
      (config) => config.enabled !== false && mayExpose(config, "deferred"),
    );
    if (searchable.length > 0) pi.setActiveTools([...pi.getActiveTools(), "tool_search"]);
    // A resumed conversation may call the tools that it found earlier at once.
    const hadSearched = [...loadedBefore].some((tool) =>
      searchable.some(({ name }) => tool.startsWith(toolName(name))),
    );
    let hasWaited = false;
    pi.on("before_agent_start", async ({ systemPromptOptions }, { signal }) => {
      if (!hasWaited)
        await Promise.all([waitFor("direct", signal), hadSearched && waitFor("deferred", signal)]);
      hasWaited = true;
      const lines = searchable.map(
        ({ name, description }) => `- ${name}${description ? `: ${description}` : ""}`,
      );
      if (lines.length > 0)
        systemPromptOptions.sections.mcp_servers = `Find these servers' tools with tool_search:\n${lines.join("\n")}`;
    });
    pi.events.on(BEFORE_SEARCH, (pending) =>
      (pending as Promise<void>[]).push(waitFor("deferred")),
    );
  });

  pi.on("session_shutdown", async () => {
    await Promise.all((await connections()).map((server) => server.close()));
  });

  pi.registerOperation("get_mcp_servers", {
    input: Type.Object({}),
    run: async () => ({ servers: (await connections()).map(({ status }) => status) }),
  });

  async function choose({ ui, hasUI }: ExtensionContext, all: Connection[]): Promise<string[]> {
    if (!hasUI) await Promise.all(all.map(({ ready }) => ready));
    const summaries = all.map(({ summary }) => summary);
    if (!hasUI) ui.notify(summaries.join("\n"));
    const server = all[summaries.indexOf((await ui.select("MCP servers", summaries)) ?? "")];
    if (!server) return [];
    const { config, tools } = server;
    const signIn =
      server.state === "needs sign-in" ? ["login", "reconnect"] : ["reconnect", "login", "logout"];
    const actions =
      config.enabled === false ? ["enable"] : [...(config.url ? signIn : ["reconnect"]), "disable"];
    const preview = {
      kind: "text" as const,
      text: `From ${config.file}\n${tools.map(({ name }) => name).join(", ")}`,
    };
    return [(await ui.select(server.summary, actions, { preview })) ?? "", config.name];
  }

  pi.registerCommand("mcp", {
    description: "Show MCP servers; reconnect, sign in or switch them off",
    argumentHint: "[action server]",
    async handler(args, ctx) {
      const own = await servers;
      if (!own)
        return ctx.ui.notify(
          "No MCP servers. Add one with `pink mcp add`, or in mcp.json, then /reload.",
        );
      const { ACTIONS } = await import("./servers.ts");
      const [verb, name = ""] = args.trim() ? args.trim().split(/\s+/) : await choose(ctx, own.all);
      const action = ACTIONS.find((one) => one === verb);
      if (action)
        await own
          .act(action, name)
          .then(ctx.ui.notify, (error) => ctx.ui.notify(inert(errorText(error)), "error"));
      else if (verb)
        ctx.ui.notify(
          `/mcp has no action "${inert(verb)}". It has: ${ACTIONS.join(", ")}.`,
          "error",
        );
    },
  });
}

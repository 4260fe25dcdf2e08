import type { ExtensionContext } from "../../extensions/context.ts";
import { errorText } from "../../support/errors.ts";
import { inert } from "../../support/text.ts";
import type { Connection } from "./connection.ts";
import type { Action, Servers } from "./servers.ts";

const ACTIONS: Action[] = ["reconnect", "login", "logout", "enable", "disable"];

/** What the user asked for, as typed or chosen. */
interface Wish {
  verb?: string;
  name?: string;
}

/** `/mcp action server`. Without arguments, it asks for both. */
export async function runMcpCommand(
  servers: Servers | undefined,
  args: string,
  ctx: ExtensionContext,
): Promise<void> {
  const { ui } = ctx;
  if (!servers) {
    ui.notify("No MCP servers. Add one with `pink mcp add`, or in mcp.json, then /reload.");
    return;
  }

  const { verb, name = "" } = typedWish(args) ?? (await chooseWish(servers.all, ctx));
  if (!verb) return;

  const action = ACTIONS.find((one) => one === verb);
  if (!action) {
    ui.notify(`/mcp has no action "${inert(verb)}". It has: ${ACTIONS.join(", ")}.`, "error");
    return;
  }

  await servers.act(action, name).then(
    (summary) => ui.notify(summary),
    (error) => ui.notify(inert(errorText(error)), "error"),
  );
}

function typedWish(args: string): Wish | undefined {
  const [verb, name] = args.trim().split(/\s+/);
  if (!verb) return undefined;
  return { verb, name };
}

async function chooseWish(all: Connection[], { ui, hasUI }: ExtensionContext): Promise<Wish> {
  // With nobody to choose, the list is the answer, so it waits until it is final.
  if (!hasUI) await Promise.all(all.map(({ ready }) => ready));
  const summaries = all.map(({ summary }) => summary);
  if (!hasUI) ui.notify(summaries.join("\n"));

  const chosen = await ui.select("MCP servers", summaries);
  const server = all[summaries.indexOf(chosen ?? "")];
  if (!server) return {};

  const { config, tools } = server;
  const toolNames = tools.map(({ name }) => name).join(", ");
  const verb = await ui.select(server.summary, actionsFor(server), {
    preview: { kind: "text", text: `From ${config.file}\n${toolNames}` },
  });
  return { verb, name: config.name };
}

/** The likeliest first. */
function actionsFor({ config, state }: Connection): Action[] {
  if (config.enabled === false) return ["enable"];
  if (!config.url) return ["reconnect", "disable"];
  if (state === "needs sign-in") return ["login", "reconnect", "disable"];
  return ["reconnect", "login", "logout", "disable"];
}

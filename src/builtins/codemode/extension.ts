import * as Type from "typebox/type";
import type { ResolvedSettings } from "../../config/settings.ts";
import type { ExtensionAPI } from "../../extensions/api.ts";
import type { ToolFacts, ToolLoadout, ToolLoadoutChanges } from "../../protocol/tool.ts";
import type { SystemPromptOptions } from "../../session/system-prompt.ts";
import { isRecord } from "../../support/schema.ts";

export const CODEMODE = "codemode";

export type CodemodeOptions = Partial<ResolvedSettings["codemode"]>;

const DESCRIPTION = `Run JavaScript that calls your other tools. You see only what the script puts \
out, so use it to loop, to make calls in parallel, or to cut large results down.
The code is the body of an async function. It has no Node APIs, imports, network or timers.
- await tools.NAME({arguments}) gives the tool's text, or throws if the call fails. bash gives \
{output, exit_code}, whatever the code. read gives the whole file, or an image block. MCP tools give \
{content, structuredContent, isError}. Await every call: unfinished ones are cancelled.
- return, text(value), console.log and image(block) put things out. exit() ends the script.
- return await api("a namespace, a tool or search words", ...) shows tools' signatures. Look before \
you call a tool that you do not know.
- store(key, value) and load(key) keep small JSON values for later scripts.
The first line may be: // @options: {"max_output_tokens": 10000, "timeout_ms": 60000}`;

/** Only this file is loaded until the tool is active, and QuickJS not until a script runs. */
export function codemode(pi: ExtensionAPI, given: CodemodeOptions): void {
  const options = () => ({ ...pi.getSettings().codemode, ...given });

  pi.registerTool({
    name: CODEMODE,
    label: CODEMODE,
    description: DESCRIPTION,
    promptSnippet: "run a script that calls other tools",
    parameters: Type.Object({ code: Type.String({ description: "JavaScript source" }) }),
    defaultActive: false,
    exposure: "model-only",
    executionMode: "sequential",
    actsThroughTools: true,
    prepareArguments: withCodeNamed,
    prepareLoadout: (loadout) => (options().mode === "only" ? hideCallable(loadout) : undefined),
    async execute(_id, { code }, signal, onUpdate, ctx) {
      const { executeScript } = await import("./execute.ts");
      return executeScript(pi, ctx, { code, signal, onUpdate });
    },
  });

  async function addSection(
    { sections }: SystemPromptOptions,
    active: string[],
    all: ToolFacts[],
  ): Promise<undefined> {
    if (!active.includes(CODEMODE)) return;

    const { sectionOf } = await import("./section.ts");
    sections[CODEMODE] = sectionOf(pi, options(), { active, all });
  }

  pi.on("before_agent_start", ({ systemPromptOptions }) =>
    addSection(systemPromptOptions, pi.getActiveTools(), pi.getAllTools()),
  );
  pi.on("sub_agent_start", ({ systemPromptOptions, tools }) => {
    const own = pi.getAllTools().filter(({ name }) => tools.includes(name));
    return addSection(systemPromptOptions, systemPromptOptions.selectedTools, own);
  });
}

/** Models also call the one argument `script`, `source` or `input`. */
function withCodeNamed(args: unknown): unknown {
  const values = isRecord(args) ? Object.values(args) : [];
  return values.length === 1 ? { code: values[0] } : args;
}

function hideCallable({ callable, getExposure }: ToolLoadout): ToolLoadoutChanges {
  const names = callable.map(({ name }) => name);
  return { hiddenDeclarations: names.filter((name) => getExposure(name) === "direct") };
}

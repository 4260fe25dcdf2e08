import { ContextChart } from "../../../components/context-chart.tsx";
import { renderRows } from "../../../components/render.tsx";
import type { Connection } from "../connection.ts";
import type { Display } from "../screen/display.ts";
import type { Commands } from "./command.ts";
import { showPairs } from "./pairs.tsx";
import { costFacts } from "./session-facts.ts";

interface ContextParts {
  connection: Connection;
  display: Display;
}

async function showContext({ connection, display }: ContextParts): Promise<void> {
  const { contextUsage, ...breakdown } = await connection.operate("get_context_breakdown", {});
  const rows = (width: number): string[] =>
    renderRows(<ContextChart breakdown={breakdown} usage={contextUsage} width={width} />, width);
  display.add({ kind: "banner", rows });
}

async function showCost({ connection, display }: ContextParts): Promise<void> {
  const stats = await connection.operate("get_session_stats", {});
  showPairs(display, "This session", costFacts(stats));
}

export function contextCommands(parts: ContextParts): Commands {
  return {
    context: {
      description: "Show what fills the model's window",
      givesWay: true,
      run: () => showContext(parts),
    },
    cost: {
      description: "Show this session's cost and tokens",
      givesWay: true,
      run: () => showCost(parts),
    },
    init: {
      description: "Have the model draft AGENTS.md",
      argumentHint: "[wishes]",
      givesWay: true,
      run: (customInstructions) =>
        parts.connection.operate("draft_instructions", { customInstructions }),
    },
  };
}

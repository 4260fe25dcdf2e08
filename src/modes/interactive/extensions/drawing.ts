import type { Block } from "../../../components/transcript/blocks.ts";
import type { Layout } from "../../../components/transcript/call.tsx";
import { type DrawnBlock, needsGap, Painter } from "../../../components/transcript/painter.tsx";
import { replay } from "../../../components/transcript/reducer.ts";
import type { Drawing } from "../../../extensions/types.ts";
import { wrap } from "../../../terminal/text.ts";

/** Lends an extension's renderer the transcript's own look. */
export function drawingFor({ cwd, isExpanded }: Layout): Drawing {
  function drawBlocks(blocks: readonly Block[], width: number): string[] {
    const painter = Object.assign(new Painter(), { cwd });
    let previous: DrawnBlock | undefined;

    return blocks.flatMap((block) => {
      const rows = painter.rows(block, width, isExpanded);
      if (rows.length === 0) return [];

      const gap = previous && needsGap(previous, block) ? [""] : [];
      previous = { block, height: rows.length };
      return [...gap, ...rows];
    });
  }

  const drawBranch: Drawing["drawBranch"] = (branch, width, isRunning) => {
    const blocks = replay(branch);
    return drawBlocks(isRunning ? blocks.map(asStillRunning) : blocks, width);
  };
  return { wrap, drawBlocks, drawBranch };
}

/** A replay takes a call with no result for one that never ran. */
function asStillRunning(block: Block): Block {
  return block.kind === "tool" && !block.result ? { ...block, stage: "running" } : block;
}

import * as Type from "typebox/type";
import type { ToolEffects } from "../../protocol/tool.ts";
import { resolvePath } from "../../support/paths.ts";
import { conforms } from "../../support/schema.ts";

export interface Call {
  toolName: string;
  input: Record<string, unknown>;
  cwd: string;
  isReadOnly: boolean;
  effects?: ToolEffects;
  agent?: string;
  /** The folder of the session that judges, when a sub-agent works in another. */
  parentCwd?: string;
  isSandboxed?: boolean;
  signal?: AbortSignal;
}

/** The folders that patterns are relative to: the caller's, then that of a sub-agent's parent. */
export type Roots = [own: string, ...others: string[]];

type Effects = ToolEffects & { reads: string[]; writes: string[]; runsIn: string };

const EFFECTS = Type.Object({
  reads: Type.Optional(Type.Array(Type.String())),
  writes: Type.Optional(Type.Array(Type.String())),
  runs: Type.Optional(Type.String()),
  runsIn: Type.Optional(Type.String()),
});

/** Throws for a faulty declaration, which would otherwise let the call slip past the rules. */
export function effectsOf({ toolName, cwd, effects = {} }: Call): Effects {
  const isWellFormed: boolean = !(effects instanceof Promise) && conforms(EFFECTS, effects);
  if (!isWellFormed) {
    throw new Error(
      `The effects of the tool ${toolName} are faulty. Its effects function must not be async, ` +
        "and must give lists of paths as reads and writes, and a string as runs.",
    );
  }

  const { reads = [], writes = [], runsIn = cwd } = effects;
  const absolute = (file: string): string => resolvePath(cwd, file);
  return {
    ...effects,
    reads: reads.map(absolute),
    writes: writes.map(absolute),
    runsIn: absolute(runsIn),
  };
}

export function rootsOf({ cwd, parentCwd = cwd }: Call): Roots {
  return parentCwd === cwd ? [cwd] : [cwd, parentCwd];
}
